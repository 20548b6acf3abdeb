//! Parses a numeral: digits with group separators, a decimal separator, and an exponent or a fraction.

use icu_decimal::DecimalFormatter;

use crate::base::value::big_decimal::BigDecimal;
use crate::base::value::context::Hints;
use crate::base::value::text::{FRACTION_SLASH, is_digit, is_digits, normalized, split_digits};
use crate::base::value::{Context, Convention, Notes, Reader};

/// The dash that stands for no cents, as in `12,-`.
pub const ROUND_PRICE: [&str; 4] = [",--", ",-", ".-", "/-"];
pub const ARABIC_DECIMAL: char = '\u{66B}';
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
    /// Whether a space groups digits, and does not separate two numbers.
    has_spaces: bool,
}

impl Separators {
    /// All the ways to write a number with a decimal point, and all those with a decimal comma.
    pub const POINT: Self = Self { decimal: '.', group: ',', inner_group: 2, has_spaces: true };
    pub const COMMA: Self = Self { decimal: ',', group: '.', inner_group: 3, has_spaces: true };

    /// Derives them from a sample that ICU4X formats.
    pub fn load(id: &icu_locale_core::Locale) -> Option<Self> {
        let formatter = DecimalFormatter::try_new(id.into(), Default::default()).ok()?;
        let sample = normalized(&formatter.format(&"1234567890.5".parse().ok()?).to_string());
        let mut separators = sample.chars().rev().filter(|&c| !is_digit(c));
        let decimal = separators.next()?;
        Some(Self {
            decimal,
            has_spaces: decimal == ',',
            group: separators.next().unwrap_or(' '),
            inner_group: sample.rsplit(|c| !is_digit(c)).nth(2).map_or(3, str::len),
        })
    }

    pub fn convention(&self) -> Convention {
        if self.decimal == ',' { Convention::DecimalComma } else { Convention::DecimalPoint }
    }

    fn is_decimal(&self, c: char) -> bool {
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
        let is_space_group = mark == ' ' && self.has_spaces;
        let is_valid = (mark == self.group || is_space_group || NEUTRAL_GROUPS.contains(&mark))
            && groups.iter().all(|group| is_digits(group))
            && !first.starts_with('0')
            && last.len() == 3
            && (has_size(3) || has_size(self.inner_group));
        is_valid.then(|| groups.concat())
    }
}

/// A number without a sign.
#[derive(Debug, Default, PartialEq)]
pub struct Numeral {
    pub value: BigDecimal,
    /// Whether it is a repeating fraction such as 1/3, so that `value` is an approximation.
    pub is_repeating: bool,
    /// Whether it is written with decimals, even if they are zeros.
    pub has_places: bool,
}

impl Numeral {
    /// Like [`Self::scan`], by the mapping's locale or else by the evidence. `hints` tells what the rest says of it.
    pub fn read<'a>(
        text: &'a str,
        reader: &Reader,
        context: &Context,
        notes: &mut Notes,
        hints: impl FnOnce(&str, Convention) -> Hints,
    ) -> Result<(Self, &'a str), String> {
        let (run, rest) = split_run(text);
        if let Some(locale) = &reader.locale {
            let invalid = || format!("`{run}` is not how `{locale}` writes a number; set `locale`");
            return Self::scan(text, locale.separators()).ok_or_else(invalid);
        }
        let reading = |separators: Separators| {
            (separators.convention(), Self::scan(text, &separators).ok_or_else(String::new))
        };
        let fractional = if run.contains('.') { Convention::DecimalPoint } else { Convention::DecimalComma };
        let language = context.language.map(|locale| locale.separators().convention());
        let hints = || Hints { language, ..hints(rest, fractional) };
        let chosen = context.choose([Separators::POINT, Separators::COMMA].map(reading), hints, notes);
        chosen.map_err(|cause| if cause.is_empty() { format!("`{run}` is not a number") } else { cause })
    }

    /// Parses the numeral at the start of [`normalized`] text, and returns the text after it.
    pub fn scan<'a>(text: &'a str, separators: &Separators) -> Option<(Self, &'a str)> {
        if let Some(fraction) = Self::fraction("", text) {
            return Some(fraction);
        }
        let (run, rest) = split_run(text);
        let (whole, places) = run.split_once(|c| separators.is_decimal(c)).unwrap_or((run, ""));
        let is_round = ROUND_PRICE.iter().any(|mark| rest.starts_with(mark));
        let whole =
            separators.ungroup(whole).filter(|_| places.is_empty() || (is_digits(places) && !is_round))?;
        if places.is_empty()
            && let Some(after) = rest.strip_prefix([' ', '-', '+'])
            && let Some(mixed) = Self::fraction(&whole, after)
        {
            return Some(mixed);
        }
        let (exponent, rest) = split_exponent(rest);
        let value = BigDecimal::parse(&[&whole, ".", places, exponent].concat())?;
        Some((Self { value, is_repeating: false, has_places: !places.is_empty() }, rest))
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
        Some((Self { value, is_repeating, has_places: false }, rest))
    }
}

/// The leading digits with the separators between them, and the rest.
fn split_run(text: &str) -> (&str, &str) {
    let mut rest = split_digits(text).1;
    while let Some(after) = rest.strip_prefix(['.', ',', ' ', '\'', ARABIC_DECIMAL, ARABIC_GROUP]) {
        let (digits, further) = split_digits(after);
        let is_next_number = rest.starts_with([' ', '\''])
            && (digits.len() != 3 || further.starts_with(['/', FRACTION_SLASH]));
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
