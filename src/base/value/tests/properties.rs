//! Seeded property tests: what ICU4X formats is parsed back, and no text causes a panic.

use icu_calendar::Gregorian;
use icu_datetime::FixedCalendarDateTimeFormatter as Formatter;
use icu_datetime::fieldsets::{YMD, YMDE};
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::options::{Length, YearStyle};
use icu_decimal::input::Decimal;
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::literals::is_stored_as;
use super::reader;
use crate::base::value::{Datatype, Reader};

const LOCALES: &str = "en-US en-GB en-IN en-AU en-CA en-ZA de de-AT de-CH fr fr-CA fr-CH es es-MX \
    pt pt-PT it nl sv da nb fi pl cs sk hu ro bg hr sl sr ru uk el tr ca lt lv \
    et he ar ar-EG fa hi bn ta th vi id ja ko zh";

fn samples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Runs the check in each locale. It gives the first wrong reading that it finds.
fn in_every_locale(check: impl Fn(&str, &icu_locale_core::Locale) -> Result<(), String>) {
    let check = |tag: &str| check(tag, &tag.parse().unwrap()).err().map(|error| format!("{tag}: {error}"));
    let failures: Vec<String> = LOCALES.split(' ').filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn reads_as(reader: &Reader, text: &str, expected: &str) -> Result<(), String> {
    match reader.read(text) {
        Ok(form) if form == expected => Ok(()),
        other => Err(format!("{text} gave {other:?}, not {expected}")),
    }
}

#[test]
fn formatted_numbers_read_back() {
    let numbers = samples((any::<i64>(), 0..63, 0..6_i16), 100);
    in_every_locale(|tag, id| {
        let formatter = DecimalFormatter::try_new(id.into(), Default::default()).unwrap();
        let reader = reader(Datatype::Decimal, tag, None);
        numbers.iter().try_for_each(|&(digits, shift, places)| {
            let mut number = Decimal::from(digits >> shift);
            number.multiply_pow10(-places);
            let text = formatter.format(&number).to_string();
            number.trim_end();
            reads_as(&reader, &text, &number.to_string())
        })
    });
}

#[test]
fn a_formatted_magnitude_is_multiplied_or_refused() {
    in_every_locale(|tag, id| {
        let reader = reader(Datatype::Integer, tag, None);
        let long = CompactDecimalFormatter::try_new_long(id.into(), Default::default()).unwrap();
        let short = CompactDecimalFormatter::try_new_short(id.into(), Default::default()).unwrap();
        for number in (2..13).flat_map(|power| [12, 20, 47, 70].map(|digits| digits * 10_i64.pow(power))) {
            for (formatter, is_short) in [(&long, false), (&short, true)] {
                let text = formatter.format(&number.into()).to_string();
                // A short form may also be a unit, and so may be refused.
                if !is_short || reader.read(&text).is_ok() {
                    reads_as(&reader, &text, &number.to_string())?;
                }
            }
        }
        Ok(())
    });
}

#[test]
fn formatted_dates_and_times_read_back() {
    let moments = samples((1900..2100, 1..=12_u8, 1..=28_u8, 0..24_u8, 0..60_u8), 60);
    in_every_locale(|tag, id| {
        let (dates, times) = (reader(Datatype::Date, tag, None), reader(Datatype::DateTime, tag, None));
        for length in [Length::Long, Length::Medium, Length::Short] {
            let fields = YMD::for_length(length).with_year_style(YearStyle::Full);
            let as_date = Formatter::<Gregorian, _>::try_new(id.into(), fields).unwrap();
            let as_time = Formatter::<Gregorian, _>::try_new(id.into(), fields.with_time_hm()).unwrap();
            let with_weekday = Formatter::<Gregorian, _>::try_new(id.into(), YMDE::long()).unwrap();
            for &(year, month, day, hour, minute) in &moments {
                let date = Date::try_new_gregorian(year, month, day).unwrap();
                let time = Time::try_new(hour, minute, 0, 0).unwrap();
                let iso = format!("{year}-{month:02}-{day:02}");
                reads_as(&dates, &as_date.format(&date).to_string(), &iso)?;
                reads_as(&dates, &with_weekday.format(&date).to_string(), &iso)?;
                let text = as_time.format(&DateTime { date, time }).to_string();
                reads_as(&times, &text, &format!("{iso}T{hour:02}:{minute:02}:00"))?;
            }
        }
        Ok(())
    });
}

#[test]
fn any_text_is_refused_or_gives_what_the_store_keeps() {
    let pieces = "0|1|7|12|30|000|2031|20310309|99999999999999999999|2031-03-09|10:15| | |.|,|:|-|+|/|'|(|)|%|e|T|Z|P|h|m|M|k|s|pm|\
        March|mar|Sun|GMT|million|£|EUR|US|$|R|kg|ft|°|W|price|*|ago|day|½|⅓|²|٣|万|月|時|İ|ß|\u{301}|\u{200F}|\u{2044}|\0";
    let piece = prop_oneof![9 => select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let texts = samples(proptest::collection::vec(piece, 0..7).prop_map(|pieces| pieces.concat()), 3000);
    let plain = ["en", "tr", "ja"].into_iter().flat_map(|tag| {
        Datatype::all()
            .filter(|datatype| !matches!(datatype.primitive(), Datatype::String | Datatype::AnyUri))
            .map(move |datatype| reader(datatype, tag, None))
    });
    let formatted = [
        reader(Datatype::Date, "es", Some("%a %d %B %Y")),
        reader(Datatype::DateTime, "en", Some("%s")),
        reader(Datatype::Duration, "en", Some("%M:%S")),
    ];
    let inferring = [Datatype::Decimal, Datatype::DateTime, Datatype::Duration].map(Reader::of);
    let converting = ["cm", "deg", "EUR"].map(|unit| Reader::of(Datatype::Decimal).in_unit(unit).unwrap());
    for reader in plain.chain(formatted).chain(inferring).chain(converting) {
        for text in &texts {
            for form in [reader.read(text), reader.read_exact(text)].iter().flatten() {
                assert!(is_stored_as(form, reader.datatype()), "{text:?} gave {form} with {reader:?}");
            }
        }
    }
}
