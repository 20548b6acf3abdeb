//! Reads numbers, such as `-£1.2 million` or `12 kg`.
//!
//! `affix` parses the sign and the currency, `numeral` the digits, `magnitude` a multiplier, and `affix`
//! again the unit, which `quantity` converts. The value stays an exact decimal until it is converted to the datatype.

mod affix;
mod magnitude;
mod numeral;
mod quantity;

use std::fmt::{Display, LowerExp};
use std::str::FromStr;
use std::sync::LazyLock;

pub(super) use magnitude::Magnitudes;
pub(super) use numeral::{Numeral, Separators};

use regex::Regex;

use super::big_decimal::BigDecimal;
use super::context::Hints;
use super::measure::currency::{self, Sign};
use super::measure::{Measure, unit};
use super::text::{is_digit, normalized};
use super::{Context, Convention, Datatype, Notes, Reader, lexical};

/// Cents that a shop shows in an element of their own, as in `118, 99 €`.
static SPACED_CENTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\D*[\d., ]*\d[.,]) (\d\d\D*)$").expect("a valid regex"));

/// Reads a number as it is written for people.
pub(super) fn read(
    text: &str,
    reader: &Reader,
    context: &Context,
    notes: &mut Notes,
) -> Result<String, String> {
    let (datatype, locale, mut text) = (reader.datatype, reader.language(context), normalized(text));
    let Some(start) = text.find(is_digit) else { return Err("it contains no number".into()) };
    let target = reader.unit.as_ref().filter(|unit| !unit.is_money()).map(|unit| &*unit.unit);
    // `6 Ft` is forints in Hungary, and `5 KM` is hardly ever marks.
    let is_english = reader.locale.as_ref().or(context.language).is_some_and(|it| it.is_english());
    let sign = if target.is_some() { None } else { affix::currency(&text, start, is_english)? };
    // With no currency, `5, 10` is a list.
    if text.contains(". ") || (sign.is_some() && text.contains(", ")) {
        text = SPACED_CENTS.replace(&text, "$1$2").into_owned();
    }
    let money = sign.map(|sign| sign.resolve(reader, context));
    let (is_negative, rest) = affix::prefix(&text, money.is_some(), locale)?;
    let hints = |after: &str, fractional| hints(money, after, fractional, reader, context);
    let (numeral, after) = Numeral::read(rest, reader, context, notes, hints)?;

    let value = match target
        .filter(|_| unit::strip(after.trim_start()).is_some() || is_compass(after, target))
    {
        Some(target) => quantity::convert(&numeral, is_negative, after, target, locale)?,
        None => {
            let suffix = affix::suffix(after, &numeral, money.is_some(), locale)?;
            let is_count = datatype != Datatype::Decimal && datatype.primitive() == Datatype::Decimal;
            if is_count && suffix.power == 0 && may_be_thousands(&rest[..rest.len() - after.len()], &numeral)
            {
                return Err("its three zeros may mean thousands; set `locale`".into());
            }
            let value = numeral.value.clone().scaled(suffix.power);
            let measure = Measure { currency: money.unwrap_or_default().into(), unit: suffix.unit };
            match (&reader.unit, target) {
                (_, Some(target)) if suffix.has_words => {
                    let unit = Some(&measure.unit).filter(|it| !it.is_empty());
                    let unit = unit.ok_or_else(|| format!("`{}` is not a known unit", after.trim()))?;
                    unit::convert(&[(value.signed(is_negative), unit.clone())], target, locale)?
                }
                (Some(wanted), None)
                    if money.map_or(!measure.unit.is_empty(), |it| it != wanted.currency) =>
                {
                    return Err(format!("it is in {measure}, and not in {wanted}"));
                }
                _ => {
                    notes.measure =
                        Some(measure).filter(|it| *it != Measure::default()).or(notes.measure.take());
                    value.signed(is_negative)
                }
            }
        }
    };
    match datatype {
        _ if !numeral.is_repeating || value.precision() <= unit::DIGITS => typed(&value, datatype),
        Datatype::Float | Datatype::Double => lexical::canonical(datatype, &value.to_string()),
        _ => Err("its fraction has no exact decimal form; use `type: double` to round it".into()),
    }
}

fn is_compass(after: &str, target: Option<&str>) -> bool {
    target == Some("deg") && quantity::compass(after).is_some()
}

/// What the text around an amount such as `1.299` says of it. It has three decimals by the convention `fractional`.
fn hints(
    money: Option<&'static str>,
    after: &str,
    fractional: Convention,
    reader: &Reader,
    context: &Context,
) -> Hints {
    let suffix = affix::suffix(after, &Numeral::default(), money.is_some(), reader.language(context));
    // Fuel is priced to a tenth of a cent, and `1.299 million` has decimals in any currency.
    let is_price =
        suffix.is_ok_and(|it| it.power == 0 && !(money.is_some() && it.unit.ends_with(['L', ']'])));
    let (convention, is_english) = match money {
        Some(money) if is_price => currency::on_three_decimals(money, fractional),
        // One letter, as in `61.858 L`, may be a unit or a currency.
        None if is_price && fractional == Convention::DecimalPoint => {
            (None, Sign::get(after.trim()).is_none())
        }
        _ => (None, true),
    };
    Hints {
        language: None,
        currency: convention.zip(money),
        default: is_english.then_some(Convention::DecimalPoint),
    }
}

/// The number in a text by a decimal point and by a decimal comma, whatever stands around it.
pub fn readings(text: &str) -> [Option<f64>; 2] {
    let text = normalized(text);
    let (before, rest) = text.split_at(text.find(is_digit).unwrap_or(text.len()));
    [Separators::POINT, Separators::COMMA].map(|separators| {
        let (numeral, _) = Numeral::scan(rest, &separators).filter(|(_, after)| !after.contains(is_digit))?;
        numeral.value.signed(before.contains(['-', '('])).to_string().parse().ok()
    })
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
