//! Reads numbers, such as `-£1.2 million` or `12 kg`.
//!
//! `affix` parses the sign and the currency, `numeral` the digits, `magnitude` a multiplier, and `affix`
//! again the unit. The value stays an exact decimal until it is converted to the datatype.

mod affix;
mod magnitude;
mod numeral;

use std::fmt::{Display, LowerExp};
use std::str::FromStr;

pub(super) use magnitude::Magnitudes;
pub(super) use numeral::{Numeral, Separators};

use super::big_decimal::BigDecimal;
use super::text::{is_digit, normalized};
use super::{Datatype, Locale, lexical};

/// Reads a number as it is written for people.
pub(super) fn read(text: &str, datatype: Datatype, locale: &Locale) -> Result<String, String> {
    let text = normalized(text);
    if !text.contains(is_digit) {
        return Err("it contains no number".into());
    }
    let (prefix, rest) = affix::prefix(&text, locale)?;
    let (numeral, after) = Numeral::scan(rest, locale)?;
    let power = affix::suffix(after, &numeral, prefix.is_money, locale)?;
    let is_count = datatype != Datatype::Decimal && datatype.primitive() == Datatype::Decimal;
    if is_count && power == 0 && may_be_thousands(&rest[..rest.len() - after.len()], &numeral) {
        return Err("its three zeros may mean thousands; set `locale`".into());
    }
    let value = numeral.value.scaled(power);
    let value = if prefix.is_negative { value.negated() } else { value };
    match datatype {
        _ if !numeral.is_repeating => typed(&value, datatype),
        Datatype::Float | Datatype::Double => lexical::canonical(datatype, &value.to_string()),
        _ => Err("its fraction has no exact decimal form; use `type: double` to round it".into()),
    }
}

/// Whether `12.000` was read as twelve. For an integer, twelve thousand in another locale is more likely.
fn may_be_thousands(written: &str, numeral: &Numeral) -> bool {
    let whole = written.strip_suffix("000").and_then(|start| start.strip_suffix(['.', ',']));
    whole.is_some_and(|whole| whole.len() <= 3 && whole != "0" && whole == numeral.value.to_string())
}

/// Reads a number as it is written for machines.
pub(super) fn read_exact(text: &str, datatype: Datatype) -> Result<String, String> {
    match BigDecimal::parse(text) {
        // Floating point has a zero of each sign, and infinities.
        Some(value) if value == BigDecimal::default() && datatype.primitive() != Datatype::Decimal => {
            lexical::canonical(datatype, text)
        }
        Some(value) => typed(&value, datatype),
        None if text.contains(is_digit) => Err(format!("it is not a valid {datatype}")),
        None => lexical::canonical(datatype, text),
    }
}

fn typed(value: &BigDecimal, datatype: Datatype) -> Result<String, String> {
    let form = match datatype {
        Datatype::Float => floating::<f32>(value),
        Datatype::Double => floating::<f64>(value),
        _ => return lexical::decimal(datatype, value),
    };
    form.ok_or_else(|| format!("an {datatype} cannot hold all its digits; `type: decimal` can"))
}

/// The nearest floating-point number, if it agrees with every digit that was written.
fn floating<T: FromStr + Display + LowerExp>(value: &BigDecimal) -> Option<String> {
    let written = value.to_string();
    let nearest: T = written.parse().ok()?;
    let shortest = nearest.to_string();
    let places = value.precision().saturating_sub(1);
    let agrees =
        shortest == written || BigDecimal::parse(&format!("{nearest:.places$e}")).as_ref() == Some(value);
    agrees.then_some(shortest)
}
