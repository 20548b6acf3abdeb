//! Plans property paths. As in the specification, `/` is a join, `|` is a union, and the rest are closures.

use oxigraph::model::Variable;
use spargebra::algebra::{Expression as Sparql, GraphPattern, PropertyPathExpression as Path};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::{Plan, Planner, Scope, variable};
use crate::rdf::sparql::algebra::{Node, Variables, hidden_variable};
use crate::rdf::sparql::execute::{ActiveGraph, Closure, Expression, Flow, Pipeline, Position, Step};

fn triple(subject: TermPattern, predicate: impl Into<NamedNodePattern>, object: TermPattern) -> GraphPattern {
    GraphPattern::Bgp { patterns: vec![TriplePattern { subject, predicate: predicate.into(), object }] }
}

/// Whether a path can have no steps.
fn is_nullable(path: &Path) -> bool {
    match path {
        Path::NamedNode(_) | Path::NegatedPropertySet(_) => false,
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => true,
        Path::Reverse(path) | Path::OneOrMore(path) => is_nullable(path),
        Path::Sequence(a, b) => is_nullable(a) && is_nullable(b),
        Path::Alternative(a, b) => is_nullable(a) || is_nullable(b),
    }
}

impl Planner<'_> {
    /// Turns blank nodes into variables, and leaves only closures as paths.
    pub(super) fn normalise(&mut self, pattern: &mut GraphPattern) {
        let name = |term: &mut TermPattern| {
            if let TermPattern::BlankNode(node) = term {
                *term = hidden_variable("blank", node.as_str()).into();
            }
        };
        match pattern {
            GraphPattern::Bgp { patterns } => {
                patterns.iter_mut().flat_map(|it| [&mut it.subject, &mut it.object]).for_each(name)
            }
            GraphPattern::Path { subject, path, object } => {
                [&mut *subject, &mut *object].into_iter().for_each(name);
                *pattern = self.expand(subject.clone(), path.clone(), object.clone());
            }
            _ => Node::Pattern(pattern).patterns().into_iter().for_each(|inner| self.normalise(inner)),
        }
    }

    fn expand(&mut self, subject: TermPattern, path: Path, object: TermPattern) -> GraphPattern {
        match path {
            Path::NamedNode(predicate) => triple(subject, predicate, object),
            Path::Reverse(path) => self.expand(object, *path, subject),
            Path::Sequence(first, second) => {
                let middle = TermPattern::from(self.hidden("node").0);
                let left = self.expand(subject, *first, middle.clone()).into();
                GraphPattern::Join { left, right: self.expand(middle, *second, object).into() }
            }
            Path::Alternative(one, other) => {
                let left = self.expand(subject.clone(), *one, object.clone()).into();
                GraphPattern::Union { left, right: self.expand(subject, *other, object).into() }
            }
            path => GraphPattern::Path { subject, path, object },
        }
    }

    /// One step of a closure.
    pub(super) fn step(&mut self, [subject, object]: [TermPattern; 2], path: &Path) -> GraphPattern {
        match path {
            Path::ZeroOrMore(step) | Path::OneOrMore(step) | Path::ZeroOrOne(step) => {
                self.expand(subject, (**step).clone(), object)
            }
            Path::NegatedPropertySet(excluded) => {
                let predicate = self.hidden("predicate").0;
                let excluded = excluded.iter().cloned().map(Sparql::from).collect();
                let expr = Sparql::Not(Sparql::In(Box::new(predicate.clone().into()), excluded).into());
                GraphPattern::Filter { inner: triple(subject, predicate, object).into(), expr }
            }
            _ => self.expand(subject, path.clone(), object),
        }
    }

    pub(super) fn add_closure(
        &mut self,
        plan: &mut Plan,
        ends: [TermPattern; 2],
        path: Path,
        scope: &Scope,
    ) -> Flow {
        let is_nullable = is_nullable(&path);
        if is_nullable {
            self.bind_graph(plan, scope)?;
        }
        let [subject, object] = ends.clone();
        let pattern = GraphPattern::Path { subject, path: path.clone(), object };
        let variables = ends.each_ref().map(variable);
        // The search starts at the end from which fewer nodes are reached.
        let reaches = self.reach(&path, scope)?.0;
        let cost = |end: usize| {
            let starts =
                variables[end].as_ref().map_or(Some(1.0), |it| plan.rows.estimate.distinct.get(it).copied());
            starts.map_or(f64::MAX, |starts| starts * reaches[end])
        };
        let (start, includes_start) =
            (usize::from(cost(1) < cost(0)), matches!(path, Path::ZeroOrMore(_) | Path::ZeroOrOne(_)));
        let oriented = |from: TermPattern, to: TermPattern| if start == 0 { [from, to] } else { [to, from] };

        if let Some(variable) = &variables[start] {
            let is_given = variables.iter().any(|it| {
                it.as_ref().is_none_or(|it| scope.outer.contains(it) && plan.rows.certain.contains(it))
            });
            let is_node = scope.graph == ActiveGraph::Default && plan.rows.nodes.contains(variable);
            let [other, predicate] = ["node", "predicate"].map(|role| self.hidden(role).0);
            let ends = oriented(variable.clone().into(), other.into());
            let starts = match (is_nullable, ends) {
                (false, ends) => self.step(ends, &path),
                (true, [a, b]) => {
                    let left = triple(a.clone(), predicate.clone(), b.clone()).into();
                    GraphPattern::Union { left, right: triple(b, predicate, a).into() }
                }
            };
            self.add_starts(plan, variable, starts, is_nullable && !is_given && !is_node, scope)?;
        }
        let mut slots = Vec::new();
        for end in [start, 1 - start] {
            slots.push(match self.position(&ends[end])? {
                Position::Variable(slot) => slot,
                Position::Constant(id) => {
                    let slot = self.hidden("node").1;
                    plan.steps.push(Step::Bind(slot, Expression::Constant(id)));
                    slot
                }
            });
        }

        let [(from, step_from), (to, step_to)] = ["from", "to"].map(|role| self.hidden(role));
        let (mut rows, graph) = self.passed_on(&plan.rows, &Variables::new(), scope);
        rows.estimate = rows.estimate.of_one_row();
        rows.estimate.bind(&from);
        rows.bind(from.clone());
        let (outer, mut step) = (rows.possible.clone(), Plan { rows, ..Plan::default() });
        let one_step = self.step(oriented(from.into(), to.into()), &path);
        self.add(&mut step, one_step, &Scope { outer, ..scope.clone() })?;
        self.bind_graph(&mut step, scope)?;
        plan.steps.push(Step::Closure(Closure {
            origin: [&slots[..1], &graph].concat(),
            end: slots[1],
            step: Pipeline(step.steps),
            step_from,
            step_to,
            includes_start,
            repeats: matches!(path, Path::ZeroOrMore(_) | Path::OneOrMore(_)),
        }));
        self.note_join(plan, &pattern, scope)
    }

    /// Binds a path's start to each match of `starts` where it is unbound. With `must_match`, a bound one must
    /// be among them: between two variables, a path of no steps joins only nodes of the graph.
    fn add_starts(
        &mut self,
        plan: &mut Plan,
        start: &Variable,
        starts: GraphPattern,
        must_match: bool,
        scope: &Scope,
    ) -> Flow {
        let (slot, mut branches) = (self.slot(start), Vec::new());
        if plan.rows.possible.contains(start) {
            let mut tests = vec![Step::Filter(Expression::Bound(slot))];
            if must_match {
                let add = |planner: &mut Self, inner: &mut Plan| planner.add(inner, starts.clone(), scope);
                tests.push(Step::Filter(self.exists(plan, &[start.clone()].into(), scope, add)?));
            }
            branches.push(Pipeline(tests));
        }
        if !plan.rows.certain.contains(start) {
            let mut unbound = plan.branch();
            unbound.steps.push(Step::Filter(Expression::Not(Expression::Bound(slot).into())));
            let inner = GraphPattern::Project { inner: starts.into(), variables: vec![start.clone()] }.into();
            self.add(&mut unbound, GraphPattern::Distinct { inner }, scope)?;
            branches.push(Pipeline(unbound.steps));
        }
        plan.steps.push(Step::Union(branches));
        Ok(())
    }
}
