//! Estimates how many solutions a pattern has, from the index's counts.

use std::collections::BTreeMap;

use oxigraph::model::Variable;
use spargebra::algebra::{GraphPattern, PropertyPathExpression as Path};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::{Planner, Scope, order, variable};
use crate::rdf::index::Cardinality;
use crate::rdf::sparql::algebra::variables_in_scope;
use crate::rdf::sparql::execute::{ActiveGraph, Flow};

/// The assumed numbers of triples about one node, and of steps in a `+` or `*` path.
const TRIPLES_PER_NODE: f64 = 8.0;
const PATH_LENGTH: i32 = 3;
/// Keeps products of estimates finite.
const MOST_ROWS: f64 = 1e30;

#[derive(Clone)]
pub struct Estimate {
    pub rows: f64,
    /// The number of distinct values of each variable.
    pub distinct: BTreeMap<Variable, f64>,
}

impl Default for Estimate {
    fn default() -> Self {
        Self { rows: 1.0, distinct: BTreeMap::new() }
    }
}

impl Estimate {
    /// The size of a join, if values are spread evenly and the side with fewer has none that the other lacks.
    pub fn rows_with(&self, other: &Self) -> f64 {
        let shared = other
            .distinct
            .iter()
            .filter_map(|(variable, count)| Some(self.distinct.get(variable)?.max(*count)));
        // Less than one row would make every later step look free, whatever its size.
        shared.fold(self.rows * other.rows, |rows, count| rows / count.max(1.0)).clamp(1.0, MOST_ROWS)
    }

    pub fn join(&self, other: &Self) -> Self {
        let mut joined = Self { rows: f64::MAX, distinct: self.distinct.clone() };
        for (variable, &count) in &other.distinct {
            joined
                .distinct
                .entry(variable.clone())
                .and_modify(|known| *known = known.min(count))
                .or_insert(count);
        }
        joined.limit(self.rows_with(other));
        joined
    }

    pub fn limit(&mut self, rows: f64) {
        self.rows = self.rows.min(rows.max(1.0));
        self.distinct.values_mut().for_each(|count| *count = count.min(self.rows));
    }

    pub fn of_one_row(&self) -> Self {
        Self { rows: 1.0, distinct: self.distinct.keys().map(|variable| (variable.clone(), 1.0)).collect() }
    }

    pub fn bind(&mut self, variable: &Variable) {
        self.distinct.entry(variable.clone()).or_insert(self.rows);
    }

    pub fn grouped(&self, keys: &[Variable]) -> Self {
        let mut groups = self.clone();
        groups.distinct.retain(|variable, _| keys.contains(variable));
        groups.limit(groups.distinct.values().product());
        groups
    }
}

impl Planner<'_> {
    pub(super) fn estimate(&mut self, pattern: &GraphPattern, scope: &Scope) -> Flow<Estimate> {
        use GraphPattern::*;
        let mut estimate = match pattern {
            Bgp { patterns } if patterns.len() == 1 => self.estimate_triple(&patterns[0], scope)?,
            Bgp { .. } | Join { .. } => {
                order::operands(pattern.clone()).iter().try_fold(Estimate::default(), |all, operand| {
                    self.estimate(operand, scope).map(|it| all.join(&it))
                })?
            }
            Path { subject, path, object } => {
                let (reaches, nodes) = self.reach(path, scope)?;
                let ends = [subject, object].map(variable);
                let rows = match ends {
                    [Some(_), Some(_)] => MOST_ROWS.min(nodes * reaches[0].min(reaches[1])),
                    [None, _] => reaches[0],
                    _ => reaches[1],
                };
                let counts =
                    ends.into_iter().zip(reaches).filter_map(|(end, reach)| Some((end?, rows / reach)));
                let is_open = subject != object
                    && matches!((subject, object), (TermPattern::Variable(_), TermPattern::Variable(_)));
                Estimate { rows, distinct: counts.filter(|_| is_open).collect() }
            }
            Values { bindings, .. } => Estimate { rows: bindings.len().max(1) as f64, ..Estimate::default() },
            Union { left, right } => {
                let (mut sum, right) = (self.estimate(left, scope)?, self.estimate(right, scope)?);
                sum.rows += right.rows;
                right
                    .distinct
                    .into_iter()
                    .for_each(|(variable, n)| *sum.distinct.entry(variable).or_default() += n);
                sum
            }
            Graph { name, inner } => {
                let graph = match name {
                    NamedNodePattern::NamedNode(name) => {
                        ActiveGraph::Merge([self.context.intern(name.clone())?].into())
                    }
                    NamedNodePattern::Variable(variable) => ActiveGraph::Named(self.slot(variable)),
                };
                self.estimate(inner, &Scope { graph, ..scope.clone() })?
            }
            Group { inner, variables, .. } => self.estimate(inner, scope)?.grouped(variables),
            Slice { inner, length, .. } => {
                let mut estimate = self.estimate(inner, scope)?;
                estimate.limit(length.map_or(f64::MAX, |length| length as f64));
                estimate
            }
            LeftJoin { left: inner, .. }
            | Minus { left: inner, .. }
            | Lateral { left: inner, .. }
            | Filter { inner, .. }
            | Extend { inner, .. }
            | OrderBy { inner, .. }
            | Project { inner, .. }
            | Distinct { inner }
            | Reduced { inner }
            | Service { inner, .. } => self.estimate(inner, scope)?,
        };
        let variables = variables_in_scope(pattern);
        estimate.distinct.retain(|variable, _| variables.contains(variable));
        variables.iter().for_each(|variable| estimate.bind(variable));
        Ok(estimate)
    }

    fn estimate_triple(&mut self, triple: &TriplePattern, scope: &Scope) -> Flow<Estimate> {
        let matches = self.scan(triple, scope, 0)?.estimate(self.context)?.max(1) as f64;
        let ends = [&triple.subject, &triple.object].map(variable);
        let (rows, counts) = match (&triple.predicate, &ends) {
            (NamedNodePattern::NamedNode(predicate), [Some(_), Some(_)]) => {
                let Cardinality { triples, subjects, objects } =
                    self.context.index.cardinality(self.context.intern(predicate.clone())?)?;
                (matches, [subjects, objects].map(|count| (matches * count / triples).max(1.0)))
            }
            (NamedNodePattern::NamedNode(_), _) => (matches, [matches; 2]),
            (_, [Some(_), Some(_)]) => (matches, [matches / TRIPLES_PER_NODE; 2]),
            _ => (TRIPLES_PER_NODE, [TRIPLES_PER_NODE; 2]),
        };
        let mut distinct: BTreeMap<_, _> =
            ends.into_iter().zip(counts).filter_map(|(end, n)| Some((end?, n))).collect();
        if let NamedNodePattern::Variable(predicate) = &triple.predicate {
            distinct.insert(predicate.clone(), TRIPLES_PER_NODE);
        }
        Ok(Estimate { rows, distinct })
    }

    /// How many nodes a closure reaches from a subject and from an object, and from how many it can start.
    pub(super) fn reach(&mut self, path: &Path, scope: &Scope) -> Flow<([f64; 2], f64)> {
        let ends = ["from", "to"].map(|role| self.hidden(role).0);
        let step = self.step(ends.clone().map(Into::into), path);
        let step = self.estimate(&step, scope)?;
        let steps = if matches!(path, Path::OneOrMore(_) | Path::ZeroOrMore(_)) { PATH_LENGTH } else { 1 };
        let reach = |end| {
            (f64::from(steps) * (step.rows / step.distinct[&end]).powi(steps)).min(step.rows + 1.0).max(1.0)
        };
        let is_reflexive = matches!(path, Path::ZeroOrMore(_) | Path::ZeroOrOne(_));
        Ok((
            ends.map(reach),
            if is_reflexive { step.rows.max(self.context.index.term_count() as f64) } else { step.rows },
        ))
    }
}
