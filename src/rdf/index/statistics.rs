//! Counts of the default graph: rough ones for the planner, and exact ones for descriptions of the data.

use itertools::Itertools;
use oxigraph::model::NamedNode;

use super::fixed::TYPE;
use super::{ANY, Graphs, Index, OBJECT, Order, PREDICATE, Quad, Result, TermId};

/// A pattern, and the position in it of the terms that are counted.
const PREDICATES: (Quad, usize) = ([ANY; 4], PREDICATE);
const CLASSES: (Quad, usize) = ([ANY, TYPE, ANY, ANY], OBJECT);

/// The estimated numbers of triples, and of distinct subjects and objects in them.
#[derive(Clone, Copy, Debug)]
pub struct Cardinality {
    pub triples: f64,
    pub subjects: f64,
    pub objects: f64,
}

#[derive(Debug, Default)]
pub struct Statistics {
    predicates: Vec<(String, u64)>,
    classes: Vec<(String, u64)>,
}

impl Statistics {
    /// The predicates in use, each with its number of triples.
    pub fn predicates(&self) -> impl Iterator<Item = (&str, u64)> {
        self.predicates.iter().map(|(iri, count)| (&**iri, *count))
    }

    /// The classes in use, each with its number of members.
    pub fn classes(&self) -> impl Iterator<Item = (&str, u64)> {
        self.classes.iter().map(|(iri, count)| (&**iri, *count))
    }
}

impl Index {
    /// A predicate's counts in the segment that has most of it.
    pub fn cardinality(&self, predicate: TermId) -> Result<Cardinality> {
        let most =
            self.segments.iter().try_fold([0; 3], |most, it| it.counts(predicate).map(|it| it.max(most)))?;
        let [triples, subjects, objects] = most.map(|count| f64::from(count.max(1)));
        Ok(Cardinality { triples, subjects, objects })
    }

    /// The first call scans the default graph.
    pub fn statistics(&self) -> Result<&Statistics> {
        if let Some(known) = self.statistics.get() {
            return Ok(known);
        }
        let count = |(pattern, position): (Quad, usize)| -> Result<Vec<(String, u64)>> {
            let count = |id| {
                let mut pattern = pattern;
                pattern[position] = id;
                let matches =
                    self.matching(Graphs::Default, pattern)?.process_results(|quads| quads.count())?;
                Ok((self.iri(id)?.into_string(), matches as u64))
            };
            self.iris_at(pattern, position)?.map(count).collect()
        };
        let statistics = Statistics { predicates: count(PREDICATES)?, classes: count(CLASSES)? };
        Ok(self.statistics.get_or_init(|| statistics))
    }

    /// The predicates and classes in use. It reads only the start of each.
    pub fn vocabulary(&self) -> Result<Vec<NamedNode>> {
        let ids = [PREDICATES, CLASSES].map(|(pattern, position)| self.iris_at(pattern, position));
        ids.into_iter().flatten_ok().map(|id| self.iri(id?)).collect()
    }

    fn iris_at(&self, pattern: Quad, position: usize) -> Result<impl Iterator<Item = TermId> + use<>> {
        Ok(self.search().distinct(Order::Pos, pattern, position)?.into_iter().filter(|id| id.is_iri()))
    }
}
