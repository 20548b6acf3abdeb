//! Text cut into the pieces that are compared: words, letter triples and runs of digits.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A piece of text, by its hash.
pub type Token = u64;

/// Text beyond this many bytes says nothing new about which thing is meant.
const LONGEST_TEXT: usize = 4096;

/// Lower-case words without accents or punctuation, so that `KX-TG67` and `kxtg67` are one word.
pub fn words(text: &str) -> Vec<String> {
    let text =
        crate::base::value::folded(&htmlize::unescape(&text[..text.floor_char_boundary(LONGEST_TEXT)]));
    let bare = |word: &str| match word {
        "&" => "and".to_owned(),
        _ => word.chars().filter(|c| c.is_alphanumeric()).collect(),
    };
    text.split([' ', ',', ';', '(', ')', '|', '_']).map(bare).filter(|word| !word.is_empty()).collect()
}

pub fn token(text: &str) -> Token {
    xxh3_64_with_seed(text.as_bytes(), 0)
}

/// Every three letters in a row, with the edges of the word. They survive misspelling.
pub fn triples(word: &str) -> impl Iterator<Item = Token> {
    const LETTER_BITS: u32 = 21;
    let letters = word.chars().chain([' ']).scan(u64::from(' '), |window, letter| {
        *window = (*window << LETTER_BITS | u64::from(letter)) & (u64::MAX >> 1);
        Some(*window)
    });
    letters.skip(1)
}

/// Every two letters in a row. They survive transliteration.
pub fn doubles(text: &str) -> impl Iterator<Item = Token> {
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
pub fn titles(text: &str) -> Vec<String> {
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
    titles(title).into_iter().skip(1).rfind(|aside| super::kind::is_year(aside))
}

/// What stands before a subtitle.
pub fn heading(title: &str) -> Option<&str> {
    [": ", " - ", " – ", " — "].iter().filter_map(|mark| title.find(mark)).min().map(|end| &title[..end])
}

/// The digits for a small Roman numeral, as sequels and volumes have. A single letter is more often a word.
pub fn arabic(word: &str) -> Option<String> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let units = word.trim_start_matches('x');
    let tens = word.len() - units.len();
    let units = UNITS.iter().position(|known| *known == units).filter(|_| word.len() > 1 && tens < 3)?;
    Some((10 * tens + units).to_string())
}
