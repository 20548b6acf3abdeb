//! Formats sample dates with ICU4X, so that `names` can derive a locale's conventions from them.

use std::collections::BTreeMap;

use icu_calendar::Gregorian;
use icu_datetime::fieldsets::{T, YMD, YMDE};
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::options::{Length, YearStyle};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_datetime::preferences::HourCycle;
use icu_datetime::{DateTimeFormatterPreferences, FixedCalendarDateTimeFormatter as Formatter};
use icu_locale_core::Locale;
use writeable::TryWriteable;

use super::names::Meaning;
use crate::base::value::text::{folded, is_digit};

/// Formats dates in 2024, which began on a Monday, as [`folded`] text.
pub struct Sampler(DateTimeFormatterPreferences);

impl Sampler {
    pub fn new(id: &Locale) -> Self {
        let mut preferences = DateTimeFormatterPreferences::from(id);
        // A 24-hour clock keeps `am` and `pm` out of the samples, where they would be taken for fillers.
        preferences.hour_cycle = Some(HourCycle::H23);
        Self(preferences)
    }

    pub fn write(&self, pattern: &str, month: i8, day: i8, hour: u8) -> Option<String> {
        let pattern: DateTimePattern = pattern.parse().ok()?;
        let mut names = FixedCalendarDateTimeNames::<Gregorian>::try_new(self.0).ok()?;
        let written = names.include_for_pattern(&pattern).ok()?.format(&sample(month, day, hour)?);
        Some(folded(&written.try_write_to_string().ok()?).trim_end_matches('.').to_owned())
    }

    /// Adds the names of months and weekdays, where the word has no such meaning yet.
    pub fn add_names(&self, words: &mut BTreeMap<String, Meaning>) {
        let is_word = |name: &String| !name.is_empty() && !name.contains(is_digit);
        for pattern in ["MMMM", "LLLL", "MMM", "LLL"] {
            for month in 1..=12 {
                if let Some(name) = self.write(pattern, month, 1, 0).filter(is_word) {
                    words.entry(name).or_default().month.get_or_insert(month);
                }
            }
        }
        for pattern in ["EEEE", "cccc", "EEE", "ccc"] {
            for day in 1..=7 {
                if let Some(name) = self.write(pattern, 1, day, 0).filter(is_word) {
                    words.entry(name).or_default().weekday.get_or_insert(day);
                }
            }
        }
    }

    pub fn periods(&self) -> impl Iterator<Item = (String, bool)> {
        let samples = [("aaaa", 3), ("aaaa", 15), ("a", 3), ("a", 15)].into_iter();
        samples.filter_map(|(pattern, hour)| Some((self.write(pattern, 1, 1, hour)?, hour > 12)))
    }

    /// Whole dates in each style, each with its month.
    pub fn whole_dates(&self) -> Vec<(i8, String)> {
        let mut samples = Vec::new();
        for length in [Length::Long, Length::Medium, Length::Short] {
            let date = Formatter::<Gregorian, _>::try_new(self.0, YMD::for_length(length));
            let full = Formatter::<Gregorian, _>::try_new(self.0, YMDE::for_length(length).with_time_hm());
            for (month, sample) in (1..=12).filter_map(|month| Some((month, sample(month, 25, 15)?))) {
                let date = date.iter().map(|date| date.format(&sample).to_string());
                let full = full.iter().map(|full| full.format(&sample).to_string());
                samples.extend(date.chain(full).map(|text| (month, folded(&text))));
            }
        }
        samples
    }

    pub fn numeric_date(&self) -> Option<String> {
        let formatter =
            Formatter::<Gregorian, _>::try_new(self.0, YMD::short().with_year_style(YearStyle::Full)).ok()?;
        Some(folded(&formatter.format(&sample(11, 25, 0)?).to_string()))
    }

    pub fn time(&self) -> Option<String> {
        let formatter = Formatter::<Gregorian, _>::try_new(self.0, T::hm()).ok()?;
        Some(folded(&formatter.format(&sample(1, 1, 15)?).to_string()))
    }
}

fn sample(month: i8, day: i8, hour: u8) -> Option<DateTime<Gregorian>> {
    Some(DateTime {
        date: Date::try_new_gregorian(2024, month.unsigned_abs(), day.unsigned_abs()).ok()?,
        time: Time::try_new(hour, 4, 0, 0).ok()?,
    })
}
