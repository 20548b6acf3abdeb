//! What a number counts: a currency, a unit, or both, as in `€/kg`.

pub(super) mod currency;
pub(super) mod unit;

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::text::normalized;
use super::{Context, Reader};

/// The currency and the unit of a number. Either may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Measure {
    /// An ISO 4217 code, or a sign that several currencies share.
    pub currency: Cow<'static, str>,
    /// A UCUM code. With a currency, it starts with a slash.
    pub unit: Cow<'static, str>,
}

impl Measure {
    /// The measure that a mapping names: a currency's code, a unit as pages spell it, or a UCUM expression.
    pub(super) fn named(name: &str) -> Result<Self, String> {
        match (iso_currency::Currency::from_code(name), unit::strip(&normalized(name))) {
            (Some(currency), _) => Ok(Self { currency: currency.code().into(), ..Self::default() }),
            (_, Some((unit, ""))) => Ok(Self { unit, ..Self::default() }),
            _ if octofhir_ucum::validate(name).is_ok() => {
                Ok(Self { unit: name.to_owned().into(), ..Self::default() })
            }
            _ => Err(format!(
                "`{name}` is not a unit such as `g` or `km/h`, a UCUM code, or a currency such as `EUR`"
            )),
        }
    }

    /// Whether numbers in the two can stand side by side. `$` may be `USD`, and is never `EUR`.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.unit == other.unit && currency::may_be_same(&self.currency, &other.currency)
    }

    /// What a mapping can do about numbers in two measures that disagree.
    pub fn advice(&self, other: &Self) -> &'static str {
        match currency::may_be_same(&self.currency, &other.currency) {
            true => "convert them with `unit`, or add a property with `type: unit`",
            false => "add a property with `type: currency`",
        }
    }

    /// Stands for the measure of a number that is computed from numbers in these two.
    pub fn with(self, other: Self) -> Self {
        let joined = |one, other: Cow<'static, str>| if one == other { one } else { one + other };
        Self { currency: joined(self.currency, other.currency), unit: joined(self.unit, other.unit) }
    }

    pub fn is_money(&self) -> bool {
        !self.currency.is_empty()
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.currency, self.unit.split('/').map(unit::name).format("/"))
    }
}

/// The code of the currency in a text such as `19,90 €`.
pub(super) fn currency_code(text: &str, reader: &Reader, context: &Context) -> Result<String, String> {
    let text = normalized(text);
    let code = currency::find(&text)?.ok_or("it names no currency")?.resolve(reader, context);
    if iso_currency::Currency::from_code(code).is_none() {
        return Err(format!(
            "`{code}` may be one of several currencies; say which with `unit`, such as `unit: USD`"
        ));
    }
    Ok(code.to_owned())
}

/// The code of the unit in a text such as `2 kg`.
pub(super) fn unit_code(text: &str) -> Result<String, String> {
    let text = normalized(text);
    let after = text.trim_start_matches(|c: char| c.is_numeric() || " .,'+-/\u{2044}".contains(c));
    match unit::strip(after) {
        Some((code, rest)) if !rest.contains(char::is_numeric) => Ok(code.into_owned()),
        _ => Err("it does not have one known unit".into()),
    }
}
