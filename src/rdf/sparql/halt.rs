//! Stops a running query from outside.
//!
//! Oxigraph looks at its cancellation token only when it reads the store. So a check is written
//! into every place that can multiply rows or text without reading it.

use std::mem::take;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxigraph::sparql::{CancellationToken, SparqlEvaluator};
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::TriplePattern;
use sparopt::Optimizer;

use super::algebra::{Node, Variables, filter, hidden_variable, join};
use crate::base::limits;

/// Names that no query can call, since an IRI has no space.
const STOPPED: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape halt: stopped");
const FITS: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape halt: fits");

/// A switch that ends a query soon. Whatever the query gives once it is thrown must be discarded.
#[derive(Clone, Default)]
pub struct Halt {
    token: CancellationToken,
    reason: Arc<OnceLock<String>>,
}

impl Halt {
    /// Throws the switch. The first reason stays.
    pub fn stop(&self, reason: impl Into<String>) {
        self.reason.get_or_init(|| reason.into());
        self.token.cancel();
    }

    /// Why it was thrown, if it was.
    pub fn reason(&self) -> Option<&str> {
        self.reason.get().map(String::as_str)
    }

    /// Writes the checks into a query's pattern, and gives the evaluator their functions.
    pub(super) fn install(&self, pattern: &mut GraphPattern, evaluator: SparqlEvaluator) -> SparqlEvaluator {
        // No join is moved across a check, so the joins are ordered first.
        match joins(pattern) {
            0 | 1 => {}
            2..=limits::ORDERED_JOINS => {
                *pattern = (&Optimizer::optimize_graph_pattern((&*pattern).into())).into()
            }
            _ => {
                self.stop(format!("it has more than {} joins to put in order", limits::ORDERED_JOINS));
                *pattern = GraphPattern::default();
            }
        }
        add_checks(Node::Pattern(pattern), true, &mut 0);
        let (rows, texts) = (self.clone(), self.clone());
        evaluator
            .with_cancellation_token(self.token.clone())
            .with_custom_function(STOPPED.into(), move |_| rows.reason().map(|_| Literal::from(true).into()))
            .with_custom_function(FITS.into(), move |terms| texts.fits(terms))
    }

    /// The first text, unless the product of all their lengths is too much.
    fn fits(&self, terms: &[Term]) -> Option<Term> {
        let length = |term: &Term| if let Term::Literal(text) = term { text.value().len().max(1) } else { 1 };
        if terms.iter().map(length).fold(1, usize::saturating_mul) > limits::BUILT_TEXT_BYTES {
            self.stop(format!("it could build a text of more than {} MB", limits::BUILT_TEXT_BYTES >> 20));
        }
        terms.first().filter(|_| self.reason().is_none()).cloned()
    }
}

/// How many joins Oxigraph has yet to order.
fn joins(pattern: &mut GraphPattern) -> usize {
    let own = match pattern {
        GraphPattern::Join { .. } => 1,
        GraphPattern::Bgp { patterns } => patterns.len().saturating_sub(1),
        _ => 0,
    };
    own + Node::Pattern(pattern).patterns().into_iter().map(joins).sum::<usize>()
}

/// Makes a join of each place where a triple pattern shares no variable with those before it.
fn with_products_as_joins(triples: Vec<TriplePattern>) -> GraphPattern {
    let (mut groups, mut known) = (Vec::<Vec<TriplePattern>>::new(), Variables::new());
    for triple in triples {
        let (mut own, alone) = (Variables::new(), GraphPattern::Bgp { patterns: vec![triple.clone()] });
        alone.on_in_scope_variable(|variable| _ = own.insert(variable.clone()));
        match groups.last_mut().filter(|_| !known.is_disjoint(&own)) {
            Some(group) => group.push(triple),
            None => groups.push(vec![triple]),
        }
        known.append(&mut own);
    }
    groups.into_iter().map(|patterns| GraphPattern::Bgp { patterns }).reduce(join).unwrap_or_default()
}

/// The optimiser gives `IN` back as a chain of `||`, which may be too long to recurse over.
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

/// The rows of a pattern, until the switch is thrown.
///
/// The optimiser would move a plain filter away. It leaves a binding in its place, and this one binds nothing.
fn checked(pattern: GraphPattern, number: usize) -> GraphPattern {
    let variable = hidden_variable("halt", number);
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
            let fits = |texts| Expression::FunctionCall(Function::Custom(FITS.into()), texts);
            match expression {
                Expression::FunctionCall(Function::Concat, parts) => {
                    *parts = take(parts).into_iter().map(|part| fits(vec![part])).collect();
                }
                Expression::FunctionCall(Function::Replace, arguments) => {
                    if let [text, _, replacement, ..] = &mut arguments[..] {
                        *text = fits(vec![text.clone(), replacement.clone()]);
                    }
                }
                _ => {}
            }
        }
    }
}
