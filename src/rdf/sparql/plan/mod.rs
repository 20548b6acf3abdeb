//! Turns a query's algebra into a pipeline.
//!
//! A pattern is planned as steps that join it with the rows so far, so that their values narrow its scans.
//! Where SPARQL's scoping forbids that, it is evaluated alone and hash-joined. `order` chooses the order of
//! joins from the index's counts, and each filter runs as soon as its variables are bound.

mod estimate;
mod expressions;
mod graphs;
mod modifiers;
mod order;
mod paths;

use std::collections::BTreeMap;
use std::mem::take;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::{NamedNode, Term, Variable};
use oxiri::Iri;
use spargebra::algebra::{self as sparql, GraphPattern, QueryDataset};
use spargebra::term::{GroundTerm, TermPattern, TriplePattern};

use self::estimate::Estimate;
use self::expressions::Condition;
use super::algebra::{
    Node, Variables, always_bound, hidden_variable, is_volatile, mentioned, variables_in_scope,
};
use super::execute::{
    ActiveGraph, Batch, Context, Expression, Flow, Join, Optional, Pipeline, Position, Scan, Slot, Step,
};
use crate::rdf::index::{ANY, TermId};

pub struct Planner<'a> {
    context: &'a Context,
    slots: IndexSet<Variable>,
    base: Option<Iri<String>>,
    /// The graphs of `FROM NAMED`, if the query has a dataset of its own.
    named: Option<Vec<TermId>>,
    now: oxsdatatypes::DateTime,
}

/// Steps, and what is known of the rows that they give.
#[derive(Default)]
struct Plan {
    steps: Vec<Step>,
    rows: Rows,
    /// The filters of the enclosing groups that have not been applied yet.
    waiting: Vec<Option<Condition>>,
    /// Whether it starts from a single row, as a query does.
    is_root: bool,
}

#[derive(Clone, Default)]
struct Rows {
    certain: Variables,
    possible: Variables,
    /// The variables that hold subjects or objects of the default graph.
    nodes: Variables,
    estimate: Estimate,
}

/// Where a pattern stands in the query.
#[derive(Clone)]
struct Scope {
    graph: ActiveGraph,
    /// The variables that `EXISTS` and `LATERAL` make visible everywhere inside them.
    outer: Variables,
    /// Whether only the first rows may be read.
    is_limited: bool,
}

impl Plan {
    /// An empty plan whose input is this one's output.
    fn branch(&self) -> Self {
        Self { rows: self.rows.clone(), ..Self::default() }
    }

    /// Wraps the steps so far in one that reads all their rows.
    fn wrap(&mut self, step: impl FnOnce(Pipeline) -> Step) {
        self.steps = vec![step(Pipeline(take(&mut self.steps)))];
    }
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a Context, base: Option<Iri<String>>) -> Self {
        Self { context, slots: IndexSet::new(), base, named: None, now: oxsdatatypes::DateTime::now() }
    }

    pub fn plan(&mut self, mut pattern: GraphPattern, from: Option<&QueryDataset>) -> Flow<Pipeline> {
        let ids = |graphs: &[NamedNode]| -> Flow<Vec<TermId>> {
            let ids = graphs.iter().map(|graph| Ok(self.context.intern(graph.clone())?));
            ids.process_results(|ids| ids.sorted().dedup().collect())
        };
        self.named = from.and_then(|from| from.named.as_deref()).map(ids).transpose()?;
        let graph = from.map(|from| ids(&from.default)).transpose()?;
        let graph = graph.map_or(ActiveGraph::Default, |graphs| ActiveGraph::Merge(graphs.into()));
        self.normalise(&mut pattern);
        let mut plan = Plan { is_root: true, ..Plan::default() };
        self.add(&mut plan, pattern, &Scope { graph, outer: Variables::new(), is_limited: false })?;
        Ok(Pipeline(plan.steps))
    }

    pub fn slot(&mut self, variable: &Variable) -> Slot {
        self.slots.insert_full(variable.clone()).0
    }

    fn slots<'v>(&mut self, variables: impl IntoIterator<Item = &'v Variable>) -> Vec<Slot> {
        variables.into_iter().map(|variable| self.slot(variable)).collect()
    }

    fn hidden(&mut self, role: &str) -> (Variable, Slot) {
        let variable = hidden_variable(role, self.slots.len());
        (variable.clone(), self.slot(&variable))
    }

    pub fn position(&mut self, term: &TermPattern) -> Flow<Position> {
        Ok(match Term::try_from(term.clone()) {
            Ok(term) => Position::Constant(self.context.intern(term)?),
            Err(()) => Position::Variable(self.slot(&variable(term).expect("no term"))),
        })
    }

    /// Adds the steps that join the plan's rows with a pattern.
    fn add(&mut self, plan: &mut Plan, mut pattern: GraphPattern, scope: &Scope) -> Flow {
        self.context.check()?;
        if !can_take_bindings(&mut pattern, &(&plan.rows.possible - &scope.outer)) {
            return self.add_subquery(plan, pattern, scope, false);
        }
        match pattern {
            GraphPattern::Bgp { ref patterns } if patterns.len() == 1 => {
                self.add_scan(plan, &patterns[0], scope)?
            }
            GraphPattern::Bgp { .. } | GraphPattern::Join { .. } => {
                for operand in self.ordered(pattern, &plan.rows.estimate, scope)? {
                    self.add(plan, operand, scope)?;
                }
            }
            GraphPattern::Path { subject, path, object } => {
                self.add_closure(plan, [subject, object], path, scope)?
            }
            GraphPattern::Values { ref variables, ref bindings } => {
                let id =
                    |term: &Option<GroundTerm>| term.clone().map_or(Ok(ANY), |it| self.context.intern(it));
                let columns =
                    (0..variables.len()).map(|at| bindings.iter().map(|row| id(&row[at])).collect());
                let columns: Vec<Vec<TermId>> = columns.try_collect()?;
                let rows = Batch::new(bindings.len(), self.slots(variables).into_iter().zip(columns));
                plan.steps.push(Step::Join(Join::with_rows(rows, self.context)));
                self.note_join(plan, &pattern, scope)?;
            }
            GraphPattern::Filter { inner, expr } => self.add_filtered(plan, *inner, Some(expr), scope)?,
            GraphPattern::Extend { inner, variable, expression } => {
                self.add(plan, *inner, scope)?;
                let value = self.expression(plan, expression, scope)?;
                plan.rows.certain.extend(matches!(value, Expression::Constant(_)).then(|| variable.clone()));
                plan.steps.push(Step::Bind(self.slot(&variable), value));
                plan.rows.estimate.bind(&variable);
                plan.rows.possible.insert(variable);
            }
            GraphPattern::LeftJoin { left, right, expression } => {
                self.add(plan, *left, scope)?;
                self.bind_graph(plan, scope)?;
                let mut optional = plan.branch();
                self.add_filtered(&mut optional, *right, expression, scope)?;
                plan.rows.possible = optional.rows.possible;
                plan.rows.estimate.rows = plan.rows.estimate.rows.max(optional.rows.estimate.rows);
                plan.steps.push(Step::Optional(Optional {
                    source: Pipeline(optional.steps),
                    row: self.hidden("row").1,
                }));
            }
            GraphPattern::Union { .. } => {
                let mut branches = Vec::new();
                for pattern in order::branches(pattern.clone()) {
                    let mut branch = plan.branch();
                    self.add(&mut branch, pattern, scope)?;
                    self.bind_graph(&mut branch, scope)?;
                    branches.push(Pipeline(branch.steps));
                }
                plan.steps.push(Step::Union(branches));
                self.note_join(plan, &pattern, scope)?;
            }
            GraphPattern::Minus { left, right } => self.add_minus(plan, *left, *right, scope)?,
            GraphPattern::Lateral { left, right } => {
                let outer = &scope.outer | &variables_in_scope(&left);
                self.add(plan, *left, scope)?;
                self.add(plan, *right, &Scope { outer, ..scope.clone() })?;
            }
            GraphPattern::Graph { name, inner } => self.add_graph(plan, name, *inner, scope)?,
            GraphPattern::Service { .. } => return Err(super::Error::Service.into()),
            GraphPattern::Group { .. }
                if plan.is_root && plan.steps.is_empty() && self.has_graph(plan, scope) =>
            {
                self.add_modifiers(plan, pattern, scope, usize::MAX)?
            }
            _ => self.add_subquery(plan, pattern, scope, false)?,
        }
        self.apply_ready_filters(plan, scope)
    }

    fn add_scan(&mut self, plan: &mut Plan, triple: &TriplePattern, scope: &Scope) -> Flow {
        self.narrow_by_equalities(plan, triple);
        let expected = if scope.is_limited { 0 } else { plan.rows.estimate.rows as usize };
        plan.steps.push(Step::Scan(self.scan(triple, scope, expected)?.into()));
        self.note_join(plan, &GraphPattern::Bgp { patterns: vec![triple.clone()] }, scope)?;
        if scope.graph == ActiveGraph::Default {
            let ends = [&triple.subject, &triple.object].map(variable);
            plan.rows.nodes.extend(ends.into_iter().flatten());
        }
        Ok(())
    }

    fn scan(&mut self, triple: &TriplePattern, scope: &Scope, expected_rows: usize) -> Flow<Scan> {
        let predicate = self.position(&triple.predicate.clone().into())?;
        let triple = [self.position(&triple.subject)?, predicate, self.position(&triple.object)?];
        Ok(Scan::new(triple, &scope.graph, expected_rows))
    }

    /// Records what a join with this pattern does to the rows.
    fn note_join(&mut self, plan: &mut Plan, pattern: &GraphPattern, scope: &Scope) -> Flow {
        plan.rows.estimate = plan.rows.estimate.join(&self.estimate(pattern, scope)?);
        plan.rows.certain.append(&mut always_bound(pattern));
        plan.rows.possible.append(&mut variables_in_scope(pattern));
        if let (ActiveGraph::Named(slot), false) =
            (&scope.graph, matches!(pattern, GraphPattern::Values { .. }))
        {
            plan.rows.bind(self.slots[*slot].clone());
        }
        Ok(())
    }

    /// Evaluates a pattern without the rows so far, and joins the two.
    fn add_subquery(
        &mut self,
        plan: &mut Plan,
        mut pattern: GraphPattern,
        scope: &Scope,
        is_minus: bool,
    ) -> Flow {
        self.bind_graph(plan, scope)?;
        let correlated = &(&mentioned(Node::Pattern(&mut pattern)) & &scope.outer) & &plan.rows.possible;
        let (rows, slots) = self.passed_on(&plan.rows, &correlated, scope);
        let mut inner = Plan {
            rows: Rows { estimate: rows.estimate.of_one_row(), ..rows },
            is_root: true,
            ..Plan::default()
        };
        let is_first = plan.is_root && plan.steps.is_empty() && plan.rows.possible.is_empty() && !is_minus;
        let inner_scope = Scope {
            outer: inner.rows.possible.clone(),
            is_limited: scope.is_limited && is_first,
            ..scope.clone()
        };
        self.add_modifiers(&mut inner, pattern.clone(), &inner_scope, usize::MAX)?;
        inner.steps.push(Step::Project(self.slots(&variables_in_scope(&pattern))));
        if is_first {
            (plan.steps, plan.rows.estimate) = (inner.steps, inner.rows.estimate);
            (plan.rows.certain, plan.rows.possible) = (always_bound(&pattern), variables_in_scope(&pattern));
        } else {
            plan.steps.push(Step::Join(Join::new(Pipeline(inner.steps), slots, is_minus)));
            self.note_join(plan, &pattern, scope)?;
        }
        self.apply_ready_filters(plan, scope)
    }

    /// The rows with just these variables and any that holds the graph, and the slots of those.
    fn passed_on(&mut self, rows: &Rows, variables: &Variables, scope: &Scope) -> (Rows, Vec<Slot>) {
        let mut possible = variables & &rows.possible;
        if let ActiveGraph::Named(slot) = scope.graph {
            possible.insert(self.slots[slot].clone());
        }
        let distinct: BTreeMap<_, _> = rows
            .estimate
            .distinct
            .clone()
            .into_iter()
            .filter(|(variable, _)| possible.contains(variable))
            .collect();
        let estimate = Estimate { rows: rows.estimate.rows, distinct };
        let slots = self.slots(&possible);
        (
            Rows { certain: &rows.certain & &possible, nodes: &rows.nodes & &possible, possible, estimate },
            slots,
        )
    }

    fn add_minus(
        &mut self,
        plan: &mut Plan,
        left: GraphPattern,
        mut right: GraphPattern,
        scope: &Scope,
    ) -> Flow {
        let is_disjoint = variables_in_scope(&left).is_disjoint(&variables_in_scope(&right));
        let always_overlap = !always_bound(&left).is_disjoint(&always_bound(&right));
        self.add(plan, left, scope)?;
        if !is_disjoint {
            let variables = mentioned(Node::Pattern(&mut right));
            let exists = self.exists(plan, &variables, scope, |planner, inner| match always_overlap {
                true => planner.add(inner, right, scope),
                false => planner.add_subquery(inner, right, scope, true),
            })?;
            plan.steps.push(Step::Filter(Expression::Not(exists.into())));
        }
        Ok(())
    }
}

impl Rows {
    fn bind(&mut self, variable: Variable) {
        self.possible.insert(variable.clone());
        self.certain.insert(variable);
    }
}

fn variable(term: &TermPattern) -> Option<Variable> {
    if let TermPattern::Variable(variable) = term { Some(variable.clone()) } else { None }
}

/// Whether the outermost operator of a pattern gives the same solutions if these variables are bound beforehand.
fn can_take_bindings(pattern: &mut GraphPattern, bound: &Variables) -> bool {
    use GraphPattern::*;
    let expression = |it: &mut sparql::Expression| mentioned(Node::Expression(it));
    let (first, read) = match pattern {
        _ if bound.is_empty() => return true,
        Filter { inner, expr: it } | Extend { inner, expression: it, .. } => {
            // A value such as `BNODE()` is made once for each of the pattern's own solutions.
            if is_volatile(Node::Expression(it)) {
                return false;
            }
            (inner, expression(it))
        }
        Minus { left, right } | Lateral { left, right } => (left, mentioned(Node::Pattern(right))),
        LeftJoin { left, right, expression: condition } => {
            (left, &mentioned(Node::Pattern(right)) | &condition.as_mut().map(expression).unwrap_or_default())
        }
        _ => return true,
    };
    (&read & bound).is_subset(&always_bound(first))
}
