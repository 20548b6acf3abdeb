//! Text helpers that the value readers share: splitting, character classes and normalization.

use icu_normalizer::DecomposingNormalizerBorrowed as Decomposer;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

/// What [`normalized`] puts between the parts of `¾`.
pub(super) const FRACTION_SLASH: char = '\u{2044}';

/// Whether the text is one or more ASCII digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// Whether the word is in a list that is separated by spaces.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The leading characters that pass the test, and the rest.
pub(super) fn split_while(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}

/// The leading ASCII digits, and the rest.
pub(super) fn split_digits(text: &str) -> (&str, &str) {
    split_while(text, is_digit)
}

/// Whether it is a letter, or a mark that goes on one, such as Hebrew's mark of abbreviation.
pub(super) fn is_letter(c: char) -> bool {
    c.is_alphabetic()
        || c == '\u{5F3}'
        || matches!(category(c), GeneralCategory::NonspacingMark | GeneralCategory::SpacingMark)
}

pub(super) fn is_currency_sign(c: char) -> bool {
    category(c) == GeneralCategory::CurrencySymbol
}

/// Whether the character's script can omit spaces between words, as Thai, Chinese, Japanese and Korean do.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{D7FF}')
}

/// What follows `word`, if the text starts with it as a whole word.
pub(super) fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.strip_prefix(word)?;
    let runs_on = rest.starts_with(|c| is_letter(c) && !is_unspaced(c));
    (!runs_on || word.ends_with(is_unspaced)).then_some(rest)
}

/// Normalizes digits, minus signs, spaces and apostrophes to ASCII, and splits fractions such as `¾`.
pub(super) fn normalized(text: &str) -> String {
    let mut normalized = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if c.is_whitespace() => push_space(&mut normalized),
            _ if c.is_ascii() => normalized.push(c),
            '\u{2010}'..='\u{2013}' | '\u{2212}' | '\u{FE63}' => normalized.push('-'),
            '’' | 'ʼ' => normalized.push('\''),
            '¼'..='¾' | '⅐'..='⅞' => {
                push_space(&mut normalized);
                normalized.extend(Decomposer::new_nfkd().normalize_iter([c].into_iter()));
            }
            // The full-width forms of ASCII.
            '\u{FF01}'..='\u{FF5E}' => normalized.extend(char::from_u32(u32::from(c) - 0xFEE0)),
            _ => match category(c) {
                GeneralCategory::Format => {}
                GeneralCategory::DecimalNumber => normalized.extend(ascii_digit(c)),
                _ => normalized.push(c),
            },
        }
    }
    normalized.truncate(normalized.trim_end().len());
    normalized
}

/// [`normalized`] text in lower case and without accents, for comparing names.
pub fn folded(text: &str) -> String {
    let lower = normalized(text).to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    let bare: String = Decomposer::new_nfd()
        .normalize_iter(lower.chars())
        .filter(|c| !matches!(c, '\u{300}'..='\u{36F}'))
        .map(|c| match c {
            'ı' => 'i',
            'ς' => 'σ',
            _ => c,
        })
        .collect();
    icu_normalizer::ComposingNormalizerBorrowed::new_nfc().normalize(&bare).into_owned()
}

fn push_space(text: &mut String) {
    if !text.is_empty() && !text.ends_with(' ') {
        text.push(' ');
    }
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

/// Unicode keeps every script's digits in runs of ten, from zero up.
fn ascii_digit(digit: char) -> Option<char> {
    let below = ('\0'..digit).rev().take_while(|&c| category(c) == GeneralCategory::DecimalNumber);
    char::from_digit((below.count() % 10) as u32, 10)
}
