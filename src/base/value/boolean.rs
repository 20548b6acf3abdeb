//! Reads booleans: yes and no in several languages, and check marks.

use super::Locale;
use super::text::folded;

/// Accepted in every locale. `x` is in neither list, because it can mean "checked" as well as "no".
const TRUE: &[&str] = &["true", "t", "yes", "y", "on", "1", "✓", "✔", "☑", "✅", "🗸"];
const FALSE: &[&str] = &["false", "f", "no", "n", "off", "0", "✗", "✘", "✕", "✖", "❌", "☐"];

/// A language with its yes and no, without accents. ICU4X does not carry these.
const ANSWERS: &[(&str, &str, &str)] = &[
    ("da", "ja", "nej"),
    ("de", "ja", "nein"),
    ("es", "si", "no"),
    ("fr", "oui", "non"),
    ("it", "si", "no"),
    ("ja", "はい", "いいえ"),
    ("nl", "ja", "nee"),
    ("pl", "tak", "nie"),
    ("pt", "sim", "nao"),
    ("ru", "да", "нет"),
    ("sv", "ja", "nej"),
    ("zh", "是", "否"),
];

const EMOJI_STYLE: char = '\u{FE0F}';

pub(super) fn read(text: &str, locale: &Locale) -> Result<String, String> {
    let text = folded(text);
    let word = text.trim_end_matches(['.', EMOJI_STYLE]);
    let own = ANSWERS.iter().find(|(language, ..)| *language == locale.language());
    if TRUE.contains(&word) || own.is_some_and(|(_, yes, _)| *yes == word) {
        Ok("true".into())
    } else if FALSE.contains(&word) || own.is_some_and(|(_, _, no)| *no == word) {
        Ok("false".into())
    } else {
        Err("it is neither yes nor no; a `map` step can say which".into())
    }
}
