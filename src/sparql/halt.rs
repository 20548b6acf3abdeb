//! Stops a running query from outside.
//!
//! Oxigraph looks at its cancellation token only when it reads the store. So a check is written
//! into every place that can multiply rows or text without reading it.

use std::mem::take;
use std::sync::{Arc, OnceLock};

use oxigraph::model::{Literal, NamedNodeRef, Term};
use oxigraph::sparql::{CancellationToken, SparqlEvaluator};
use spargebra::algebra::{Expression, Function, GraphPattern};

use super::algebra::{Node, filter, hidden_variable};

/// The longest text that `CONCAT` takes, or that `REPLACE` could give.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// Names that no query can call, since an IRI has no space.
const GOES_ON: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape halt: goes on");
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
        add_checks(Node::Pattern(pattern), true, &mut 0);
        let (rows, texts) = (self.clone(), self.clone());
        evaluator
            .with_cancellation_token(self.token.clone())
            .with_custom_function(GOES_ON.into(), move |_| {
                rows.reason().is_none().then(|| Literal::from(true).into())
            })
            .with_custom_function(FITS.into(), move |terms| texts.fits(terms))
    }

    /// The first text, unless the product of all their lengths is too much.
    fn fits(&self, terms: &[Term]) -> Option<Term> {
        let length = |term: &Term| if let Term::Literal(text) = term { text.value().len().max(1) } else { 1 };
        if terms.iter().map(length).fold(1, usize::saturating_mul) > MAX_TEXT_BYTES {
            self.stop(format!("it could build a text of more than {} MB", MAX_TEXT_BYTES >> 20));
        }
        terms.first().filter(|_| self.reason().is_none()).cloned()
    }
}

/// The outermost projection names the answer's columns, so it gets no check.
fn add_checks(node: Node<'_>, is_outermost: bool, count: &mut usize) {
    match node {
        Node::Pattern(pattern) => {
            let is_projection = matches!(pattern, GraphPattern::Project { .. });
            for child in Node::Pattern(pattern).children() {
                add_checks(child, is_outermost && !is_projection, count);
            }
            let reads_no_store = match pattern {
                GraphPattern::Bgp { patterns } => patterns.is_empty(),
                GraphPattern::Values { .. } => true,
                _ => is_projection && !is_outermost,
            };
            if reads_no_store {
                // The optimiser would move a plain filter away; it leaves a binding in its place.
                *count += 1;
                let variable = hidden_variable("halt", *count);
                let expression = Expression::FunctionCall(Function::Custom(GOES_ON.into()), Vec::new());
                let inner = Box::new(take(pattern));
                let marked = GraphPattern::Extend { inner, variable: variable.clone(), expression };
                *pattern = filter(marked, Expression::Bound(variable));
            }
        }
        Node::Expression(expression) => {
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
