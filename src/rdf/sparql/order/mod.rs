//! Makes `ORDER BY`, `MIN` and `MAX` use the total order of `SortKey`.
//!
//! Oxigraph's own order is not total, so its sort can panic, and it reads both keys from the store
//! at each comparison. Here it sorts only integers. `ORDER BY keys` becomes
//!
//! ```text
//! BIND(add_row(keys) AS ?id)  ORDER BY ?id  BIND(rank(?id) AS ?rank)  ORDER BY ?rank
//! ```
//!
//! The first sort only ensures that every row is added before any is ranked. With a `LIMIT`,
//! a row that cannot be among the first gets no id or no rank, and is never decoded.

mod ranking;

use std::cmp::Ordering;
use std::mem::take;
use std::sync::{Arc, Mutex};

use oxigraph::model::{NamedNode, Term};
use oxigraph::sparql::SparqlEvaluator;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, Function, GraphPattern, OrderExpression,
};
use spargebra::term::Variable;

use self::ranking::{MinMax, Ranking, UNBOUND};
use super::Statistics;
use super::algebra::{Node, filter, hidden_variable};
use super::value_kind::{ValueKind, kind_of};

/// Rewrites the pattern, and gives an evaluator with the functions that it then calls.
/// `statistics` are those of the query's default graph, if there are any.
pub fn rewrite(pattern: &mut GraphPattern, statistics: Option<&Statistics>) -> SparqlEvaluator {
    let mut rewriter = Rewriter::default();
    rewriter.visit(pattern, None, statistics);
    rewriter.evaluator
}

#[derive(Default)]
struct Rewriter {
    evaluator: SparqlEvaluator,
    names: usize,
}

impl Rewriter {
    /// `limit` is the number of leading rows that the query can use.
    fn visit(&mut self, pattern: &mut GraphPattern, limit: Option<usize>, statistics: Option<&Statistics>) {
        let inner_limit = match pattern {
            GraphPattern::Slice { start, length, .. } => length.map(|n| n.saturating_add(*start)),
            GraphPattern::Project { .. } => limit,
            _ => None,
        };
        let statistics = statistics.filter(|_| !matches!(pattern, GraphPattern::Graph { .. }));
        for inner in Node::Pattern(pattern).patterns() {
            self.visit(inner, inner_limit, statistics);
        }
        let kind = |key: &Expression, rows: &GraphPattern| match key {
            Expression::Variable(variable) => kind_of(variable, rows, statistics?),
            _ => None,
        };
        match pattern {
            GraphPattern::OrderBy { inner, expression } => {
                // A plain scan is already nearly sorted, so top-k selection would save nothing.
                if let [OrderExpression::Asc(key) | OrderExpression::Desc(key)] = &expression[..]
                    && kind(key, inner).is_some_and(ValueKind::is_inline)
                    && (limit.is_none() || matches!(**inner, GraphPattern::Bgp { .. }))
                {
                    return;
                }
                *pattern = self.sort(take(inner), take(expression), limit);
            }
            GraphPattern::Group { inner, aggregates, .. } => {
                for (_, aggregate) in aggregates {
                    if let AggregateExpression::FunctionCall { name, expr, .. } = aggregate
                        && kind(expr, inner).is_none()
                    {
                        self.replace_min_max(name);
                    }
                }
            }
            _ => {}
        }
    }

    fn sort(&mut self, rows: GraphPattern, keys: Vec<OrderExpression>, limit: Option<usize>) -> GraphPattern {
        let or_unbound = |key| Expression::Coalesce(vec![key, UNBOUND.into_owned().into()]);
        let keys = keys.into_iter().map(|key| match key {
            OrderExpression::Asc(key) => (false, or_unbound(key)),
            OrderExpression::Desc(key) => (true, or_unbound(key)),
        });
        let (descending, mut keys): (Vec<_>, Vec<_>) = keys.unzip();
        let ranking = Arc::new(Mutex::new(Ranking::new(descending, limit)));
        if limit.is_some() && keys.len() > 1 {
            let first = keys.remove(0);
            keys.insert(0, self.call(&ranking, Ranking::prefilter, vec![first]));
        }
        let row_id = hidden_variable("row", self.names);
        let rank = hidden_variable("rank", self.names);
        let added = self.call(&ranking, Ranking::add_row, keys);
        let ranked = self.call(&ranking, Ranking::rank, vec![row_id.clone().into()]);
        sort_by(sort_by(rows, added, row_id), ranked, rank)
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

    fn replace_min_max(&mut self, function: &mut AggregateFunction) {
        let wanted = match function {
            AggregateFunction::Min => Ordering::Less,
            AggregateFunction::Max => Ordering::Greater,
            _ => return,
        };
        let name = self.fresh_name();
        self.evaluator = take(&mut self.evaluator)
            .with_custom_aggregate_function(name.clone(), move || Box::new(MinMax::new(wanted)));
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
