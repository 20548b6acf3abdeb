//! Parses a numeral: digits with group separators, a decimal separator, and an exponent or a fraction.

use icu_decimal::DecimalFormatter;

use crate::base::value::Locale;
use crate::base::value::big_decimal::BigDecimal;
use crate::base::value::text::{FRACTION_SLASH, is_digit, is_digits, normalized, split_digits};

const ARABIC_DECIMAL: char = '\u{66B}';
const ARABIC_GROUP: char = '\u{66C}';
/// These are never a decimal mark, so they may group digits in any locale.
const NEUTRAL_GROUPS: [char; 2] = ['\'', ARABIC_GROUP];
/// With any other denominator, `4/5` is as likely a score or a date.
const MEASURING_DENOMINATORS: [u16; 7] = [2, 3, 4, 8, 16, 32, 64];
/// Enough places for any terminating fraction, and for the nearest double to a repeating one.
const FRACTION_PLACES: usize = 24;

/// A locale's decimal and group separators.
#[derive(Debug)]
pub struct Separators {
    decimal: char,
    group: char,
    /// The size of each group before the last: 2 in India.
    inner_group: usize,
}

impl Separators {
    /// Derives them from a sample that ICU4X formats.
    pub fn load(id: &icu_locale_core::Locale) -> Option<Self> {
        let formatter = DecimalFormatter::try_new(id.into(), Default::default()).ok()?;
        let sample = normalized(&formatter.format(&"1234567890.5".parse().ok()?).to_string());
        let mut separators = sample.chars().rev().filter(|&c| !is_digit(c));
        Some(Self {
            decimal: separators.next()?,
            group: separators.next().unwrap_or(' '),
            inner_group: sample.rsplit(|c| !is_digit(c)).nth(2).map_or(3, str::len),
        })
    }

    pub fn is_decimal(&self, c: char) -> bool {
        c == self.decimal || c == ARABIC_DECIMAL
    }

    /// The digits of a whole number, if they are grouped correctly or not at all.
    fn ungroup(&self, whole: &str) -> Option<String> {
        let Some(mark) = whole.chars().find(|&c| !is_digit(c)) else {
            return Some(whole.to_owned());
        };
        let groups: Vec<&str> = whole.split(mark).collect();
        let [first, inner @ .., last] = groups.as_slice() else {
            return None;
        };
        let has_size = |size| first.len() <= size && inner.iter().all(|group| group.len() == size);
        // Locales with a decimal comma also group with spaces. In others, a space separates two numbers.
        let is_space_group = mark == ' ' && self.decimal == ',';
        let is_valid = (mark == self.group || is_space_group || NEUTRAL_GROUPS.contains(&mark))
            && groups.iter().all(|group| is_digits(group))
            && !first.starts_with('0')
            && last.len() == 3
            && (has_size(3) || has_size(self.inner_group));
        is_valid.then(|| groups.concat())
    }
}

/// A number without a sign.
#[derive(Debug)]
pub struct Numeral {
    pub value: BigDecimal,
    /// Whether it is a repeating fraction such as 1/3, so that `value` is an approximation.
    pub is_repeating: bool,
}

impl Numeral {
    /// Parses the numeral at the start of [`normalized`] text, and returns the text after it.
    pub fn scan<'a>(text: &'a str, locale: &Locale) -> Result<(Self, &'a str), String> {
        if let Some(fraction) = Self::fraction("", text) {
            return Ok(fraction);
        }
        let separators = locale.separators();
        let (run, rest) = split_run(text);
        let (whole, places) = run.split_once(|c| separators.is_decimal(c)).unwrap_or((run, ""));
        let Some(whole) = separators.ungroup(whole).filter(|_| places.chars().all(is_digit)) else {
            return Err(format!("`{run}` is not how `{locale}` writes a number; set `locale`"));
        };
        if places.is_empty()
            && let Some(after) = rest.strip_prefix([' ', '-', '+'])
            && let Some(mixed) = Self::fraction(&whole, after)
        {
            return Ok(mixed);
        }
        let (exponent, rest) = split_exponent(rest);
        let value = BigDecimal::parse(&[&whole, ".", places, exponent].concat())
            .ok_or("it is not a number in the supported range")?;
        Ok((Self { value, is_repeating: false }, rest))
    }

    /// `whole` plus the proper fraction that starts the text.
    fn fraction<'a>(whole: &str, text: &'a str) -> Option<(Self, &'a str)> {
        let (above, slashed) = split_digits(text);
        let (below, rest) = split_digits(slashed.strip_prefix(['/', FRACTION_SLASH])?);
        let (numerator, denominator) = (above.parse::<u16>().ok()?, below.parse::<u16>().ok()?);
        let is_measure =
            MEASURING_DENOMINATORS.contains(&denominator) && (numerator % 2 == 1 || denominator == 3);
        let is_certain = is_measure || slashed.starts_with(FRACTION_SLASH) || !whole.is_empty();
        if !is_certain || numerator >= denominator || above.starts_with('0') || below.starts_with('0') {
            return None;
        }
        let scaled = u128::from(numerator) * 10_u128.pow(FRACTION_PLACES as u32);
        let places = scaled / u128::from(denominator);
        let value = BigDecimal::parse(&format!("{whole}.{places:0FRACTION_PLACES$}"))?;
        let is_repeating = !scaled.is_multiple_of(denominator.into());
        Some((Self { value, is_repeating }, rest))
    }
}

/// The leading digits with the separators between them, and the rest.
fn split_run(text: &str) -> (&str, &str) {
    let mut rest = split_digits(text).1;
    while let Some(after) = rest.strip_prefix(['.', ',', ' ', '\'', ARABIC_DECIMAL, ARABIC_GROUP]) {
        let (digits, further) = split_digits(after);
        let is_next_number =
            rest.starts_with(' ') && (digits.len() != 3 || further.starts_with(['/', FRACTION_SLASH]));
        if digits.is_empty() || is_next_number {
            break;
        }
        rest = further;
    }
    text.split_at(text.len() - rest.len())
}

/// A leading `e-3`, if there is one, and the rest.
fn split_exponent(text: &str) -> (&str, &str) {
    let signed = text.strip_prefix(['e', 'E']).unwrap_or_default();
    let (digits, rest) = split_digits(signed.strip_prefix(['+', '-']).unwrap_or(signed));
    text.split_at(if digits.is_empty() { 0 } else { text.len() - rest.len() })
}
