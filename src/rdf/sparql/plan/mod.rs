//! Chooses the order and the method of joins, from the statistics.
//!
//! Oxigraph's planner keeps the order of `LATERAL`, which it runs as nested loops, and joins two
//! subqueries by hashing. A plan is written in those two forms. What is not understood here
//! (`GRAPH`, or a join with a `UNION`) is left to Oxigraph as it stands.

mod estimate;
mod joins;
mod negation;
mod search;
mod step;

use std::mem::take;

use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};

use self::joins::{Demand, Plan, subquery};
use self::step::Step;
use super::Dataset;
use super::algebra::{Node, Variables, filter, pattern_of, variables_read};

/// Rewrites a query into one with the same solutions.
pub fn plan(query: &mut Query, dataset: Dataset<'_>) {
    let rows = matches!(query, Query::Ask { .. }).then_some(1.0);
    Planner { dataset }.visit(pattern_of(query), Demand::first(rows));
}

struct Planner<'a> {
    dataset: Dataset<'a>,
}

/// What is known of a pattern's solutions.
#[derive(Clone, Default)]
struct Shape {
    /// Their estimated number; zero if there is no estimate.
    rows: f64,
    /// Variables that each of them binds.
    certain: Variables,
}

impl Planner<'_> {
    /// Plans a pattern that is evaluated once, with no variable bound from outside.
    fn visit(&self, pattern: &mut GraphPattern, mut demand: Demand) -> Shape {
        if let Some(steps) = Step::all_of(pattern) {
            let plan = self.join(steps, &Variables::new(), &demand);
            *pattern = plan.pattern;
            return plan.shape;
        }
        match pattern {
            GraphPattern::Filter { inner, expr } => {
                let mut conditions = conjuncts(expr.clone());
                demand.filters.extend(conditions.iter_mut().filter_map(narrowed_variables));
                let wanted = demand.rows;
                let shape = self.visit(inner, demand);
                *pattern = self.apply(take(inner), &shape, conditions, wanted);
                shape
            }
            GraphPattern::LeftJoin { left, right, .. } => {
                let wanted = demand.rows;
                let shape = self.visit(left, demand);
                if let Some(plan) = self.hashed(right, &shape, wanted) {
                    *right.as_mut() = subquery(plan.pattern, &plan.shape.certain);
                }
                shape
            }
            GraphPattern::Minus { left, right } => {
                self.visit(right, Demand::first(None));
                self.visit(left, demand)
            }
            GraphPattern::Union { left, right } => {
                let (left, right) = (self.visit(left, demand.clone()), self.visit(right, demand));
                Shape { rows: left.rows + right.rows, certain: &left.certain & &right.certain }
            }
            GraphPattern::Extend { inner, expression, .. } => {
                let shape = self.visit(inner, demand);
                self.plan_exists(expression, &shape.certain);
                shape
            }
            GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => self.visit(inner, demand),
            GraphPattern::OrderBy { inner, .. } => self.visit(inner, Demand::first(None)),
            GraphPattern::Project { inner, variables } => {
                let mut shape = self.visit(inner, Demand::first(demand.rows));
                shape.certain.retain(|variable| variables.contains(variable));
                shape
            }
            GraphPattern::Slice { inner, start, length } => {
                let rows = length.map(|length| length as f64 + *start as f64);
                let mut shape = self.visit(inner, Demand::first(rows));
                shape.rows = shape.rows.min(rows.unwrap_or(f64::MAX));
                shape
            }
            GraphPattern::Group { inner, .. } => {
                self.visit(inner, Demand::first(None));
                Shape::default()
            }
            _ => {
                self.visit_subqueries(pattern);
                Shape::default()
            }
        }
    }

    /// Plans the subqueries of a join that is otherwise Oxigraph's: it evaluates each of them once.
    fn visit_subqueries(&self, pattern: &mut GraphPattern) {
        match pattern {
            GraphPattern::Join { .. } => {
                for side in Node::Pattern(pattern).patterns() {
                    self.visit_subqueries(side);
                }
            }
            GraphPattern::Project { .. } | GraphPattern::Distinct { .. } | GraphPattern::Slice { .. } => {
                self.visit(pattern, Demand::first(None));
            }
            _ => {}
        }
    }

    /// A plan for the whole of `right`, if finding it all costs less than a search for each
    /// solution of `left`. They then share a variable that is always bound.
    fn hashed(&self, right: &GraphPattern, left: &Shape, wanted: Option<f64>) -> Option<Plan> {
        let steps = Step::all_of(right)?;
        let is_connected = steps.iter().flat_map(Step::variables).any(|v| left.certain.contains(v));
        let searches = left.rows.min(wanted.unwrap_or(f64::MAX));
        if !is_connected || searches < 2.0 {
            return None;
        }
        let plan = self.join(steps, &Variables::new(), &Demand::first(None));
        plan.beats(searches).then_some(plan)
    }
}

/// The operands of a chain of `&&`.
fn conjuncts(expression: Expression) -> Vec<Expression> {
    match expression {
        Expression::And(a, b) => [*a, *b].into_iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

/// The variables of a condition that is likely to drop most solutions, as `!=` is not.
fn narrowed_variables(condition: &mut Expression) -> Option<Variables> {
    match condition {
        Expression::Not(_) => None,
        _ => variables_read(condition),
    }
}

/// The solutions of `pattern` for which every condition holds.
fn filter_all(pattern: GraphPattern, conditions: Vec<Expression>) -> GraphPattern {
    let all = conditions.into_iter().reduce(|a, b| Expression::And(Box::new(a), Box::new(b)));
    all.into_iter().fold(pattern, filter)
}
