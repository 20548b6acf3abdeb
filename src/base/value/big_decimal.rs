//! Arbitrary-precision decimal numbers, so that no value is rounded before it becomes a literal.

use std::fmt;

use super::text::is_digits;

/// The largest exponent read after an `e`. A double ends at 308.
const MAX_EXPONENT: i64 = 1000;

/// `digits` times ten to the `exponent`. Equal numbers have equal fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BigDecimal {
    negative: bool,
    /// The digits without leading or trailing zeros. Empty for zero.
    digits: String,
    exponent: i64,
}

impl BigDecimal {
    /// Reads a number as XSD, JSON and YAML write it: `-1.5`, `.5`, `1e3`.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse().ok()?),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        if !is_digits(&digits) || !(-MAX_EXPONENT..=MAX_EXPONENT).contains(&exponent) {
            return None;
        }
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return Some(Self::default());
        }
        Some(Self {
            negative: mantissa.starts_with('-'),
            exponent: exponent + whole.len() as i64 - significant.len() as i64,
            digits: significant.trim_start_matches('0').to_owned(),
        })
    }

    /// This number times ten to the `power`.
    pub fn scaled(mut self, power: u8) -> Self {
        if !self.digits.is_empty() {
            self.exponent += i64::from(power);
        }
        self
    }

    /// This number with the given sign.
    pub fn signed(mut self, is_negative: bool) -> Self {
        self.negative = is_negative && !self.digits.is_empty();
        self
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// The number of digits before the decimal point.
    pub fn whole_digits(&self) -> i64 {
        (self.digits.len() as i64 + self.exponent).max(0)
    }

    /// How many significant digits it has.
    pub fn precision(&self) -> usize {
        self.digits.len()
    }
}

impl fmt::Display for BigDecimal {
    /// The canonical form of an `xsd:decimal`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        let digits = &self.digits;
        let places = self.exponent.unsigned_abs() as usize;
        if digits.is_empty() {
            f.write_str("0")
        } else if self.is_whole() {
            write!(f, "{sign}{digits}{}", "0".repeat(places))
        } else if places < digits.len() {
            let (whole, fraction) = digits.split_at(digits.len() - places);
            write!(f, "{sign}{whole}.{fraction}")
        } else {
            write!(f, "{sign}0.{}{digits}", "0".repeat(places - digits.len()))
        }
    }
}
