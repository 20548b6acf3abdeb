//! Reads dates and times.
//!
//! A strftime `format` is tried first, and then XSD's own form. Otherwise `clock` and `zone` take the time
//! of day out of the text, and `date` reads the rest with the locale's `names` and field order. `parts`
//! validates the fields and prints them as the requested datatype.

mod clock;
mod date;
mod format;
mod names;
mod parts;
mod sampler;
mod zone;

pub(super) use format::Format;
pub(super) use names::Names;

use super::text::{folded, split_digits};
use super::{Datatype, Locale, lexical};
use parts::DateParts;

pub(super) fn read(
    text: &str,
    datatype: Datatype,
    locale: &Locale,
    format: Option<&Format>,
) -> Result<String, String> {
    // The format goes first, since `%Y-%d-%m` looks like ISO 8601 and is not.
    let mismatch = match format.map(|format| format.read(text, locale)) {
        Some(Ok(parts)) => return parts.write(datatype),
        Some(Err(mismatch)) => Some(mismatch),
        None => None,
    };
    // XSD would take `20310309`, or a Unix time, for a year.
    if split_digits(text).0.len() <= 4
        && let Ok(form) = lexical::canonical(datatype, text)
    {
        return Ok(form);
    }
    let text = expand_basic_iso(folded(text));
    match mismatch {
        Some(mismatch) if !starts_as_iso(&text) => Err(mismatch),
        _ => read_free_text(&text, datatype, locale)?.write(datatype),
    }
}

fn read_free_text(text: &str, datatype: Datatype, locale: &Locale) -> Result<DateParts, String> {
    let (clock, rest) = clock::extract(text, datatype, locale)?;
    let mut parts = date::read(&rest, datatype, locale)?;
    if !starts_as_iso(text) {
        locale.names().check_year(parts.year)?;
    }
    parts.clock = clock;
    Ok(parts)
}

fn starts_as_iso(text: &str) -> bool {
    let shape = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.take(10).eq(*b"0000-00-00")
}

/// Adds the dashes and colons to ISO 8601's basic format, such as `20310309T101500`.
fn expand_basic_iso(text: String) -> String {
    let (date, rest) = split_digits(&text);
    let (time, zone) = split_digits(rest.strip_prefix('t').unwrap_or_default());
    if date.len() != 8 || !(rest.is_empty() || matches!(time.len(), 4 | 6)) {
        return text;
    }
    let mut punctuated = format!("{}-{}-{}", &date[..4], &date[4..6], &date[6..]);
    for (at, mark) in (0..time.len()).step_by(2).zip(['t', ':', ':']) {
        punctuated.push(mark);
        punctuated.push_str(&time[at..at + 2]);
    }
    punctuated + zone
}
