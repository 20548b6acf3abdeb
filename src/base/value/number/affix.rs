//! Parses the text before and after a numeral: signs, currencies and units.
//! Text that could change the meaning of the number is refused.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Numeral;
use super::magnitude::{self, Context};
use super::numeral::{ARABIC_DECIMAL, ROUND_PRICE};
use crate::base::value::Locale;
use crate::base::value::measure::currency::{self, Sign, is_currency};
use crate::base::value::measure::unit;
use crate::base::value::text::{folded, is_currency_sign, is_digit, is_letter, is_listed, split_while};

/// Marks of a rank, and the percent sign of languages that put it first.
const LEADING_MARKS: [&str; 5] = ["#", "№", "No.", "no.", "%"];
/// Words that make the number a bound, a fraction, a negative amount or a time.
const QUALIFIERS: &str = "and or to of out plus minus max maximum minimum over under up more less \
    half quarter ish bc bce am pm dr above below beneath down behind negative deficit loss debit overdrawn \
    south west sud sur ouest oeste ovest unter sous sotto bajo moins menos verlust off \
    oder mehr weniger bis und ou et mas mais piu meno meer minder eller mer mere mindre lub wiecej mniej nebo vice mene \
    или более менее больше меньше";
/// Words before a price that make it a bound, an estimate or a saving.
const BOUNDS: &str = "from starting starts upto about approx around circa ca least than low save saves saving savings \
    discount was ab uber spare sparen rabatt statt des partir environ desde hasta ahorra ahorro partire da fino risparmi \
    sconto ate vanaf tot korting fran fra spar od do nuo от до скидка экономия від";
/// Words that make a label without a colon. Any other word before a number may be part of a name, as in `ISO 9001`.
const PRICE_WORDS: &str = "price preis prix precio preco prezzo prijs pris hinta cena cijena pret fiyat fiyati harga цена ціна \
    now only just sale rrp nur jetzt seulement solo ahora apenas slechts nu kun endast jen teraz";
/// Currency subunits. They are refused because `85p` and `£1.20` are on different scales.
const SUBUNITS: &str =
    "pence penny cent cents centime centimes céntimos centavos centesimi öre øre groszy paise";
const UNSPACED_QUALIFIERS: [char; 8] = ['以', '多', '余', '餘', '半', '未', '超', '상'];
/// The most words that a unit may have in a language whose qualifiers are listed. Others get one.
const MAX_WORDS: usize = 3;
const QUALIFIED_LANGUAGES: &str = "en de fr es it pt nl sv da nb no pl cs ru";
/// The most words before or after a price.
const MAX_PRICE_WORDS: usize = 4;

const TWO_NUMBERS: &str = "it contains two numbers; a `regex` can pick one";

/// What may follow a price and says nothing of its amount: a footnote, brackets, a rate of tax, and `+ VAT`.
static REMARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[ (][-+]?[0-9]+(?:[.,][0-9]+)? ?%|[*†(),]| \+ ?(\pL)").expect("a valid regex")
});

/// The currency of a text whose first digit is at `start`.
pub fn currency(text: &str, start: usize, is_english: bool) -> Result<Option<Sign>, String> {
    let (before, number) = text.split_at(start);
    let after = number.trim_start_matches(|c| is_digit(c) || " .,'".contains(c));
    let word = split_while(after, is_letter).0;
    let is_unit = (is_english || !word.contains(char::is_lowercase)) && unit::strip(after).is_some();
    // One letter is a currency only before an amount that looks like one, as in `R 199.00`.
    let letter =
        || Sign::get(before.trim_end()).filter(|_| number[..number.len() - after.len()].contains(['.', ',']));
    Ok(currency::find(if is_unit { before } else { text })?.or_else(letter))
}

/// Parses a label, and a sign and a currency in either order. Returns whether the number is negative, and its text.
pub fn prefix<'a>(text: &'a str, is_money: bool, locale: &Locale) -> Result<(bool, &'a str), String> {
    let (mut rest, mut sign, mut has_currency, mut label) = (text, None, false, Vec::new());
    let before = split_while(text, |c| !is_digit(c)).0.trim_end();
    let refusal = || format!("`{before}` comes before the number; a `regex` can leave it out");
    loop {
        let (word, after_word) = split_while(rest, is_letter);
        if rest.strip_prefix(['.', ',', ARABIC_DECIMAL]).unwrap_or(rest).starts_with(is_digit) {
            break;
        } else if sign.is_none()
            && let Some(after) = rest.strip_prefix(['+', '-'])
        {
            sign = Some(rest.starts_with('-'));
            // A leading dash with a space after it may be a bullet, so the space is skipped only after a
            // currency.
            rest = if has_currency { after.trim_start() } else { after };
        } else if let Some(after) = strip_currency(rest, is_money) {
            has_currency = true;
            rest = after.trim_start();
        } else if let Some(after) = LEADING_MARKS.iter().find_map(|mark| rest.strip_prefix(mark)) {
            rest = after.trim_start();
        } else if rest.starts_with('(') && text.ends_with(')') {
            return Err("its brackets may mean a negative number; fix it with a `regex` or `replace`".into());
        } else if sign.is_none()
            && after_word.starts_with([' ', ':'])
            && label.len() < MAX_PRICE_WORDS
            && !is_qualifier(word, locale)
            && !is_listed(BOUNDS, &folded(word))
        {
            magnitude::check_unit(word, is_money, locale)?;
            label.push(word);
            rest = after_word.trim_start_matches([' ', ':']);
        } else {
            return Err(refusal());
        }
    }
    if !label.is_empty()
        && !before.contains(':')
        && !label.iter().any(|word| is_listed(PRICE_WORDS, &folded(word)))
    {
        return Err(refusal());
    }
    Ok((sign == Some(true), rest))
}

/// What follows a leading `£`, `US$`, `EUR` or `Rs.`.
fn strip_currency(text: &str, is_money: bool) -> Option<&str> {
    let letter =
        || text.get(..1).and_then(Sign::get).filter(|_| is_money && !text[1..].starts_with(is_letter));
    let rest = currency::strip(text).map(|(_, rest)| rest).or_else(|| letter().map(|_| &text[1..]))?;
    let written = &text[..text.len() - rest.len()];
    // A point after a sign or an ISO code is a decimal point, as in `USD.45`.
    let is_abbreviation =
        written.ends_with(is_letter) && iso_currency::Currency::from_code(written).is_none();
    Some(rest.strip_prefix('.').filter(|_| is_abbreviation || written.ends_with('/')).unwrap_or(rest))
}

#[derive(Default)]
pub struct Suffix {
    /// The power of ten that multiplies the number.
    pub power: u8,
    /// The UCUM code of a known unit. After a price, that of what it is per.
    pub unit: Cow<'static, str>,
    pub has_words: bool,
}

/// Parses the text after the numeral.
pub fn suffix(text: &str, numeral: &Numeral, is_money: bool, locale: &Locale) -> Result<Suffix, String> {
    // A lone point marks an ordinal, as in `3.`.
    let rest = ROUND_PRICE
        .iter()
        .find_map(|mark| text.strip_prefix(mark))
        .unwrap_or(text)
        .trim_end_matches([' ', '*']);
    if matches!(rest, "" | ".") {
        return Ok(Suffix::default());
    }
    if matches!(rest, "s" | "'s") && numeral.value.whole_digits() == 4 {
        return Err("it looks like a decade".into());
    }
    let remarks = if is_money { REMARKS.replace_all(rest, " $1") } else { rest.into() };
    let mut rest = remarks.trim_end();
    if has_second_number(rest) {
        return Err(TWO_NUMBERS.into());
    }
    let mut context =
        Context { is_money, is_short: numeral.value.whole_digits() <= 3, is_whole: numeral.value.is_whole() };
    let (letters, after_letters) = split_while(rest.trim_start().trim_start_matches('$'), is_letter);
    // `5 T$` and `5 $b` may be currencies.
    if matches!(letters, "T" | "B" | "G" | "b")
        && (after_letters.starts_with('$') || rest.trim_start().starts_with('$'))
    {
        return Err(magnitude::ambiguous(letters));
    } else if let Some((_, after)) = currency::strip(rest.trim_start()).filter(|_| is_money) {
        rest = after;
    }
    let mut power = 0_u8;
    while let Some((next, after)) = magnitude::strip(rest, context, locale)? {
        // `3 hundred thousand` multiplies twice, but `3 million thousand` is invalid.
        if next < power {
            return Err("it has two magnitudes".into());
        }
        (power, rest) = (power.saturating_add(next), after);
        context.is_money = false;
    }
    let rest = rest.trim_start_matches(if is_money { &[' ', '.'][..] } else { &[' '] });
    check_words(rest, is_money, locale)?;
    if is_subunit(text, numeral, locale) {
        return Err(
            "it is in hundredths of a currency, such as cents; a `regex` can leave the unit out".into()
        );
    }
    if is_south_or_west(rest, numeral) {
        return Err("it may be south or west, and so negative; set `unit`, such as `deg` or `W`".into());
    }
    let unit = if is_money {
        let after = currency::strip(rest).map_or(rest, |(_, after)| after).trim_start_matches('.');
        unit::strip_per(after).and_then(unit::strip).map(|(code, _)| format!("/{code}").into())
    } else {
        unit::strip(rest).map(|(code, _)| code)
    };
    Ok(Suffix { power, unit: unit.unwrap_or_default(), has_words: !rest.is_empty() })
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

/// Refuses words after a number that may change its meaning.
pub fn check_words(unit: &str, is_money: bool, locale: &Locale) -> Result<(), String> {
    let mut count = 0;
    for word in words(unit) {
        magnitude::check_unit(word, is_money, locale)?;
        count += usize::from(!is_currency(word));
    }
    let most = match is_listed(QUALIFIED_LANGUAGES, locale.language()) {
        _ if is_money => MAX_PRICE_WORDS,
        true => MAX_WORDS,
        false => 1 + unit.matches(['/', '·', '-']).count(),
    };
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
fn is_subunit(text: &str, numeral: &Numeral, locale: &Locale) -> bool {
    let (word, _) = split_while(text.trim_start(), is_letter);
    let is_abbreviation =
        matches!(word, "p" | "c") && !text.starts_with(' ') && numeral.value.whole_digits() <= 3;
    // In English, `ct` is a count or a carat.
    let is_english = locale.is_english() && !locale.is_default();
    let is_abbreviation =
        is_abbreviation || (matches!(word, "ct" | "Ct" | "cts" | "Rp" | "Rappen") && !is_english);
    is_abbreviation || text.trim_start().starts_with('¢') || is_listed(SUBUNITS, &word.to_lowercase())
}

/// Whether the unit may be a compass direction. A lone `W` is watts after a whole number, or one above 180.
fn is_south_or_west(unit: &str, numeral: &Numeral) -> bool {
    let point = ["°", "º", "degrees", "deg"].iter().find_map(|degrees| unit.strip_prefix(degrees));
    match point.map(str::trim_start) {
        Some(point) => matches!(point, "S" | "W" | "O"),
        None if unit == "W" => {
            numeral.has_places && numeral.value.to_string().parse().is_ok_and(|it: f64| it <= 180.0)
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
    is_letter(c) || is_currency_sign(c) || " ./-·%‰٪°'\"′″²³23★״".contains(c)
        // Letterlike symbols such as ℃, and squared units such as ㎏.
        || matches!(c, '\u{2100}'..='\u{214F}' | '\u{3380}'..='\u{33FF}')
}
