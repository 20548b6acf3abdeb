//! The coarse kinds of text that a field's values are sorted into.

use crate::extract::wrapper::{Form, Text};

/// The start of a value tells its kind, and every value of every run is looked at.
const SIGNIFICANT_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextClass {
    /// Digits, with at most a unit's worth of letters: a price, a date, a code.
    Number,
    Text,
    Link,
    /// Neither letters nor digits.
    Signs,
    /// No money at all, which is what a page shows until its script has run.
    Free,
}

impl TextClass {
    pub const ALL: [Self; 5] = [Self::Number, Self::Text, Self::Link, Self::Signs, Self::Free];

    pub fn of(text: &str) -> Self {
        let (mut digits, mut letters) = (0, 0);
        for character in text[..text.floor_char_boundary(SIGNIFICANT_BYTES)].chars() {
            digits += usize::from(character.is_numeric());
            letters += usize::from(character.is_alphabetic());
        }
        match (digits, letters) {
            (0, 0) => Self::Signs,
            (1.., 0..=3) => Self::Number,
            _ => Self::Text,
        }
    }

    /// The kind of a value, and its size: the whole digits of a number, or else the bits of its length.
    pub fn measure(value: &Text) -> (Self, u8) {
        match value.form {
            Form::Iri => (Self::Link, 0),
            _ if value.notation.is_money() && value.text == "0" => (Self::Free, 1),
            Form::Typed(datatype) if datatype.is_numeric() => {
                let digits = value.text.trim_start_matches('-').bytes().take_while(u8::is_ascii_digit);
                (Self::Number, digits.take(u8::MAX.into()).count() as u8)
            }
            _ => (Self::of(&value.text), value.text.len().max(1).ilog2() as u8),
        }
    }

    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Number => "numbers",
            Self::Text => "words",
            Self::Link => "links",
            Self::Signs => "signs",
            Self::Free => "a price of 0",
        }
    }
}
