//! Magnitudes: words that multiply a number, such as `million`, `Mio.` and `万`.
//! A word that is only possibly a magnitude is refused, so that it is never dropped as a unit.

use std::cmp::Reverse;

use icu_decimal::CompactDecimalFormatter;
use icu_decimal::input::Decimal;

use crate::base::value::Locale;
use crate::base::value::measure::currency::is_currency;
use crate::base::value::text::{
    is_currency_sign, is_digit, is_letter, is_listed, is_unspaced, normalized, split_while, strip_word,
};

/// English magnitudes that CLDR lacks, with their powers of ten.
const MORE_ENGLISH: [(&str, u8); 9] = [
    ("hundred", 2),
    ("lakh", 5),
    ("lakhs", 5),
    ("mn", 6),
    ("mln", 6),
    ("crore", 7),
    ("crores", 7),
    ("bn", 9),
    ("bln", 9),
];

/// Words whose magnitude depends on the language or the industry.
const AMBIGUOUS: &str = "bil bill bio bln bn cr crore crores doz dozen dozens grand hundred \
    hundreds hundert lac lacs lakh lakhs md mdd mde mdp mdr mds mmdd mmdp mia mil mila mill mille \
    milj mio mld mln mlrd mn mrd thou thous tn tril trn tsd tys тыс млн млрд \
    трлн";
const AMBIGUOUS_STEMS: &str =
    "illion illiard ilion iliard iljo illon thousand tausend millier тысяч иллион иллиард";
const AMBIGUOUS_CHARACTERS: [char; 14] =
    ['十', '百', '千', '万', '萬', '億', '亿', '兆', '십', '백', '천', '만', '억', '조'];

/// Currencies that are joined to a magnitude in any case, as in `Msek`.
const SCALED_CURRENCIES: &str = "eur euro usd gbp chf sek nok dkk";

/// The currencies and counters that follow a magnitude of one character without a space.
const COUNTERS: &str = "円 元 圆 圓 원 엔 달러 위안 유로 ドル ユーロ ウォン 美元 欧元 日元 港元 人 名 명 個 个 개 件 건 \
    回 次 회 台 대 本 部 枚 冊 권 歩 步 点 票 표 年 년 トン 吨 톤";

/// A locale's magnitudes in lower case, with their powers of ten, longest first.
#[derive(Debug)]
pub struct Magnitudes(Vec<(String, u8)>);

impl Magnitudes {
    /// Derives them from ICU4X's compact format of sample numbers, which cover each plural form.
    pub fn load(id: &icu_locale_core::Locale) -> Self {
        let formatters = [
            CompactDecimalFormatter::try_new_long(id.into(), Default::default()),
            CompactDecimalFormatter::try_new_short(id.into(), Default::default()),
        ];
        let mut words = Vec::new();
        for formatter in formatters.iter().flatten() {
            for magnitude in 3..15 {
                let power = formatter.compact_exponent_for_magnitude(magnitude);
                for tenths in [10, 15, 20, 30, 50] {
                    let mut sample = Decimal::from(tenths);
                    sample.multiply_pow10(magnitude - 1);
                    let written = normalized(&formatter.format(&sample).to_string()).to_lowercase();
                    let word =
                        written.rsplit_once(is_digit).map_or("", |(_, word)| word.trim_matches([' ', '.']));
                    if !word.is_empty() {
                        words.push((word.to_owned(), power));
                    }
                }
            }
        }
        if id.id.language.as_str() == "en" {
            words.extend(MORE_ENGLISH.map(|(word, power)| (word.to_owned(), power)));
        }
        words.sort_by_key(|(word, power)| (Reverse(word.len()), word.clone(), *power));
        words.dedup();
        Self(words)
    }

    /// The power of the magnitude that starts lower-case text, and the magnitude's length in characters.
    fn find(&self, text: &str) -> Option<(u8, usize)> {
        let (word, power) = self.0.iter().find(|(word, _)| strip_word(text, word).is_some())?;
        Some((*power, word.chars().count()))
    }

    /// Whether the locale shortens two magnitudes to this one word.
    fn has_two_powers(&self, word: &str) -> bool {
        self.0.iter().filter(|(known, _)| known == word).count() > 1
    }

    /// Whether the word looks like another grammatical case of a magnitude.
    fn has_stem_of(&self, word: &str) -> bool {
        self.0.iter().any(|(known, _)| {
            let mut stem = known.chars();
            stem.next_back();
            stem.clone().count() >= 5 && word.starts_with(stem.as_str())
        })
    }
}

/// What is known of the number that a magnitude may follow.
#[derive(Clone, Copy)]
pub struct Context {
    pub is_money: bool,
    /// Whether it is below a thousand, as numbers in compact notation are.
    pub is_short: bool,
    pub is_whole: bool,
}

/// The power of ten of the magnitude that starts the text, and what follows it.
pub fn strip<'a>(text: &'a str, context: Context, locale: &Locale) -> Result<Option<(u8, &'a str)>, String> {
    let is_attached = !text.starts_with(' ');
    let text = text.trim_start();
    let (word, after) = split_while(text, is_letter);
    if word.is_empty() {
        return Ok(None);
    }
    let known = locale.magnitudes().find(&text.to_lowercase());
    match known {
        _ if locale.magnitudes().has_two_powers(&word.to_lowercase()) => Err(ambiguous(word)),
        Some((power, length)) if length > 1 || word.len() > 1 => {
            let end = text.char_indices().nth(length).map_or(text.len(), |(at, _)| at);
            let rest = &text[end..];
            if length == 1 && runs_into_word(rest, locale) {
                return Err(ambiguous(word));
            }
            Ok(Some((power, rest.strip_prefix('.').unwrap_or(rest))))
        }
        _ if word.len() == 1 => {
            let power = known.map(|(power, _)| power).or(word.eq_ignore_ascii_case("k").then_some(3));
            let is_local = known.is_some() && !locale.is_english();
            match (letter_role(word, after, is_attached, is_local, context), power) {
                (Role::Magnitude, Some(power)) => Ok(Some((power, after))),
                (Role::Unit, _) => Ok(None),
                // As in `3 T€`, which is thousands in German.
                (Role::Magnitude, None) if matches!(word, "t" | "T" | "G") => Err(ambiguous(word)),
                (_, None) if !matches!(word, "m" | "M" | "b" | "B") => Ok(None),
                _ => Err(ambiguous(word)),
            }
        }
        _ => Ok(None),
    }
}

/// Whether a magnitude's character may only be the start of a word, as in `3조각`, three pieces.
fn runs_into_word(rest: &str, locale: &Locale) -> bool {
    rest.starts_with(|next| is_letter(next) && is_unspaced(next))
        && locale.magnitudes().find(rest).is_none()
        && !COUNTERS.split_whitespace().any(|counter| rest.starts_with(counter))
}

/// Refuses a word that would be dropped as a unit, if it may be a magnitude.
pub fn check_unit(word: &str, is_money: bool, locale: &Locale) -> Result<(), String> {
    let lower = word.to_lowercase();
    let magnitudes = locale.magnitudes();
    let is_ambiguous = is_listed(AMBIGUOUS, &lower)
        || AMBIGUOUS_STEMS.split(' ').any(|stem| lower.contains(stem))
        || word.contains(AMBIGUOUS_CHARACTERS)
        || word == "MM"
        || (is_money && lower == "mm")
        || (word.len() > 1 && magnitudes.find(&lower).is_some())
        || magnitudes.has_stem_of(&lower)
        || is_scaled_currency(word);
    if is_ambiguous { Err(ambiguous(word)) } else { Ok(()) }
}

/// As `MEUR`, `tkr` and `mdkr` are.
fn is_scaled_currency(word: &str) -> bool {
    let is_scaled = |scale: &str| {
        word.split_at_checked(scale.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(scale)
                && (is_currency(rest)
                    || SCALED_CURRENCIES.split(' ').any(|name| name.eq_ignore_ascii_case(rest)))
        })
    };
    ["k", "m", "t"].into_iter().chain(AMBIGUOUS.split(' ')).any(is_scaled) && !is_currency(word)
}

pub fn ambiguous(word: &str) -> String {
    format!("`{word}` may be a magnitude, like `million`; set `locale`, or use a `regex`")
}

enum Role {
    Magnitude,
    Unit,
    Either,
}

/// Classifies one ASCII letter after a number. `is_local` says that it is a magnitude in a non-English locale.
fn letter_role(letter: &str, after: &str, is_attached: bool, is_local: bool, context: Context) -> Role {
    let before_a_word = after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(is_letter));
    let ends_amount = after.trim_start().chars().all(is_currency_sign) || is_currency(after.trim_start());
    match letter {
        // As in `m²` and `m/s`.
        "m" if !context.is_money && after.starts_with(['²', '³', '2', '3', '/']) => Role::Unit,
        // After a space, the letter may start another word, as in `$5 T-shirt`.
        _ if context.is_money && (is_attached || ends_amount) => Role::Magnitude,
        _ if context.is_money => Role::Either,
        // Icelandic `5 m.` is five million.
        "m" if is_local && after.starts_with('.') => Role::Either,
        "m" if !is_attached && !before_a_word => Role::Unit,
        "t" | "l" if !is_local => Role::Unit,
        // `2700K` is a colour temperature, and `221B` is a house number.
        "k" | "M" if is_attached || is_local => Role::Magnitude,
        "K" if context.is_short && (is_attached || is_local) => Role::Magnitude,
        "B" if !context.is_whole && (is_attached || is_local) => Role::Magnitude,
        _ => Role::Either,
    }
}
