//! A language and region, with its CLDR data for numbers and dates. The larger tables load on first use.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::calendar::Names;
use super::number::{Magnitudes, Separators};

/// The conventions for numbers and dates in a language and region. Clones share their data.
#[derive(Clone)]
pub struct Locale(Arc<Data>);

struct Data {
    id: icu_locale_core::Locale,
    separators: Separators,
    magnitudes: OnceLock<Magnitudes>,
    names: OnceLock<Names>,
}

static ENGLISH: LazyLock<Locale> = LazyLock::new(|| Locale::new("en").expect("ICU4X has English built in"));

impl Locale {
    /// The locale with this BCP 47 tag, such as `de` or `en-GB`.
    pub fn new(tag: &str) -> Result<Self, String> {
        let mut id: icu_locale_core::Locale = tag
            .replace('_', "-")
            .parse()
            .map_err(|_| format!("`{tag}` is not a language tag, such as `de` or `en-GB`"))?;
        // All digits are converted to ASCII before parsing, so ask for the separators of the Latin number
        // system.
        id.extensions =
            "und-u-nu-latn".parse::<icu_locale_core::Locale>().map_err(|error| error.to_string())?.extensions;
        let separators = Separators::load(&id)
            .filter(|_| Names::exist_for(&id))
            .ok_or_else(|| format!("there is no data on numbers and dates for the language `{tag}`"))?;
        Ok(Self(Arc::new(Data { id, separators, magnitudes: OnceLock::new(), names: OnceLock::new() })))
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

    pub(super) fn region(&self) -> Option<&str> {
        self.0.id.id.region.as_ref().map(|region| region.as_str())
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
