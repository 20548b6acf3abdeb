//! Counts what each value of a mapping finds, and explains a value that finds nothing.
//!
//! `probe` evaluates such a value one stage at a time, to find the stage that fails. `selectors`, `names`
//! and `keys` then suggest the nearest CSS selector, name or JSONPath that does match.

mod keys;
mod names;
mod probe;
mod selectors;

use std::collections::BTreeMap;

pub use self::keys::json_step;
use self::probe::Diagnosis;
use super::Record;
use super::reader::{DocumentReader, Item, Place};
use crate::extract::mapping::Value;

/// How many different values, and how many refusals, are kept for each place.
const EXAMPLES: usize = 3;
/// In how many records a value that finds nothing is probed.
const PROBES: usize = 12;

/// Statistics and diagnoses for each place in a mapping.
#[derive(Default)]
pub struct Diagnostics {
    tallies: BTreeMap<Place, Counts>,
    diagnoses: BTreeMap<Place, Vec<Diagnosis>>,
}

#[derive(Clone, Default)]
pub struct Counts {
    /// How often the value was read.
    pub tried: usize,
    /// How often it gave something.
    pub found: usize,
    /// An entity's records, the records that have a field, or the links that a `follow` gave.
    pub count: usize,
    pub values: Vec<String>,
    /// The first texts whose reading was decided by something else, each with what that was.
    pub readings: Vec<(String, String)>,
    pub refused: usize,
    /// The first refusals, each with its page.
    pub refusals: Vec<(String, String)>,
}

impl Diagnostics {
    /// Also diagnoses why these places find nothing.
    pub fn diagnosing(places: impl IntoIterator<Item = Place>) -> Self {
        Self { diagnoses: places.into_iter().map(|place| (place, Vec::new())).collect(), ..Self::default() }
    }

    /// Whether some place still needs more records to be probed.
    pub fn is_diagnosing(&self) -> bool {
        self.diagnoses.values().any(|all| all.len() < PROBES)
    }

    pub fn tally(&self, place: Place) -> Counts {
        self.tallies.get(&place).cloned().unwrap_or_default()
    }

    /// The best diagnosis: the latest stage, then the suggestion that most records agree on.
    pub fn diagnosis(&self, place: Place) -> Option<&Diagnosis> {
        let all = self.diagnoses.get(&place)?;
        let agreeing = |one: &Diagnosis| all.iter().filter(|other| other.nearest == one.nearest).count();
        all.iter().rev().max_by_key(|one| (one.stage, one.nearest.is_some(), agreeing(one)))
    }
}

impl Counts {
    fn add_examples<'t>(&mut self, values: impl IntoIterator<Item = &'t str>) {
        for value in values {
            if self.values.len() < EXAMPLES && !self.values.iter().any(|known| known == value) {
                self.values.push(value.to_owned());
            }
        }
    }
}

impl<'a> DocumentReader<'a, '_> {
    fn update(&self, place: Place, change: impl FnOnce(&mut Counts)) {
        if let Some(diagnostics) = self.context.diagnostics {
            change(diagnostics.borrow_mut().tallies.entry(place).or_default());
        }
    }

    /// Notes that the value of the current place was read.
    pub(super) fn note_read(&mut self, value: &Value, scope: &Item<'a>, is_found: bool) {
        let (Some(diagnostics), place) = (self.context.diagnostics, self.place) else { return };
        self.update(place, |tally| {
            tally.tried += 1;
            tally.found += usize::from(is_found);
        });
        if !is_found && diagnostics.borrow().diagnoses.get(&place).is_some_and(|all| all.len() < PROBES) {
            let diagnosis = self.probe(value, scope);
            diagnostics.borrow_mut().diagnoses.entry(place).or_default().push(diagnosis);
        }
    }

    pub(super) fn note_record(&self, record: &Record) {
        if self.context.diagnostics.is_none() {
            return;
        }
        self.update(Place::Each(record.entity), |tally| tally.count += 1);
        let fields = self.context.mapping.entities[record.entity].fields.iter().zip(&record.values);
        for (&field, values) in fields.filter(|(_, values)| !values.is_empty()) {
            self.update(Place::Field(field), |tally| {
                tally.count += 1;
                tally.add_examples(values.iter().map(|value| &*value.text));
            });
        }
    }

    /// Notes the links that were found from `first` on.
    pub(super) fn note_links(&self, first: usize) {
        self.update(self.place, |tally| {
            let links = &self.findings.links[first..];
            tally.count += links.len();
            tally.add_examples(links.iter().map(|link| &*link.address));
        });
    }

    pub(super) fn note_reading(&self, text: &str, reason: &str) {
        self.update(self.place, |tally| {
            if tally.readings.len() < EXAMPLES && tally.readings.iter().all(|(_, known)| known != reason) {
                tally.readings.push((text.to_owned(), reason.to_owned()));
            }
        });
    }

    pub(super) fn note_refusal(&self, message: &str) {
        self.update(self.place, |tally| {
            tally.refused += 1;
            if tally.refusals.len() < EXAMPLES && tally.refusals.iter().all(|(_, known)| known != message) {
                tally.refusals.push((self.context.page.address.clone(), message.to_owned()));
            }
        });
    }
}
