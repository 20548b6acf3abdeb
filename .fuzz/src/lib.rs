//! Helpers that the fuzz targets share.

pub mod reading;

/// Splits an input at tabs into `N` fields. The last field takes the rest.
pub fn fields<const N: usize>(input: &str) -> [&str; N] {
    let mut fields = input.splitn(N, '\t');
    std::array::from_fn(|_| fields.next().unwrap_or_default())
}
