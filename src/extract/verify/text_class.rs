//! A coarse classification of text.

/// The start of a value tells its class, and every value of every run is classified.
const SIGNIFICANT_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextClass {
    /// Digits, with at most a unit's worth of letters: a price, a date, a code.
    Number,
    Text,
    /// Neither letters nor digits.
    Signs,
}

impl TextClass {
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
}
