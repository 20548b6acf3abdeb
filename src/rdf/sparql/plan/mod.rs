//! A cost-based planner that chooses the order and the method of joins.
//!
//! `estimate` estimates cardinalities from the statistics, and `search` orders the joins greedily. Oxigraph
//! runs `LATERAL` as a nested-loop join in the written order, and joins two subqueries with a hash join, so
//! a plan is written in those two forms. Other patterns (`GRAPH`, or a join with a `UNION`) are left to
//! Oxigraph's planner.

mod estimate;
mod exists;
mod joins;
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
struct SolutionInfo {
    /// Their estimated number; zero if there is no estimate.
    rows: f64,
    /// Variables that each of them binds.
    certain: Variables,
}

impl Planner<'_> {
    /// Plans a pattern that is evaluated once, with no variable bound from outside.
    fn visit(&self, pattern: &mut GraphPattern, mut demand: Demand) -> SolutionInfo {
        if let Some(steps) = Step::all_of(pattern) {
            let plan = self.join(steps, &Variables::new(), &demand);
            *pattern = plan.pattern;
            return plan.info;
        }
        match pattern {
            GraphPattern::Filter { inner, expr } => {
                let mut conditions = conjuncts(expr.clone());
                demand.filters.extend(conditions.iter_mut().filter_map(selective_variables));
                let wanted = demand.rows;
                let info = self.visit(inner, demand);
                *pattern = self.apply(take(inner), &info, conditions, wanted);
                info
            }
            GraphPattern::LeftJoin { left, right, .. } => {
                let wanted = demand.rows;
                let info = self.visit(left, demand);
                if let Some(plan) = self.plan_hash_join(right, &info, wanted) {
                    *right.as_mut() = subquery(plan.pattern, &plan.info.certain);
                }
                info
            }
            GraphPattern::Minus { left, right } => {
                self.visit(right, Demand::first(None));
                self.visit(left, demand)
            }
            GraphPattern::Union { left, right } => {
                let (left, right) = (self.visit(left, demand.clone()), self.visit(right, demand));
                SolutionInfo { rows: left.rows + right.rows, certain: &left.certain & &right.certain }
            }
            GraphPattern::Extend { inner, expression, .. } => {
                let info = self.visit(inner, demand);
                self.plan_exists(expression, &info.certain);
                info
            }
            GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => self.visit(inner, demand),
            GraphPattern::OrderBy { inner, .. } => self.visit(inner, Demand::first(None)),
            GraphPattern::Project { inner, variables } => {
                let mut info = self.visit(inner, Demand::first(demand.rows));
                info.certain.retain(|variable| variables.contains(variable));
                info
            }
            GraphPattern::Slice { inner, start, length } => {
                let rows = length.map(|length| length as f64 + *start as f64);
                let mut info = self.visit(inner, Demand::first(rows));
                info.rows = info.rows.min(rows.unwrap_or(f64::MAX));
                info
            }
            GraphPattern::Group { inner, .. } => {
                self.visit(inner, Demand::first(None));
                SolutionInfo::default()
            }
            _ => {
                self.visit_subqueries(pattern);
                SolutionInfo::default()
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

    /// A plan for `right` as the build side of a hash join, if that costs less than a lookup for each
    /// solution of `left`. The two must share a variable that is always bound.
    fn plan_hash_join(&self, right: &GraphPattern, left: &SolutionInfo, wanted: Option<f64>) -> Option<Plan> {
        let steps = Step::all_of(right)?;
        let is_connected = steps.iter().flat_map(Step::variables).any(|v| left.certain.contains(v));
        let searches = left.rows.min(wanted.unwrap_or(f64::MAX));
        if !is_connected || searches < 2.0 {
            return None;
        }
        let plan = self.join(steps, &Variables::new(), &Demand::first(None));
        plan.is_cheaper_than(searches).then_some(plan)
    }
}

/// The operands of a chain of `&&`.
fn conjuncts(expression: Expression) -> Vec<Expression> {
    match expression {
        Expression::And(a, b) => [*a, *b].into_iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

/// The variables of a condition that is likely to be selective. A negation, such as `!=`, is not.
fn selective_variables(condition: &mut Expression) -> Option<Variables> {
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
