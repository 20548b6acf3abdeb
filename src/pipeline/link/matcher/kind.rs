//! The kinds of value, and how to tell them when the linkage does not say.

use super::words;

/// A column is of a kind if this share of its values is.
const MOST: f32 = 0.9;

/// How the values of a comparison are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// Text whose brackets may hold other titles.
    Title,
    /// People's names, in any order and with initials.
    Name,
    Year,
    Number,
    Identifier,
}

impl Kind {
    /// In the order of the names that a linkage gives them.
    pub const ALL: [Self; 6] =
        [Self::Text, Self::Title, Self::Name, Self::Year, Self::Number, Self::Identifier];

    /// The kind that most values on each side have.
    pub fn of(sides: &[Vec<Vec<String>>; 2]) -> Self {
        let mostly = |test: fn(&str) -> bool| {
            sides.iter().all(|side| {
                let values = side.iter().flatten();
                values.clone().filter(|value| test(value)).count() as f32 >= MOST * values.count() as f32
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

    /// The value as a number, if this kind is measured and not spelt.
    pub(super) fn quantity(self, value: &str) -> Option<f64> {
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

/// One word with a digit, which is no amount: it has other signs too, or more digits than amounts have.
fn is_identifier(text: &str) -> bool {
    const FEWEST_DIGITS: usize = 8;
    let is_long = text.len() >= FEWEST_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit());
    let has_prefix = text.starts_with(char::is_alphabetic);
    words::is_code(text) && !text.contains(' ') && (is_long || has_prefix || number(text).is_none())
}

/// The first four digits that could be a year, so that a date gives its own.
fn year(text: &str) -> Option<f64> {
    let years = words::digit_runs(text).filter(|run| run.len() == 4).filter_map(|run| run.parse().ok());
    years.into_iter().find(|year| (1000.0..2200.0).contains(year))
}

/// A number, perhaps with a sign or a short unit beside it. A last comma is decimal unless three digits follow.
fn number(text: &str) -> Option<f64> {
    const LONGEST_UNIT: usize = 4;
    let figure = text.trim_matches(|c: char| !c.is_ascii_digit() && c != '-' && c != '.');
    if text.chars().count() - figure.chars().count() > LONGEST_UNIT {
        return None;
    }
    let plain = match figure.rsplit_once(',') {
        Some((whole, cents)) if cents.len() != 3 && !cents.contains('.') => {
            format!("{}.{cents}", whole.replace(['.', ' '], ""))
        }
        _ => figure.replace(',', ""),
    };
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}
