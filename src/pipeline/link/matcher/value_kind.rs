//! The kinds of value that can be compared, and how a kind is inferred when the linkage gives none.

use std::sync::LazyLock;

use super::words;
use crate::base::value::{Datatype, Locale, Reader};

/// A kind is inferred if at least this share of the values has it.
const MIN_SHARE: f32 = 0.9;

/// How the values of a comparison are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Text,
    /// Text whose brackets may hold other titles.
    Title,
    /// People's names, in any order and with initials.
    Name,
    Year,
    Number,
    Identifier,
}

impl ValueKind {
    /// In the order of the names that a linkage gives them.
    pub const ALL: [Self; 6] =
        [Self::Text, Self::Title, Self::Name, Self::Year, Self::Number, Self::Identifier];

    /// The kind that most values on each side have.
    pub fn infer(sides: &[Vec<Vec<String>>; 2]) -> Self {
        let mostly = |test: fn(&str) -> bool| {
            sides.iter().all(|side| {
                let values = side.iter().flatten();
                values.clone().filter(|value| test(value)).count() as f32 >= MIN_SHARE * values.count() as f32
            })
        };
        if mostly(is_year) {
            Self::Year
        } else if mostly(is_identifier) {
            Self::Identifier
        } else if mostly(|value| number(value).is_some()) {
            Self::Number
        } else {
            Self::Text
        }
    }

    /// The value as a number, if this kind is compared numerically.
    pub(super) fn numeric(self, value: &str) -> Option<f64> {
        match self {
            Self::Year => year(value),
            Self::Number => number(value),
            _ => None,
        }
    }
}

pub fn is_year(text: &str) -> bool {
    text.len() == 4 && year(text).is_some()
}

/// One word with a digit that is not an amount: it has other characters, or too many digits.
fn is_identifier(text: &str) -> bool {
    const MIN_DIGITS: usize = 8;
    let is_long = text.len() >= MIN_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    let has_prefix = text.starts_with(char::is_alphabetic);
    words::is_code(text) && !text.contains(' ') && (is_long || has_prefix || number(text).is_none())
}

/// The first run of four digits that could be a year, so that a date in any format gives its year.
fn year(text: &str) -> Option<f64> {
    let mut years = words::digit_runs(text).filter(|run| run.len() == 4).filter_map(|run| run.parse().ok());
    years.find(|year| (1000.0..2200.0).contains(year))
}

/// A number with a decimal point or a decimal comma, and perhaps a short currency or unit beside it.
fn number(text: &str) -> Option<f64> {
    const MAX_UNIT_CHARS: usize = 4;
    // Indian English accepts both `1,234,567` and `12,34,567`.
    static READERS: LazyLock<[Reader; 2]> = LazyLock::new(|| {
        let reader = |tag| Reader::new(Datatype::Decimal, Some(&Locale::new(tag)?), None);
        ["en-IN", "de"].map(|tag| reader(tag).expect("both locales are built in"))
    });
    text.bytes().find(u8::is_ascii_digit)?;
    // A reader accepts several words as a unit, which would make the title `12 Angry Men` a number.
    let figure = text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-' && c != '.');
    let has_word = figure.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'));
    if has_word || text.chars().count() - figure.chars().count() > MAX_UNIT_CHARS {
        return None;
    }
    let decimal = READERS.iter().find_map(|reader| reader.read(figure).ok())?;
    decimal.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::ValueKind::{self, Identifier, Number, Text, Year};

    #[test]
    fn numbers_are_read_with_either_decimal_mark() {
        let texts = ["1,299.50", "$12", "12 kg", "19,90", "1.299,50", "-3.5", "12,34,567"];
        let numbers = [1299.5, 12.0, 12.0, 19.9, 1299.5, -3.5, 1_234_567.0];
        assert_eq!(texts.map(|text| Number.numeric(text)), numbers.map(Some));
    }

    #[test]
    fn words_with_digits_are_not_numbers() {
        let infer = |text: &str| ValueKind::infer(&[(); 2].map(|()| vec![vec![text.to_owned()]]));
        assert_eq!(["KX-TG6700", "AB12", "1234ABCDE", "12345678"].map(infer), [Identifier; 4]);
        assert_eq!(["12 Angry Men", "Heat", "1995", "128GB"].map(infer), [Text, Text, Year, Number]);
    }
}
