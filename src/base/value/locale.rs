//! A language and region, with what ICU4X knows of its numbers and dates.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::calendar::Names;
use super::number::{Magnitudes, Marks};

/// How numbers and dates are written somewhere. Clones share their data.
#[derive(Clone)]
pub struct Locale(Arc<Data>);

struct Data {
    id: icu_locale_core::Locale,
    marks: Marks,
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
        // Every script's digits are read alike, so only the marks that go with ASCII ones matter.
        id.extensions =
            "und-u-nu-latn".parse::<icu_locale_core::Locale>().map_err(|error| error.to_string())?.extensions;
        let marks = Marks::load(&id)
            .filter(|_| Names::exist_for(&id))
            .ok_or_else(|| format!("the numbers and dates of the language `{tag}` are not known"))?;
        Ok(Self(Arc::new(Data { id, marks, magnitudes: OnceLock::new(), names: OnceLock::new() })))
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

    pub(super) fn marks(&self) -> &Marks {
        &self.0.marks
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
