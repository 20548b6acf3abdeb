//! The state of the custom functions that replace `ORDER BY` (a top-k heap), `MIN` and `MAX`.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::mem::take;

use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxigraph::sparql::AggregateFunctionAccumulator;
use rustc_hash::FxHashMap;

use crate::rdf::sparql::sort_key::SortKey;

/// A placeholder for an unbound key. Oxigraph does not call a function with an unbound argument.
pub const UNBOUND: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape order: unbound");

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DirectedKey {
    Ascending(SortKey),
    Descending(Reverse<SortKey>),
}

impl DirectedKey {
    fn new(term: &Term, descending: bool) -> Self {
        let key = match term {
            Term::NamedNode(node) if *node == UNBOUND => SortKey::Unbound,
            _ => term.as_ref().into(),
        };
        if descending { Self::Descending(Reverse(key)) } else { Self::Ascending(key) }
    }
}

/// The state of one `ORDER BY`. Ranking empties it, so a subquery can be evaluated many times.
#[derive(Default)]
pub struct Ranking {
    descending: Vec<bool>,
    limit: usize,
    last_row_id: i64,
    /// The keys and ids of the best rows so far, with the worst of them on top.
    top_rows: BinaryHeap<(Vec<DirectedKey>, i64)>,
    ranks: FxHashMap<i64, i64>,
}

impl Ranking {
    pub fn new(descending: Vec<bool>, limit: Option<usize>) -> Self {
        Self { descending, limit: limit.unwrap_or(usize::MAX), ..Self::default() }
    }

    /// The keys that a row must come before, once the limit is reached.
    fn cutoff(&self) -> Option<&[DirectedKey]> {
        let (keys, _) = self.top_rows.peek()?;
        (self.top_rows.len() >= self.limit).then_some(keys)
    }

    /// Returns the first key, or none if it alone excludes the row. The other keys are then not read.
    pub fn prefilter(&mut self, first: &[Term]) -> Option<Term> {
        let first = first.first()?;
        match self.cutoff() {
            Some([last, ..]) if DirectedKey::new(first, self.descending[0]) > *last => None,
            _ => Some(first.clone()),
        }
    }

    /// Adds a row and returns its id, unless `limit` rows already sort before it.
    pub fn add_row(&mut self, terms: &[Term]) -> Option<Term> {
        let directions = terms.iter().zip(&self.descending);
        let keys: Vec<_> = directions.map(|(term, &down)| DirectedKey::new(term, down)).collect();
        if let Some(cutoff) = self.cutoff() {
            if *keys >= *cutoff {
                return None;
            }
            self.top_rows.pop();
        }
        self.last_row_id += 1;
        self.top_rows.push((keys, self.last_row_id));
        Some(Literal::from(self.last_row_id).into())
    }

    /// The rank of the row with this id, if it is within the limit.
    pub fn rank(&mut self, row_id: &[Term]) -> Option<Term> {
        if !self.top_rows.is_empty() {
            let mut rows = take(&mut self.top_rows).into_vec();
            rows.sort_unstable();
            self.ranks = rows.into_iter().map(|(_, row_id)| row_id).zip(0..).collect();
        }
        let [Term::Literal(row_id)] = row_id else {
            return None;
        };
        let rank = self.ranks.get(&row_id.value().parse().ok()?)?;
        Some(Literal::from(*rank).into())
    }
}

/// `MIN` or `MAX`.
pub struct MinMax {
    wanted: Ordering,
    best: Option<(SortKey, Term)>,
}

impl MinMax {
    pub fn new(wanted: Ordering) -> Self {
        Self { wanted, best: None }
    }
}

impl AggregateFunctionAccumulator for MinMax {
    fn accumulate(&mut self, term: Term) {
        let key = SortKey::from(term.as_ref());
        if self.best.as_ref().is_none_or(|(best, _)| key.cmp(best) == self.wanted) {
            self.best = Some((key, term));
        }
    }

    fn finish(&mut self) -> Option<Term> {
        Some(self.best.take()?.1)
    }
}
