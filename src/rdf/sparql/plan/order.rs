//! Chooses the order of a join's operands: greedily, from each possible start. Costs are in nanoseconds.

use spargebra::algebra::GraphPattern;

use super::{Estimate, Planner, Scope};
use crate::rdf::sparql::execute::Flow;

/// Looking a row up in the index.
const LOOKUP: f64 = 200.0;
/// Reading a triple in a scan, or looking a row up in memory.
const READ: f64 = 5.0;
/// Passing a row on to the next step.
const OUTPUT: f64 = 8.0;
/// Putting a row into a hash table, or reaching a node of a path.
const HASH: f64 = 40.0;

/// With more operands, only the cheapest is tried as the first.
const MAX_STARTS: usize = 12;

/// The patterns that a join is made of.
pub fn operands(pattern: GraphPattern) -> Vec<GraphPattern> {
    match pattern {
        GraphPattern::Bgp { patterns } => {
            patterns.into_iter().map(|it| GraphPattern::Bgp { patterns: vec![it] }).collect()
        }
        GraphPattern::Join { left, right } => [*left, *right].into_iter().flat_map(operands).collect(),
        other => vec![other],
    }
}

/// The patterns that a union is made of.
pub fn branches(pattern: GraphPattern) -> Vec<GraphPattern> {
    match pattern {
        GraphPattern::Union { left, right } => [*left, *right].into_iter().flat_map(branches).collect(),
        other => vec![other],
    }
}

impl Planner<'_> {
    pub(super) fn ordered(
        &mut self,
        join: GraphPattern,
        input: &Estimate,
        scope: &Scope,
    ) -> Flow<Vec<GraphPattern>> {
        let sized = operands(join).into_iter().map(|it| Ok((self.estimate(&it, scope)?, it)));
        let operands: Vec<(Estimate, GraphPattern)> = sized.collect::<Flow<_>>()?;
        let starts = (0..operands.len()).filter(|_| (3..=MAX_STARTS).contains(&operands.len())).map(Some);
        let orders = starts.chain([None]).map(|first| greedy(&operands, input, first));
        let (_, order) = orders.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Ok(order.into_iter().map(|at| operands[at].1.clone()).collect())
    }
}

/// An order and its cost. Cartesian products come last, because they are ruinous when an estimate is too low.
fn greedy(
    operands: &[(Estimate, GraphPattern)],
    input: &Estimate,
    mut first: Option<usize>,
) -> (f64, Vec<usize>) {
    let (mut rows, mut total, mut order) = (input.clone(), 0.0, Vec::new());
    let mut left = Vec::from_iter(0..operands.len());
    loop {
        let is_connected =
            |at: usize| operands[at].0.distinct.keys().any(|it| rows.distinct.contains_key(it));
        let cost = |at: usize| cost(&rows, &operands[at], is_connected(at));
        let is_product = |at: usize| !is_connected(at) && operands[at].0.rows > 1.0;
        let cheapest = || left.iter().copied().min_by_key(|&at| (is_product(at), cost(at).to_bits()));
        let Some(next) = first.take().or_else(cheapest) else { return (total, order) };
        total += cost(next);
        rows = rows.join(&operands[next].0);
        left.retain(|&at| at != next);
        order.push(next);
    }
}

fn cost(input: &Estimate, (operand, pattern): &(Estimate, GraphPattern), is_connected: bool) -> f64 {
    use GraphPattern::*;
    let output = input.rows_with(operand);
    let finding = match pattern {
        // A subquery that comes first streams. Otherwise its rows are hashed.
        Project { .. } | Distinct { .. } | Reduced { .. } | Slice { .. } | Group { .. } | Values { .. } => {
            if input.distinct.is_empty() {
                0.0
            } else {
                (operand.rows + input.rows) * HASH
            }
        }
        Path { .. } => (input.rows + output) * HASH,
        _ if is_connected => (input.rows * LOOKUP).min((operand.rows + input.rows) * READ),
        _ => input.rows * LOOKUP + output * READ,
    };
    finding + output * OUTPUT
}
