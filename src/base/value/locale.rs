//! A language and region, with its CLDR data for numbers and dates. The larger tables load on first use.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use icu_locale::LocaleExpander;
use icu_locale_core::extensions::unicode::key;
use icu_locale_core::subtags::Region;
use rustc_hash::FxHashMap;

use super::calendar::{Names, Phrases};
use super::number::{Magnitudes, Separators};
use crate::base::sync::Locked;

/// The conventions for numbers and dates in a language and region. Clones share their data.
#[derive(Clone)]
pub struct Locale(Arc<Data>);

struct Data {
    id: icu_locale_core::Locale,
    separators: Separators,
    magnitudes: OnceLock<Magnitudes>,
    names: OnceLock<Names>,
    phrases: OnceLock<Phrases>,
    /// The `ca` keyword of its tag.
    calendar: Option<String>,
}

static ENGLISH: LazyLock<Locale> = LazyLock::new(|| Locale::new("en").expect("ICU4X has English built in"));

/// The languages that are tried for the words of a date when the page names none.
static COMMON: LazyLock<Vec<Locale>> = LazyLock::new(|| {
    let tags = "de fr es it pt nl sv da nb fi pl cs sk hr hu ro el tr ru uk id vi ja zh ko";
    tags.split(' ').filter_map(Locale::of_page).collect()
});
/// Pages can name any number of languages, and each may load its own tables.
const CACHED: usize = 500;

impl Locale {
    /// The locale with this BCP 47 tag, such as `de` or `en-GB`.
    pub fn new(tag: &str) -> Result<Self, String> {
        let mut id: icu_locale_core::Locale = tag
            .replace('_', "-")
            .parse()
            .map_err(|_| format!("`{tag}` is not a language tag, such as `de` or `en-GB`"))?;
        let calendar = id.extensions.unicode.keywords.get(&key!("ca")).map(ToString::to_string);
        // All digits are converted to ASCII before parsing, so ask for the separators of the Latin number
        // system.
        id.extensions =
            "und-u-nu-latn".parse::<icu_locale_core::Locale>().map_err(|error| error.to_string())?.extensions;
        let separators = Separators::load(&id)
            .filter(|_| Names::exist_for(&id))
            .ok_or_else(|| format!("there is no data on numbers and dates for the language `{tag}`"))?;
        let (magnitudes, names, phrases) = Default::default();
        Ok(Self(Arc::new(Data { id, separators, magnitudes, names, phrases, calendar })))
    }

    /// The locale for a tag that a page gives, if there is one. Its tables are loaded once for all pages.
    pub fn of_page(tag: &str) -> Option<Self> {
        static KNOWN: LazyLock<Mutex<FxHashMap<String, Option<Locale>>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.locked();
        if known.len() > CACHED {
            known.clear();
        }
        known.entry(tag.to_ascii_lowercase()).or_insert_with(|| Self::new(tag).ok()).clone()
    }

    pub(super) fn common() -> &'static [Self] {
        &COMMON
    }

    pub(super) fn english() -> &'static Self {
        &ENGLISH
    }

    pub(super) fn language(&self) -> &str {
        self.0.id.id.language.as_str()
    }

    pub(super) fn is_english(&self) -> bool {
        self.language() == "en"
    }

    /// Whether it is the English that stands in where nothing names a language.
    pub(super) fn is_default(&self) -> bool {
        Arc::ptr_eq(&self.0, &ENGLISH.0)
    }

    pub(super) fn region(&self) -> Option<&str> {
        self.0.id.id.region.as_ref().map(|region| region.as_str())
    }

    /// Its region, or else the one where most of its speakers live. English has no such region.
    pub(super) fn likely_region(&self) -> Option<Region> {
        let mut id = self.0.id.id.clone();
        if !self.is_english() {
            LocaleExpander::new_common().maximize(&mut id);
        }
        id.region
    }

    pub(super) fn calendar(&self) -> Option<&str> {
        self.0.calendar.as_deref()
    }

    pub(super) fn phrases(&self) -> &Phrases {
        self.0.phrases.get_or_init(|| Phrases::load(&self.0.id))
    }

    pub(super) fn separators(&self) -> &Separators {
        &self.0.separators
    }

    pub(super) fn magnitudes(&self) -> &Magnitudes {
        self.0.magnitudes.get_or_init(|| Magnitudes::load(&self.0.id))
    }

    pub(super) fn names(&self) -> &Names {
        self.0.names.get_or_init(|| Names::load(&self.0.id))
    }
}

impl Default for Locale {
    /// English, of no region.
    fn default() -> Self {
        ENGLISH.clone()
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.id.id.fmt(f)
    }
}

impl fmt::Debug for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Locale({self})")
    }
}
