//! Refuses a page whose tree would take too much memory, before it is built.

use crate::base::limits::PAGE_PARTS;

/// Counts the commas and opening brackets outside strings, each of which starts a value.
pub fn check_json(text: &str) -> Result<(), String> {
    let count = || {
        let (mut count, mut is_in_string, mut bytes) = (0, false, text.bytes());
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => is_in_string = !is_in_string,
                b'\\' => _ = bytes.next(),
                b',' | b'[' | b'{' => count += usize::from(!is_in_string),
                _ => {}
            }
        }
        count
    };
    check(text, count, "values; as JSON Lines, which `jq -c '.[]'` makes of an array, it would have no limit")
}

/// An element counts twice, for itself and for the text after its start.
pub fn check_markup(text: &str) -> Result<(), String> {
    let marks = |mark| memchr::memmem::find_iter(text.as_bytes(), mark).count();
    let count = || 2 * (marks("<") - marks("</")) + marks("=\"") + marks("='");
    check(
        text,
        count,
        "elements, texts and attributes; split it, or save its records as CSV, which has no limit",
    )
}

fn check(text: &str, count: impl FnOnce() -> usize, parts: &str) -> Result<(), String> {
    if text.len() > PAGE_PARTS && count() > PAGE_PARTS {
        return Err(format!("it has more than {PAGE_PARTS} {parts}"));
    }
    Ok(())
}
