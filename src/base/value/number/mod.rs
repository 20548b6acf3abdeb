//! Numbers: one figure, with a sign, a currency, a magnitude and a unit around it.

mod affix;
mod figure;
mod magnitude;

use std::fmt::{Display, LowerExp};
use std::str::FromStr;

pub(super) use figure::{Figure, Marks};
pub(super) use magnitude::Magnitudes;

use super::exact::Exact;
use super::text::{is_digit, plain};
use super::{Datatype, Locale, lexical};

/// Reads a number as it is written for people.
pub(super) fn read(text: &str, datatype: Datatype, locale: &Locale) -> Result<String, String> {
    let text = plain(text);
    if !text.contains(is_digit) {
        return Err("it holds no number".into());
    }
    let (prefix, rest) = affix::prefix(&text, locale)?;
    let (figure, after) = Figure::scan(rest, locale)?;
    let power = affix::suffix(after, &figure, prefix.is_money, locale)?;
    let is_count = datatype != Datatype::Decimal && datatype.primitive() == Datatype::Decimal;
    if is_count && power == 0 && may_be_thousands(&rest[..rest.len() - after.len()], &figure) {
        return Err("its three zeros may stand for thousands; `locale` may mend it".into());
    }
    let value = figure.value.scaled(power);
    let value = if prefix.is_negative { value.negated() } else { value };
    match datatype {
        _ if !figure.recurs => typed(&value, datatype),
        Datatype::Float | Datatype::Double => lexical::canonical(datatype, &value.to_string()),
        _ => Err("its fraction has no exact decimal form; `type: double` holds the nearest".into()),
    }
}

/// Whether the zeros of `12.000` were read as a fraction. Nobody writes a count of twelve so.
fn may_be_thousands(written: &str, figure: &Figure) -> bool {
    let whole = written.strip_suffix("000").and_then(|start| start.strip_suffix(['.', ',']));
    whole.is_some_and(|whole| whole.len() <= 3 && whole != "0" && whole == figure.value.to_string())
}

/// Reads a number as it is written for machines.
pub(super) fn read_exact(text: &str, datatype: Datatype) -> Result<String, String> {
    match Exact::parse(text) {
        // Floating point has a zero of each sign, and infinities.
        Some(value) if value == Exact::default() && datatype.primitive() != Datatype::Decimal => {
            lexical::canonical(datatype, text)
        }
        Some(value) => typed(&value, datatype),
        None if text.contains(is_digit) => Err(format!("it is not a valid {datatype}")),
        None => lexical::canonical(datatype, text),
    }
}

fn typed(value: &Exact, datatype: Datatype) -> Result<String, String> {
    let form = match datatype {
        Datatype::Float => floating::<f32>(value),
        Datatype::Double => floating::<f64>(value),
        _ => return lexical::decimal(datatype, value),
    };
    form.ok_or_else(|| format!("an {datatype} cannot hold all its digits; `type: decimal` can"))
}

/// The nearest floating-point number, if it agrees with every digit that was written.
fn floating<T: FromStr + Display + LowerExp>(value: &Exact) -> Option<String> {
    let written = value.to_string();
    let nearest: T = written.parse().ok()?;
    let shortest = nearest.to_string();
    let places = value.precision().saturating_sub(1);
    let agrees = shortest == written || Exact::parse(&format!("{nearest:.places$e}")).as_ref() == Some(value);
    agrees.then_some(shortest)
}
