//! A label, a placeholder, an error message, markup, garbled text or a price of zero stands where the value was.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::base::hint::quote;
use crate::extract::mapping::Field;
use crate::extract::verify::comparison::Comparison;
use crate::extract::verify::profile::{BLANK, FREE, Feature, JUNK};
use crate::extract::verify::thresholds::{NEVER, RARE, UNUSUAL};
use crate::extract::verify::{Code, Evidence};
use crate::extract::wrapper::Place;

static JUNK_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"undefined|null|nan|loading\W*|lorem ipsum.*|\[object \w+\]|.{1,24}:";
    let links = r"data:image/.{0,300}|about:blank|\w+://\S*(?:#|/undefined|/null)";
    let errors = r"(?:error )?(?:[45]\d\d\W+)?(?:(?:page )?not found|access denied|service unavailable|bad gateway|internal server error|too many requests)\W*|403 forbidden|just a moment\W+";
    let code = r"\{\{.*\}\}|\$\{.*\}|</[a-z][a-z0-9]*>|<br ?/?>";
    // UTF-8 that was read as Windows-1252, such as `Ã©` or `â€™`, and the replacement character.
    let garbled = r"(?-i:\xC3[\x82\x83]\xC2[\x80-\xBF]|\xC3\xA2\xE2\x82\xAC|\xEF\xBF\xBD)";
    RegexBuilder::new(&format!(r"^(?:{words}|{links}|{errors})$|{code}|{garbled}"))
        .case_insensitive(true)
        .unicode(false)
        .build()
        .expect("a valid regex")
});

/// The feature of a text that is not a real value.
pub fn feature(field: &Field, text: &str) -> Option<Feature> {
    let is_blank = ["n/a", "tbd", "tba"].iter().any(|blank| text.eq_ignore_ascii_case(blank))
        || ["1970-01-01", "0001-01-01"].iter().any(|epoch| text.starts_with(epoch))
        || text.chars().all(|sign| "-–—?.…".contains(sign));
    // Every value of every run comes here, so long text is searched only if it may hold code or garbled letters.
    let may_be_junk = text.len() < 320 || memchr::memchr3(b'{', b'<', 0xC3, text.as_bytes()).is_some();
    let is_junk = || {
        text.eq_ignore_ascii_case(field.local_name()) || (may_be_junk && JUNK_TEXT.is_match(text.as_bytes()))
    };
    if is_blank { Some(BLANK) } else { is_junk().then_some(JUNK) }
}

pub fn detect(pages: &Comparison, evidence: &mut Evidence) {
    let free = if pages.old.is_some() { RARE } else { UNUSUAL };
    for (field, ..) in pages.histograms() {
        for (symptom, honest) in [(JUNK, NEVER), (BLANK, UNUSUAL), (FREE, free)] {
            let tally = pages.frequency(field, honest, |feature| feature == symptom);
            evidence.add(Code::Placeholder, Some(Place::Field(field)), tally, || {
                let mut values = pages.column(field).into_iter().flat_map(|column| &column.new);
                match values.find(|value| feature(&pages.mapping.fields[field], value) == Some(symptom)) {
                    _ if symptom == FREE => "now gives a price of 0".to_owned(),
                    example => format!(
                        "now gives a placeholder, garbled text, a label or markup: {}",
                        quote(example.unwrap_or(&"…"))
                    ),
                }
            });
        }
    }
}
