//! Estimates how many solutions a step has.

use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, Term};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use spargebra::Query;
use spargebra::algebra::{AggregateExpression, GraphPattern, PropertyPathExpression};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::Planner;
use super::step::{Step, variable};
use crate::rdf::sparql::algebra::hidden_variable;
use crate::rdf::sparql::statistics::Cardinality;

/// The cardinality assumed for a predicate when there are no statistics.
const TYPICAL: Cardinality = Cardinality { triples: 100_000.0, subjects: 50_000.0, objects: 2_000.0 };

/// The assumed number of predicates for each subject.
const PREDICATES_PER_SUBJECT: f64 = 10.0;

/// The assumed length of a `+` or `*` path.
const PATH_LENGTH: f64 = 4.0;

/// The estimated solutions of one step.
pub struct Estimate {
    pub rows: f64,
    /// The number of distinct values of each of [`Step::variables`].
    pub distinct: Vec<f64>,
    /// Whether `rows` is an exact count. Otherwise it is an average, which may be very inaccurate.
    pub is_counted: bool,
}

impl Planner<'_> {
    pub(super) fn estimate(&self, step: &Step) -> Estimate {
        match step {
            Step::Values(variables, bindings) => Estimate {
                rows: bindings.len() as f64,
                distinct: vec![bindings.len() as f64; variables.len()],
                is_counted: true,
            },
            Step::Path(subject, path, object) => {
                uniform_estimate(subject, self.path_cardinality(path), object)
            }
            Step::Triple(TriplePattern { subject, predicate, object }) => {
                let NamedNodePattern::NamedNode(predicate) = predicate else {
                    let mut estimate = uniform_estimate(subject, self.graph_cardinality(), object);
                    let position = usize::from(variable(subject).is_some());
                    estimate.distinct.insert(position, PREDICATES_PER_SUBJECT);
                    return estimate;
                };
                let mut estimate = uniform_estimate(subject, self.predicate_cardinality(predicate), object);
                let count = match (subject, object) {
                    (TermPattern::Variable(_), TermPattern::Variable(_)) => self
                        .dataset
                        .statistics
                        .predicate(predicate.as_str())
                        .map(|cardinality| cardinality.triples),
                    (TermPattern::Variable(_), TermPattern::NamedNode(class)) if *predicate == rdf::TYPE => {
                        self.dataset.statistics.members(class.as_str())
                    }
                    _ => None,
                };
                if let Some(count) = count {
                    estimate.resize(count);
                    estimate.is_counted = true;
                }
                estimate
            }
        }
    }

    /// Improves an estimate by counting the step's solutions in the store, up to `cap`.
    pub(super) fn probe(&self, step: &Step, estimate: &mut Estimate, cap: usize) {
        if let Step::Triple(triple) = step
            && let Some(count) = self.count(triple, cap)
        {
            estimate.is_counted = count < cap;
            let floor = if estimate.is_counted { 0.0 } else { estimate.rows };
            estimate.resize(floor.max(count as f64));
        }
    }

    /// A store that cannot be read gives `None` here, and its error when the query runs.
    fn count(&self, triple: &TriplePattern, cap: usize) -> Option<usize> {
        let count = hidden_variable("count", 0);
        let first = GraphPattern::Slice {
            inner: Box::new(Step::Triple(triple.clone()).into()),
            start: 0,
            length: Some(cap),
        };
        let pattern = GraphPattern::Group {
            inner: Box::new(first),
            variables: Vec::new(),
            aggregates: vec![(count.clone(), AggregateExpression::CountSolutions { distinct: false })],
        };
        let query = Query::Select { dataset: None, pattern, base_iri: None };
        let results = self.dataset.evaluate(SparqlEvaluator::new(), query);
        let Ok(QueryResults::Solutions(mut solutions)) = results else {
            return None;
        };
        match solutions.next()?.ok()?.get(&count)? {
            Term::Literal(count) => count.value().parse().ok(),
            _ => None,
        }
    }

    fn graph_cardinality(&self) -> Cardinality {
        let triples = match self.dataset.statistics.triples() {
            0.0 => TYPICAL.triples * PREDICATES_PER_SUBJECT,
            triples => triples,
        };
        let nodes = (triples / PREDICATES_PER_SUBJECT).max(1.0);
        Cardinality { triples, subjects: nodes, objects: nodes }
    }

    fn predicate_cardinality(&self, predicate: &NamedNode) -> Cardinality {
        let unused = Cardinality { triples: 1.0, subjects: 1.0, objects: 1.0 };
        let unknown = if self.dataset.statistics.triples() == 0.0 { TYPICAL } else { unused };
        self.dataset.statistics.predicate(predicate.as_str()).unwrap_or(unknown)
    }

    fn path_cardinality(&self, path: &PropertyPathExpression) -> Cardinality {
        use PropertyPathExpression::*;
        match path {
            NamedNode(predicate) => self.predicate_cardinality(predicate),
            NegatedPropertySet(_) => self.graph_cardinality(),
            Reverse(path) => {
                let Cardinality { triples, subjects, objects } = self.path_cardinality(path);
                Cardinality { triples, subjects: objects, objects: subjects }
            }
            Sequence(a, b) => {
                let (a, b) = (self.path_cardinality(a), self.path_cardinality(b));
                let triples = a.triples * b.triples / a.objects.max(b.subjects);
                Cardinality { triples, subjects: a.subjects, objects: b.objects }
            }
            Alternative(a, b) => {
                let (a, b) = (self.path_cardinality(a), self.path_cardinality(b));
                Cardinality {
                    triples: a.triples + b.triples,
                    subjects: a.subjects.max(b.subjects),
                    objects: a.objects.max(b.objects),
                }
            }
            OneOrMore(path) => {
                let cardinality = self.path_cardinality(path);
                Cardinality { triples: cardinality.triples * PATH_LENGTH, ..cardinality }
            }
            // Every node reaches itself. Scale all three counts, which keeps the rows for each node the
            // same.
            ZeroOrMore(path) | ZeroOrOne(path) => {
                let cardinality = self.path_cardinality(path);
                let scale = (self.graph_cardinality().triples / cardinality.triples.max(1.0)).max(1.0);
                Cardinality {
                    triples: cardinality.triples * PATH_LENGTH * scale,
                    subjects: cardinality.subjects * scale,
                    objects: cardinality.objects * scale,
                }
            }
        }
    }
}

impl Estimate {
    fn resize(&mut self, rows: f64) {
        self.rows = rows;
        match &mut self.distinct[..] {
            [only] => *only = rows,
            several => several.iter_mut().for_each(|distinct| *distinct = distinct.min(rows)),
        }
    }
}

/// Estimates the matches for this subject and object, assuming a uniform distribution.
fn uniform_estimate(subject: &TermPattern, cardinality: Cardinality, object: &TermPattern) -> Estimate {
    let mut estimate = Estimate { rows: cardinality.triples, distinct: Vec::new(), is_counted: false };
    for (term, distinct) in [(subject, cardinality.subjects), (object, cardinality.objects)] {
        match variable(term) {
            Some(_) => estimate.distinct.push(distinct),
            None => estimate.rows /= distinct,
        }
    }
    estimate.resize(estimate.rows);
    estimate
}
