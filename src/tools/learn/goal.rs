//! What a field is to give: its examples, and how a text on the page counts as one of them.

use std::ops::Range;

use itertools::Itertools;

use super::rule::Path;
use super::{exclude, paths};
use crate::base::html::{self, Node};
use crate::extract::mapping::{Step, Typing, Value};
use crate::extract::wrapper::notation::is_struck;
use crate::extract::wrapper::sheet::{Place, Sheet, Spot, key};
use crate::extract::wrapper::{Form, Text};

/// How many spots are followed up for one value: those that are the value, and those that hold it.
const WHOLE_SPOTS: usize = 16;
const PARTIAL_SPOTS: usize = 6;
/// The most words that a number or a date is written in.
const TYPED_WORDS: usize = 5;

/// A field that is to be learned.
pub struct Goal {
    pub name: String,
    /// The steps, missing texts and type that every rule ends with.
    pub ending: Value,
    /// Whether what is crossed out no longer holds, and so is no value.
    pub shuns_struck: bool,
}

/// One record, with what is known of a field in it.
#[derive(Clone)]
pub struct Sample<'s, 'a> {
    pub sheet: &'s Sheet<'a>,
    pub record: Node<'a>,
    /// As the field gives them. `None` if the record has no label.
    pub wanted: Option<Vec<String>>,
    /// The keys of values that are wrong.
    pub rejected: Vec<String>,
}

/// A spot, and whether it is the value or only holds it.
pub struct Sighting<'s, 'a> {
    pub spot: &'s Spot<'a>,
    pub is_whole: bool,
}

impl Goal {
    /// Reads values with the type of `value`, and after `steps`.
    pub fn new(name: &str, value: &Value, steps: Vec<Step>) -> Self {
        // Alternatives carry their own types, which agree in all that matters here.
        let typed = value.with_alternatives().into_iter().find(|value| !matches!(value.typing, Typing::Raw));
        let typing = typed.map(|value| value.typing.clone()).unwrap_or_default();
        let ending = Value { steps, missing: value.missing.clone(), typing, ..Value::default() };
        Self { name: crate::base::iri::local_name(name).to_owned(), ending, shuns_struck: false }
    }

    pub fn shuns(&self, spot: &Spot) -> bool {
        self.shuns_struck && spot.node().is_some_and(is_struck)
    }

    /// The path without the crossed-out elements that it picks, if there are any and they are shunned.
    pub fn unstruck(&self, path: &Path, samples: &[&Sample]) -> Option<Path> {
        let value = self.shuns_struck.then(|| Path { attribute: None, ..path.clone() }.compile())??;
        let nodes = samples.iter().flat_map(|sample| sample.sheet.trial.records(&value, sample.record));
        let (struck, plain): (Vec<_>, Vec<_>) = nodes.partition(|&node| is_struck(node));
        path.except(&exclude::separating(&struck, &plain)?)
    }

    /// Why the field's type refuses an example.
    pub fn refusal(&self, sheet: &Sheet, example: &str) -> Option<String> {
        let (Typing::Read(reader), text) = (&self.ending.typing, Text::new(example, Form::Written)) else {
            return None;
        };
        let cause = crate::extract::wrapper::read_as(reader, &text).err()?;
        (sheet.trial.finish(&self.ending, vec![text]).1 > 0)
            .then(|| format!("is no {}: {cause}", reader.datatype().name()))
    }

    /// Puts texts through an ending, and counts those that are refused or shunned.
    pub fn finish(&self, sheet: &Sheet, ending: &Value, texts: Vec<Text>) -> (Vec<Text>, usize) {
        let (mut texts, refused) = sheet.trial.finish(ending, texts);
        let count = texts.len() + refused;
        texts.retain(|text| !(self.shuns_struck && text.notation.is_struck()));
        let refused = count - texts.len();
        (texts, refused)
    }

    /// Whether a text comes out as it went in.
    pub fn is_verbatim(&self) -> bool {
        self.ending.steps.is_empty()
            && match &self.ending.typing {
                Typing::Read(reader) => reader.datatype() == crate::base::value::Datatype::String,
                Typing::Link | Typing::Name | Typing::Iri(_) => false,
                _ => true,
            }
    }

    /// An example as the field would give it. It may be written as on the page, or in machine form.
    pub fn canonical(&self, sheet: &Sheet, example: &str) -> String {
        let example = html::tidy(example);
        let spots = || sheet.spots(sheet.trial.root).iter().filter(|spot| spot.value.text == example);
        let is_link = spots().next().is_some() && spots().all(|spot| spot.value.form == Form::Href);
        let text = Text::new(&example, if is_link { Form::Href } else { Form::Written });
        sheet.trial.finish(&self.ending, vec![text]).0.pop().map_or(example, |text| text.text)
    }

    fn gives(&self, sheet: &Sheet, text: Text, wanted: &str) -> bool {
        sheet.trial.finish(&self.ending, vec![text]).0.iter().any(|given| key(&given.text) == wanted)
    }

    /// Where in a text the wanted value stands.
    pub fn find(&self, sheet: &Sheet, text: &str, wanted: &str) -> Option<Range<usize>> {
        let splits_word = |at: usize| {
            let (before, after) = text.split_at(at);
            [char::is_alphabetic, char::is_numeric]
                .iter()
                .any(|&is| before.ends_with(is) && after.starts_with(is))
        };
        if self.is_verbatim() {
            let mut ranges = text.match_indices(wanted).map(|(at, _)| at..at + wanted.len());
            return ranges.find(|range| !splits_word(range.start) && !splits_word(range.end));
        }
        if !self.ending.steps.is_empty() || text.len() > 300 {
            return None;
        }
        // Reading is slow, so only a text with the value's first digits is read.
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
        runs.find(|run| self.gives(sheet, Text::new(&text[run.clone()], Form::Page), &key(wanted)))
    }

    /// Every one of the spots that gives the value or holds it. Of nested elements that hold it, only the innermost.
    pub fn sightings<'s, 'a>(
        &self,
        sheet: &Sheet<'a>,
        spots: &'s [Spot<'a>],
        wanted: &str,
    ) -> Vec<Sighting<'s, 'a>> {
        let (wanted_key, is_verbatim) = (key(wanted), self.is_verbatim());
        let mut found: Vec<Sighting> = Vec::new();
        for spot in spots {
            let is_whole = match spot.value.form {
                Form::Href => self.gives(sheet, spot.value.clone(), &wanted_key),
                _ if is_verbatim => spot.key == wanted_key || spot.plain_key().as_ref() == Some(&wanted_key),
                _ => self.gives(sheet, spot.value.clone(), &wanted_key),
            };
            let is_held = || match spot.place {
                Place::Element(_) if is_verbatim && wanted_key.len() > 8 => spot.key.contains(&wanted_key),
                _ => self.find(sheet, &spot.value.text, wanted).is_some(),
            };
            if is_whole || is_held() {
                found.push(Sighting { spot, is_whole });
            }
        }
        let holds = |found: &Sighting| match found.spot.place {
            Place::Element(node) if !found.is_whole => node.parent().map(|parent| parent.id()),
            _ => None,
        };
        let outer: rustc_hash::FxHashSet<_> = found.iter().filter_map(holds).collect();
        found.retain(|found| {
            found.is_whole || !matches!(found.spot.place, Place::Element(node) if outer.contains(&node.id()))
        });
        found
    }

    /// The best sightings of a value in a record, else just after it, else anywhere on the page.
    pub fn sightings_near<'s, 'a>(&self, sample: &Sample<'s, 'a>, wanted: &str) -> Vec<Sighting<'s, 'a>> {
        let Sample { sheet, record, .. } = *sample;
        let page = record.parent().map(|_| sheet.trial.root);
        let mut found = Vec::new();
        for scope in std::iter::once(record).chain(paths::siblings(record)).chain(page) {
            if Some(scope) != page || found.is_empty() {
                found.extend(self.sightings(sheet, sheet.spots(scope), wanted));
            }
        }
        // Text that a reader sees comes first, so that a value in many links does not crowd it out.
        let (whole, partial): (Vec<_>, Vec<_>) = found
            .into_iter()
            .sorted_by_key(|found| {
                (matches!(found.spot.place, Place::Attribute(..) | Place::Script(..)), found.spot.key.len())
            })
            .partition(|found| found.is_whole);
        whole.into_iter().take(WHOLE_SPOTS).chain(partial.into_iter().take(PARTIAL_SPOTS)).collect()
    }
}

/// At most `count` items, taken evenly, with the first and the last among them.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |at| &items[at * (items.len() - 1) / (count - 1).max(1)])
}
