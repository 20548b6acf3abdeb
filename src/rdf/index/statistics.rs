//! Counts of the default graph: rough ones for the planner, and exact ones for descriptions of the data.

use super::fixed::TYPE;
use super::{ANY, Index, OBJECT, Order, PREDICATE, Result, TermId};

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
        let predicates = self.runs([ANY; 4], PREDICATE)?;
        let classes = self.runs([ANY, TYPE, ANY, ANY], OBJECT)?;
        Ok(self.statistics.get_or_init(|| Statistics { predicates, classes }))
    }

    /// Each IRI at one position of the matches, with its count.
    fn runs(&self, pattern: [TermId; 4], position: usize) -> Result<Vec<(String, u64)>> {
        let (mut search, mut runs) = (self.search(), Vec::<(TermId, u64)>::new());
        search.start_in(Order::Pos, pattern);
        for quad in search.into_quads() {
            match (quad?[position], runs.last_mut()) {
                (id, Some((last, count))) if id == *last => *count += 1,
                (id, _) => runs.push((id, 1)),
            }
        }
        let iris = runs.into_iter().filter(|(id, _)| id.is_iri());
        iris.map(|(id, count)| Ok((self.iri(id)?.into_string(), count))).collect()
    }
}
