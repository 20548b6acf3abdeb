//! The unit of a number, and whether the page crosses it out. Neither is stored in the facts, so the
//! verifier needs them to notice, for example, that prices have changed from pounds to euros.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::base::html::{self, Node, lineage};

/// The spellings of each unit. Stores hold their positions, so a new one goes last.
#[rustfmt::skip]
const UNITS: [&str; 44] = [
    "£ gbp", "€ eur euro euros", "$ usd dollars", "¥ ￥ 円 元 jpy cny rmb", "₹ inr rs", "₩ 원 krw", "₽ руб rub",
    "₺ try tl", "₪ ils", "chf fr sfr", "kr sek nok dkk", "zł pln", "kč czk", "cad", "aud", "nzd", "mxn",
    "¢ cent cents p pence",
    "%", "kg kilo kilos kilogram kilograms", "g gram grams", "mg", "lb lbs", "oz ounce ounces",
    "km kilometres kilometers", "mi mile miles", "m metre metres meter meters", "cm", "mm", "ft feet foot sqft",
    "inch inches", "l litre litres liter liters", "ml", "gal gallons", "c ℃", "f ℉", "mb", "gb", "tb",
    "min mins minute minutes", "h hr hrs hour hours", "day days", "kw", "hp bhp",
];
/// The number of currencies, which come first in `UNITS`.
const CURRENCIES: usize = 18;
/// Longer text is not a number.
const NUMBER_BYTES: usize = 40;
/// How many ancestors of a text are checked for a strikethrough.
const LEVELS: usize = 4;

static SPELLINGS: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
    let units = UNITS.iter().enumerate();
    units.flat_map(|(at, unit)| unit.split(' ').map(move |spelling| (spelling, at))).collect()
});
/// The classes by which stylesheets cross a price out.
static CROSSED_OUT_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    let past = "(?:was|old|previous|original|compare|compare-at)";
    let line = r"line-?through|\b(?:strike|strikethrough|struck|crossed)\b|(?:^| )was(?: |$)";
    Regex::new(&format!(r"(?i-u){line}|(?:\b|_){past}[-_ ]*price|price[-_ ]*{past}(?:\b|_)"))
        .expect("a valid regex")
});

/// A bit set for one value, or the union for several. Bit 0 means crossed out, and the others are units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation(u64);

impl Notation {
    /// Detects whether an element's number is crossed out.
    pub(super) fn of_element(node: Node, text: &str) -> Self {
        let may_be_number = text.len() <= NUMBER_BYTES && text.bytes().any(|byte| byte.is_ascii_digit());
        Self(u64::from(may_be_number && is_crossed_out(node)))
    }

    /// Detects the unit of a number. In `£5m`, the currency is the unit.
    pub(super) fn of_number(text: &str) -> Self {
        let words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        let signs = text.matches(|sign: char| !sign.is_alphanumeric() && !" .,-".contains(sign));
        let unit = signs.chain(words).filter_map(|spelling| SPELLINGS.get(&*spelling.to_lowercase())).min();
        Self(unit.map_or(0, |at| 2 << at))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_crossed_out(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn is_money(self) -> bool {
        (self.0 >> 1).trailing_zeros() < CURRENCIES as u32
    }

    /// The number of its unit, from 1, or 0 if it has none.
    pub fn unit(self) -> u8 {
        if self.0 >> 1 == 0 { 0 } else { (self.0 >> 1).trailing_zeros() as u8 + 1 }
    }

    pub fn unit_name(unit: u8) -> Option<&'static str> {
        UNITS.get(usize::from(unit).checked_sub(1)?)?.split(' ').next()
    }
}

/// Whether the page shows an element crossed out, or at least all of its digits.
pub fn is_crossed_out(node: Node) -> bool {
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let mut digits =
        node.descendants().filter(|node| node.value().as_text().is_some_and(|text| has_digit(text)));
    has_line_through(digits.next().unwrap_or(node)) && digits.all(has_line_through)
}

fn has_line_through(node: Node) -> bool {
    let around = lineage(node).take(LEVELS + 1);
    let mut nearest = around.filter(|&outer| crosses_out(outer) || html::is_block(outer));
    nearest.next().is_some_and(crosses_out)
}

/// Whether an element crosses out what it holds.
pub fn crosses_out(node: Node) -> bool {
    matches!(html::name(node), Some("del" | "s" | "strike"))
        || html::attribute(node, "style").is_some_and(|style| style.contains("line-through"))
        || html::attribute(node, "class").is_some_and(|classes| CROSSED_OUT_CLASS.is_match(classes))
}
