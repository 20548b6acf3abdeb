//! Fuzzes dates. The input is a locale, a text and an optional format.
//! The results for the date and time types must agree with each other and with jiff.

#![no_main]

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, fmt::rfc2822};
use ontoscrape::internal::value::Datatype;
use ontoscrape_fuzz::fields;
use ontoscrape_fuzz::reading::{locale, read, read_exact};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [tag, text, format] = fields(input);
    let (locale, format) = (locale(tag), Some(format).filter(|format| !format.is_empty()));
    let as_type = |datatype| {
        let form = read(text, datatype, locale, format)?;
        assert_eq!(read(&form, datatype, locale, None).as_ref(), Some(&form));
        Some(form)
    };
    let [moment, stamp, date, time] =
        [Datatype::DateTime, Datatype::DateTimeStamp, Datatype::Date, Datatype::Time].map(as_type);
    let parts =
        [Datatype::GYear, Datatype::GYearMonth, Datatype::GMonth, Datatype::GMonthDay, Datatype::GDay]
            .map(as_type);
    read_exact(text, Datatype::DateTime);

    assert!(stamp.is_none() || stamp == moment);
    if let (Some(moment), Some(time)) = (&moment, &time) {
        assert!(moment.ends_with(time), "{moment} is not at {time}");
    }
    if let Some(date) = date.as_ref().and_then(|form| form.parse::<Date>().ok()) {
        check_parts(date, parts);
        // `24:00` belongs to one day and is the start of the next.
        let on = moment.as_ref().filter(|form| !form.contains("T00:00:00"));
        assert!(on.is_none_or(|form| form.starts_with(&date.to_string())), "{moment:?} is not on {date}");
    }
    if let (Some(moment), None) = (moment, format) {
        check_with_jiff(text, &moment);
    }
});

fn check_parts(date: Date, parts: [Option<String>; 5]) {
    for (part, format) in parts.into_iter().zip(["%Y", "%Y-%m", "--%m", "--%m-%d", "---%d"]) {
        assert!(
            part.as_ref().is_none_or(|part| *part == date.strftime(format).to_string()),
            "{part:?} of {date}"
        );
    }
}

fn check_with_jiff(text: &str, form: &str) {
    if let (Ok(theirs), Ok(ours)) = (text.parse::<DateTime>(), form.parse()) {
        assert_eq!(theirs, ours);
    }
    // RFC 2822 takes a zone name that it does not know, such as `CET`, for UTC.
    let names_utc = ["+0000", "-0000", "GMT", "UT", "UTC"].iter().any(|name| text.trim_end().ends_with(name));
    let mailed = rfc2822::parse(text).ok().filter(|zoned| !zoned.offset().is_zero() || names_utc);
    let theirs = text.parse::<Timestamp>().ok().or(mailed.map(|zoned| zoned.timestamp()));
    // RFC 2822 adds 1900 to a three-digit year, and we do not.
    if let (Some(theirs), Ok(ours), false) = (theirs, form.parse(), form.starts_with('0')) {
        assert_eq!(theirs, ours);
    }
}
