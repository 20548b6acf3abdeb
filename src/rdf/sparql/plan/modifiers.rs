//! Plans what a `SELECT` does with its solutions: groups, order, projection, `DISTINCT` and `LIMIT`.

use std::cmp::Ordering;
use std::mem::{replace, take};

use oxigraph::sparql::QueryEvaluationError;
use spargebra::algebra::{AggregateExpression, AggregateFunction, GraphPattern, OrderExpression};

use super::{Plan, Planner, Scope};
use crate::rdf::sparql::algebra::{Node, always_bound, is_hidden, is_volatile, variables_in_scope};
use crate::rdf::sparql::execute::{ActiveGraph, Aggregate, Expression, Flow, Function, Group, Sort, Step};

/// The size of the first batch, if the first rows may be enough.
const FIRST_BATCH: usize = 128;

impl Planner<'_> {
    /// The plan must have no steps yet. `wanted` is how many of the first rows can be used.
    pub(super) fn add_modifiers(
        &mut self,
        plan: &mut Plan,
        pattern: GraphPattern,
        scope: &Scope,
        wanted: usize,
    ) -> Flow {
        let limited = |is_limited| Scope { is_limited, ..scope.clone() };
        match pattern {
            GraphPattern::Slice { inner, start, length } => {
                let length = length.unwrap_or(usize::MAX);
                self.add_modifiers(
                    plan,
                    *inner,
                    &limited(length < usize::MAX),
                    start.saturating_add(length),
                )?;
                plan.wrap(|source| Step::Slice(source, start, length));
                plan.rows.estimate.limit(length as f64);
            }
            GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
                let slots = self.slots(&variables_in_scope(&inner));
                self.add_modifiers(plan, *inner, scope, usize::MAX)?;
                plan.wrap(|source| Step::Distinct(source, slots));
            }
            GraphPattern::Project { inner, variables } => {
                match *inner {
                    GraphPattern::OrderBy { .. } => self.add_modifiers(plan, *inner, scope, wanted)?,
                    _ => self.add_rows(plan, *inner, scope)?,
                }
                plan.steps.push(Step::Project(self.slots(&variables)));
                plan.rows.estimate.distinct.retain(|variable, _| variables.contains(variable));
            }
            GraphPattern::OrderBy { inner, expression } => {
                self.add(plan, *inner, &limited(false))?;
                let keys = expression.into_iter().map(|key| {
                    let is_descending = matches!(key, OrderExpression::Desc(_));
                    let (OrderExpression::Asc(mut key) | OrderExpression::Desc(mut key)) = key;
                    let (is_volatile, mut key) =
                        (is_volatile(Node::Expression(&mut key)), self.expression(plan, key, scope)?);
                    // A key may be computed more than once, and must not change.
                    if is_volatile {
                        let slot = self.hidden("key").1;
                        plan.steps.push(Step::Bind(slot, replace(&mut key, Expression::Variable(slot))));
                    }
                    Ok((key, is_descending))
                });
                let keys = keys.collect::<Flow<_>>()?;
                plan.wrap(|source| Step::Sort(Sort { source, keys, limit: wanted }));
            }
            GraphPattern::Group { ref inner, ref variables, ref aggregates } => {
                // The filters of `HAVING` are about the groups.
                let having = take(&mut plan.waiting);
                self.add(plan, (**inner).clone(), &limited(false))?;
                let aggregates = aggregates.iter().map(|(variable, aggregate)| {
                    let (function, arguments, is_distinct) =
                        self.aggregate(plan, aggregate.clone(), inner, scope)?;
                    Ok(Aggregate { slot: self.slot(variable), function, arguments, is_distinct })
                });
                let (aggregates, keys) = (aggregates.collect::<Flow<_>>()?, self.slots(variables));
                let graph = if let ActiveGraph::Named(slot) = scope.graph { Some(slot) } else { None };
                plan.wrap(|source| Step::Group(Group { source, keys, aggregates, graph }));
                (plan.rows.certain, plan.rows.possible) =
                    (always_bound(&pattern), variables_in_scope(&pattern));
                (plan.rows.estimate, plan.waiting) = (plan.rows.estimate.grouped(variables), having);
                graph.into_iter().for_each(|slot| plan.rows.bind(self.slots[slot].clone()));
            }
            _ => self.add_rows(plan, pattern, scope)?,
        }
        Ok(())
    }

    fn add_rows(&mut self, plan: &mut Plan, pattern: GraphPattern, scope: &Scope) -> Flow {
        if scope.is_limited {
            self.context.batch_rows.set(FIRST_BATCH);
        }
        self.add(plan, pattern, scope)
    }

    fn aggregate(
        &mut self,
        plan: &mut Plan,
        aggregate: AggregateExpression,
        rows: &GraphPattern,
        scope: &Scope,
    ) -> Flow<(Function, Vec<Expression>, bool)> {
        let (name, argument, is_distinct) = match aggregate {
            AggregateExpression::FunctionCall { name, expr, distinct } => (name, expr, distinct),
            AggregateExpression::CountSolutions { distinct } => {
                let compared = variables_in_scope(rows).into_iter().filter(|it| distinct && !is_hidden(it));
                let arguments = compared.map(|variable| Expression::Variable(self.slot(&variable))).collect();
                return Ok((Function::CountRows, arguments, distinct));
            }
        };
        let function = match name {
            AggregateFunction::Count => Function::Count,
            AggregateFunction::Sum => Function::Sum,
            AggregateFunction::Avg => Function::Average,
            AggregateFunction::Min => Function::Extreme(Ordering::Less),
            AggregateFunction::Max => Function::Extreme(Ordering::Greater),
            AggregateFunction::Sample => Function::Sample,
            AggregateFunction::GroupConcat { separator } => {
                Function::Concatenate(separator.unwrap_or(" ".into()))
            }
            AggregateFunction::Custom(name) => {
                return Err(QueryEvaluationError::UnsupportedCustomFunction(name).into());
            }
        };
        Ok((function, vec![self.expression(plan, argument, scope)?], is_distinct))
    }
}
