//! Cancels a running query from another thread. Oxigraph tests its cancellation token only when it reads
//! the store, so a check is added to each operator that can produce many rows or long strings without a
//! read.

use std::mem::take;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxigraph::sparql::{CancellationToken, SparqlEvaluator};
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::TriplePattern;
use sparopt::Optimizer;

use super::algebra::{Node, Variables, filter, hidden_variable, join, variables_in_scope};
use crate::base::limits;

/// Names that no query can call, since an IRI has no space.
const STOPPED: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape cancellation: stopped");
const CHECK_LENGTH: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape cancellation: fits");

/// A handle that cancels a query. Any results produced after cancellation must be discarded.
#[derive(Clone, Default)]
pub struct Cancellation {
    token: CancellationToken,
    reason: Arc<OnceLock<String>>,
}

impl Cancellation {
    /// Cancels the query. Only the first reason is kept.
    pub fn stop(&self, reason: impl Into<String>) {
        self.reason.get_or_init(|| reason.into());
        self.token.cancel();
    }

    /// Why the query was cancelled, if it was.
    pub fn reason(&self) -> Option<&str> {
        self.reason.get().map(String::as_str)
    }

    /// Writes the checks into a query's pattern, and gives the evaluator their functions.
    pub(super) fn install(&self, pattern: &mut GraphPattern, evaluator: SparqlEvaluator) -> SparqlEvaluator {
        // The optimiser does not move a join across a check, so order the joins first.
        match count_joins(pattern) {
            0 | 1 => {}
            2..=limits::ORDERED_JOINS => {
                *pattern = (&Optimizer::optimize_graph_pattern((&*pattern).into())).into()
            }
            _ => {
                self.stop(format!("it has more than {} joins to order", limits::ORDERED_JOINS));
                *pattern = GraphPattern::default();
            }
        }
        add_checks(Node::Pattern(pattern), true, &mut 0);
        let (rows, texts) = (self.clone(), self.clone());
        evaluator
            .with_cancellation_token(self.token.clone())
            .with_custom_function(STOPPED.into(), move |_| rows.reason().map(|_| Literal::from(true).into()))
            .with_custom_function(CHECK_LENGTH.into(), move |terms| texts.check_length(terms))
    }

    /// Returns the first term. Cancels the query if the product of all their lengths is over the limit.
    fn check_length(&self, terms: &[Term]) -> Option<Term> {
        let length = |term: &Term| if let Term::Literal(text) = term { text.value().len().max(1) } else { 1 };
        if terms.iter().map(length).fold(1, usize::saturating_mul) > limits::BUILT_TEXT_BYTES {
            self.stop(format!("it could build a string of more than {} MB", limits::BUILT_TEXT_BYTES >> 20));
        }
        terms.first().filter(|_| self.reason().is_none()).cloned()
    }
}

/// How many joins Oxigraph has yet to order.
fn count_joins(pattern: &mut GraphPattern) -> usize {
    let own = match pattern {
        GraphPattern::Join { .. } => 1,
        GraphPattern::Bgp { patterns } => patterns.len().saturating_sub(1),
        _ => 0,
    };
    own + Node::Pattern(pattern).patterns().into_iter().map(count_joins).sum::<usize>()
}

/// Splits a basic graph pattern at each Cartesian product, so that the product gets a check.
fn with_products_as_joins(triples: Vec<TriplePattern>) -> GraphPattern {
    let (mut groups, mut known) = (Vec::<Vec<TriplePattern>>::new(), Variables::new());
    for triple in triples {
        let mut own = variables_in_scope(&GraphPattern::Bgp { patterns: vec![triple.clone()] });
        match groups.last_mut().filter(|_| !known.is_disjoint(&own)) {
            Some(group) => group.push(triple),
            None => groups.push(vec![triple]),
        }
        known.append(&mut own);
    }
    groups.into_iter().map(|patterns| GraphPattern::Bgp { patterns }).reduce(join).unwrap_or_default()
}

/// Balances a chain of `||` or `&&`. The optimiser turns `IN` into one that may be too deep for recursion.
fn balance(expression: &mut Expression) {
    let is_or = matches!(expression, Expression::Or(..));
    let (mut first, mut rest) = (std::mem::replace(expression, Literal::from(true).into()), Vec::new());
    loop {
        match (first, is_or) {
            (Expression::Or(left, right), true) | (Expression::And(left, right), false) => {
                rest.push(*right);
                first = *left;
            }
            (other, _) => break rest.push(other),
        }
    }
    let operator = if is_or { Expression::Or } else { Expression::And };
    if let Some(tree) = rest.into_iter().rev().tree_reduce(|left, right| operator(left.into(), right.into()))
    {
        *expression = tree;
    }
}

/// Wraps a pattern so that it gives no more rows after cancellation.
///
/// The optimiser would move a plain `FILTER`, but not a `BIND`. This one is unbound until cancellation.
fn checked(pattern: GraphPattern, number: usize) -> GraphPattern {
    let variable = hidden_variable("cancellation", number);
    let expression = Expression::FunctionCall(Function::Custom(STOPPED.into()), Vec::new());
    let marked = GraphPattern::Extend { inner: Box::new(pattern), variable: variable.clone(), expression };
    filter(marked, Expression::Not(Box::new(Expression::Bound(variable))))
}

/// The outermost projection names the answer's columns, so it gets no check.
fn add_checks(node: Node<'_>, is_outermost: bool, count: &mut usize) {
    match node {
        Node::Pattern(pattern) => {
            if let GraphPattern::Bgp { patterns: triples } = pattern
                && triples.len() > 2
            {
                *pattern = with_products_as_joins(take(triples));
            }
            let is_projection = matches!(pattern, GraphPattern::Project { .. });
            let (is_checked, skipped) = match pattern {
                // This is how Oxigraph writes an `OPTIONAL` that it runs once for each row.
                GraphPattern::LeftJoin { left, .. } if **left == GraphPattern::default() => (false, 1),
                GraphPattern::Join { .. } | GraphPattern::LeftJoin { .. } | GraphPattern::Values { .. } => {
                    (true, 0)
                }
                GraphPattern::Bgp { patterns } => (patterns.is_empty(), 0),
                _ => (is_projection && !is_outermost, 0),
            };
            for child in Node::Pattern(pattern).children().into_iter().skip(skipped) {
                add_checks(child, is_outermost && !is_projection, count);
            }
            if is_checked {
                *count += 1;
                *pattern = checked(take(pattern), *count);
            }
        }
        Node::Expression(expression) => {
            balance(expression);
            for child in Node::Expression(expression).children() {
                add_checks(child, false, count);
            }
            let check_length = |texts| Expression::FunctionCall(Function::Custom(CHECK_LENGTH.into()), texts);
            match expression {
                Expression::FunctionCall(Function::Concat, parts) => {
                    *parts = take(parts).into_iter().map(|part| check_length(vec![part])).collect();
                }
                Expression::FunctionCall(Function::Replace, arguments) => {
                    if let [text, _, replacement, ..] = &mut arguments[..] {
                        *text = check_length(vec![text.clone(), replacement.clone()]);
                    }
                }
                _ => {}
            }
        }
    }
}
