//! Reads typed values, and checks the invariants that every result must satisfy.

use std::sync::LazyLock;

use ontoscrape::internal::value::{Datatype, Locale, Reader, canonical, validate};
use ontoscrape::oxigraph::model::Literal;

/// Together these locales cover each style of digit grouping, date order and word separation.
const TAGS: [&str; 12] = ["en", "en-US", "en-IN", "de", "de-CH", "fr", "es", "fi", "tr", "ar", "ja", "ko"];

/// The locale with this tag, or else English.
pub fn locale(tag: &str) -> &'static Locale {
    static LOCALES: LazyLock<[Locale; TAGS.len()]> =
        LazyLock::new(|| TAGS.map(|tag| Locale::new(tag).unwrap()));
    &LOCALES[TAGS.iter().position(|known| *known == tag).unwrap_or(0)]
}

/// Reads text written for people, and checks the result.
pub fn read(text: &str, datatype: Datatype, locale: &Locale, format: Option<&str>) -> Option<String> {
    let reader = Reader::new(datatype, Some(locale), format).ok()?;
    reader.read(text).ok().inspect(|form| check(&reader, form))
}

/// Reads text written for machines, and checks the result.
pub fn read_exact(text: &str, datatype: Datatype) -> Option<String> {
    let reader = Reader::new(datatype, Some(&Locale::default()), None).unwrap();
    reader.read_exact(text).ok().inspect(|form| check(&reader, form))
}

/// A result must be valid, must be stored unchanged, and must parse to itself.
fn check(reader: &Reader, form: &str) {
    let literal = Literal::new_typed_literal(form, reader.datatype().node());
    assert_eq!(validate(literal.as_ref()), Ok(()), "{literal}");
    assert_eq!(reader.read_exact(form).as_deref(), Ok(form), "{literal}");
    assert_eq!(canonical(literal).value(), form);
}
