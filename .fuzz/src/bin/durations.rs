//! Fuzzes durations. The input is a locale, a text and an optional format.
//! The results for the duration types must agree with each other and with jiff.

#![no_main]

use jiff::{Span, SpanRelativeTo};
use ontoscrape::internal::value::Datatype;
use ontoscrape_fuzz::fields;
use ontoscrape_fuzz::reading::{locale, read, read_exact};
use oxsdatatypes::{Decimal, Duration};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [tag, text, format] = fields(input);
    let (locale, format) = (locale(tag), Some(format).filter(|format| !format.is_empty()));
    read_exact(text, Datatype::Duration);
    let values: Vec<Duration> = [Datatype::Duration, Datatype::DayTimeDuration, Datatype::YearMonthDuration]
        .into_iter()
        .filter_map(|datatype| read(text, datatype, locale, format))
        .map(|form| form.parse().unwrap())
        .collect();
    assert!(values.windows(2).all(|pair| pair[0] == pair[1]), "{values:?}");

    // jiff takes either a point or a comma as the decimal mark, and rounds to nanoseconds.
    let is_comparable = tag == "en" && format.is_none() && !text.contains(',');
    if let (Some(ours), Some(theirs), true) = (values.first(), read_by_jiff(text), is_comparable) {
        let gap = ours.checked_sub(theirs).unwrap().to_string();
        assert!(gap == "PT0S" || gap.contains("PT0.00000000"), "{ours} is not {theirs}");
    }
});

fn read_by_jiff(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
    let rest = span.years(0).months(0).to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Duration::new(months, Decimal::new(rest.as_nanos(), 9).ok()?).ok()
}
