//! The time zone after a time of day: `Z`, `+01:00`, `GMT-5`, `CET`.

use jiff::SignedDuration;
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::parts::{DateParts, Zone};
use crate::base::value::Locale;
use crate::base::value::text::{is_digit, split_digits, split_while};

const UTC_NAMES: [&str; 4] = ["z", "ut", "utc", "gmt"];
/// Abbreviations that have one meaning worldwide, with their offsets in hours.
const UNAMBIGUOUS: [(&str, i32); 8] =
    [("cet", 1), ("cest", 2), ("mez", 1), ("mesz", 2), ("jst", 9), ("edt", -4), ("mdt", -6), ("pdt", -7)];
/// These are unambiguous only in the United States, and in RFC 2822 dates.
const AMERICAN: [(&str, i32); 5] = [("est", -5), ("cst", -6), ("cdt", -5), ("mst", -7), ("pst", -8)];
/// North America's zones by the names that hold all year.
const GENERIC: [(&str, &str); 4] = [
    ("ET", "America/New_York"),
    ("CT", "America/Chicago"),
    ("MT", "America/Denver"),
    ("PT", "America/Los_Angeles"),
];
const MAX_OFFSET_MINUTES: i32 = 14 * 60;

/// Reads the zone that starts folded `text`, a part of `whole`, and gives what follows it.
///
/// `10:00-12:00` is a range, so a bare `-12:00` is an offset only after a precise time.
pub fn strip<'a>(
    text: &'a str,
    is_precise: bool,
    whole: &str,
    locale: &Locale,
) -> Result<(Zone, &'a str), String> {
    let trimmed = text.trim_start();
    let bracketed = trimmed.strip_prefix('(').unwrap_or(trimmed);
    let (name, rest) = split_while(bracketed, |c| c.is_ascii_alphabetic());
    if UTC_NAMES.contains(&name) {
        let (minutes, rest) = offset(rest.trim_start())?.unwrap_or((0, rest));
        return Ok((Zone::Offset(minutes), strip_comment(rest)));
    }
    if let Some((minutes, rest)) = offset(trimmed)? {
        let written = &trimmed[..trimmed.len() - rest.len()];
        let is_rfc2822_style = text != trimmed && written.len() == "-0500".len() && !written.contains(':');
        return match written.as_bytes() {
            [b'-', ..] if !is_precise && !is_rfc2822_style => Err("it looks like a range of times".into()),
            [b'+', _] if !is_precise => Err(format!("`{written}` may mean days later, and not a time zone")),
            _ => Ok((Zone::Offset(minutes), strip_comment(rest))),
        };
    }
    let hours_in =
        |zones: &[(&str, i32)]| zones.iter().find(|(known, _)| *known == name).map(|(_, hours)| *hours);
    let is_american = || locale.region() == Some("US") || jiff::fmt::rfc2822::parse(whole).is_ok();
    if let Some(hours) = hours_in(&UNAMBIGUOUS).or_else(|| hours_in(&AMERICAN).filter(|_| is_american())) {
        return Ok((Zone::Named(name.to_uppercase(), Some(hours * 60)), rest));
    }
    let looks_like_zone =
        matches!(name.len(), 2..=5) && name.ends_with('t') && locale.names().strip(name).is_none();
    Ok(if looks_like_zone { (Zone::Named(name.to_uppercase(), None), rest) } else { (Zone::Unstated, text) })
}

/// Gives a time the offset that it has on its date: in the zone that it names, or else in `home`.
pub fn resolve(parts: &mut DateParts, home: Option<&TimeZone>) -> Result<(), String> {
    let (Some(date), Some(clock)) = (parts.date(), &mut parts.clock) else { return Ok(()) };
    let seconds = [(clock.hour, 3600), (clock.minute, 60)].map(|(count, size)| i64::from(count) * size);
    let Ok(time) = date.at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(seconds[0] + seconds[1])) else {
        return Ok(());
    };
    let is_australian = home.and_then(TimeZone::iana_name).is_some_and(|name| name.starts_with("Australia"));
    let (zone, abbreviation) = match &clock.zone {
        Zone::Offset(_) => return Ok(()),
        Zone::Unstated => (home.cloned(), None),
        Zone::Named(name, _) => match GENERIC.iter().find(|(generic, _)| generic == name && !is_australian) {
            Some((_, zone)) => (TimeZone::get(zone).ok(), None),
            None => (home.cloned(), Some(name)),
        },
    };
    let Some(zone) = zone else { return Ok(()) };
    let mut offsets = match zone.to_ambiguous_timestamp(time).offset() {
        AmbiguousOffset::Unambiguous { offset } => vec![offset],
        AmbiguousOffset::Fold { before, after } => vec![before, after],
        AmbiguousOffset::Gap { .. } => Vec::new(),
    };
    offsets.retain(|offset| {
        let is_called = |name: &String| {
            offset.to_timestamp(time).is_ok_and(|it| zone.to_offset_info(it).abbreviation() == name)
        };
        abbreviation.is_none_or(is_called)
    });
    let name = zone.iana_name().unwrap_or("its time zone");
    match offsets[..] {
        [offset] => clock.zone = offset.into(),
        _ if abbreviation.is_some() => {}
        [] => return Err(format!("the clocks in {name} skip that time")),
        _ => return Err(format!("the clocks in {name} show that time twice")),
    }
    Ok(())
}

/// The minutes of a leading `+1`, `+0100` or `+01:00`, and what follows it.
fn offset(text: &str) -> Result<Option<(i32, &str)>, &'static str> {
    let Some(unsigned) = text.strip_prefix(['+', '-']).filter(|rest| rest.starts_with(is_digit)) else {
        return Ok(None);
    };
    let (hours, minutes, rest) = match split_digits(unsigned) {
        (digits, rest) if digits.len() == 4 => (&digits[..2], &digits[2..], rest),
        (hours, rest) => {
            let (minutes, rest) = rest.strip_prefix(':').map_or(("00", rest), split_digits);
            (hours, minutes, rest)
        }
    };
    let size = match (hours.parse::<u8>(), minutes.parse::<u8>()) {
        (Ok(whole), Ok(part @ 0..60)) if hours.len() <= 2 && minutes.len() == 2 => {
            i32::from(whole) * 60 + i32::from(part)
        }
        _ => i32::MAX,
    };
    if size > MAX_OFFSET_MINUTES {
        return Err("there is no such time zone offset");
    }
    Ok(Some((if text.starts_with('-') { -size } else { size }, rest)))
}

/// Skips the name that may repeat an offset, as in `+0100 (CET)` or `+01:00[Europe/Paris]`.
fn strip_comment(text: &str) -> &str {
    let trimmed = text.trim_start();
    let is_comment =
        trimmed.starts_with(['(', '[']) && trimmed.ends_with([')', ']']) && !trimmed.contains(is_digit);
    if is_comment { "" } else { text }
}
