//! Remembers what each row of a large file gave, so that a refresh reads only the rows that have changed.
//!
//! Only a *self-contained* row is remembered: one whose reading used nothing but its own cells, and had no problem.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::extract::mapping::Mapping;
use crate::extract::verify::{Counter, Listing, Profile};
use crate::extract::wrapper::Record;
use crate::rdf::index::{Fact, TermId};

/// With fewer rows, a file is read as quickly as what is known of it.
const FEW: usize = 2000;

/// What a row adds to the profile besides its digest: the number of each counter, and by how much.
type Shape = Vec<(u32, u32)>;

#[derive(Default, Serialize, Deserialize)]
struct Tables {
    /// An entity's label, a field's name, and what is counted of it.
    counters: Vec<(String, String, Counter)>,
    shapes: IndexSet<Shape, FxBuildHasher>,
}

#[derive(Clone)]
struct Row {
    hash: u64,
    shape: u32,
    digest: u32,
    /// The key of its last record, and a hash of that one's values.
    last: (u32, u32),
    keys: Range<usize>,
    facts: Range<usize>,
}

/// Rows, with the lists that their ranges refer to. A key comes with a counter that has its entity's label.
#[derive(Default)]
struct Rows {
    rows: Vec<Row>,
    keys: Vec<[u32; 2]>,
    facts: Vec<Fact>,
}

/// The rows of a file's last version, and those of the version that is being read.
#[derive(Default)]
pub struct KnownRows {
    tables: Tables,
    counter_numbers: FxHashMap<u64, u32>,
    old: Rows,
    by_hash: FxHashMap<u64, u32>,
    /// The old rows that were found again.
    skipped: Vec<u32>,
    /// The rows that were read. Their facts are among those that the transaction has been given.
    read: Rows,
}

impl KnownRows {
    /// Skips the row if it is known, and adds its records to the listing.
    pub fn skip(&mut self, hash: u64, listing: &mut Listing) -> bool {
        // Rows mostly keep their order.
        let next = self.skipped.last().map(|last| last + 1);
        let next = next.filter(|&next| self.old.rows.get(next as usize).is_some_and(|row| row.hash == hash));
        let Some(number) = next.or_else(|| self.by_hash.get(&hash).copied()) else { return false };
        let row = &self.old.rows[number as usize];
        for &[counter, key] in &self.old.keys[row.keys.clone()] {
            listing.push(&self.tables.counters[counter as usize].0, key);
            listing.last = row.last;
        }
        self.skipped.push(number);
        true
    }

    /// Remembers a row that was read. `counted` of its records gave the facts in this range.
    pub fn add(
        &mut self,
        hash: u64,
        (mapping, owner): (&Mapping, u32),
        records: &[Record],
        counted: usize,
        facts: Range<usize>,
    ) {
        let (mut profile, mut listing) =
            (Profile { records: counted, ..Profile::default() }, Listing::default());
        for record in records {
            profile.count(mapping, record);
            listing.add(mapping, record, owner, true);
        }
        let (mut shape, first_key) = (Shape::new(), self.read.keys.len());
        profile.for_each_count(|label, field, counter, count| {
            shape.push((self.number(label, field, counter), count))
        });
        for (label, keys) in &listing.records {
            let counter = self.number(label, "", Counter::Records);
            self.read.keys.extend(keys.iter().map(|&key| [counter, key]));
        }
        let (shape, keys) = (self.tables.shapes.insert_full(shape).0 as u32, first_key..self.read.keys.len());
        self.read.rows.push(Row { hash, shape, digest: profile.digest, last: listing.last, keys, facts });
    }

    fn number(&mut self, label: &str, field: &str, counter: Counter) -> u32 {
        *self.counter_numbers.entry(counter_hash(label, field, counter)).or_insert_with(|| {
            self.tables.counters.push((label.to_owned(), field.to_owned(), counter));
            self.tables.counters.len() as u32 - 1
        })
    }

    fn skipped(&self) -> impl Iterator<Item = &Row> {
        self.skipped.iter().map(|&number| &self.old.rows[number as usize])
    }

    pub fn has_skipped(&self) -> bool {
        !self.skipped.is_empty()
    }

    pub fn count_skipped(&self, profile: &mut Profile) {
        let mut uses = vec![0; self.tables.shapes.len()];
        for row in self.skipped() {
            uses[row.shape as usize] += 1;
            profile.digest = profile.digest.wrapping_add(row.digest);
        }
        let mut totals = vec![0; self.tables.counters.len()];
        for (shape, uses) in self.tables.shapes.iter().zip(uses) {
            shape.iter().for_each(|&(counter, count)| totals[counter as usize] += uses * count as usize);
        }
        for ((label, field, counter), total) in
            self.tables.counters.iter().zip(totals).filter(|(_, total)| *total > 0)
        {
            profile.add_count(label, field, *counter, total);
        }
    }

    pub fn skipped_facts(&self) -> impl Iterator<Item = Fact> {
        self.skipped().flat_map(|row| &self.old.facts[row.facts.clone()]).copied()
    }

    /// The rows of the new version as a file, if there are enough. `facts` are those of the rows that were read.
    pub fn to_bytes(&self, facts: &[Fact]) -> Option<Vec<u8>> {
        if self.skipped.len() + self.read.rows.len() < FEW {
            return None;
        }
        let (mut shapes, mut numbers) = (IndexSet::default(), vec![None; self.tables.shapes.len()]);
        let mut bytes = Vec::with_capacity(size_of_val(facts) + size_of_val(&self.old.facts[..]));
        let mut write = |words: &[u32]| words.iter().for_each(|word| bytes.extend(word.to_le_bytes()));
        let old = self.skipped().map(|row| (row, &self.old.keys, &self.old.facts[..]));
        for (row, keys, facts) in old.chain(self.read.rows.iter().map(|row| (row, &self.read.keys, facts))) {
            // Shapes that no row has any more are left out.
            let shape = row.shape as usize;
            let shape = *numbers[shape]
                .get_or_insert_with(|| shapes.insert_full(self.tables.shapes[shape].clone()).0 as u32);
            let [key_count, fact_count] = [row.keys.len(), row.facts.len()].map(|count| count as u32);
            write(&[
                (row.hash >> 32) as u32,
                row.hash as u32,
                shape,
                row.digest,
                row.last.0,
                row.last.1,
                key_count,
                fact_count,
            ]);
            write(keys[row.keys.clone()].as_flattened());
            facts[row.facts.clone()].iter().for_each(|fact| write(&fact.map(|id| id.0)));
        }
        let tables = serde_json::to_vec(&Tables { counters: self.tables.counters.clone(), shapes }).ok()?;
        let length = (bytes.len() as u64).to_le_bytes();
        bytes.extend(tables.into_iter().chain(length));
        Some(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (rest, length) = bytes.split_last_chunk()?;
        let (rows, tables) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        let mut known = Self { tables: serde_json::from_slice(tables).ok()?, ..Self::default() };
        let (mut words, old) = (rows.as_chunks().0, &mut known.old);
        while let Some((header, rest)) = words.split_first_chunk() {
            let [high, low, shape, digest, key, values, key_count, fact_count] =
                header.map(u32::from_le_bytes);
            let (keys, rest) = rest.split_at_checked(2 * key_count as usize)?;
            let (facts, rest) = rest.split_at_checked(3 * fact_count as usize)?;
            let starts = (old.keys.len(), old.facts.len());
            old.keys.extend(keys.as_chunks().0.iter().map(|pair| pair.map(u32::from_le_bytes)));
            old.facts
                .extend(facts.as_chunks().0.iter().map(|fact| fact.map(|id| TermId(u32::from_le_bytes(id)))));
            let (keys, facts) = (starts.0..old.keys.len(), starts.1..old.facts.len());
            old.rows.push(Row {
                hash: u64::from(high) << 32 | u64::from(low),
                shape,
                digest,
                last: (key, values),
                keys,
                facts,
            });
            words = rest;
        }
        known.by_hash = known.old.rows.iter().map(|row| row.hash).zip(0..).collect();
        let counters =
            known.tables.counters.iter().map(|(label, field, counter)| counter_hash(label, field, *counter));
        known.counter_numbers = counters.zip(0..).collect();
        Some(known)
    }
}

fn counter_hash(label: &str, field: &str, counter: Counter) -> u64 {
    let seed = std::hash::BuildHasher::hash_one(&FxBuildHasher, counter);
    xxh3_64_with_seed(field.as_bytes(), xxh3_64_with_seed(label.as_bytes(), seed))
}
