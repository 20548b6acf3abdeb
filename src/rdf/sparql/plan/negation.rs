//! Plans `EXISTS` and `NOT EXISTS`, inside which Oxigraph orders no joins.

use spargebra::algebra::{Expression, GraphPattern};

use super::joins::Demand;
use super::step::Step;
use super::{Planner, Shape, filter_all};
use crate::rdf::sparql::algebra::{Node, Variables, filter, variables_read};

impl Planner<'_> {
    /// Filters `pattern`, with an anti-join for each `NOT EXISTS` where that is equal and cheaper.
    pub(super) fn apply(
        &self,
        mut pattern: GraphPattern,
        shape: &Shape,
        conditions: Vec<Expression>,
        wanted: Option<f64>,
    ) -> GraphPattern {
        let mut kept = Vec::new();
        for mut condition in conditions {
            if let Some(excluded) = self.anti_join(&mut condition, shape, wanted) {
                pattern = GraphPattern::Minus { left: Box::new(pattern), right: Box::new(excluded) };
            } else {
                self.plan_exists(&mut condition, &shape.certain);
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
        shape: &Shape,
        wanted: Option<f64>,
    ) -> Option<GraphPattern> {
        let Expression::Not(negated) = condition else {
            return None;
        };
        let Expression::Exists(pattern) = negated.as_mut() else {
            return None;
        };
        let GraphPattern::Filter { inner, expr } = pattern.as_mut() else {
            return Some(self.hashed(pattern, shape, wanted)?.pattern);
        };
        let read = variables_read(expr)?;
        let plan = self.hashed(inner, shape, wanted)?;
        read.is_subset(&plan.shape.certain).then(|| filter(plan.pattern, expr.clone()))
    }

    /// Orders the joins of each `EXISTS` in an expression, which is evaluated with `bound` known.
    pub(super) fn plan_exists(&self, expression: &mut Expression, bound: &Variables) {
        match expression {
            Expression::Exists(pattern) => self.plan_correlated(pattern, bound),
            _ => {
                for pattern in Node::Expression(expression).patterns() {
                    self.plan_correlated(pattern, bound);
                }
            }
        }
    }

    fn plan_correlated(&self, pattern: &mut GraphPattern, bound: &Variables) {
        if let Some(steps) = Step::all_of(pattern) {
            *pattern = self.join(steps, bound, &Demand::first(Some(0.0))).pattern;
            return;
        }
        match pattern {
            GraphPattern::Filter { inner, expr } => {
                let mut bound_in_filter = bound.clone();
                inner.on_in_scope_variable(|variable| {
                    bound_in_filter.insert(variable.clone());
                });
                self.plan_exists(expr, &bound_in_filter);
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
