//! Parses the text before and after a numeral: signs, currencies and units.
//! Text that could change the meaning of the number is refused.

use std::sync::LazyLock;

use iso_currency::Currency;
use rustc_hash::FxHashSet;

use super::Numeral;
use super::magnitude::{self, Context};
use crate::base::value::Locale;
use crate::base::value::text::{folded, is_currency_sign, is_digit, is_letter, is_listed, split_while};

/// Common spellings that the currency list lacks.
const MORE_CURRENCIES: [&str; 6] = ["Rs", "Fr", "SFr", "Kr", "RMB", "руб"];
/// Marks of a rank, and the percent sign of languages that put it first.
const LEADING_MARKS: [&str; 5] = ["#", "№", "No.", "no.", "%"];
/// Words that make the number a bound, a fraction, a negative amount or a time.
const QUALIFIERS: &str = "and or to of out plus minus max maximum minimum over under up more less \
    half quarter ish bc bce am pm dr above below beneath down behind negative deficit loss debit overdrawn \
    south west sud sur ouest oeste ovest unter sous sotto bajo moins menos verlust";
/// Currency subunits. They are refused because `85p` and `£1.20` are on different scales.
const SUBUNITS: &str =
    "pence penny cent cents centime centimes céntimos centavos centesimi öre øre groszy paise";
const UNSPACED_QUALIFIERS: [char; 8] = ['以', '多', '余', '餘', '半', '未', '超', '상'];
/// The most words that a unit may have. Other languages get one, because their qualifiers are not listed.
const MAX_ENGLISH_WORDS: usize = 3;

const TWO_NUMBERS: &str = "it contains two numbers; a `regex` can pick one";

#[derive(Default)]
pub struct Prefix {
    pub is_negative: bool,
    pub is_money: bool,
}

/// Parses a sign and a currency in either order, and returns the text that starts at the numeral.
pub fn prefix<'a>(text: &'a str, locale: &Locale) -> Result<(Prefix, &'a str), String> {
    let mut prefix = Prefix::default();
    let mut rest = text;
    let mut is_signed = false;
    loop {
        let unmarked = rest.strip_prefix(|c| locale.separators().is_decimal(c)).unwrap_or(rest);
        if unmarked.starts_with(is_digit) {
            return Ok((prefix, rest));
        }
        if !is_signed && let Some(after) = rest.strip_prefix(['+', '-']) {
            (is_signed, prefix.is_negative) = (true, rest.starts_with('-'));
            // A leading dash with a space after it may be a bullet, so the space is skipped only after a
            // currency.
            rest = if prefix.is_money { after.trim_start() } else { after };
        } else if let Some(after) = strip_currency(rest) {
            prefix.is_money = true;
            rest = after.trim_start();
        } else if let Some(after) = LEADING_MARKS.iter().find_map(|mark| rest.strip_prefix(mark)) {
            rest = after.trim_start();
        } else if rest.starts_with('(') && text.ends_with(')') {
            return Err("its brackets may mean a negative number; fix it with a `regex` or `replace`".into());
        } else {
            let before = split_while(text, |c| !is_digit(c)).0.trim_end();
            return Err(format!("`{before}` comes before the number; a `regex` can leave it out"));
        }
    }
}

/// What follows a leading `£`, `US$`, `EUR` or `Rs.`.
fn strip_currency(text: &str) -> Option<&str> {
    let (letters, rest) = split_while(text, is_letter);
    match rest.strip_prefix(is_currency_sign) {
        Some(rest) if letters.len() <= 3 && letters.bytes().all(|byte| byte.is_ascii_uppercase()) => {
            Some(rest)
        }
        _ if !is_currency(letters) => text.strip_prefix("US ").filter(|rest| rest.starts_with('$')),
        // A point after an ISO code is a decimal point, as in `USD.45`.
        _ if Currency::from_code(letters).is_some() => Some(rest),
        _ => Some(rest.strip_prefix('.').unwrap_or(rest)),
    }
}

/// Whether the word is a currency's ISO 4217 code or abbreviation. One letter is not enough: `R5` is a car.
pub fn is_currency(word: &str) -> bool {
    static ABBREVIATIONS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let listed = (0..1000)
            .filter_map(Currency::from_numeric)
            .map(|currency| currency.symbol().symbol.trim_end_matches('.').to_owned());
        listed.chain(MORE_CURRENCIES.map(String::from)).filter(|symbol| symbol.chars().count() > 1).collect()
    });
    Currency::from_code(word).is_some() || ABBREVIATIONS.contains(word)
}

/// Checks the text after the numeral, and returns the power of ten that multiplies it.
pub fn suffix(text: &str, numeral: &Numeral, is_money: bool, locale: &Locale) -> Result<u8, String> {
    // Skip the dash of a round price, as in `12,-`. A lone point marks an ordinal, as in `3.`.
    let mut rest = [",--", ",-", ".-", "/-"].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    if matches!(rest, "" | ".") {
        return Ok(0);
    }
    if matches!(rest, "s" | "'s") && numeral.value.whole_digits() == 4 {
        return Err("it looks like a decade".into());
    }
    if has_second_number(rest) {
        return Err(TWO_NUMBERS.into());
    }
    let is_money = is_money || rest.contains(is_currency_sign) || words(rest).any(is_currency);
    let mut context =
        Context { is_money, is_short: numeral.value.whole_digits() <= 3, is_whole: numeral.value.is_whole() };
    if let Some(after) = rest.trim_start().strip_prefix(is_currency_sign) {
        rest = after;
    }
    let mut total = 0_u8;
    while let Some((power, after)) = magnitude::strip(rest, context, locale)? {
        // `3 hundred thousand` multiplies twice, but `3 million thousand` is invalid.
        if power < total {
            return Err("it has two magnitudes".into());
        }
        (total, rest) = (total.saturating_add(power), after);
        context.is_money = false;
    }
    check_unit(rest.trim_start(), is_money, locale)?;
    if is_subunit(text, numeral) {
        return Err(
            "it is in hundredths of a currency, such as cents; a `regex` can leave the unit out".into()
        );
    }
    if is_south_or_west(rest.trim_start(), numeral) {
        return Err("it may be south or west, and so negative; fix it with a `regex` or `replace`".into());
    }
    Ok(total)
}

/// Whether the text contains a number, other than the power in `m²` or `ft2`.
fn has_second_number(text: &str) -> bool {
    text.char_indices().any(|(at, c)| {
        let before = &text[..at];
        match c {
            '²' | '³' => !before.ends_with(is_letter),
            '2' | '3' => !(before.ends_with('m') || before.ends_with(" ft")),
            _ => c.is_numeric(),
        }
    })
}

fn check_unit(unit: &str, is_money: bool, locale: &Locale) -> Result<(), String> {
    let mut count = 0;
    for word in words(unit) {
        magnitude::check_unit(word, is_money, locale)?;
        count += usize::from(!is_currency(word));
    }
    let most =
        if locale.is_english() { MAX_ENGLISH_WORDS } else { 1 + unit.matches(['/', '·', '-']).count() };
    if count > most
        || unit.starts_with(['-', '.'])
        || unit.ends_with('-')
        || unit.contains(UNSPACED_QUALIFIERS)
        || !unit.chars().all(may_be_in_unit)
        || words(unit).any(|word| is_qualifier(word, locale))
    {
        return Err(format!("`{unit}` after the number may change its meaning; a `regex` can leave it out"));
    }
    Ok(())
}

/// Whether the text after a numeral starts with a subunit such as pence or cents. `1080p` is not a price.
fn is_subunit(text: &str, numeral: &Numeral) -> bool {
    let (word, _) = split_while(text.trim_start(), is_letter);
    let is_abbreviation =
        matches!(word, "p" | "c") && !text.starts_with(' ') && numeral.value.whole_digits() <= 3;
    is_abbreviation || text.trim_start().starts_with('¢') || is_listed(SUBUNITS, &word.to_lowercase())
}

/// Whether the unit is a compass direction. A lone `W` is watts, unless the number has over two decimals.
fn is_south_or_west(unit: &str, numeral: &Numeral) -> bool {
    let point = ["°", "º", "degrees", "deg"].iter().find_map(|degrees| unit.strip_prefix(degrees));
    match point.map(str::trim_start) {
        Some(point) => matches!(point, "S" | "W" | "O"),
        None if unit == "W" => {
            numeral.value.to_string().split_once('.').is_some_and(|(_, places)| places.len() > 2)
        }
        None => unit == "S",
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_letter(c)).filter(|word| !word.is_empty())
}

/// Whether the word makes the number something other than an amount, as `or more` and `March` do.
fn is_qualifier(word: &str, locale: &Locale) -> bool {
    let word = folded(word);
    is_listed(QUALIFIERS, &word) || (word.len() > 2 && locale.names().is_month(&word))
}

fn may_be_in_unit(c: char) -> bool {
    is_letter(c) || is_currency_sign(c) || " ./-·%‰٪°'\"′″²³23★".contains(c)
        // Letterlike symbols such as ℃, and squared units such as ㎏.
        || matches!(c, '\u{2100}'..='\u{214F}' | '\u{3380}'..='\u{33FF}')
}
