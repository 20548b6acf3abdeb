//! Plans one join: estimates its steps, orders them, and writes the order as algebra.

use spargebra::algebra::GraphPattern;

use super::search::{HASH, MAX_HASHED_ROWS, Method, SEEK, Search};
use super::step::Step;
use super::{Planner, SolutionInfo};
use crate::rdf::sparql::algebra::{Variables, join};

/// How the rest of the query uses the solutions of a pattern.
#[derive(Clone)]
pub struct Demand {
    /// How many solutions will be read, if not all.
    pub rows: Option<f64>,
    /// The variables of each filter, which Oxigraph applies as soon as they are bound.
    pub filters: Vec<Variables>,
}

impl Demand {
    /// A demand for the first `rows` solutions, or for all.
    pub fn first(rows: Option<f64>) -> Self {
        Self { rows, filters: Vec::new() }
    }
}

/// A join, with its order and methods fixed.
pub struct Plan {
    pub pattern: GraphPattern,
    pub info: SolutionInfo,
    cost: f64,
    is_counted: bool,
}

impl Plan {
    /// Whether a hash join is certain to cost less than this many index lookups.
    pub fn is_cheaper_than(&self, searches: f64) -> bool {
        self.is_counted
            && self.info.rows <= MAX_HASHED_ROWS
            && self.cost + (self.info.rows + searches) * HASH < searches * SEEK
    }
}

impl Planner<'_> {
    /// Plans a join that is evaluated with the variables of `bound` known.
    pub(super) fn join(&self, steps: Vec<Step>, bound: &Variables, demand: &Demand) -> Plan {
        let estimates = steps.iter().map(|step| self.estimate(step)).collect();
        let mut search = Search::new(&steps, estimates, bound, demand);
        let mut order = search.best();

        // A count that reaches its cap raises the estimated cost, which may justify a longer count.
        let mut caps = vec![0; steps.len()];
        loop {
            let mut probes = search.worth_counting(&order);
            probes.retain(|&(step, cap)| cap > 4 * caps[step]);
            if probes.is_empty() {
                break;
            }
            for (step, cap) in probes {
                self.probe(&steps[step], &mut search.estimates[step], cap);
                caps[step] = cap;
            }
            order = search.best();
        }

        let is_counted = search.estimates.iter().all(|estimate| estimate.is_counted);
        let (pattern, certain) = assemble(steps, &order.joins);
        Plan { pattern, info: SolutionInfo { rows: order.rows, certain }, cost: order.cost, is_counted }
    }
}

/// Builds the algebra for a join order, and returns the variables that it binds.
fn assemble(steps: Vec<Step>, joins: &[(usize, Method)]) -> (GraphPattern, Variables) {
    let mut steps: Vec<_> = steps.into_iter().map(Some).collect();
    let mut bound = Variables::new();
    let mut pattern = None;
    for (step, method) in joins.iter().filter_map(|&(i, method)| Some((steps[i].take()?, method))) {
        let variables: Variables = step.variables().into_iter().cloned().collect();
        pattern = Some(match (pattern, method) {
            (None, _) => step.into(),
            (Some(left), Method::Hash) => join(subquery(left, &bound), subquery(step.into(), &variables)),
            (Some(left), Method::NestedLoop) => {
                GraphPattern::Lateral { left: Box::new(left), right: Box::new(step.into()) }
            }
        });
        bound.extend(variables);
    }
    (pattern.unwrap_or_default(), bound)
}

/// The pattern as a subquery with all its variables, which Oxigraph evaluates once and hashes.
pub fn subquery(pattern: GraphPattern, variables: &Variables) -> GraphPattern {
    GraphPattern::Project { inner: Box::new(pattern), variables: variables.iter().cloned().collect() }
}
