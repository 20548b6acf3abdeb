//! Watches a mapping being read: what each of its values finds, and where one that finds nothing is lost.

mod keys;
mod names;
mod probe;
mod selectors;

use std::collections::BTreeMap;

pub use self::keys::json_step;
use self::probe::Loss;
use super::Record;
use super::item::Item;
use super::reading::{Place, Reading};
use crate::extract::mapping::Value;

/// How many different values, and how many refusals, are kept for each place.
const EXAMPLES: usize = 3;
/// In how many records a lost value is looked for.
const PROBES: usize = 12;

/// What was seen at each place of a mapping.
#[derive(Default)]
pub struct Survey {
    tallies: BTreeMap<Place, Tally>,
    losses: BTreeMap<Place, Vec<Loss>>,
}

#[derive(Clone, Default)]
pub struct Tally {
    /// How often the value was read.
    pub tried: usize,
    /// How often it gave something.
    pub found: usize,
    /// An entity's records, the records that have a field, or the links that a `follow` gave.
    pub count: usize,
    pub values: Vec<String>,
    pub refused: usize,
    /// The first refusals, each with its page.
    pub refusals: Vec<(String, String)>,
}

impl Survey {
    /// A survey that also finds out why these places give nothing.
    pub fn seeking(places: impl IntoIterator<Item = Place>) -> Self {
        Self { losses: places.into_iter().map(|place| (place, Vec::new())).collect(), ..Self::default() }
    }

    /// Whether another page could tell more about a lost value.
    pub fn is_seeking(&self) -> bool {
        self.losses.values().any(|losses| losses.len() < PROBES)
    }

    pub fn tally(&self, place: Place) -> Tally {
        self.tallies.get(&place).cloned().unwrap_or_default()
    }

    /// The most telling loss: the latest stage, and the hint that holds for most records.
    pub fn loss(&self, place: Place) -> Option<&Loss> {
        let losses = self.losses.get(&place)?;
        let agreeing = |loss: &Loss| losses.iter().filter(|other| other.nearest == loss.nearest).count();
        losses.iter().rev().max_by_key(|loss| (loss.stage, loss.nearest.is_some(), agreeing(loss)))
    }
}

impl Tally {
    fn show<'t>(&mut self, values: impl IntoIterator<Item = &'t str>) {
        for value in values {
            if self.values.len() < EXAMPLES && !self.values.iter().any(|known| known == value) {
                self.values.push(value.to_owned());
            }
        }
    }
}

impl<'a> Reading<'a, '_> {
    fn tally(&self, place: Place, change: impl FnOnce(&mut Tally)) {
        if let Some(survey) = self.context.survey {
            change(survey.borrow_mut().tallies.entry(place).or_default());
        }
    }

    /// Notes that the value of the current place was read.
    pub(super) fn note_read(&mut self, value: &Value, scope: &Item<'a>, is_found: bool) {
        let (Some(survey), place) = (self.context.survey, self.place) else { return };
        self.tally(place, |tally| {
            tally.tried += 1;
            tally.found += usize::from(is_found);
        });
        if !is_found && survey.borrow().losses.get(&place).is_some_and(|losses| losses.len() < PROBES) {
            let loss = self.probe(value, scope);
            survey.borrow_mut().losses.entry(place).or_default().push(loss);
        }
    }

    pub(super) fn note_record(&self, record: &Record) {
        if self.context.survey.is_none() {
            return;
        }
        self.tally(Place::Each(record.entity), |tally| tally.count += 1);
        let fields = self.context.mapping.entities[record.entity].fields.iter().zip(&record.values);
        for (&field, values) in fields.filter(|(_, values)| !values.is_empty()) {
            self.tally(Place::Field(field), |tally| {
                tally.count += 1;
                tally.show(values.iter().map(|value| &*value.text));
            });
        }
    }

    /// Notes the links that were found from `first` on.
    pub(super) fn note_links(&self, first: usize) {
        self.tally(self.place, |tally| {
            let links = &self.findings.links[first..];
            tally.count += links.len();
            tally.show(links.iter().map(|link| &*link.address));
        });
    }

    pub(super) fn note_refusal(&self, message: &str) {
        self.tally(self.place, |tally| {
            tally.refused += 1;
            if tally.refusals.len() < EXAMPLES && tally.refusals.iter().all(|(_, known)| known != message) {
                tally.refusals.push((self.context.page.address.clone(), message.to_owned()));
            }
        });
    }
}
