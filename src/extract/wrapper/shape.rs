//! The shape stage: steps from texts to texts.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use itertools::Itertools;

use super::digits::Digits;
use super::reading::Reading;
use super::{Form, Slug, Text};
use crate::base::{html, iri, limits};
use crate::extract::mapping::{Step, Value};

impl Reading<'_, '_> {
    pub(super) fn shape(&mut self, value: &Value, texts: Vec<Text>) -> Vec<Text> {
        let mut shaper = Shaper::default();
        let texts = shaper.shape(&value.steps, &value.missing, texts);
        shaper.refusals.into_iter().for_each(|refusal| self.refuse(refusal));
        for (slug, original) in shaper.slugs {
            self.findings.slugs.push(Slug { line: self.line(), slug, original });
        }
        texts
    }
}

/// Takes texts that come from no page through the steps.
pub fn shape_texts(steps: &[Step], texts: impl Iterator<Item = String>) -> Result<Vec<String>, String> {
    let mut shaper = Shaper::default();
    let texts = shaper.shape(steps, &[], texts.map(|text| Text::new(text, Form::Page)).collect());
    shaper.refusals.pop().map_or_else(|| Ok(texts.into_iter().map(|text| text.text).collect()), Err)
}

/// Runs steps, and keeps what they have to report.
#[derive(Default)]
struct Shaper {
    refusals: Vec<String>,
    /// Each with the text that it was made from.
    slugs: Vec<(String, String)>,
}

impl Shaper {
    fn shape(&mut self, steps: &[Step], missing: &[String], mut texts: Vec<Text>) -> Vec<Text> {
        let is_present = |text: &Text| !text.text.is_empty() && !missing.contains(&text.text);
        for step in steps {
            // Only `map` may give "N/A" a meaning; any other step would disguise it.
            if !matches!(step, Step::Map(_)) {
                texts.retain(is_present);
            }
            texts = match step {
                Step::First => texts.into_iter().take(1).collect(),
                Step::Join(separator) => texts
                    .first()
                    .map(|first| reshaped(first, texts.iter().map(|text| &text.text).join(separator)))
                    // To join is to say that the pieces belong together.
                    .map(|joined| Text { digits: Digits::default(), ..joined })
                    .into_iter()
                    .collect(),
                Step::Split(separator) => texts
                    .iter()
                    .flat_map(|text| {
                        text.text.split(separator).map(|piece| reshaped(text, piece.trim().to_owned()))
                    })
                    .collect(),
                _ => texts.into_iter().filter_map(|text| self.step(step, text)).collect(),
            };
        }
        texts.retain(is_present);
        texts
    }

    fn step(&mut self, step: &Step, value: Text) -> Option<Text> {
        let text = &value.text;
        let shaped = match step {
            Step::Regex(regex) if regex.captures_len() == 1 => regex.find(text)?.as_str().trim().to_owned(),
            // With alternatives, group 1 is the first group that took part.
            Step::Regex(regex) => {
                regex.captures(text)?.iter().skip(1).flatten().next()?.as_str().trim().to_owned()
            }
            Step::Prefix(prefix) => format!("{prefix}{text}"),
            Step::Pad(width) => format!("{text:0>width$}"),
            Step::Replace(regex, replacement) => {
                let replaced = regex.replace_all(text, replacement).trim().to_owned();
                if replaced.len() as u64 > limits::PAGE_BYTES {
                    self.refusals.push("`replace` made a value larger than a page may be".to_owned());
                    return None;
                }
                // A link with a piece replaced is still a link.
                if matches!(value.form, Form::Href | Form::Iri) {
                    return Some(Text { text: replaced, form: Form::Href, ..value });
                }
                replaced
            }
            Step::Map(map) => {
                return Some(map.get(text).map_or(value.clone(), |to| Text {
                    text: to.clone(),
                    form: Form::Constant,
                    ..value
                }));
            }
            Step::Lower => text.to_lowercase(),
            Step::Upper => text.to_uppercase(),
            Step::Title => title(text),
            Step::Hash => iri::digest(blake3::Hasher::new().update(text.as_bytes())),
            Step::Html => {
                html::markup_to_text(text).map_err(|cause| self.refusals.push(cause.to_string())).ok()?
            }
            Step::Slug => {
                let slug = slug(text);
                self.slugs.push((slug.clone(), text.clone()));
                slug
            }
            Step::First | Step::Join(_) | Step::Split(_) => return Some(value),
        };
        Some(reshaped(&value, shaped))
    }
}

/// New text from old, which no longer has the type that the old one had.
fn reshaped(from: &Text, text: String) -> Text {
    let form = match &from.form {
        Form::Href | Form::Iri => Form::Encoded,
        Form::Typed(crate::base::value::Datatype::String) => Form::Page,
        Form::Typed(_) | Form::Other(_) => Form::Written,
        form => form.clone(),
    };
    Text { text, form, notation: from.notation, digits: from.digits.clone(), trace: from.trace.clone() }
}

/// Lower-case words joined by hyphens. Latin letters lose their accents; other scripts are kept whole.
fn slug(text: &str) -> String {
    let is_mark = |character| {
        icu_properties::CodePointSetData::new::<icu_properties::props::GraphemeExtend>().contains(character)
    };
    let mut slug = String::new();
    for character in DecomposingNormalizerBorrowed::new_nfd().normalize(&text.to_lowercase()).chars() {
        if is_mark(character) {
            slug.extend(slug.ends_with(|last: char| !last.is_ascii()).then_some(character));
        } else if character.is_alphanumeric() {
            slug.push(character);
        } else if !matches!(character, '\'' | '’') && !slug.is_empty() && !slug.ends_with('-') {
            slug.push('-');
        }
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(slug.trim_end_matches('-')).into_owned()
}

fn title(text: &str) -> String {
    let mut titled = String::new();
    let mut starts_word = true;
    for character in text.to_lowercase().chars() {
        if starts_word {
            titled.extend(character.to_uppercase());
        } else {
            titled.push(character);
        }
        starts_word = character.is_whitespace()
            || "-/(".contains(character)
            || (starts_word && !character.is_alphanumeric());
    }
    titled
}
