//! Counts of the default graph, from which the planner estimates the size of a pattern.

use std::hash::{BuildHasher, Hash};

use indexmap::IndexMap;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{TermRef, TripleRef};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::value_kind::ValueKind;

/// The most predicates, and the most classes, that are counted one by one.
const MAX_TRACKED: usize = 4_096;

/// With this many registers, an estimate is usually within 20% of the true count.
const REGISTERS: usize = 32;

type ByIri<T> = IndexMap<String, T, FxBuildHasher>;

/// How many triples each predicate has, and how many members each class.
///
/// Give a query statistics that have counted every change to the default graph, or empty ones.
/// Partial ones can hide that a predicate has values of mixed kinds, which Oxigraph cannot sort.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Statistics {
    triples: u64,
    predicates: ByIri<PredicateCounts>,
    classes: ByIri<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct PredicateCounts {
    triples: u64,
    subjects: HyperLogLog,
    objects: HyperLogLog,
    /// The kind of every object it has had, if they are of one.
    kind: Option<ValueKind>,
}

/// The estimated numbers of triples, and of distinct subjects and objects in them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cardinality {
    pub triples: f64,
    pub subjects: f64,
    pub objects: f64,
}

impl Statistics {
    /// Counts a triple that has entered the default graph.
    pub fn add(&mut self, triple: TripleRef<'_>) {
        self.triples += 1;
        if let Some(counts) = tracked(&mut self.predicates, triple.predicate.as_str()) {
            if counts.triples == 0 {
                counts.kind = ValueKind::of(triple.object);
            } else {
                counts.kind = counts.kind.filter(|&kind| ValueKind::of(triple.object) == Some(kind));
            }
            counts.triples += 1;
            counts.subjects.add(triple.subject);
            counts.objects.add(triple.object);
        }
        if let Some(members) = class_of(triple).and_then(|class| tracked(&mut self.classes, class)) {
            *members += 1;
        }
    }

    /// Counts a triple that has left the default graph.
    pub fn remove(&mut self, triple: TripleRef<'_>) {
        self.triples = self.triples.saturating_sub(1);
        if let Some(counts) = self.predicates.get_mut(triple.predicate.as_str()) {
            counts.triples = counts.triples.saturating_sub(1);
        }
        if let Some(members) = class_of(triple).and_then(|class| self.classes.get_mut(class)) {
            *members = members.saturating_sub(1);
        }
    }

    /// The predicates in use, each with its number of triples.
    pub(crate) fn predicates(&self) -> impl Iterator<Item = (&str, u64)> {
        self.predicates.iter().map(|(iri, counts)| (&**iri, counts.triples)).filter(|&(_, count)| count > 0)
    }

    /// The classes in use, each with its number of members.
    pub(crate) fn classes(&self) -> impl Iterator<Item = (&str, u64)> {
        self.classes.iter().map(|(iri, &members)| (&**iri, members)).filter(|&(_, count)| count > 0)
    }

    pub(super) fn triples(&self) -> f64 {
        self.triples as f64
    }

    pub(super) fn predicate(&self, iri: &str) -> Option<Cardinality> {
        let counts = self.predicates.get(iri)?;
        let triples = counts.triples as f64;
        // A sketch cannot remove values, so after removals it may count too many.
        let distinct = |sketch: &HyperLogLog| sketch.distinct().min(triples).max(1.0);
        Some(Cardinality {
            triples,
            subjects: distinct(&counts.subjects),
            objects: distinct(&counts.objects),
        })
    }

    pub(super) fn kind(&self, predicate: &str) -> Option<ValueKind> {
        self.predicates.get(predicate)?.kind
    }

    pub(super) fn members(&self, class: &str) -> Option<f64> {
        self.classes.get(class).map(|&members| members as f64)
    }
}

fn class_of(triple: TripleRef<'_>) -> Option<&str> {
    match (triple.predicate, triple.object) {
        (rdf::TYPE, TermRef::NamedNode(class)) => Some(class.as_str()),
        _ => None,
    }
}

/// The entry for an IRI, which is made if there is room. Only a new entry allocates.
fn tracked<'a, T: Default>(map: &'a mut ByIri<T>, iri: &str) -> Option<&'a mut T> {
    let index = match map.get_index_of(iri) {
        Some(index) => index,
        None if map.len() < MAX_TRACKED => map.insert_full(iri.to_owned(), T::default()).0,
        None => return None,
    };
    Some(&mut map[index])
}

/// A HyperLogLog sketch, which estimates how many distinct values it has seen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct HyperLogLog([u8; REGISTERS]);

impl HyperLogLog {
    fn add(&mut self, value: impl Hash) {
        // Fx is quick but mixes too little for its bits to be used as they are.
        let hash = FxBuildHasher.hash_one(value);
        let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let register = &mut self.0[(hash >> 16) as usize % REGISTERS];
        *register = (*register).max(hash.leading_zeros() as u8 + 1);
    }

    fn distinct(&self) -> f64 {
        let size = REGISTERS as f64;
        let sum: f64 = self.0.iter().map(|&rank| 0.5_f64.powi(rank.into())).sum();
        let estimate = 0.697 * size * size / sum;
        let empty = self.0.iter().filter(|&&rank| rank == 0).count() as f64;
        if empty > 0.0 && estimate < 2.5 * size { size * (size / empty).ln() } else { estimate }
    }
}

#[cfg(test)]
mod tests {
    use oxigraph::model::{NamedNode, Triple};

    use super::*;

    #[test]
    fn counts_are_exact_and_distinct_values_are_near() {
        let node = |name: String| NamedNode::new_unchecked(format!("http://shop.test/{name}"));
        let triple = |n: u32| Triple::new(node(format!("item{n}")), rdf::TYPE, node(format!("C{}", n % 10)));
        let mut statistics = Statistics::default();
        (0..10_000).for_each(|n| statistics.add(triple(n).as_ref()));
        statistics.remove(triple(0).as_ref());

        let saved = serde_json::to_string(&statistics).unwrap();
        let statistics: Statistics = serde_json::from_str(&saved).unwrap();
        let cardinality = statistics.predicate(rdf::TYPE.as_str()).unwrap();
        assert_eq!(cardinality.triples, 9_999.0);
        assert!(
            cardinality.subjects > 6_000.0 && (6.0..15.0).contains(&cardinality.objects),
            "{cardinality:?}"
        );
        assert_eq!(statistics.members("http://shop.test/C0"), Some(999.0));
    }
}
