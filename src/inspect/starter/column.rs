//! What all the values of one column or key have in common: their type, and whether they name their records.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::value::{Datatype, Locale, Reader};
use crate::wrapper::{self, Form, Text};

/// The narrowest first.
const DATATYPES: [Datatype; 6] = [
    Datatype::Integer,
    Datatype::Decimal,
    Datatype::Boolean,
    Datatype::Date,
    Datatype::DateTime,
    Datatype::Duration,
];
/// What tables write where they have no value.
const BLANKS: [&str; 9] = ["-", "–", "—", "?", "N/A", "n/a", "NA", "NULL", "null"];
/// Longer text makes a poor id.
const KEY_BYTES: usize = 100;

static DOUBTFUL_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$").expect("a valid regex"));

pub struct Column {
    /// The readers that took every value so far.
    readers: Vec<Reader>,
    has_only_links: bool,
    /// The signs around its numbers, such as `$` and `%`, which a number would lose.
    signs: BTreeSet<String>,
    /// Whether a value such as `1.200` was seen, which is a thousand times more in some languages.
    has_doubtful_mark: bool,
    /// Whether the page's language or some value shows what the marks mean.
    are_marks_known: bool,
    blanks: BTreeSet<String>,
    /// `None` once a record has no value of its own.
    keys: Option<HashSet<String>>,
    count: usize,
}

impl Column {
    pub fn new(locale: &Locale, is_locale_known: bool) -> Self {
        Self {
            readers: DATATYPES
                .iter()
                .filter_map(|&datatype| Reader::new(datatype, locale, None).ok())
                .collect(),
            has_only_links: true,
            signs: BTreeSet::new(),
            has_doubtful_mark: false,
            are_marks_known: is_locale_known,
            blanks: BTreeSet::new(),
            keys: Some(HashSet::new()),
            count: 0,
        }
    }

    /// Takes the values of one record.
    pub fn add(&mut self, values: &[Text]) {
        for value in values {
            if BLANKS.contains(&&*value.text) {
                self.blanks.insert(value.text.clone());
                continue;
            }
            self.count += 1;
            self.has_only_links &= value.text.starts_with("http")
                && !value.text.contains(' ')
                && url::Url::parse(&value.text).is_ok_and(|url| url.has_host());
            self.readers.retain(|reader| {
                looks_like(reader.datatype(), value) && wrapper::read_as(reader, value).is_ok()
            });
            if !self.are_marks_known && value.text.contains(['.', ',']) {
                self.has_doubtful_mark = value.form != Form::Exact && DOUBTFUL_MARK.is_match(&value.text);
                self.are_marks_known = !self.has_doubtful_mark;
            }
            if self.signs.len() < 2 && value.form != Form::Exact {
                self.signs.insert(value.text.replace(|c: char| c.is_numeric() || " .,'+-−".contains(c), ""));
            }
        }
        let is_new = match (values, &mut self.keys) {
            ([value], Some(keys)) if value.text.len() <= KEY_BYTES && self.blanks.is_empty() => {
                // `1,000` and `1000` are one number.
                let typed = self.readers.first().and_then(|reader| wrapper::read_as(reader, value).ok());
                typed.into_iter().chain([value.text.clone()]).dedup().all(|key| keys.insert(key))
            }
            _ => false,
        };
        if !is_new {
            self.keys = None;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// `None` for links.
    pub fn datatype(&self) -> Option<Datatype> {
        let mut datatypes = self.readers.iter().map(Reader::datatype);
        let may_be_numbers = self.signs.len() < 2 && !self.has_doubtful_mark;
        let datatype = datatypes.find(|datatype| may_be_numbers || !datatype.is_numeric());
        (!self.has_only_links).then(|| datatype.unwrap_or(Datatype::String))
    }

    /// The texts that its type cannot read, and that mean "no value".
    pub fn blanks(&self) -> impl Iterator<Item = &String> {
        self.blanks.iter().filter(|_| self.datatype() != Some(Datatype::String))
    }

    /// Whether each of several records has a value that no other has.
    pub fn is_key(&self) -> bool {
        self.count > 1
            && self.keys.is_some()
            && matches!(self.datatype(), Some(Datatype::String | Datatype::Integer))
    }
}

/// A reader that is told the type may drop a unit or a leading zero. A guess must lose nothing.
fn looks_like(datatype: Datatype, Text { text, form, .. }: &Text) -> bool {
    match datatype {
        Datatype::Integer | Datatype::Decimal => {
            let is_code = text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit());
            *form == Form::Exact || !(is_code || text.contains(char::is_alphabetic))
        }
        Datatype::Boolean => ["true", "false", "yes", "no"].contains(&&*text.to_lowercase()),
        Datatype::Date => !text.contains(':'),
        Datatype::Duration => text.starts_with('P'),
        _ => true,
    }
}
