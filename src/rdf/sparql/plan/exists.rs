//! Plans `EXISTS` and `NOT EXISTS`, inside which Oxigraph orders no joins.

use spargebra::algebra::{Expression, GraphPattern};

use super::joins::Demand;
use super::step::Step;
use super::{Planner, SolutionInfo, filter_all};
use crate::rdf::sparql::algebra::{Node, Variables, filter, variables_in_scope, variables_read};

impl Planner<'_> {
    /// Filters `pattern`, with an anti-join for each `NOT EXISTS` where that is equal and cheaper.
    pub(super) fn apply(
        &self,
        mut pattern: GraphPattern,
        info: &SolutionInfo,
        conditions: Vec<Expression>,
        wanted: Option<f64>,
    ) -> GraphPattern {
        let mut kept = Vec::new();
        for mut condition in conditions {
            if let Some(excluded) = self.anti_join(&mut condition, info, wanted) {
                pattern = GraphPattern::Minus { left: Box::new(pattern), right: Box::new(excluded) };
            } else {
                self.plan_exists(&mut condition, &info.certain);
                kept.push(condition);
            }
        }
        filter_all(pattern, kept)
    }

    /// The right side of a `MINUS` that does what `condition` does. They are equal when the
    /// pattern shares a variable that is always bound, and filters only on its own variables.
    fn anti_join(
        &self,
        condition: &mut Expression,
        info: &SolutionInfo,
        wanted: Option<f64>,
    ) -> Option<GraphPattern> {
        let Expression::Not(negated) = condition else {
            return None;
        };
        let Expression::Exists(pattern) = negated.as_mut() else {
            return None;
        };
        let GraphPattern::Filter { inner, expr } = pattern.as_mut() else {
            return Some(self.plan_hash_join(pattern, info, wanted)?.pattern);
        };
        let read = variables_read(expr)?;
        let plan = self.plan_hash_join(inner, info, wanted)?;
        read.is_subset(&plan.info.certain).then(|| filter(plan.pattern, expr.clone()))
    }

    /// Orders the joins of each `EXISTS` in an expression, which is evaluated with `bound` known.
    pub(super) fn plan_exists(&self, expression: &mut Expression, bound: &Variables) {
        for pattern in Node::Expression(expression).patterns() {
            self.plan_correlated(pattern, bound);
        }
    }

    fn plan_correlated(&self, pattern: &mut GraphPattern, bound: &Variables) {
        if let Some(steps) = Step::all_of(pattern) {
            *pattern = self.join(steps, bound, &Demand::first(Some(0.0))).pattern;
            return;
        }
        match pattern {
            GraphPattern::Filter { inner, expr } => {
                self.plan_exists(expr, &(bound | &variables_in_scope(inner)));
                self.plan_correlated(inner, bound);
            }
            GraphPattern::Union { left, right } => {
                self.plan_correlated(left, bound);
                self.plan_correlated(right, bound);
            }
            _ => {}
        }
    }
}
