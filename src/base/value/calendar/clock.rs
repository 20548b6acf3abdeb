//! Finds the time of day in a text: `14:30`, `2:30 pm`, `14h30`, `14時30分`.

use super::parts::TimeOfDay;
use super::zone;
use crate::base::value::text::{is_digit, is_letter, is_unspaced, split_digits, strip_word};
use crate::base::value::{Datatype, Locale};

const HOUR_MARKS: [char; 6] = ['h', '時', '时', '点', '點', '시'];
/// Words for "o'clock".
const CLOCK_WORDS: [&str; 5] = ["uhr", "uur", "hrs", "h", "o'clock"];

/// Languages where `am` is a preposition, as in `12:30 am 9. März`.
const AM_IS_A_WORD: [&str; 2] = ["cy", "de"];

/// The digits of a time, and the text after them.
#[derive(Default)]
struct Digits<'a> {
    hour: &'a str,
    minute: &'a str,
    second: &'a str,
    fraction: &'a str,
    /// Whether the digits are certainly a time, even with no `pm` or `Uhr` next to them.
    is_certain: bool,
    rest: &'a str,
}

/// Takes the time of day, with its zone, out of folded text. What is left is the date.
pub fn extract(
    text: &str,
    datatype: Datatype,
    locale: &Locale,
) -> Result<(Option<TimeOfDay>, String), String> {
    for (at, _) in text.match_indices(is_digit) {
        let (before, from) = text.split_at(at);
        if before.ends_with(is_digit) {
            continue;
        }
        let Some(digits) = Digits::scan(before, from, datatype, locale) else {
            continue;
        };
        let worded = CLOCK_WORDS.iter().find_map(|word| strip_word(digits.rest.trim_start(), word));
        let after = worded.unwrap_or(digits.rest);
        let (is_pm, before, after) = match (period_after(after, locale), period_before(before, locale)) {
            (Some((is_pm, after)), _) => (Some(is_pm), before, after),
            (None, Some((is_pm, before))) => (Some(is_pm), before, after),
            (None, None) if digits.is_certain || worded.is_some() => (None, before, after),
            (None, None) => continue,
        };
        let is_precise = !digits.second.is_empty() || before.ends_with('t');
        let (zone, after) = zone::strip(after, is_precise, text, locale)?;
        let number = |digits: &str| digits.parse().unwrap_or(0);
        let clock = TimeOfDay {
            hour: hour_of_day(number(digits.hour), is_pm)?,
            minute: number(digits.minute),
            second: number(digits.second),
            fraction: digits.fraction.to_owned(),
            zone,
        };
        let (before, after) = (before.trim_end(), after.trim_start());
        let date = [before.strip_suffix(" -").unwrap_or(before), after.strip_prefix("- ").unwrap_or(after)];
        return Ok((Some(clock), date.join(" ")));
    }
    Ok((None, text.to_owned()))
}

impl<'a> Digits<'a> {
    fn scan(before: &str, text: &'a str, datatype: Datatype, locale: &Locale) -> Option<Self> {
        let (hour, rest) = split_digits(text);
        if hour.len() > 2 || before.ends_with([':', '/']) {
            return None;
        }
        let mut digits = Self { hour, rest, ..Self::default() };
        if digits.take_separated(':') {
            digits.is_certain = true;
        } else if digits.take_separated('.') {
            // `14.03` could start a date, so it is a time only if it follows a date or is the whole text.
            let is_alone = datatype == Datatype::Time && before.is_empty() && digits.rest.is_empty();
            let follows_date = before.contains(is_digit) && before.ends_with(' ');
            digits.is_certain = if locale.names().has_dotted_time {
                is_alone || follows_date
            } else {
                is_alone && digits.second.is_empty()
            };
        } else {
            digits.is_certain = digits.take_marked();
        }
        Some(digits)
    }

    /// Takes `:30` or `:30:15.5`.
    fn take_separated(&mut self, separator: char) -> bool {
        let pair = |text: &'a str| {
            Some(split_digits(text.strip_prefix(separator)?)).filter(|(pair, _)| pair.len() == 2)
        };
        let Some(minute) = pair(self.rest) else {
            return false;
        };
        (self.minute, self.rest) = minute;
        if let Some(second) = pair(self.rest) {
            (self.second, self.rest) = second;
            if let Some(places) = self.rest.strip_prefix(['.', ',']).filter(|rest| rest.starts_with(is_digit))
            {
                (self.fraction, self.rest) = split_digits(places);
            }
        }
        true
    }

    /// Takes `h30`, or `時30分15秒`.
    fn take_marked(&mut self) -> bool {
        let marked = self.rest.trim_start();
        let Some(rest) = marked
            .strip_prefix(HOUR_MARKS)
            .filter(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
        else {
            return false;
        };
        self.rest = rest;
        let counted = |text: &'a str, marks: [&str; 3]| {
            let (count, rest) = split_digits(text.trim_start());
            let rest = marks.iter().find_map(|mark| strip_word(rest.trim_start(), mark))?;
            matches!(count.len(), 1 | 2).then_some((count, rest))
        };
        let bare = Some(split_digits(rest.trim_start())).filter(|(count, _)| count.len() == 2);
        if let Some(minute) = counted(rest, ["分", "분", "min"]).or(bare) {
            (self.minute, self.rest) = minute;
            if let Some(second) = counted(self.rest, ["秒", "초", "s"]) {
                (self.second, self.rest) = second;
            }
        }
        true
    }
}

/// Parses a leading `am` or `pm`. Returns whether it is `pm`, and the text after it.
pub fn period_after<'a>(text: &'a str, locale: &Locale) -> Option<(bool, &'a str)> {
    let text = text.trim_start();
    if AM_IS_A_WORD.contains(&locale.language()) && text.starts_with("am ") {
        return None;
    }
    locale.names().periods.iter().find_map(|(name, is_pm)| {
        let rest = strip_word(text, name)?;
        Some((*is_pm, rest.strip_prefix('.').unwrap_or(rest)))
    })
}

/// Like [`period_after`], for languages that put the period before the time. Returns the text before it.
fn period_before<'a>(text: &'a str, locale: &Locale) -> Option<(bool, &'a str)> {
    let text = text.trim_end_matches([' ', '.']);
    let am_is_a_word = AM_IS_A_WORD.contains(&locale.language());
    let mut periods = locale.names().periods.iter().filter(|(name, _)| !am_is_a_word || name != "am");
    periods.find_map(|(name, is_pm)| {
        let rest = text.strip_suffix(name.as_str())?;
        (!rest.ends_with(is_letter) || name.starts_with(is_unspaced)).then_some((*is_pm, rest))
    })
}

fn hour_of_day(hour: i8, is_pm: Option<bool>) -> Result<i8, &'static str> {
    match (hour, is_pm) {
        (0..=12, Some(is_pm)) => Ok(hour % 12 + if is_pm { 12 } else { 0 }),
        (_, Some(false)) => Err("an hour above 12 cannot be `am`"),
        _ => Ok(hour),
    }
}
