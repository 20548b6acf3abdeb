//! Parses a date or time with a strftime format, using the locale's names for months and weekdays.

use itertools::Itertools;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::{Offset, TimeZone};

use super::clock::period_after;
use super::parts::{DateParts, TimeOfDay, Zone};
use crate::base::value::text::{folded, is_letter, normalized, split_while};
use crate::base::value::{Datatype, Locale};

/// The only names that strftime itself reads.
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// A strftime format that is known to give every part of its datatype.
#[derive(Clone, Debug)]
pub struct Format {
    written: String,
    /// The pattern for jiff: folded like the text, and with short names in place of long ones.
    pattern: String,
    /// The letter of each directive, in order.
    directives: Vec<char>,
}

impl Format {
    pub fn new(written: &str, datatype: Datatype) -> Result<Self, String> {
        let mut format = Self { written: written.to_owned(), pattern: String::new(), directives: Vec::new() };
        format.compile();
        if format.has(&['I', 'l']) && !format.has(&['p', 'P']) {
            return Err("the format has a 12-hour clock but no %p".into());
        }
        if format.has(&['Z']) {
            return Err("%Z is not supported, because zone abbreviations are ambiguous; use %z".into());
        }
        let invalid = |error: jiff::Error| format!("the format cannot be read: {error}");
        let sample = jiff::civil::date(2024, 11, 25)
            .at(15, 4, 5, 0)
            .to_zoned_datetime(TimeZone::UTC)
            .map_err(invalid)?;
        let text = strtime::format(&format.pattern, &sample).map_err(invalid)?;
        strtime::parse(&format.pattern, &text).map_err(invalid)?;
        // The zone may come from `timezone`.
        let checked = format.parse(&text, None).and_then(|parts| parts.write(datatype.primitive()));
        checked.map_err(|cause| format!("the format cannot give a value: {cause}"))?;
        Ok(format)
    }

    /// Reads the text, or says that it does not match.
    pub(super) fn read(
        &self,
        text: &str,
        locale: &Locale,
        zone: Option<&TimeZone>,
    ) -> Result<DateParts, String> {
        let parts = self.parse(&self.in_english(&folded(text), locale), zone)?;
        Ok(DateParts { has_month_name: self.has(&['b']), ..parts })
    }

    fn parse(&self, text: &str, zone: Option<&TimeZone>) -> Result<DateParts, String> {
        let mut parsed = strtime::parse(&self.pattern, text)
            .map_err(|_| format!("it does not match the format `{}`", self.written))?;
        // jiff lets %Y take `31` for the year 31.
        if let Some(year) = parsed.year()
            && self.has(&['Y', 'F'])
            && !text.contains(&format!("{:04}", year.unsigned_abs()))
        {
            return Err("its year has no century; %y reads such a year".into());
        }
        // A literal `Z`, `UTC` or `GMT` at the end of the format also sets the time zone.
        if parsed.offset().is_none()
            && ["z", "utc", "gmt"].iter().any(|name| self.pattern.ends_with(name) && text.ends_with(name))
        {
            parsed.set_offset(Some(Offset::UTC));
        }
        // Unix time is the same everywhere, but its date is not.
        if let (Some(timestamp), Some(zone), None) = (parsed.timestamp(), zone, parsed.offset()) {
            parsed.set_offset(Some(zone.to_offset(timestamp)));
        }
        from_jiff(&parsed)
    }

    fn compile(&mut self) {
        let written = normalized(&self.written);
        let mut rest = written.as_str();
        while !rest.is_empty() {
            let (literal, after) = split_while(rest, |c| c != '%');
            // Folding trims, so the spaces are put back between the words.
            self.pattern.push_str(&literal.split(' ').map(folded).join(" "));
            let Some(directive) = after.strip_prefix('%') else {
                break;
            };
            let (flags, after) = split_while(directive, |c| !c.is_ascii_alphabetic() && c != '%');
            let mut after = after.chars();
            let letter = after.next().map(|letter| match letter {
                'B' | 'h' => 'b',
                'A' => 'a',
                _ => letter,
            });
            self.pattern.extend(std::iter::once('%').chain(flags.chars()).chain(letter));
            self.directives.extend(letter);
            rest = after.as_str();
        }
    }

    fn has(&self, letters: &[char]) -> bool {
        self.directives.iter().any(|letter| letters.contains(letter))
    }

    /// Translates each month, weekday or period name that the format expects into English, for jiff.
    fn in_english(&self, text: &str, locale: &Locale) -> String {
        let mut expected =
            self.directives.iter().filter(|letter| matches!(letter, 'a' | 'b' | 'p' | 'P')).peekable();
        let mut english = String::new();
        let mut rest = text;
        while let (Some(&&letter), Some(start)) = (expected.peek(), rest.find(is_letter)) {
            english.push_str(&rest[..start]);
            rest = &rest[start..];
            let (word, after) = match english_name(letter, rest, locale) {
                Some((name, after)) => {
                    expected.next();
                    let has_own_point = self.pattern.contains(&format!("%{letter}."));
                    (name, after.strip_prefix('.').filter(|_| !has_own_point).unwrap_or(after))
                }
                None => split_while(rest, is_letter),
            };
            english.push_str(word);
            rest = after;
        }
        english + rest
    }
}

/// The English name for the word that starts the text, if it fits the directive, and the text after it.
fn english_name<'a>(directive: char, text: &'a str, locale: &Locale) -> Option<(&'static str, &'a str)> {
    if matches!(directive, 'p' | 'P') {
        return period_after(text, locale).map(|(is_pm, rest)| (if is_pm { "PM" } else { "AM" }, rest));
    }
    let (meaning, rest) = locale.names().strip(text)?;
    let (names, number) =
        if directive == 'b' { (&MONTHS[..], meaning.month?) } else { (&WEEKDAYS[..], meaning.weekday?) };
    Some((names.get(usize::try_from(number - 1).ok()?)?, rest))
}

fn from_jiff(parsed: &BrokenDownTime) -> Result<DateParts, String> {
    if let Some(timestamp) = parsed.timestamp() {
        let offset = parsed.offset().unwrap_or(Offset::UTC);
        let mut civil = BrokenDownTime::from(offset.to_datetime(timestamp));
        civil.set_offset(Some(offset));
        return from_jiff(&civil);
    }
    let offset = match parsed.iana_time_zone() {
        Some(name) if parsed.offset().is_none() => {
            let zoned = parsed
                .to_zoned_datetime()
                .map_err(|_| format!("cannot find its offset in the time zone `{name}`"))?;
            Some(zoned.offset())
        }
        _ => parsed.offset(),
    };
    let clock = match parsed.hour().map(|_| parsed.to_time()) {
        Some(Ok(time)) => Some(TimeOfDay {
            hour: time.hour(),
            minute: time.minute(),
            second: time.second(),
            fraction: format!("{:09}", time.subsec_nanosecond()),
            zone: offset.map_or(Zone::Unstated, Zone::from),
        }),
        _ => None,
    };
    // A week or a day of the year gives the date too.
    let date = parsed.to_date().ok();
    Ok(DateParts {
        year: date.map(|date| date.year()).or(parsed.year()),
        month: date.map(|date| date.month()).or(parsed.month()),
        day: date.map(|date| date.day()).or(parsed.day()),
        weekday: parsed.weekday().map(|weekday| weekday.to_monday_one_offset()),
        clock,
        ..DateParts::default()
    })
}
