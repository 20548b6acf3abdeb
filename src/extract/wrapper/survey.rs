//! What the values of one page say of each other: how they write numbers and dates, and in which units.
//!
//! A page is first read without it. If the result may depend on it, the page is read again.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Place, Record};
use crate::base::value::{Clues, Convention, Measure, Notes};
use crate::extract::mapping::{FieldId, Mapping};

#[derive(Default)]
pub struct Survey {
    pub clues: FxHashMap<Place, Clues>,
    pub all_clues: Clues,
    /// How the ambiguous values were read without the survey. `None` stands for a refusal.
    guesses: Vec<Option<Convention>>,
    /// The different measures of each field, up to the first two that disagree.
    measures: FxHashMap<FieldId, Vec<Measure>>,
}

impl Survey {
    pub fn note(&mut self, place: Place, text: &str, notes: &Notes, is_read: bool) {
        if let Some(convention) = notes.shows.filter(|_| is_read) {
            self.clues.entry(place).or_default().add(convention, text);
            self.all_clues.add(convention, text);
        }
        if notes.is_ambiguous && !self.guesses.contains(&notes.chosen) {
            self.guesses.push(notes.chosen);
        }
    }

    /// Notes the measures of a record that `where` has let through.
    pub fn add(&mut self, mapping: &Mapping, record: &Record) {
        for (&field, values) in mapping.entities[record.entity].fields.iter().zip(&record.values) {
            for measure in
                values.iter().filter_map(|value| mapping.fields[field].unstated(value.measure.as_ref()?))
            {
                let known = self.measures.entry(field).or_default();
                if !known.contains(&measure) && disagreeing(known).is_none() {
                    known.push(measure);
                }
            }
        }
        record.children.iter().for_each(|child| self.add(mapping, child));
    }

    /// Whether some value could depend on values that have not been seen yet.
    pub fn is_open(&self) -> bool {
        !self.guesses.is_empty() || !self.measures.is_empty()
    }

    /// Whether some value would be read differently with this survey.
    pub fn changes_values(&self) -> bool {
        let is_wrong =
            |guess: &Option<_>| guess.map_or(!self.all_clues.is_empty(), |it| self.all_clues.contradict(it));
        self.guesses.iter().any(is_wrong) || self.measures.values().any(|all| disagreeing(all).is_some())
    }

    /// Why the field's numbers cannot stand side by side, if they cannot.
    pub fn mixture(&self, field: FieldId) -> Option<String> {
        let [one, other] = disagreeing(self.measures.get(&field)?)?;
        Some(format!("the field has numbers in {one} and in {other}; {}", one.advice(other)))
    }
}

fn disagreeing(measures: &[Measure]) -> Option<[&Measure; 2]> {
    measures.iter().array_combinations().find(|[one, other]| !one.agrees_with(other))
}
