//! Finds the year, month and day among a date's numbers and words.

use super::names::Meaning;
use super::parts::DateParts;
use crate::base::value::text::{is_digit, is_letter, is_unspaced, split_digits, split_while};
use crate::base::value::{Datatype, Locale};

const SEPARATORS: &str = " ,./-()'|·•@、،";
const SHORT_YEAR: &str = "its year has no century; set `format`, with %y";
const UNREADABLE: &str = "its numbers do not form a single date";

/// Reads folded text that holds no time of day.
pub fn read(text: &str, datatype: Datatype, locale: &Locale) -> Result<DateParts, String> {
    let (numbers, names) = tokenize(text, locale)?;
    let mut parts = named_parts(&names, numbers.len() < 3)?;
    let is_year = |number: &str| number.len() > 2;
    parts.has_month_name = parts.month.is_some();
    let mut month_and_day = |first, second| {
        parts.is_unordered = !text.contains(['月', '월']);
        if parts.is_unordered { (second, first) } else { (first, second) }
    };
    let (year, month, day) = match (&numbers[..], parts.has_month_name) {
        ([], _) => (None, None, None),
        (&[_], false) if datatype == Datatype::Time => {
            return Err("there is an extra number next to the time".into());
        }
        (&[year], _) if is_year(year) => (Some(year), None, None),
        (&[_], _) if matches!(datatype, Datatype::GYear | Datatype::GYearMonth) => {
            return Err(SHORT_YEAR.into());
        }
        (&[month], false) if datatype == Datatype::GMonth => (None, Some(month), None),
        (&[day], _) => (None, None, Some(day)),
        (&[year, day] | &[day, year], true) if is_year(year) => (Some(year), None, Some(day)),
        (&[_, _], true) => return Err(SHORT_YEAR.into()),
        // `2011-12` may be a range of years, so it is not read as a `gYear`.
        (&[year, month] | &[month, year], false) if year.len() == 4 && datatype != Datatype::GYear => {
            (Some(year), Some(month), None)
        }
        (&[first, second], false) if datatype == Datatype::GMonthDay => {
            let (month, day) = month_and_day(first, second);
            (None, Some(month), Some(day))
        }
        (&[year, day, month], false)
            if year.len() == 4 && locale.names().day_follows_year && !super::starts_as_iso(text) =>
        {
            (Some(year), Some(month), Some(day))
        }
        (&[year, month, day], false) if year.len() == 4 => (Some(year), Some(month), Some(day)),
        (&[first, second, year], false) if year.len() == 4 => {
            let (month, day) = month_and_day(first, second);
            (Some(year), Some(month), Some(day))
        }
        (&[first, _, last], false) if !is_year(first) && last.len() == 2 => return Err(SHORT_YEAR.into()),
        _ => return Err(UNREADABLE.into()),
    };
    parts.year = field(year, 4)?;
    parts.month = parts.month.or(field(month, 2)?);
    parts.day = field(day, 2)?;
    Ok(parts)
}

fn field<T: std::str::FromStr>(digits: Option<&str>, width: usize) -> Result<Option<T>, &'static str> {
    let parse = |digits: &str| digits.parse().ok().filter(|_| digits.len() <= width).ok_or(UNREADABLE);
    digits.map(parse).transpose()
}

/// Finds the month and the weekday. Spanish `mar` can be both: it is the month unless another name is.
fn named_parts(names: &[Meaning], may_name_month: bool) -> Result<DateParts, &'static str> {
    let sure_month = names.iter().position(|name| name.weekday.is_none());
    let month_at =
        sure_month.or_else(|| names.iter().rposition(|name| may_name_month && name.month.is_some()));
    let mut parts = DateParts::default();
    for (at, name) in names.iter().enumerate() {
        if Some(at) == month_at {
            parts.month = name.month;
        } else if parts.weekday.is_none() && name.weekday.is_some() {
            parts.weekday = name.weekday;
        } else {
            return Err("it names two months or two weekdays");
        }
    }
    Ok(parts)
}

/// Splits a date into its numbers and its names of months and weekdays, each in the order of the text.
fn tokenize<'a>(text: &'a str, locale: &Locale) -> Result<(Vec<&'a str>, Vec<Meaning>), String> {
    // An open range, such as `1990-`. A dash between the date and the time was removed with the time.
    let bare = text.trim_matches([' ', '(', ')']);
    if bare.starts_with('-') || bare.ends_with('-') {
        return Err("it looks like an open range".into());
    }
    let (mut numbers, mut names) = (Vec::new(), Vec::new());
    let mut rest = text;
    let mut follows_number = false;
    while let Some(c) = rest.chars().next() {
        rest = if is_digit(c) {
            let (number, after) = split_digits(rest);
            numbers.push(number);
            after
        } else if c == '\'' && rest[1..].starts_with(is_digit) {
            return Err(SHORT_YEAR.into());
        } else if SEPARATORS.contains(c) {
            &rest[c.len_utf8()..]
        } else if let Some((meaning, after)) = locale.names().strip(rest) {
            // Straight after a number, `月` and `日` mark fields, and are not Monday and Sunday.
            let is_field_mark = follows_number && is_unspaced(c) && after.len() + c.len_utf8() == rest.len();
            if meaning != Meaning::default() && !is_field_mark {
                names.push(meaning);
            }
            after
        } else {
            let word = if is_letter(c) { split_while(rest, is_letter).0 } else { &rest[..c.len_utf8()] };
            return Err(format!(
                "`{word}` is not part of a date in `{locale}`; set `locale` or `format`, or use a `regex`"
            ));
        };
        follows_number = is_digit(c);
    }
    Ok((numbers, names))
}
