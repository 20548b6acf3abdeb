//! What a mapping found on one page, in numbers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::field_stats::FieldStats;
use crate::extract::mapping::{FieldId, Mapping, Presence};
use crate::extract::wrapper::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The records that gave facts.
    pub records: usize,
    pub links: usize,
    /// The places in `source.follow` that gave links.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub follows: BTreeSet<usize>,
    /// Changes with the values of each record, whatever the order of the records.
    pub digest: u32,
    /// By the entity's label.
    pub entities: BTreeMap<String, Coverage>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub records: usize,
    /// For each field and nested entity.
    pub fields: BTreeMap<String, FieldStats>,
}

impl Profile {
    pub fn count(&mut self, mapping: &Mapping, record: &Record) {
        let entity = &mapping.entities[record.entity];
        let coverage = slot(&mut self.entities, &entity.label);
        coverage.records += 1;
        let fields = entity.fields.iter().map(|&field| &mapping.fields[field]).zip(&record.values);
        let mut digest = 0_u64;
        for (field, values) in fields.filter(|(field, values)| field.is_written && !values.is_empty()) {
            let values =
                if field.presence == Presence::Read && !field.is_volatile { &values[..] } else { &[] };
            slot(&mut coverage.fields, &field.name).count(values);
            for value in values {
                let hash = xxhash_rust::xxh3::xxh3_64_with_seed(value.text.as_bytes(), field.slot as u64);
                digest = digest.wrapping_add(hash);
            }
        }
        self.digest = self.digest.wrapping_add(xxhash_rust::xxh3::xxh3_64(&digest.to_le_bytes()) as u32);
        for &child in entity
            .children
            .iter()
            .filter(|&&child| record.children.iter().any(|nested| nested.entity == child))
        {
            slot(&mut coverage.fields, &mapping.entities[child].label).count(&[]);
        }
        record.children.iter().for_each(|child| self.count(mapping, child));
    }

    pub fn add(&mut self, other: &Self) {
        self.records += other.records;
        self.links += other.links;
        self.follows.extend(&other.follows);
        for (label, other) in &other.entities {
            let coverage = slot(&mut self.entities, label);
            coverage.records += other.records;
            other.fields.iter().for_each(|(name, figures)| slot(&mut coverage.fields, name).add(*figures));
        }
    }

    /// The places in `source.follow` that gave no link.
    pub fn idle_follows(&self, mapping: &Mapping) -> impl Iterator<Item = usize> {
        (0..mapping.source.follows.len()).filter(|place| !self.follows.contains(place))
    }

    pub fn records_of(&self, entity: &str) -> usize {
        self.entities.get(entity).map_or(0, |coverage| coverage.records)
    }

    /// How many records of the entity have the field.
    pub fn records_with(&self, entity: &str, field: &str) -> usize {
        self.figures(entity, field).records as usize
    }

    /// Whether some value of the field was crossed out.
    pub fn is_crossed_out(&self, mapping: &Mapping, field: FieldId) -> bool {
        let field = &mapping.fields[field];
        self.figures(&mapping.entities[field.entity].label, &field.name).notation.is_crossed_out()
    }

    pub(super) fn figures(&self, entity: &str, field: &str) -> FieldStats {
        self.entities.get(entity).and_then(|coverage| coverage.fields.get(field)).copied().unwrap_or_default()
    }
}

impl<'a> std::iter::Sum<&'a Self> for Profile {
    fn sum<I: Iterator<Item = &'a Self>>(profiles: I) -> Self {
        let mut total = Self::default();
        profiles.for_each(|profile| total.add(profile));
        total
    }
}

/// An entry, without a new string for each look-up.
fn slot<'m, V: Default>(map: &'m mut BTreeMap<String, V>, key: &str) -> &'m mut V {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), V::default());
    }
    map.get_mut(key).expect("the key was just inserted")
}
