//! Finds a currency by its ISO 4217 code, sign or abbreviation. Many signs stand for several currencies.

use std::sync::LazyLock;

use iso_currency::Currency;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::value::text::{is_currency_sign, is_digit, is_letter, is_listed, split_while};
use crate::base::value::{Context, Convention, Locale, Reader};

/// Spellings that the currency list lacks, after the code of a currency that they can mean.
#[rustfmt::skip]
const MORE_SPELLINGS: [&str; 33] = [
    "USD usd U$S", "EUR eur Eur euro Euro EURO euros Euros", "GBP gbp", "AUD A$", "CAD C$ CDN$", "CHF chf Fr SFr fr",
    "SEK sek Kr", "NOK nok Kr", "DKK dkk Kr", "ISK Kr", "PLN pln zl Zł", "CZK czk Kc kč", "HUF huf", "RON lei Lei LEI ron",
    "MDL lei Lei LEI", "BGN лв", "RUB руб Руб р Р rub", "BYN руб Руб р", "UAH грн", "KZT тг", "TRY TL", "EGP E£",
    "INR Rs रु र", "PKR Rs", "LKR Rs", "NPR Rs रु", "JPY 円", "CNY 元 RMB", "TWD 元", "KRW 원", "VND đ Đ VNĐ", "THB บาท", "KWD KD",
];
/// With no other evidence, these signs mean their best-known currency.
const BEST_KNOWN: [(&str, &str); 5] =
    [("£", "GBP"), ("₩", "KRW"), ("₱", "PHP"), ("руб", "RUB"), ("р", "RUB")];
/// The currencies in which a price can have three decimals, as that of fuel does: with a point, and with a comma.
const THOUSANDTHS: [&str; 2] = ["USD CAD AUD NZD SGD GBP CHF KWD BHD OMR JOD TND LYD", "EUR BRL TND LYD"];

static SIGNS: LazyLock<FxHashMap<String, Vec<Currency>>> = LazyLock::new(|| {
    let mut signs = Vec::new();
    for currency in (0..1000).filter_map(Currency::from_numeric) {
        let (code, symbol) = (currency.code(), currency.symbol().symbol);
        signs.push((code.to_owned(), currency));
        if symbol != "¤" && !currency.is_fund() {
            signs.push((symbol.trim_end_matches('.').to_owned(), currency));
        }
        if symbol.contains('$') && !currency.is_fund() {
            signs.extend(["", &code[..2], code].map(|country| (format!("{country}$"), currency)));
        }
    }
    for (code, spellings) in MORE_SPELLINGS.iter().filter_map(|row| row.split_once(' ')) {
        signs.extend(spellings.split(' ').filter_map(|it| Some((it.to_owned(), Currency::from_code(code)?))));
    }
    // Signs such as that of the lira are money too, though no current currency has them.
    let others = ('\u{20A0}'..='\u{20C0}').map(|sign| (sign.to_string(), Vec::new()));
    others.chain(signs.into_iter().unique().into_group_map()).collect()
});

/// A currency as a text writes it, with all that it can mean.
#[derive(Clone, Copy)]
pub struct Sign(&'static str, &'static [Currency]);

impl Sign {
    pub fn get(text: &str) -> Option<Self> {
        SIGNS.get_key_value(text).map(|(sign, currencies)| Self(sign, currencies))
    }

    /// The currency's code if the mapping or the page's country settles it, and otherwise the sign.
    pub fn resolve(self, reader: &Reader, context: &Context) -> &'static str {
        let Self(sign, currencies) = self;
        if let [only] = currencies {
            return only.code();
        }
        let named =
            currencies.iter().find(|it| reader.unit.as_ref().is_some_and(|unit| unit.currency == it.code()));
        let region = reader.locale.as_ref().or(context.language).and_then(Locale::likely_region);
        let countries =
            [region.as_ref().map(|it| it.as_str()), context.country.filter(|_| reader.locale.is_none())];
        let countries = countries.into_iter().flatten().filter_map(|country| country.parse().ok());
        let local = countries.flat_map(Currency::from_country).filter(|it| currencies.contains(it));
        let best_known = || BEST_KNOWN.iter().find(|(known, _)| *known == sign).map(|(_, code)| *code);
        let chosen =
            named.copied().or_else(|| local.filter(|it| it.is_superseded().is_none()).all_equal_value().ok());
        chosen.map(|it| it.code()).or_else(best_known).unwrap_or(sign)
    }
}

/// The currency that starts the text, and what follows it. One Latin letter is not enough: `R5` is a car.
pub fn strip(text: &str) -> Option<(Sign, &str)> {
    let (letters, rest) = split_while(text, is_letter);
    // As in `US $5`.
    if let Some(after) = rest.strip_prefix(" $").filter(|_| !letters.is_empty()) {
        return Sign::get(&format!("{letters}$")).filter(|_| letters.len() > 1).map(|sign| (sign, after));
    }
    let token = split_while(text, |c| !is_digit(c) && !" -+(),:;*".contains(c)).0.trim_end_matches('.');
    let signed = &text
        [..letters.len() + rest.chars().next().filter(|&c| is_currency_sign(c)).map_or(0, char::len_utf8)];
    let mut spellings = [token, signed].into_iter().filter(|it| it.len() > 1 || *it == "$");
    let of_country = || {
        let is_country =
            letters.len() <= 3 && letters.len() > 1 && letters.bytes().all(|it| it.is_ascii_uppercase());
        Some((Sign::get(&signed[letters.len()..]).filter(|_| is_country)?, &text[signed.len()..]))
    };
    spellings.find_map(|it| Some((Sign::get(it)?, &text[it.len()..]))).or_else(of_country)
}

/// The one currency that a text names, in its most exact spelling.
pub fn find(mut text: &str) -> Result<Option<Sign>, String> {
    let mut found: Option<Sign> = None;
    while let Some(first) = text.chars().next() {
        let Some((sign, rest)) = strip(text) else {
            text = &text[split_while(text, is_letter).0.len().max(first.len_utf8())..];
            continue;
        };
        match found {
            Some(other) if !may_be_same(other.0, sign.0) => return Err("it names two currencies".into()),
            Some(other) if other.1.len() <= sign.1.len() => {}
            _ => found = Some(sign),
        }
        text = rest;
    }
    Ok(found)
}

pub fn is_currency(word: &str) -> bool {
    word.len() > 1 && SIGNS.contains_key(word)
}

fn candidates(currency: &str) -> &'static [Currency] {
    SIGNS.get(currency).map_or(&[], Vec::as_slice)
}

/// Whether two codes or signs can mean one currency.
pub fn may_be_same(one: &str, other: &str) -> bool {
    one == other || candidates(one).iter().any(|it| candidates(other).contains(it))
}

/// What a currency says of an amount such as `1.299`, which has three decimals by the convention `fractional`.
///
/// Gives the convention that the currency speaks for, and whether English will do if nothing else speaks.
pub fn on_three_decimals(currency: &str, fractional: Convention) -> (Option<Convention>, bool) {
    let is_point = fractional == Convention::DecimalPoint;
    let whole = if is_point { Convention::DecimalComma } else { Convention::DecimalPoint };
    let all = candidates(currency);
    match all.iter().filter(|it| is_listed(THOUSANDTHS[usize::from(!is_point)], it.code())).collect_vec()[..]
    {
        [] => (Some(whole), false),
        [only] if only.exponent() == Some(3) => (Some(fractional), false),
        // `$3.340` is three dollars in Texas, and three thousand pesos in Chile.
        ref some => (None, !is_point || some.len() == all.len()),
    }
}
