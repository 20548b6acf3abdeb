//! Converts a date from another calendar. The language says which one, and the year says whether it is in use.

use std::ops::RangeInclusive;

use icu_calendar::{AnyCalendar, AnyCalendarKind as Kind, Date, Iso};

use super::parts::DateParts;
use crate::base::value::{Locale, Notes};

/// A calendar, with the languages and regions that use it, and the years that are taken to be its own.
struct Era {
    /// As the `ca` keyword of a language tag has it.
    name: &'static str,
    users: &'static [&'static str],
    years: RangeInclusive<i16>,
    /// None if a date in it cannot be converted with certainty.
    kind: Option<Kind>,
}

#[rustfmt::skip]
const ERAS: [Era; 7] = [
    Era { name: "buddhist", users: &["th", "lo", "km", "TH"], years: 2300..=2800, kind: Some(Kind::Buddhist) },
    Era { name: "roc", users: &["TW"], years: 1..=200, kind: Some(Kind::Roc) },
    Era { name: "persian", users: &["fa", "ps", "IR", "AF"], years: 1000..=1500, kind: Some(Kind::Persian) },
    Era { name: "islamic-umalqura", users: &["SA"], years: 1000..=1600, kind: Some(Kind::HijriUmmAlQura) },
    // Elsewhere, a month starts when the moon is sighted.
    Era { name: "islamic", users: &["ar", "ur", "ms", "id"], years: 1300..=1600, kind: None },
    Era { name: "hebrew", users: &["he", "yi"], years: 3800..=6500, kind: None },
    Era { name: "Nepali", users: &["ne"], years: 2050..=2200, kind: None },
];

fn era(year: i16, locale: &Locale) -> Option<&'static Era> {
    let is_used =
        |era: &&Era| era.users.iter().any(|&user| user == locale.language() || Some(user) == locale.region());
    match locale.calendar() {
        Some(name) => ERAS.iter().find(|era| era.name == name),
        None => ERAS.iter().filter(is_used).find(|era| era.years.contains(&year)),
    }
}

/// Whether the year belongs to another calendar.
pub fn is_foreign(year: i16, locale: &Locale) -> bool {
    era(year, locale).is_some()
}

pub fn to_gregorian(
    parts: DateParts,
    written: &str,
    locale: &Locale,
    notes: &mut Notes,
) -> Result<DateParts, String> {
    let Some(year) = parts.year.filter(|_| !parts.is_relative) else { return Ok(parts) };
    let refusal = || {
        format!("the year {year} is likely not Gregorian; name its calendar, as in `locale: fa-u-ca-persian`")
    };
    let Some(era) = era(year, locale) else {
        let has_other_digits =
            written.contains(|c: char| c.is_numeric() && matches!(c, '\u{600}'..='\u{E7F}'));
        let is_unclear = has_other_digits && locale.is_english() && !(1700..2300).contains(&year);
        return if is_unclear { Err(refusal()) } else { Ok(parts) };
    };
    // These two count only their years differently.
    let has_same_months = matches!(era.kind, Some(Kind::Buddhist | Kind::Roc));
    if parts.has_month_name && !has_same_months {
        return Ok(parts);
    }
    let kind = era.kind.filter(|_| has_same_months || parts.day.is_some()).ok_or_else(refusal)?;
    let [month, day] = [parts.month, parts.day].map(|number| number.unwrap_or(1).unsigned_abs());
    let date = Date::try_new(i32::from(year).into(), month.into(), day, AnyCalendar::new(kind));
    let date =
        date.map_err(|_| format!("there is no such date in the calendar `{}`", era.name))?.to_calendar(Iso);
    notes.reason = Some(format!("converted from the calendar `{}`, by the locale `{locale}`", era.name));
    Ok(DateParts {
        year: date.era_year().year.try_into().ok(),
        month: parts.month.map(|_| date.month().ordinal as i8),
        day: parts.day.map(|_| date.day_of_month().0 as i8),
        ..parts
    })
}
