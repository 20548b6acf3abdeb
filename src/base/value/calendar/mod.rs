//! Reads dates and times.
//!
//! A strftime `format` is tried first, and then XSD's own form. Otherwise `clock` and `zone` take the time
//! of day out of the text, and `date` reads the rest with the locale's `names` and field order. `relative`
//! reads phrases such as `3 days ago`, and `era` converts from other calendars. `parts` validates the fields and prints them as the requested datatype.

mod clock;
mod date;
mod era;
mod format;
mod names;
mod parts;
mod relative;
mod sampler;
mod zone;

pub(super) use format::Format;
use itertools::Itertools;
pub(super) use names::Names;
use parts::DateParts;
pub(super) use relative::Phrases;

use super::context::Hints;
use super::text::{folded, is_letter, split_digits};
use super::{Context, Convention, Datatype, Locale, Notes, Reader, lexical};

pub(super) fn read(
    written: &str,
    format: Option<&Format>,
    reader: &Reader,
    context: &Context,
    notes: &mut Notes,
) -> Result<String, String> {
    let (datatype, locale) = (reader.datatype, reader.language(context));
    // The format goes first, since `%Y-%d-%m` looks like ISO 8601 and is not.
    let mut parts = match format.map(|format| format.read(written, locale, reader.timezone.as_ref())) {
        Some(Ok(parts)) => era::to_gregorian(parts, written, locale, notes)?,
        mismatch => {
            // XSD would take `20310309`, or a Unix time, for a year.
            let year = split_digits(written).0;
            if year.len() <= 4
                && !reader.lacks_zone(written)
                && !year.parse().is_ok_and(|year| era::is_foreign(year, locale))
                && let Ok(form) = lexical::canonical(datatype, written)
            {
                return Ok(form);
            }
            let text = expand_basic_iso(folded(written));
            match mismatch {
                Some(Err(mismatch)) if !starts_as_iso(&text) => return Err(mismatch),
                _ => in_order(in_any_language(&text, reader, context)?, written, reader, context, notes)?,
            }
        }
    };
    if let Some(fetched) = context.fetched.filter(|_| parts.is_relative) {
        notes.reason =
            Some(format!("counted from {fetched:.0}, when this version of the page was first fetched"));
    }
    if matches!(datatype.primitive(), Datatype::DateTime | Datatype::Time) {
        zone::resolve(&mut parts, reader.timezone.as_ref())?;
    }
    parts.write(datatype)
}

/// Reads the words in the page's language. If that is English or unknown, any language will do if all agree.
fn in_any_language(text: &str, reader: &Reader, context: &Context) -> Result<DateParts, String> {
    let locale = reader.language(context);
    read_free_text(text, locale, reader, context).or_else(|cause| {
        let others = match reader.locale.is_none() && text.contains(is_letter) {
            true if locale.is_english() => Locale::common(),
            true => std::slice::from_ref(Locale::english()),
            false => &[],
        };
        let readings = others.iter().filter_map(|locale| read_free_text(text, locale, reader, context).ok());
        // A stray letter is a filler in some language, so the language has to show in a name or a phrase.
        readings
            .filter(|parts| parts.has_month_name || parts.is_relative)
            .dedup()
            .exactly_one()
            .map_err(|_| cause)
    })
}

fn read_free_text(
    text: &str,
    locale: &Locale,
    reader: &Reader,
    context: &Context,
) -> Result<DateParts, String> {
    let relative = |text: &str| relative::read(text, locale, reader, context.fetched?);
    let absolute = clock::extract(text, reader.datatype, locale).and_then(|(clock, rest)| {
        let date = date::read(&rest, reader.datatype, locale);
        let date = date.or_else(|cause| relative(&rest).filter(|_| clock.is_some()).unwrap_or(Err(cause)))?;
        Ok(DateParts { clock, ..date })
    });
    absolute.or_else(|cause| relative(text).unwrap_or(Err(cause)))
}

/// Decides which number is the day, and then converts the date to the Gregorian calendar.
fn in_order(
    parts: DateParts,
    written: &str,
    reader: &Reader,
    context: &Context,
    notes: &mut Notes,
) -> Result<DateParts, String> {
    let mut convert = |parts| {
        let parts = era::to_gregorian(parts, written, reader.language(context), notes)?;
        parts.check().map(|()| parts)
    };
    if !parts.is_unordered {
        return convert(parts);
    }
    let swapped = DateParts { day: parts.month, month: parts.day, ..parts.clone() };
    match reader.locale.as_ref().and_then(|locale| locale.names().order) {
        Some(Convention::DayFirst) => convert(parts),
        Some(_) => convert(swapped),
        None => {
            let readings =
                [(Convention::DayFirst, convert(parts)), (Convention::MonthFirst, convert(swapped))];
            let language = context.language.filter(|_| reader.locale.is_none());
            let hints = || Hints { language: language.and_then(|it| it.names().order), ..Hints::default() };
            context.choose(readings, hints, notes)
        }
    }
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
