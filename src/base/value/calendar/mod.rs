//! Dates and times: in ISO 8601, in a locale's words and order, or in a strftime format.

mod clock;
mod date;
mod format;
mod moment;
mod names;
mod sampler;
mod zone;

pub(super) use format::Format;
pub(super) use names::Names;

use super::text::{folded, split_digits};
use super::{Datatype, Locale, lexical};
use moment::Moment;

pub(super) fn read(
    text: &str,
    datatype: Datatype,
    locale: &Locale,
    format: Option<&Format>,
) -> Result<String, String> {
    // The format goes first, since `%Y-%d-%m` looks like ISO 8601 and is not.
    let mismatch = match format.map(|format| format.read(text, locale)) {
        Some(Ok(moment)) => return moment.write(datatype),
        Some(Err(mismatch)) => Some(mismatch),
        None => None,
    };
    // XSD would take `20310309`, or a Unix time, for a year.
    if split_digits(text).0.len() <= 4
        && let Ok(form) = lexical::canonical(datatype, text)
    {
        return Ok(form);
    }
    let text = punctuate_compact(folded(text));
    match mismatch {
        Some(mismatch) if !starts_as_iso(&text) => Err(mismatch),
        _ => written_moment(&text, datatype, locale)?.write(datatype),
    }
}

fn written_moment(text: &str, datatype: Datatype, locale: &Locale) -> Result<Moment, String> {
    let (clock, rest) = clock::extract(text, datatype, locale)?;
    let mut moment = date::read(&rest, datatype, locale)?;
    if !starts_as_iso(text) {
        locale.names().check_year(moment.year)?;
    }
    moment.clock = clock;
    Ok(moment)
}

fn starts_as_iso(text: &str) -> bool {
    let shape = text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.take(10).eq(*b"0000-00-00")
}

/// Gives ISO 8601's compact form, `20310309T101500`, its dashes and colons.
fn punctuate_compact(text: String) -> String {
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
