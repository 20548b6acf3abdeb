//! A copy of the default graph in memory, where a lookup is about 20 times faster than in the store.

use std::convert::Infallible;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use oxigraph::model::{GraphNameRef, Term};
use oxigraph::store::{StorageError, Store};
use rustc_hash::FxBuildHasher;
use spareval::{InternalQuad, QueryableDataset};

use crate::base::value;

/// The triples of a default graph. A clone shares them.
#[derive(Clone)]
pub struct Memory(Arc<Graph>);

struct Graph {
    terms: IndexSet<Term, FxBuildHasher>,
    /// By subject, by predicate and by object: the rows of index `n` are triples rotated left by `n`.
    indexes: [Index; 3],
}

struct Index {
    /// Sorted.
    rows: Vec<[u32; 3]>,
    /// The offset in `rows` at which each term id starts, followed by the number of rows.
    starts: Vec<u32>,
}

/// A term during a query.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    /// Its index among the graph's terms.
    Known(u32),
    /// A term that the graph does not have.
    Other(Rc<Term>),
}

impl Memory {
    pub fn read(store: &Store) -> Result<Self, StorageError> {
        let (mut terms, mut triples) = (IndexSet::default(), Vec::new());
        for quad in store.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)) {
            let quad = quad?;
            let triple = [quad.subject.into(), quad.predicate.into(), quad.object];
            triples.push(triple.map(|term: Term| terms.insert_full(term).0 as u32));
        }
        let indexes = [0, 1, 2].map(|rotation| Index::new(&triples, rotation, terms.len()));
        Ok(Self(Arc::new(Graph { terms, indexes })))
    }

    /// The index in which the bound places of a pattern come first, and its matching rows.
    fn find(&self, pattern: [Option<&Value>; 3]) -> Option<(usize, Range<usize>)> {
        let is_bound = |place: usize| pattern[place % 3].is_some();
        let rotation = (0..3).find(|&place| is_bound(place) && !is_bound(place + 2)).unwrap_or(0);
        let (mut key, mut length) = ([0; 3], 0);
        for value in (rotation..rotation + 3).map_while(|place| pattern[place % 3]) {
            let Value::Known(id) = value else { return None };
            key[length] = *id;
            length += 1;
        }
        Some((rotation, self.0.indexes[rotation].starting_with(&key[..length])))
    }
}

impl Index {
    fn new(triples: &[[u32; 3]], rotation: usize, terms: usize) -> Self {
        let mut rows = triples.to_vec();
        rows.iter_mut().for_each(|row| row.rotate_left(rotation));
        rows.sort_unstable();
        let mut starts = Vec::with_capacity(terms + 1);
        for (place, row) in (0..).zip(&rows) {
            starts.resize(row[0] as usize + 1, place);
        }
        starts.resize(terms + 1, rows.len() as u32);
        Self { rows, starts }
    }

    fn starting_with(&self, key: &[u32]) -> Range<usize> {
        let Some(&first) = key.first() else { return 0..self.rows.len() };
        let [start, end] = [first, first + 1].map(|id| self.starts[id as usize] as usize);
        let rows = &self.rows[start..end];
        let before = rows.partition_point(|row| row[..key.len()] < *key);
        start + before..start + rows.partition_point(|row| row[..key.len()] <= *key)
    }
}

impl QueryableDataset<'static> for Memory {
    type InternalTerm = Value;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Value>,
        predicate: Option<&Value>,
        object: Option<&Value>,
        graph: Option<Option<&Value>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Value>, Infallible>> + use<> {
        let found = self.find([subject, predicate, object]).filter(|_| matches!(graph, Some(None)));
        let ((rotation, places), memory) = (found.unwrap_or_default(), self.clone());
        places.map(move |place| {
            let row = memory.0.indexes[rotation].rows[place];
            let [subject, predicate, object] = [3, 4, 5].map(|n| Value::Known(row[(n - rotation) % 3]));
            Ok(InternalQuad { subject, predicate, object, graph_name: None })
        })
    }

    /// As in the store, `01` is `1`.
    fn internalize_term(&self, term: Term) -> Result<Value, Infallible> {
        let term = match term {
            Term::Literal(literal) => value::canonical(literal).into(),
            resource => resource,
        };
        let id = self.0.terms.get_index_of(&term);
        Ok(id.map_or_else(|| Value::Other(term.into()), |id| Value::Known(id as u32)))
    }

    fn externalize_term(&self, value: Value) -> Result<Term, Infallible> {
        Ok(match value {
            Value::Known(id) => self.0.terms[id as usize].clone(),
            Value::Other(term) => Rc::unwrap_or_clone(term),
        })
    }
}
