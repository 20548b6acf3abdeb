//! What a mapping found on a page, as counts. The sum over the accepted pages is the site's baseline.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::TextClass;
use super::detectors::placeholder;
use crate::base::value::Measure;
use crate::extract::mapping::{Field, FieldId, Mapping, Origin, Presence};
use crate::extract::wrapper::{Form, Place, Record, Text};

/// A property of a value that is counted. Stores hold these numbers, so they never change.
pub type Feature = u8;
pub const ANY_VALUE: Feature = 0;
/// Counted once for each record that has several values.
pub const SEVERAL: Feature = 1;
pub const UNREADABLE: Feature = 2;
pub const CROSSED_OUT: Feature = 3;
/// A label, markup, or what a program prints for no value.
pub const JUNK: Feature = 4;
/// What a person writes for no value.
pub const BLANK: Feature = 5;
/// An amount of money that is zero.
pub const FREE: Feature = 6;
/// One for each [`TextClass`], and one for links.
pub const CLASSES: Range<Feature> = 10..14;
/// No unit, and then one for each hash of a unit.
pub const UNITS: Range<Feature> = 20..100;
/// One for each half power of ten. The numbers from 1 to 3.16 have 120.
pub const MAGNITUDES: Range<Feature> = 100..160;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The records that gave facts.
    pub records: usize,
    pub links: usize,
    /// How many links each `source.follow` entry gave, by its index, if it gave any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub follows: BTreeMap<usize, usize>,
    /// Changes with the values of each record, whatever the order of the records.
    pub digest: u32,
    /// By the entity's label.
    pub entities: BTreeMap<String, Coverage>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub records: usize,
    /// The cells of all records together, if a field is picked by its position.
    #[serde(default)]
    pub cells: usize,
    /// For each field and nested entity.
    pub fields: BTreeMap<String, Histogram>,
    /// The unit or currency of each field whose facts are bare numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measures: BTreeMap<String, Measure>,
}

/// How many records have a field, and how many of its values have each feature.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
pub struct Histogram {
    pub records: u32,
    /// Sorted by feature.
    counts: Vec<(Feature, u32)>,
}

/// Stored as `[records, values, 0, 0, 0, 0, feature, count, …]`. Version 0.1 wrote only six numbers,
/// of which the last was the set of units seen.
impl From<Vec<u64>> for Histogram {
    fn from(stored: Vec<u64>) -> Self {
        let number = |at: usize| stored.get(at).copied().unwrap_or(0);
        let (mut histogram, values) =
            (Self { records: number(0) as u32, counts: Vec::new() }, number(1) as u32);
        histogram.add(ANY_VALUE, values);
        stored
            .iter()
            .skip(6)
            .tuples()
            .for_each(|(&feature, &count)| histogram.add(feature as u8, count as u32));
        for bit in (0..u64::BITS as u8).filter(|bit| number(5) >> bit & 1 == 1) {
            histogram.add(if bit == 0 { CROSSED_OUT } else { UNITS.start + bit }, values);
        }
        histogram
    }
}

impl From<Histogram> for Vec<u64> {
    fn from(histogram: Histogram) -> Self {
        let counts = histogram.counts.iter().filter(|(feature, _)| *feature != ANY_VALUE);
        let start = [histogram.records, histogram.of(ANY_VALUE), 0, 0, 0, 0];
        start
            .into_iter()
            .chain(counts.flat_map(|&(feature, count)| [feature.into(), count]))
            .map(u64::from)
            .collect()
    }
}

impl Histogram {
    pub fn of(&self, feature: Feature) -> u32 {
        self.sum(|other| other == feature)
    }

    pub fn sum(&self, is_counted: impl Fn(Feature) -> bool) -> u32 {
        self.counts.iter().filter(|(feature, _)| is_counted(*feature)).map(|(_, count)| count).sum()
    }

    /// The most frequent of these features.
    pub fn mode(&self, is_wanted: impl Fn(Feature) -> bool) -> Option<Feature> {
        let wanted = self.counts.iter().filter(|(feature, _)| is_wanted(*feature));
        wanted.max_by_key(|(_, count)| count).map(|(feature, _)| *feature)
    }

    /// The unit that most of its values have, if they have one.
    pub fn unit(&self) -> Option<Feature> {
        self.mode(|feature| UNITS.contains(&feature)).filter(|&unit| unit != UNITS.start)
    }

    fn add(&mut self, feature: Feature, count: u32) {
        match self.counts.binary_search_by_key(&feature, |(known, _)| *known) {
            Ok(at) => self.counts[at].1 = self.counts[at].1.saturating_add(count),
            Err(at) if count > 0 => self.counts.insert(at, (feature, count)),
            Err(_) => {}
        }
    }

    fn count(&mut self, field: &Field, values: &[Text]) {
        // A value that a record repeats at once counts once.
        for (position, value) in values.iter().dedup_by(|one, other| one.text == other.text).enumerate() {
            let features = match value.form {
                Form::Typed(datatype) if datatype.is_numeric() => {
                    let magnitude = value.text.parse().ok().and_then(magnitude);
                    let is_money = value.measure.as_ref().is_some_and(|it| it.is_money());
                    [Some(unit(field, value)), magnitude.or(is_money.then_some(FREE))]
                }
                Form::Iri => [Some(CLASSES.end - 1), placeholder::feature(field, &value.text)],
                _ => [
                    Some(CLASSES.start + TextClass::of(&value.text) as u8),
                    placeholder::feature(field, &value.text),
                ],
            };
            let flags = [value.is_crossed_out.then_some(CROSSED_OUT), (position == 1).then_some(SEVERAL)];
            features
                .into_iter()
                .chain(flags)
                .flatten()
                .chain([ANY_VALUE])
                .for_each(|feature| self.add(feature, 1));
        }
    }
}

pub fn unit(field: &Field, value: &Text) -> Feature {
    let hash = |measure: &Measure| {
        xxh3_64_with_seed(
            if field.has_unit_field { b"" } else { measure.unit.as_bytes() },
            measure.is_money().into(),
        )
    };
    UNITS.start + value.measure.as_deref().map_or(0, |it| 1 + (hash(it) % (UNITS.len() as u64 - 1)) as u8)
}

/// Zero has none.
pub fn magnitude(number: f64) -> Option<Feature> {
    let feature =
        (120.0 + 2.0 * number.abs().log10()).clamp(MAGNITUDES.start.into(), f64::from(MAGNITUDES.end - 1));
    (number != 0.0).then_some(feature as u8)
}

/// One of the numbers in a profile.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Counter {
    RecordsWithFacts,
    /// Of an entity.
    Records,
    Cells,
    /// Of a field.
    Holders,
    Values(Feature),
}

impl Profile {
    /// Gives each of the numbers that [`Self::count`] makes, with the label of its entity and the name of its field.
    pub fn for_each_count(&self, mut take: impl FnMut(&str, &str, Counter, u32)) {
        take("", "", Counter::RecordsWithFacts, self.records as u32);
        for (label, coverage) in &self.entities {
            take(label, "", Counter::Records, coverage.records as u32);
            take(label, "", Counter::Cells, coverage.cells as u32);
            for (field, histogram) in &coverage.fields {
                take(label, field, Counter::Holders, histogram.records);
                histogram
                    .counts
                    .iter()
                    .for_each(|&(feature, count)| take(label, field, Counter::Values(feature), count));
            }
        }
    }

    pub fn add_count(&mut self, label: &str, field: &str, counter: Counter, count: usize) {
        let (entities, small) = (&mut self.entities, u32::try_from(count).unwrap_or(u32::MAX));
        match counter {
            Counter::RecordsWithFacts => self.records += count,
            Counter::Records => slot(entities, label).records += count,
            Counter::Cells => slot(entities, label).cells += count,
            Counter::Holders => slot(&mut slot(entities, label).fields, field).records += small,
            Counter::Values(feature) => slot(&mut slot(entities, label).fields, field).add(feature, small),
        }
    }

    pub fn count(&mut self, mapping: &Mapping, record: &Record) {
        let entity = &mapping.entities[record.entity];
        let coverage = slot(&mut self.entities, &entity.label);
        coverage.records += 1;
        coverage.cells += record.cells;
        // A field may be called `id` too, and then has that name's histogram to itself.
        let is_hidden = |field: FieldId| {
            entity.id == Some(field)
                && entity.fields.iter().any(|&it| it != field && mapping.fields[it].name == "id")
        };
        let fields = entity.fields.iter().zip(&record.values).filter(|(field, _)| !is_hidden(**field));
        let fields = fields.map(|(&field, values)| (&mapping.fields[field], values));
        let mut digest = 0_u64;
        for (field, values) in fields.filter(|(_, values)| !values.is_empty()) {
            if !coverage.measures.contains_key(&field.name)
                && let Some(measure) = values.iter().find_map(|value| field.unstated(value.measure.as_ref()?))
            {
                coverage.measures.insert(field.name.clone(), measure);
            }
            if !field.is_written {
                continue;
            }
            let histogram = slot(&mut coverage.fields, &field.name);
            histogram.records = histogram.records.saturating_add(1);
            if !field.is_volatile
                && (field.presence == Presence::Read || matches!(field.value.origin, Origin::Field(_)))
            {
                histogram.count(field, values);
                let hashes =
                    values.iter().map(|value| xxh3_64_with_seed(value.text.as_bytes(), field.slot as u64));
                digest = hashes.fold(digest, u64::wrapping_add);
            }
        }
        self.digest = self.digest.wrapping_add(xxh3_64(&digest.to_le_bytes()) as u32);
        for child in record.children.iter().map(|child| child.entity).dedup() {
            slot(&mut coverage.fields, &mapping.entities[child].label).records += 1;
        }
        for field in record.unreadable.iter().map(|&field| &mapping.fields[field]) {
            let coverage = slot(&mut self.entities, &mapping.entities[field.entity].label);
            slot(&mut coverage.fields, &field.name).add(UNREADABLE, 1);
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
            coverage.measures.extend(other.measures.clone());
            for (name, other) in &other.fields {
                let histogram = slot(&mut coverage.fields, name);
                histogram.records = histogram.records.saturating_add(other.records);
                other.counts.iter().for_each(|&(feature, count)| histogram.add(feature, count));
            }
        }
    }

    pub fn records_of(&self, entity: &str) -> usize {
        self.entities.get(entity).map_or(0, |coverage| coverage.records)
    }

    /// The histogram of a field or a nested entity, by its name.
    pub fn named(&self, entity: &str, name: &str) -> &Histogram {
        static EMPTY: Histogram = Histogram { records: 0, counts: Vec::new() };
        self.entities.get(entity).and_then(|coverage| coverage.fields.get(name)).unwrap_or(&EMPTY)
    }

    pub fn histogram(&self, mapping: &Mapping, field: FieldId) -> &Histogram {
        let field = &mapping.fields[field];
        self.named(&mapping.entities[field.entity].label, &field.name)
    }

    pub fn measure(&self, mapping: &Mapping, field: FieldId) -> Option<&Measure> {
        let field = &mapping.fields[field];
        self.entities.get(&mapping.entities[field.entity].label)?.measures.get(&field.name)
    }

    /// Whether most values of the field are crossed out, as those of an old price are.
    pub fn is_crossed_out(&self, mapping: &Mapping, field: FieldId) -> bool {
        let histogram = self.histogram(mapping, field);
        histogram.of(CROSSED_OUT) * 2 > histogram.of(ANY_VALUE)
    }

    /// How many records have a field or a nested entity, and how many could.
    pub(super) fn coverage(&self, mapping: &Mapping, place: Place) -> (usize, usize) {
        let (holder, name) = match place {
            Place::Field(id) => (Some(mapping.fields[id].entity), &mapping.fields[id].name),
            Place::Each(id) => (mapping.entities[id].parent, &mapping.entities[id].label),
            Place::Follow(_) => return (0, 0),
        };
        match holder.map(|holder| &mapping.entities[holder].label) {
            Some(holder) => (self.named(holder, name).records as usize, self.records_of(holder)),
            // An outermost entity is to its page as a field is to its record.
            None => (usize::from(self.records_of(name) > 0), usize::from(self.records > 0)),
        }
    }
}

/// An entry, without a new string for each look-up.
fn slot<'m, V: Default>(map: &'m mut BTreeMap<String, V>, key: &str) -> &'m mut V {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), V::default());
    }
    map.get_mut(key).expect("the key was just inserted")
}
