//! Validates the lexical forms of each datatype, and converts them to the form that the store keeps.

use std::fmt::Display;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use oxsdatatypes as native;

use super::Datatype;
use super::big_decimal::BigDecimal;
use super::text::is_digit;
use crate::base::prefixes::{is_name_char, is_name_start};

/// What the store gives back for this text, or `None` if it keeps the text as it is.
pub(super) fn stored(datatype: Datatype, text: &str) -> Option<String> {
    fn reprint<T: FromStr + Display>(text: &str) -> Option<String> {
        text.parse::<T>().ok().map(|value| value.to_string())
    }
    match datatype {
        Datatype::Boolean => reprint::<native::Boolean>(text),
        Datatype::Decimal => reprint::<native::Decimal>(text),
        Datatype::Float => reprint::<native::Float>(text),
        Datatype::Double => reprint::<native::Double>(text),
        Datatype::Date => reprint::<native::Date>(text),
        Datatype::Time => reprint::<native::Time>(text),
        Datatype::DateTime | Datatype::DateTimeStamp => reprint::<native::DateTime>(text),
        Datatype::GYear => reprint::<native::GYear>(text),
        Datatype::GYearMonth => reprint::<native::GYearMonth>(text),
        Datatype::GMonth => reprint::<native::GMonth>(text),
        Datatype::GMonthDay => reprint::<native::GMonthDay>(text),
        Datatype::GDay => reprint::<native::GDay>(text),
        Datatype::Duration => reprint::<native::Duration>(text),
        Datatype::YearMonthDuration => reprint::<native::YearMonthDuration>(text),
        Datatype::DayTimeDuration => reprint::<native::DayTimeDuration>(text),
        _ if datatype.integer_bounds().is_some() => reprint::<native::Integer>(text),
        _ => None,
    }
}

/// The canonical form of an XSD lexical form, or the reason why it is invalid.
pub(super) fn canonical(datatype: Datatype, text: &str) -> Result<String, String> {
    let form = match datatype.primitive() {
        Datatype::Decimal => {
            let has_stray_point = datatype != Datatype::Decimal && text.contains('.');
            match BigDecimal::parse(text) {
                Some(number) if !has_stray_point && !text.contains(['e', 'E']) => {
                    return decimal(datatype, &number);
                }
                _ => None,
            }
        }
        Datatype::Float | Datatype::Double => stored(datatype, text).filter(|_| is_floating(text)),
        Datatype::String | Datatype::AnyUri => is_string(datatype, text).then(|| text.to_owned()),
        Datatype::HexBinary => is_hex(text).then(|| text.to_ascii_uppercase()),
        Datatype::Base64Binary => {
            Some(text.replace(' ', "")).filter(|packed| STANDARD.decode(packed).is_ok())
        }
        Datatype::Duration if text.ends_with('T') => None,
        // A valid day that the store does not parse, and so keeps as it is written.
        Datatype::GMonthDay if text.starts_with("--02-29") => {
            stored(datatype, &text.replacen("29", "28", 1)).map(|form| form.replacen("28", "29", 1))
        }
        Datatype::DateTime if datatype == Datatype::DateTimeStamp && lacks_zone(text) => {
            return Err(format!("it has no time zone, which an {datatype} needs"));
        }
        _ => stored(datatype, text),
    };
    form.ok_or_else(|| format!("it is not a valid {datatype}"))
}

/// The canonical form of a number as a `decimal` or an integer type, within that type's bounds.
pub(super) fn decimal(datatype: Datatype, number: &BigDecimal) -> Result<String, String> {
    let text = number.to_string();
    let Some(bounds) = datatype.integer_bounds() else {
        return Ok(text);
    };
    if !number.is_whole() {
        return Err("it is not a whole number".into());
    }
    let beyond = if text.starts_with('-') { i128::MIN } else { i128::MAX };
    match text.parse().unwrap_or(beyond) {
        value if value < *bounds.start() => Err(format!("an {datatype} is at least {}", bounds.start())),
        value if value > *bounds.end() => Err(format!("an {datatype} is at most {}", bounds.end())),
        _ => Ok(text),
    }
}

/// Rust also reads `infinity` and `nan`, which XSD does not.
fn is_floating(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    text == "NaN" || unsigned == "INF" || unsigned.starts_with(|c| c == '.' || is_digit(c))
}

fn is_hex(text: &str) -> bool {
    text.len().is_multiple_of(2) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn lacks_zone(text: &str) -> bool {
    text.parse::<native::DateTime>().is_ok_and(|value| value.timezone_offset().is_none())
}

fn is_string(datatype: Datatype, text: &str) -> bool {
    match datatype {
        Datatype::NormalizedString => !text.contains(['\t', '\n', '\r']),
        Datatype::Token => {
            is_string(Datatype::NormalizedString, text)
                && text.trim_matches(' ') == text
                && !text.contains("  ")
        }
        Datatype::Language => text.split('-').enumerate().all(|(index, part)| {
            let allowed = |byte: u8| byte.is_ascii_alphabetic() || (index > 0 && byte.is_ascii_digit());
            (1..=8).contains(&part.len()) && part.bytes().all(allowed)
        }),
        Datatype::NmToken => !text.is_empty() && text.chars().all(|c| c == ':' || is_name_char(c)),
        Datatype::Name => {
            text.starts_with(|c| c == ':' || is_name_start(c)) && is_string(Datatype::NmToken, text)
        }
        Datatype::NcName => text.starts_with(is_name_start) && text.chars().all(is_name_char),
        _ => true,
    }
}
