//! Infers the datatype of a column from all its values, and whether the column is a key.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::base::value::{Datatype, Locale, Reader};
use crate::extract::wrapper::{self, Form, Text};

/// The narrowest first.
const DATATYPES: [Datatype; 6] = [
    Datatype::Integer,
    Datatype::Decimal,
    Datatype::Boolean,
    Datatype::Date,
    Datatype::DateTime,
    Datatype::Duration,
];
/// Date formats that the locale may not determine.
const DATE_FORMATS: [&str; 3] = ["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"];
/// Locales that write a decimal comma, and group digits with points or with spaces.
const COMMA_LOCALES: [&str; 2] = ["de", "fr"];
/// What tables write where they have no value.
const BLANKS: [&str; 11] = ["-", "–", "—", "?", "N/A", "n/a", "NA", "NaN", "#N/A", "NULL", "null"];
/// Longer text makes a poor id.
const KEY_BYTES: usize = 100;

static AMBIGUOUS_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$").expect("a valid regex"));

/// Matches money, or a fraction that happens to be zero. The next value may not be an integer.
static NOT_A_COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Sc}|[.,]\d{1,2}\D*$").expect("a valid regex"));

/// Matches titles of codes that look like numbers. The next value may have a leading zero.
static CODE_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(^|[\W_])(isbn|issn|ean|gtin|upc|sku|zip|postcode|plz|code|phone|telephone|telefon|fax|version)\d*($|[\W_])")
        .expect("a valid regex")
});

/// One way to read a column.
struct Guess {
    reader: Reader,
    /// The YAML keys that it needs, each after a comma.
    notation: String,
}

#[derive(Default)]
pub struct Column {
    /// The guesses that accepted every value so far, the most likely first.
    guesses: Vec<Guess>,
    has_comma: bool,
    has_only_links: bool,
    /// The symbols around its numbers, such as `$` and `%`, which a number would lose.
    signs: BTreeSet<String>,
    /// Whether a value such as `1.200` was seen, which is a thousand times more in some languages.
    is_ambiguous: bool,
    /// Whether the page's language or some value shows which separator is the decimal one.
    are_marks_known: bool,
    blanks: BTreeSet<String>,
    /// The values so far, or `None` once a record has no unique value.
    keys: Option<HashSet<String>>,
    /// How many values it has.
    pub count: usize,
}

impl Column {
    pub fn new(title: &str, locale: &Locale, is_locale_known: bool) -> Self {
        let plain = DATATYPES.map(|datatype| (Reader::new(datatype, Some(locale), None), String::new()));
        let commas = COMMA_LOCALES.map(|tag| {
            let reader =
                Locale::new(tag).and_then(|locale| Reader::new(Datatype::Decimal, Some(&locale), None));
            (reader, format!(", locale: {tag}"))
        });
        let dates = DATE_FORMATS.map(|format| {
            (Reader::new(Datatype::Date, Some(locale), Some(format)), format!(", format: '{format}'"))
        });
        let guesses = itertools::chain!(plain, commas, dates).filter(|_| !CODE_TITLE.is_match(title));
        let guesses = guesses.filter_map(|(reader, notation)| Some(Guess { reader: reader.ok()?, notation }));
        let (guesses, keys) = (guesses.collect(), Some(HashSet::new()));
        Self { guesses, keys, has_only_links: true, are_marks_known: is_locale_known, ..Self::default() }
    }

    /// Adds the values of one record.
    pub fn add(&mut self, values: &[Text]) {
        for value in values {
            if BLANKS.contains(&&*value.text) {
                self.blanks.insert(value.text.clone());
                continue;
            }
            self.count += 1;
            self.has_only_links &= value.form == Form::Iri
                || value.text.starts_with("http")
                    && !value.text.contains(' ')
                    && url::Url::parse(&value.text).is_ok_and(|url| url.has_host());
            self.has_comma |= value.text.contains(',');
            self.guesses.retain(|Guess { reader, .. }| {
                looks_like(reader.datatype(), value) && wrapper::read_as(reader, value).is_ok()
            });
            if !self.are_marks_known && value.text.contains(['.', ',']) {
                self.is_ambiguous = value.form != Form::Exact && AMBIGUOUS_MARK.is_match(&value.text);
                self.are_marks_known = !self.is_ambiguous;
            }
            if self.signs.len() < 2 && value.form != Form::Exact {
                self.signs.insert(value.text.replace(|c: char| c.is_numeric() || " .,'+-−".contains(c), ""));
            }
        }
        let is_new = match (values, &mut self.keys) {
            ([value], Some(keys)) if value.text.len() <= KEY_BYTES && self.blanks.is_empty() => {
                // `1,000` and `1000` are one number.
                let typed =
                    self.guesses.first().and_then(|guess| wrapper::read_as(&guess.reader, value).ok());
                typed.into_iter().chain([value.text.clone()]).dedup().all(|key| keys.insert(key))
            }
            _ => false,
        };
        if !is_new {
            self.keys = None;
        }
    }

    fn guess(&self) -> Option<&Guess> {
        let may_be_numbers = self.signs.len() < 2 && !self.is_ambiguous;
        let mut guesses = self.guesses.iter().filter(|Guess { reader, notation }| {
            !reader.datatype().is_numeric() || may_be_numbers && (notation.is_empty() || self.has_comma)
        });
        let first = guesses.next()?;
        // Where two formats fit, no value shows whether the day or the month comes first.
        let has_format = !first.notation.is_empty() && first.reader.datatype() == Datatype::Date;
        (!has_format || guesses.next().is_none()).then_some(first)
    }

    /// `None` for links.
    pub fn datatype(&self) -> Option<Datatype> {
        (!self.has_only_links).then(|| self.guess().map_or(Datatype::String, |guess| guess.reader.datatype()))
    }

    /// The `locale` or `format` that its type needs, as YAML that follows other keys.
    pub fn notation(&self) -> &str {
        self.guess().map_or("", |guess| &guess.notation)
    }

    /// The texts that its type cannot read, and that mean "no value".
    pub fn blanks(&self) -> impl Iterator<Item = &String> {
        self.blanks.iter().filter(|_| self.datatype() != Some(Datatype::String))
    }

    /// Whether each of several records has a value that no other has.
    pub fn is_key(&self) -> bool {
        use Datatype::{Date, Decimal, Integer, String};
        self.count > 1
            && self.keys.is_some()
            && matches!(self.datatype(), Some(String | Integer | Decimal | Date))
    }
}

/// Whether reading the text as this type loses nothing, such as a unit or a leading zero.
fn looks_like(datatype: Datatype, Text { text, form, .. }: &Text) -> bool {
    match datatype {
        Datatype::Integer | Datatype::Decimal => {
            let is_code = text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit());
            let is_phone = text.starts_with('+') && text.len() > 9 && !text.contains([',', '.']);
            (*form == Form::Exact || !(is_code || is_phone || text.contains(char::is_alphabetic)))
                && (datatype == Datatype::Decimal || !NOT_A_COUNT.is_match(text))
        }
        Datatype::Boolean => ["true", "false", "yes", "no"].contains(&&*text.to_lowercase()),
        Datatype::Date => !text.contains(':'),
        Datatype::Duration => text.starts_with('P'),
        _ => true,
    }
}
