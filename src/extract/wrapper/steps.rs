//! Applies a value's steps, such as `regex`, `split` and `slug`, to its texts.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::{CodePointSetData, props::GraphemeExtend};
use itertools::Itertools;

use super::digits::DigitGroups;
use super::reader::DocumentReader;
use super::{Form, Slug, Text};
use crate::base::value::Datatype;
use crate::base::{html, iri, limits};
use crate::extract::mapping::{Step, Value};

impl DocumentReader<'_, '_> {
    pub(super) fn apply_steps(&mut self, value: &Value, texts: Vec<Text>) -> Vec<Text> {
        let mut runner = StepRunner { keeps_gaps: self.keeps_gaps, ..StepRunner::default() };
        let texts = runner.run(&value.steps, &value.missing, texts);
        runner.refusals.into_iter().for_each(|refusal| self.refuse(refusal));
        for (slug, original) in runner.slugs {
            let line = self.named_place().map_or(0, |(_, line)| line);
            self.findings.slugs.push(Slug { line, slug, original });
        }
        texts
    }
}

/// Applies steps to texts that do not come from a page.
pub fn apply_steps(steps: &[Step], texts: impl Iterator<Item = String>) -> Result<Vec<String>, String> {
    let mut runner = StepRunner::default();
    let texts = runner.run(steps, &[], texts.map(|text| Text::new(text, Form::Page)).collect());
    runner.refusals.pop().map_or_else(|| Ok(texts.into_iter().map(|text| text.text).collect()), Err)
}

/// Runs steps, and collects their refusals and slugs.
#[derive(Default)]
struct StepRunner {
    /// Whether a missing value stays as an empty text, so that the others keep their positions.
    keeps_gaps: bool,
    refusals: Vec<String>,
    /// Each slug, with the text that it was made from.
    slugs: Vec<(String, String)>,
}

impl StepRunner {
    fn run(&mut self, steps: &[Step], missing: &[String], mut texts: Vec<Text>) -> Vec<Text> {
        let keeps_gaps = self.keeps_gaps;
        let is_kept = |text: &mut Text| {
            if missing.contains(&text.text) {
                text.text.clear();
            }
            keeps_gaps || !text.text.is_empty()
        };
        for step in steps {
            // Only `map` sees missing values such as "N/A". Any other step would make them unrecognisable.
            if !matches!(step, Step::Map(_)) {
                texts.retain_mut(is_kept);
            }
            texts = match step {
                Step::First => texts.into_iter().take(1).collect(),
                Step::Join(separator) => {
                    let joined = texts.iter().map(|text| &text.text).join(separator);
                    // With `join`, the author confirms that digits from several elements are one number.
                    let first = texts.first().map(|first| with_text(first, joined));
                    Vec::from_iter(first.map(|text| Text { digits: DigitGroups::default(), ..text }))
                }
                Step::Split(separator) => texts
                    .iter()
                    .flat_map(|text| {
                        text.text.split(separator).map(|part| with_text(text, trimmed(text, part)))
                    })
                    .collect(),
                _ if keeps_gaps => {
                    let shaped = |text: Text| {
                        Some(text).filter(|it| !it.text.is_empty()).and_then(|it| self.step(step, it))
                    };
                    texts
                        .into_iter()
                        .map(shaped)
                        .map(|it| it.unwrap_or_else(|| Text::new("", Form::Page)))
                        .collect()
                }
                _ => texts.into_iter().filter_map(|text| self.step(step, text)).collect(),
            };
        }
        texts.retain_mut(is_kept);
        texts
    }

    fn step(&mut self, step: &Step, value: Text) -> Option<Text> {
        let text = &value.text;
        let shaped = match step {
            Step::Regex(regex) if regex.captures_len() == 1 => trimmed(&value, regex.find(text)?.as_str()),
            // With alternatives, group 1 is the first group that took part.
            Step::Regex(regex) => {
                trimmed(&value, regex.captures(text)?.iter().skip(1).flatten().next()?.as_str())
            }
            Step::Prefix(prefix) => format!("{prefix}{text}"),
            Step::Pad(width) => format!("{text:0>width$}"),
            Step::Replace(regex, replacement) => {
                let replaced = trimmed(&value, &regex.replace_all(text, replacement));
                if replaced.len() as u64 > limits::PAGE_BYTES {
                    self.refusals.push("`replace` made a value larger than the page size limit".to_owned());
                    return None;
                }
                // A link with a piece replaced is still a link.
                if matches!(value.form, Form::Href | Form::Iri) {
                    return Some(Text { text: replaced, form: Form::Href, ..value });
                }
                replaced
            }
            Step::Map(map) => {
                let Some(mapped) = map.get(text) else { return Some(value) };
                return Some(Text { text: mapped.clone(), form: Form::Constant, ..value });
            }
            Step::Lower => text.to_lowercase(),
            Step::Upper => text.to_uppercase(),
            Step::Title => title(text),
            Step::Hash => iri::digest(text),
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
        Some(with_text(&value, shaped))
    }
}

fn trimmed(whole: &Text, part: &str) -> String {
    if whole.form == Form::Preserved { part } else { part.trim() }.to_owned()
}

/// A value with new text. It loses its datatype, because the text may no longer be valid for it.
fn with_text(from: &Text, text: String) -> Text {
    let form = match &from.form {
        Form::Href | Form::Iri => Form::Encoded,
        Form::Typed(Datatype::String) => Form::Page,
        Form::Typed(_) | Form::Other(_) => Form::Written,
        form => form.clone(),
    };
    let Text { language, tag, measure, digits, trace, .. } = from;
    let (language, tag, measure, digits, trace) =
        (language.clone(), tag.clone(), measure.clone(), digits.clone(), trace.clone());
    Text { text, form, language, tag, measure, is_crossed_out: from.is_crossed_out, digits, trace }
}

/// Lower-case words joined by hyphens. Latin letters lose their accents; other scripts are kept whole.
fn slug(text: &str) -> String {
    let is_mark = |character| CodePointSetData::new::<GraphemeExtend>().contains(character);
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
