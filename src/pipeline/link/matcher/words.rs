//! Tokenisation: words, character n-grams, runs of digits, and the parts of a title.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::value_kind::is_year;
use crate::base::value::folded;

/// The hash of a word or an n-gram.
pub type Token = u64;

/// The rest of a longer text is ignored: it does not help to identify an entity.
const MAX_TEXT_BYTES: usize = 4096;

/// Lower-case words without accents or punctuation, so that `KX-TG67` and `kxtg67` are one word.
pub fn words(text: &str) -> Vec<String> {
    let text = folded(&htmlize::unescape(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]));
    let bare = |word: &str| match word {
        "&" => "and".to_owned(),
        _ => word.chars().filter(|c| c.is_alphanumeric()).collect(),
    };
    text.split([' ', ',', ';', '(', ')', '|', '_']).map(bare).filter(|word| !word.is_empty()).collect()
}

pub fn token(text: &str) -> Token {
    xxh3_64_with_seed(text.as_bytes(), 0)
}

/// Character trigrams, padded with spaces. Most of them survive a misspelling.
pub fn trigrams(word: &str) -> impl Iterator<Item = Token> {
    const LETTER_BITS: u32 = 21;
    let letters = word.chars().chain([' ']).scan(u64::from(' '), |window, letter| {
        *window = (*window << LETTER_BITS | u64::from(letter)) & (u64::MAX >> 1);
        Some(*window)
    });
    letters.skip(1)
}

/// Character bigrams. Most of them survive a different transliteration.
pub fn bigrams(text: &str) -> impl Iterator<Item = Token> {
    text.chars().zip(text.chars().skip(1)).map(|(first, second)| u64::from(first) << 32 | u64::from(second))
}

pub fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}

/// Whether it looks like a model code or a serial number.
pub fn is_code(word: &str) -> bool {
    word.len() >= 4 && word.bytes().any(|byte| byte.is_ascii_digit())
}

/// A title without its brackets, and then what each bracket holds.
pub fn split_brackets(text: &str) -> Vec<String> {
    let mut pieces = vec![String::new()];
    let mut depth = 0_usize;
    for c in text.chars() {
        match c {
            '(' | '[' if depth == 0 => (depth, _) = (1, pieces.push(String::new())),
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {
                let piece = if depth == 0 { 0 } else { pieces.len() - 1 };
                pieces[piece].push(c);
            }
        }
    }
    pieces
}

/// The year in `Heat (1995)`.
pub fn bracketed_year(title: &str) -> Option<String> {
    split_brackets(title).into_iter().skip(1).rfind(|piece| is_year(piece))
}

pub fn before_subtitle(title: &str) -> Option<&str> {
    [": ", " - ", " – ", " — "].iter().filter_map(|mark| title.find(mark)).min().map(|end| &title[..end])
}

/// Converts a small Roman numeral, as in sequels and volumes. A single letter is more often a word.
pub fn roman_to_digits(word: String) -> String {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = word.trim_start_matches('x');
    let tens = word.len() - units.len();
    let units = UNITS.iter().position(|known| *known == units).filter(|_| word.len() > 1 && tens < 3);
    units.map_or(word, |units| (10 * tens + units).to_string())
}
