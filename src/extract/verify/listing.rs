//! Which records and links a page has, in the page's order. It tells a list that was cut off from one that shrank.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::TextClass;
use crate::extract::mapping::{FieldId, Mapping, Presence};
use crate::extract::wrapper::{Record, Text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    /// The key of each record, by the entity's label.
    pub records: BTreeMap<String, Vec<u32>>,
    /// The keys of the links' addresses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<u32>,
    /// The key of the last record, and a hash of its values.
    pub last: (u32, u32),
    /// Whether the page ends as a whole one does: with `</html>`, or with a line break after the last row.
    pub is_terminated: bool,
    /// How many rows and records could not be read at all.
    pub skipped: usize,
    /// The most different values that each numeric column has had in any version, by the field's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variety: BTreeMap<String, usize>,
    /// The keys of the records that have a value which could not be read, each with its field.
    #[serde(skip)]
    pub unreadable: Vec<(u32, FieldId)>,
}

impl Listing {
    pub fn key(text: &str) -> u32 {
        hash(0, text)
    }

    /// Adds a record with its nested records. `owner` is the key of its parent, or of the page's address.
    pub fn add(&mut self, mapping: &Mapping, record: &Record, owner: u32, is_row: bool) {
        let entity = &mapping.entities[record.entity];
        let is_one_of_many = entity.each.is_some() || (is_row && entity.parent.is_none());
        let mut key = owner;
        if is_one_of_many || (entity.parent.is_none() && entity.counts_as_record()) {
            let fields = entity.fields.iter().map(|&field| &mapping.fields[field]).zip(&record.values);
            let stable = fields.filter(|(field, _)| !field.is_volatile && !field.is_timestamp);
            let read = stable
                .clone()
                .filter(|(field, _)| field.presence == Presence::Read)
                .flat_map(|(_, values)| values);
            let id = stable
                .clone()
                .find(|(field, _)| entity.id.is_some_and(|id| mapping.fields[id].slot == field.slot));
            let of = |seed, value: &Text| hash(seed, &value.text);
            let label = hash(if entity.parent.is_some() { owner } else { 0 }, &entity.label);
            // With no id, a record is known by its first text, which changes less often than its numbers do.
            let name = || read.clone().find(|value| TextClass::of(&value.text) == TextClass::Text);
            key = match id.and_then(|(_, values)| values.first()) {
                Some(id) => of(label, id),
                None if is_one_of_many => {
                    name().map_or_else(|| read.clone().fold(label, of), |name| of(label, name))
                }
                None => hash(owner, &entity.label),
            };
            self.push(&entity.label, key);
            self.last = (key, read.fold(0, of));
        }
        self.unreadable.extend(record.unreadable.iter().map(|&field| (key, field)));
        record.children.iter().for_each(|child| self.add(mapping, child, key, false));
    }

    pub fn push(&mut self, label: &str, key: u32) {
        match self.records.get_mut(label) {
            Some(keys) => keys.push(key),
            None => _ = self.records.insert(label.to_owned(), vec![key]),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = u32> {
        self.records.values().flatten().copied()
    }
}

fn hash(seed: u32, text: &str) -> u32 {
    xxh3_64_with_seed(text.as_bytes(), seed.into()) as u32
}
