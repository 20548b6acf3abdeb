//! Describes a field to learn and its training samples, and finds where an example value occurs on a page.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::rule::Path;
use super::{exclude, paths};
use crate::base::html::{self, Node};
use crate::base::iri;
use crate::base::value::Datatype;
use crate::extract::mapping::{Step, Typing, Value};
use crate::extract::wrapper::indexed::{IndexedPage, PageValue, ValueLocation, key};
use crate::extract::wrapper::strikethrough::is_crossed_out;
use crate::extract::wrapper::{Form, Text, read_as};

/// How many occurrences of one value are used: values that equal it, and values that contain it.
const WHOLE_SPOTS: usize = 16;
const PARTIAL_SPOTS: usize = 6;
/// The most words that a number or a date is written in.
const TYPED_WORDS: usize = 5;

/// Values, normalised by [`key`] for comparison.
pub type Keys = BTreeSet<String>;

/// A field that is to be learned.
pub struct FieldSpec {
    pub name: String,
    /// The steps, `missing` texts and type that are applied after every rule.
    pub transform: Value,
    /// Whether crossed-out text is ignored.
    pub skips_struck: bool,
}

/// One record, with the field's label if it has one.
#[derive(Clone)]
pub struct Sample<'s, 'a> {
    pub indexed: &'s IndexedPage<'a>,
    pub record: Node<'a>,
    /// The right values in canonical form. `None` if the record is unlabelled.
    pub wanted: Option<Vec<String>>,
    /// The keys of values that are wrong.
    pub rejected: Keys,
}

impl Sample<'_, '_> {
    /// The right values; none if the record is unlabelled.
    pub fn values(&self) -> &[String] {
        self.wanted.as_deref().unwrap_or_default()
    }

    pub fn texts(&self, value: &Value) -> Vec<Text> {
        self.indexed.evaluator.texts(value, self.record)
    }
}

/// An occurrence of a value: a value that equals it or contains it.
pub struct Hit<'s, 'a> {
    pub page_value: &'s PageValue<'a>,
    pub is_whole: bool,
}

impl FieldSpec {
    /// Reads values with the type of `value`, and after `steps`.
    pub fn new(name: &str, value: &Value, steps: Vec<Step>) -> Self {
        // Each alternative has its own type. They differ in nothing that matters here.
        let typed = value.with_alternatives().into_iter().find(|value| !matches!(value.typing, Typing::Raw));
        let typing = typed.map(|value| value.typing.clone()).unwrap_or_default();
        let transform = Value { steps, missing: value.missing.clone(), typing, ..Value::default() };
        Self { name: iri::local_name(name).to_owned(), transform, skips_struck: false }
    }

    pub fn skips(&self, page_value: &PageValue) -> bool {
        self.skips_struck && page_value.node().is_some_and(is_crossed_out)
    }

    /// The path narrowed to exclude the crossed-out elements that it picks, if those are to be skipped.
    pub fn without_struck(&self, path: &Path, samples: &[&Sample]) -> Option<Path> {
        let value = self.skips_struck.then(|| Path { attribute: None, ..path.clone() }.compile())??;
        let nodes = samples.iter().flat_map(|sample| sample.indexed.evaluator.records(&value, sample.record));
        let (struck, plain): (Vec<_>, Vec<_>) = nodes.partition(|&node| is_crossed_out(node));
        path.except(&exclude::separating(&struck, &plain)?)
    }

    /// Why the field's type refuses an example.
    pub fn refusal(&self, indexed: &IndexedPage, example: &str) -> Option<String> {
        let Typing::Read(reader) = &self.transform.typing else { return None };
        let text = Text::new(example, Form::Written);
        let cause = read_as(reader, &text).err()?;
        (indexed.evaluator.finish(&self.transform, vec![text]).1 > 0)
            .then(|| format!("is not a valid {}: {cause}", reader.datatype().name()))
    }

    /// Applies a transform to texts. Also returns how many were refused or skipped.
    pub fn finish(&self, indexed: &IndexedPage, transform: &Value, texts: Vec<Text>) -> (Vec<Text>, usize) {
        let (mut texts, refused) = indexed.evaluator.finish(transform, texts);
        let count = texts.len() + refused;
        texts.retain(|text| !(self.skips_struck && text.is_crossed_out));
        let refused = count - texts.len();
        (texts, refused)
    }

    /// Whether the transform leaves every text unchanged.
    pub fn is_verbatim(&self) -> bool {
        self.transform.steps.is_empty()
            && match &self.transform.typing {
                Typing::Read(reader) => reader.datatype() == Datatype::String,
                Typing::Link | Typing::Name | Typing::Iri(_) => false,
                _ => true,
            }
    }

    /// An example in canonical form. It may be written as on the page, or in machine form.
    pub fn canonical(&self, indexed: &IndexedPage, example: &str) -> String {
        let example = html::tidy(example);
        let page_values = || {
            indexed
                .page_values(indexed.evaluator.root)
                .iter()
                .filter(|page_value| page_value.value.text == example)
        };
        let is_link = page_values().next().is_some()
            && page_values().all(|page_value| page_value.value.form == Form::Href);
        let text = Text::new(&example, if is_link { Form::Href } else { Form::Written });
        indexed.evaluator.finish(&self.transform, vec![text]).0.pop().map_or(example, |text| text.text)
    }

    fn gives(&self, indexed: &IndexedPage, text: Text, wanted: &str) -> bool {
        indexed
            .evaluator
            .finish(&self.transform, vec![text])
            .0
            .iter()
            .any(|output| key(&output.text) == wanted)
    }

    /// The range of the wanted value in a text.
    pub fn find(&self, indexed: &IndexedPage, text: &str, wanted: &str) -> Option<Range<usize>> {
        let splits_word = |at: usize| {
            let (before, after) = text.split_at(at);
            let is_inside = |is: fn(char) -> bool| before.ends_with(is) && after.starts_with(is);
            is_inside(char::is_alphabetic) || is_inside(char::is_numeric)
        };
        if self.is_verbatim() {
            let mut ranges = text.match_indices(wanted).map(|(at, _)| at..at + wanted.len());
            return ranges.find(|range| !splits_word(range.start) && !splits_word(range.end));
        }
        if !self.transform.steps.is_empty() || text.len() > 300 {
            return None;
        }
        // Parsing is slow, so only a text that has the value's first digits is parsed.
        let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        let start = wanted.split('.').next().map(digits).unwrap_or_default();
        if !digits(text).contains(&start[..start.len().min(3)]) {
            return None;
        }
        let mut words = Vec::new();
        let mut at = 0;
        for word in text.split(' ') {
            let start = at + word.len() - word.trim_start_matches(['(', '[', '#']).len();
            words.push(start..start.max(at + word.trim_end_matches([')', ']', ',', '.', ';', ':']).len()));
            at += word.len() + 1;
        }
        let runs = (1..=TYPED_WORDS).flat_map(|count| words.windows(count));
        let mut runs = runs.map(|run| run[0].start..run[run.len() - 1].end);
        runs.find(|run| self.gives(indexed, Text::new(&text[run.clone()], Form::Page), &key(wanted)))
    }

    /// The occurrences of a value in `scope`. Of nested elements that contain it, only the innermost counts.
    pub fn hits<'s, 'a>(
        &self,
        indexed: &'s IndexedPage<'a>,
        scope: Node<'a>,
        wanted: &str,
    ) -> Vec<Hit<'s, 'a>> {
        let (wanted_key, is_verbatim) = (key(wanted), self.is_verbatim());
        let mut found: Vec<Hit> = Vec::new();
        for page_value in indexed.page_values(scope) {
            let is_whole = match is_verbatim && page_value.value.form != Form::Href {
                true => page_value.key == wanted_key || page_value.plain_key().as_ref() == Some(&wanted_key),
                false => self.gives(indexed, page_value.value.clone(), &wanted_key),
            };
            let is_part = || match page_value.place {
                ValueLocation::Element(_) if is_verbatim && wanted_key.len() > 8 => {
                    page_value.key.contains(&wanted_key)
                }
                _ => self.find(indexed, &page_value.value.text, wanted).is_some(),
            };
            if is_whole || is_part() {
                found.push(Hit { page_value, is_whole });
            }
        }
        let parent_of_part = |found: &Hit| match found.page_value.place {
            ValueLocation::Element(node) if !found.is_whole => node.parent().map(|parent| parent.id()),
            _ => None,
        };
        let outer: FxHashSet<_> = found.iter().filter_map(parent_of_part).collect();
        found.retain(|found| {
            found.is_whole || !matches!(found.page_value.place, ValueLocation::Element(node) if outer.contains(&node.id()))
        });
        found
    }

    /// The best occurrences of a value in a record or its next siblings, or else anywhere on the page.
    pub fn hits_near<'s, 'a>(&self, sample: &Sample<'s, 'a>, wanted: &str) -> Vec<Hit<'s, 'a>> {
        let Sample { indexed, record, .. } = *sample;
        let page = record.parent().map(|_| indexed.evaluator.root);
        let mut found = Vec::new();
        for scope in std::iter::once(record).chain(paths::siblings(record)).chain(page) {
            if Some(scope) != page || found.is_empty() {
                found.extend(self.hits(indexed, scope, wanted));
            }
        }
        // Visible text comes first, so that a value that is in many links does not crowd it out.
        let is_unseen = |page_value: &PageValue| {
            matches!(page_value.place, ValueLocation::Attribute(..) | ValueLocation::Script(..))
        };
        found.sort_by_key(|found| (is_unseen(found.page_value), found.page_value.key.len()));
        let (whole, partial): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| found.is_whole);
        whole.into_iter().take(WHOLE_SPOTS).chain(partial.into_iter().take(PARTIAL_SPOTS)).collect()
    }
}

/// At most `count` items, taken evenly, with the first and the last among them.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |at| &items[at * (items.len() - 1) / (count - 1).max(1)])
}
