//! What the fuzz targets share.

pub mod reading;

/// The first fields of an input, which tabs set apart. The last one takes all that is left.
pub fn fields<const N: usize>(input: &str) -> [&str; N] {
    let mut fields = input.splitn(N, '\t');
    std::array::from_fn(|_| fields.next().unwrap_or_default())
}
