//! Reads dates such as `3 days ago` and `gestern`. The phrases are derived from samples that ICU4X formats.

use icu_experimental::relativetime::options::Numeric;
use icu_experimental::relativetime::{
    RelativeTimeFormatter as Formatter, RelativeTimeFormatterOptions as Options,
};
use itertools::Itertools;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Unit};
use rustc_hash::FxHashMap;

use super::names::Meaning;
use super::parts::{DateParts, TimeOfDay};
use crate::base::value::text::{folded, is_digit, is_letter, is_listed, split_digits};
use crate::base::value::{Datatype, Locale, Reader};

/// These counts cover the plural forms of every language.
const COUNTS: [i32; 8] = [1, 2, 3, 5, 11, 20, 21, 100];
/// People write `an hour ago`, where CLDR has `1 hour ago`.
const ONE: &str = "a an one einem einer un une una uno um uma een en ett et";

/// The phrases of a language, with `#` for the number. Each gives its unit, and its count or the sign of that.
#[derive(Debug)]
pub struct Phrases(FxHashMap<String, Vec<(Unit, i32)>>);

impl Phrases {
    pub fn load(id: &icu_locale_core::Locale) -> Self {
        type New = fn(
            icu_experimental::relativetime::RelativeTimeFormatterPreferences,
            Options,
        ) -> Option<Formatter>;
        macro_rules! lengths {
            ($($new:ident),*) => { [$((|locale, options| Formatter::$new(locale, options).ok()) as New),*] };
        }
        let units = [
            (Unit::Second, lengths!(try_new_long_second, try_new_short_second, try_new_narrow_second)),
            (Unit::Minute, lengths!(try_new_long_minute, try_new_short_minute, try_new_narrow_minute)),
            (Unit::Hour, lengths!(try_new_long_hour, try_new_short_hour, try_new_narrow_hour)),
            (Unit::Day, lengths!(try_new_long_day, try_new_short_day, try_new_narrow_day)),
            (Unit::Week, lengths!(try_new_long_week, try_new_short_week, try_new_narrow_week)),
            (Unit::Month, lengths!(try_new_long_month, try_new_short_month, try_new_narrow_month)),
            (Unit::Year, lengths!(try_new_long_year, try_new_short_year, try_new_narrow_year)),
        ];
        let mut phrases = Vec::new();
        for ((unit, lengths), numeric) in units.iter().cartesian_product([Numeric::Always, Numeric::Auto]) {
            // `last week` is no date.
            let formatters = lengths.iter().filter(|_| numeric == Numeric::Always || *unit != Unit::Week);
            for formatter in
                formatters.filter_map(|new| new(id.into(), Options::default().with_numeric(numeric)))
            {
                for count in COUNTS.into_iter().flat_map(|count| [count, -count]).chain([0]) {
                    let (phrase, number) = pattern(&folded(&formatter.format(count.into()).to_string()));
                    let is_phrase = !phrase.starts_with(['+', '-']) && number != Some(0);
                    phrases.extend(
                        is_phrase.then(|| {
                            (phrase, (*unit, if number.is_some() { count.signum() } else { count }))
                        }),
                    );
                }
            }
        }
        if id.id.language.as_str() == "en" {
            phrases.push(("just now".to_owned(), (Unit::Second, 0)));
            for (word, unit) in
                [("secs", Unit::Second), ("mins", Unit::Minute), ("hrs", Unit::Hour), ("yrs", Unit::Year)]
            {
                phrases.push((pattern(&format!("1 {word} ago")).0, (unit, -1)));
            }
        }
        Self(phrases.into_iter().unique().into_group_map().into_iter().collect())
    }

    /// A phrase with two meanings has none: Hindi has one word for yesterday and tomorrow.
    fn get(&self, text: &str) -> Option<(Unit, i64)> {
        let (phrase, number) = pattern(text);
        let &[(unit, count)] = &self.0.get(&phrase)?[..] else { return None };
        Some((unit, i64::from(count) * i64::from(number.unwrap_or(1))))
    }
}

/// The text without points and with `#` for its number, and that number.
fn pattern(text: &str) -> (String, Option<u32>) {
    let (before, rest) = text.split_at(text.find(is_digit).unwrap_or(text.len()));
    let (digits, after) = split_digits(rest);
    let (number, mark) = (digits.parse().ok(), if digits.is_empty() { "" } else { "#" });
    let mark = if number.is_none() && !digits.is_empty() { digits } else { mark };
    ([before.trim_end(), mark, after.trim_start()].concat().replace('.', ""), number)
}

/// The date that folded text means at the time `now`, if it is a relative one.
pub fn read(
    text: &str,
    locale: &Locale,
    reader: &Reader,
    now: Timestamp,
) -> Option<Result<DateParts, String>> {
    let mut words = text.split([' ', ',']).filter(|word| !word.is_empty()).collect_vec();
    let counted = |words: &[&str]| {
        let at = words.iter().rposition(|word| is_listed(ONE, word))?;
        Some([&words[..at], &["1"], &words[at + 1..]].concat().join(" "))
    };
    let (unit, count) = loop {
        let phrases = Some(locale).filter(|_| text.contains(is_letter))?.phrases();
        if let Some(found) = phrases.get(&words.join(" ")).or_else(|| phrases.get(&counted(&words)?)) {
            break found;
        }
        // As the `at` of `yesterday at 14:30`.
        words.pop().filter(|last| locale.names().strip(last) == Some((Meaning::default(), "")))?;
    };
    let (span, finest) = match unit {
        Unit::Year => (Span::new().try_years(count), "a year"),
        Unit::Month => (Span::new().try_months(count), "a month"),
        Unit::Week => (Span::new().try_weeks(count), ""),
        Unit::Day => (Span::new().try_days(count), ""),
        Unit::Hour => (Span::new().try_hours(count), ""),
        Unit::Minute => (Span::new().try_minutes(count), ""),
        _ => (Span::new().try_seconds(count), ""),
    };
    if !finest.is_empty()
        && reader.datatype != Datatype::GYear
        && (unit, reader.datatype) != (Unit::Month, Datatype::GYearMonth)
    {
        return Some(Err(format!("it is exact only to {finest}; use `type: gYearMonth` or `type: gYear`")));
    }
    let zone = reader.timezone.clone().unwrap_or(TimeZone::UTC);
    let then = now.to_zoned_datetime(zone).checked_add(span.ok()?).ok()?;
    let (hour, minute, second, zone) = (then.hour(), then.minute(), then.second(), then.offset().into());
    Some(Ok(DateParts {
        year: Some(then.year()),
        month: Some(then.month()),
        day: Some(then.day()),
        clock: (unit < Unit::Day).then(|| TimeOfDay { hour, minute, second, zone, ..TimeOfDay::default() }),
        is_relative: true,
        ..DateParts::default()
    }))
}
