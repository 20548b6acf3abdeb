//! What the functions that stand in for `ORDER BY`, `MIN` and `MAX` remember between rows.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::mem::take;

use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxigraph::sparql::AggregateFunctionAccumulator;
use rustc_hash::FxHashMap;

use crate::rdf::sparql::sort_key::SortKey;

/// Stands for a key without a value, with which a function would not be called.
pub const UNBOUND: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape order: unbound");

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Directed {
    Ascending(SortKey),
    Descending(Reverse<SortKey>),
}

impl Directed {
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
    last_ticket: i64,
    /// The keys and tickets of the first rows so far, with the last of them on top.
    leaders: BinaryHeap<(Vec<Directed>, i64)>,
    ranks: FxHashMap<i64, i64>,
}

impl Ranking {
    pub fn new(descending: Vec<bool>, limit: Option<usize>) -> Self {
        Self { descending, limit: limit.unwrap_or(usize::MAX), ..Self::default() }
    }

    /// The keys that a row must come before, once the limit is reached.
    fn cutoff(&self) -> Option<&[Directed]> {
        let (keys, _) = self.leaders.peek()?;
        (self.leaders.len() >= self.limit).then_some(keys)
    }

    /// Passes the first key on, unless it alone rules the row out. Then no other key is read.
    pub fn screen(&mut self, first: &[Term]) -> Option<Term> {
        let first = first.first()?;
        match self.cutoff() {
            Some([last, ..]) if Directed::new(first, self.descending[0]) > *last => None,
            _ => Some(first.clone()),
        }
    }

    /// Gives a row its ticket, unless enough rows already come before it.
    pub fn enter(&mut self, terms: &[Term]) -> Option<Term> {
        let directions = terms.iter().zip(&self.descending);
        let keys: Vec<_> = directions.map(|(term, &down)| Directed::new(term, down)).collect();
        if let Some(cutoff) = self.cutoff() {
            if *keys >= *cutoff {
                return None;
            }
            self.leaders.pop();
        }
        self.last_ticket += 1;
        self.leaders.push((keys, self.last_ticket));
        Some(Literal::from(self.last_ticket).into())
    }

    /// The place of a ticket's row, if it is within the limit.
    pub fn rank(&mut self, ticket: &[Term]) -> Option<Term> {
        if !self.leaders.is_empty() {
            let mut rows = take(&mut self.leaders).into_vec();
            rows.sort_unstable();
            self.ranks = rows.into_iter().map(|(_, ticket)| ticket).zip(0..).collect();
        }
        let [Term::Literal(ticket)] = ticket else {
            return None;
        };
        let rank = self.ranks.get(&ticket.value().parse().ok()?)?;
        Some(Literal::from(*rank).into())
    }
}

/// `MIN` or `MAX`.
pub struct Extreme {
    wanted: Ordering,
    best: Option<(SortKey, Term)>,
}

impl Extreme {
    pub fn new(wanted: Ordering) -> Self {
        Self { wanted, best: None }
    }
}

impl AggregateFunctionAccumulator for Extreme {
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
