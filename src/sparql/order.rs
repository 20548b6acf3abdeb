//! Puts the order of [`SortKey`] into `ORDER BY`, `MIN` and `MAX`.
//!
//! Oxigraph's own order is not total, so its sort can panic, and it reads both keys from the store
//! at each comparison. Here it sorts only integers. `ORDER BY keys` becomes
//!
//! ```text
//! BIND(enter(keys) AS ?ticket)  ORDER BY ?ticket  BIND(rank(?ticket) AS ?rank)  ORDER BY ?rank
//! ```
//!
//! The first sort moves nothing: it makes every row enter before any is ranked. Under a `LIMIT`,
//! a row that cannot be among the first gets no ticket or no rank, and is never decoded.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::mem::take;
use std::sync::{Arc, Mutex};

use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term};
use oxigraph::sparql::{AggregateFunctionAccumulator, SparqlEvaluator};
use rustc_hash::FxHashMap;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, Function, GraphPattern, OrderExpression,
};
use spargebra::term::Variable;

use super::algebra::{Node, filter, hidden_variable};
use super::sort_key::SortKey;

/// Stands for a key without a value, with which a function would not be called.
const UNBOUND: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape order: unbound");

/// Rewrites the pattern, and adds the functions that it then calls to the evaluator.
pub fn rewrite(pattern: &mut GraphPattern, evaluator: SparqlEvaluator) -> SparqlEvaluator {
    let mut rewriter = Rewriter { evaluator, names: 0 };
    rewriter.visit(pattern, None);
    rewriter.evaluator
}

struct Rewriter {
    evaluator: SparqlEvaluator,
    names: usize,
}

impl Rewriter {
    /// `limit` is the number of leading rows that the query can use.
    fn visit(&mut self, pattern: &mut GraphPattern, limit: Option<usize>) {
        let inner_limit = match pattern {
            GraphPattern::Slice { start, length, .. } => length.map(|n| n.saturating_add(*start)),
            GraphPattern::Project { .. } => limit,
            _ => None,
        };
        for inner in Node::Pattern(pattern).patterns() {
            self.visit(inner, inner_limit);
        }
        match pattern {
            GraphPattern::OrderBy { inner, expression } => {
                *pattern = self.sort(take(inner), take(expression), limit);
            }
            GraphPattern::Group { aggregates, .. } => {
                for (_, aggregate) in aggregates {
                    if let AggregateExpression::FunctionCall { name, .. } = aggregate {
                        self.replace_extreme(name);
                    }
                }
            }
            _ => {}
        }
    }

    fn sort(&mut self, rows: GraphPattern, keys: Vec<OrderExpression>, limit: Option<usize>) -> GraphPattern {
        let (descending, mut keys): (Vec<_>, Vec<_>) = keys
            .into_iter()
            .map(|key| match key {
                OrderExpression::Asc(key) => (false, key),
                OrderExpression::Desc(key) => (true, key),
            })
            .map(|(descending, key)| {
                (descending, Expression::Coalesce(vec![key, UNBOUND.into_owned().into()]))
            })
            .unzip();
        let ranking = Arc::new(Mutex::new(Ranking {
            descending,
            limit: limit.unwrap_or(usize::MAX),
            ..Ranking::default()
        }));
        if limit.is_some() && keys.len() > 1 {
            let first = keys.remove(0);
            keys.insert(0, self.call(&ranking, Ranking::screen, vec![first]));
        }
        let ticket = hidden_variable("ticket", self.names);
        let rank = hidden_variable("rank", self.names);
        let entered = self.call(&ranking, Ranking::enter, keys);
        let ranked = self.call(&ranking, Ranking::rank, vec![ticket.clone().into()]);
        sort_by(sort_by(rows, entered, ticket), ranked, rank)
    }

    fn call(
        &mut self,
        ranking: &Arc<Mutex<Ranking>>,
        method: fn(&mut Ranking, &[Term]) -> Option<Term>,
        arguments: Vec<Expression>,
    ) -> Expression {
        let name = self.fresh_name();
        let ranking = Arc::clone(ranking);
        self.evaluator = take(&mut self.evaluator)
            .with_custom_function(name.clone(), move |terms| method(&mut *ranking.lock().ok()?, terms));
        Expression::FunctionCall(Function::Custom(name), arguments)
    }

    fn replace_extreme(&mut self, function: &mut AggregateFunction) {
        let wanted = match function {
            AggregateFunction::Min => Ordering::Less,
            AggregateFunction::Max => Ordering::Greater,
            _ => return,
        };
        let name = self.fresh_name();
        self.evaluator = take(&mut self.evaluator)
            .with_custom_aggregate_function(name.clone(), move || Box::new(Extreme { wanted, best: None }));
        *function = AggregateFunction::Custom(name);
    }

    /// A name that no query can call, since an IRI has no space.
    fn fresh_name(&mut self) -> NamedNode {
        self.names += 1;
        NamedNode::new_unchecked(format!("ontoscrape order: {}", self.names))
    }
}

/// The rows for which `number` has a value, in the order of that value.
fn sort_by(rows: GraphPattern, number: Expression, variable: Variable) -> GraphPattern {
    let numbered =
        GraphPattern::Extend { inner: Box::new(rows), variable: variable.clone(), expression: number };
    GraphPattern::OrderBy {
        inner: Box::new(filter(numbered, Expression::Bound(variable.clone()))),
        expression: vec![OrderExpression::Asc(variable.into())],
    }
}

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
struct Ranking {
    descending: Vec<bool>,
    limit: usize,
    last_ticket: i64,
    /// The keys and tickets of the first rows so far, with the last of them on top.
    leaders: BinaryHeap<(Vec<Directed>, i64)>,
    ranks: FxHashMap<i64, i64>,
}

impl Ranking {
    /// The keys that a row must come before, once the limit is reached.
    fn cutoff(&self) -> Option<&[Directed]> {
        let (keys, _) = self.leaders.peek()?;
        (self.leaders.len() >= self.limit).then_some(keys)
    }

    /// Passes the first key on, unless it alone rules the row out. Then no other key is read.
    fn screen(&mut self, first: &[Term]) -> Option<Term> {
        let first = first.first()?;
        match self.cutoff() {
            Some([last, ..]) if Directed::new(first, self.descending[0]) > *last => None,
            _ => Some(first.clone()),
        }
    }

    fn enter(&mut self, terms: &[Term]) -> Option<Term> {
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

    fn rank(&mut self, ticket: &[Term]) -> Option<Term> {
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
struct Extreme {
    wanted: Ordering,
    best: Option<(SortKey, Term)>,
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
