//! A planned query, and its answer in each form: rows of ids, triples, or Oxigraph's iterators.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use itertools::Itertools;
use oxigraph::model::{BlankNode, Term, Triple, Variable};
use oxigraph::sparql::{QueryEvaluationError, QueryResults, QuerySolutionIter, QueryTripleIter};
use rustc_hash::FxHashSet;
use spargebra::Query::{Ask, Construct, Describe, Select};
use spargebra::algebra::GraphPattern;
use spargebra::term::{TermPattern, TriplePattern};

use super::algebra::{hidden_variable, variables_in_scope};
use super::execute::{Batch, Context, Flow, Halt, Pipeline, Position, Slot};
use super::plan::Planner;
use super::{Cancellation, Error};
use crate::base::error::Damage;
use crate::base::limits;
use crate::rdf::index::{ANY, Dictionary, Fact, Index, TermId, Terms};

/// A query that is ready to run once.
pub struct Prepared {
    context: Context,
    pipeline: Pipeline,
    pub form: Form,
}

pub enum Form {
    Select(Vec<Variable>, Vec<Slot>),
    Ask,
    /// A template, in which a blank node is a constant that each solution replaces.
    Construct(Vec<[Position; 3]>),
    /// The slots of the nodes to describe, and the steps that lead from a node to its triples.
    Describe(Vec<Slot>, Pipeline, [Slot; 3]),
}

/// Some rows of a `SELECT`.
pub struct Rows<'a> {
    pub len: usize,
    pub columns: Vec<&'a [TermId]>,
    pub terms: &'a Terms,
}

impl Rows<'_> {
    pub fn row(&self, row: usize) -> Result<Vec<Option<Term>>, Damage> {
        let term = |id| (id != ANY).then(|| self.terms.get(id).map(|term| term.into_owned())).transpose();
        self.columns.iter().map(|column| term(column[row])).collect()
    }
}

impl Prepared {
    pub fn new(query: spargebra::Query, index: Index, cancellation: Cancellation) -> Flow<Self> {
        let (context, from) = (Context::new(index, cancellation), query.dataset().cloned());
        let mut planner = Planner::new(&context, query.base_iri().cloned());
        let (form, pattern) = match query {
            Select { pattern, .. } => {
                let mut variables = Vec::new();
                pattern.on_in_scope_variable(|variable| variables.push(variable.clone()));
                let slots = variables.iter().map(|variable| planner.slot(variable)).collect();
                (Form::Select(variables, slots), pattern)
            }
            Ask { pattern, .. } => {
                (Form::Ask, GraphPattern::Slice { inner: pattern.into(), start: 0, length: Some(1) })
            }
            Construct { template, pattern, .. } => {
                let terms = template.into_iter().flat_map(|it| [it.subject, it.predicate.into(), it.object]);
                let positions: Vec<Position> = terms.map(|term| planner.position(&term)).try_collect()?;
                (Form::Construct(positions.as_chunks().0.to_vec()), pattern)
            }
            Describe { pattern, .. } => {
                let nodes =
                    variables_in_scope(&pattern).iter().map(|variable| planner.slot(variable)).collect();
                let variables = [0, 1, 2].map(|position| hidden_variable("described", position));
                let [subject, predicate, object] = variables.clone();
                let triple = TriplePattern {
                    subject: TermPattern::from(subject),
                    predicate: predicate.into(),
                    object: object.into(),
                };
                let triples = planner.plan(GraphPattern::Bgp { patterns: vec![triple] }, from.as_ref())?;
                (Form::Describe(nodes, triples, variables.map(|variable| planner.slot(&variable))), pattern)
            }
        };
        let pipeline = planner.plan(pattern, from.as_ref())?;
        Ok(Self { context, pipeline, form })
    }

    pub fn has_solution(&self) -> Flow<bool> {
        let mut found = 0;
        self.rows(|rows| {
            found += rows.len;
            Ok(())
        })?;
        Ok(found > 0)
    }

    pub fn rows(&self, mut take: impl FnMut(Rows<'_>) -> Flow) -> Flow {
        let slots = if let Form::Select(_, slots) = &self.form { &slots[..] } else { &[] };
        self.pipeline.run(&self.context, Batch::unit(), &mut |batch| {
            let (columns, terms) = (batch.columns(slots), &self.context.terms.borrow());
            take(Rows { len: batch.len, columns: columns.iter().map(|column| &column[..]).collect(), terms })
        })
    }

    /// Each triple of a `CONSTRUCT` or `DESCRIBE`, once.
    pub fn triples(&self, mut take: impl FnMut(Triple) -> Flow) -> Flow {
        let context = &self.context;
        let (mut facts, mut nodes) = (FxHashSet::default(), FxHashSet::default());
        let mut memory = context.cancellation.reserve(0);
        self.pipeline.run(context, Batch::unit(), &mut |batch| {
            match &self.form {
                Form::Construct(template) => self.construct(template, &batch, &mut facts, &mut take)?,
                Form::Describe(slots, triples, positions) => {
                    let mut pending = batch.columns(slots).concat();
                    while {
                        pending.retain(|&node| node.is_resource() && nodes.insert(node));
                        !pending.is_empty()
                    } {
                        let subjects =
                            Batch::new(pending.len(), [(positions[0], std::mem::take(&mut pending))]);
                        let (found, _memory) = triples.collect(context, subjects)?;
                        let columns = found.columns(positions);
                        pending.extend(columns[2].iter().filter(|object| object.is_blank()));
                        for fact in
                            (0..found.len).map(|row| [0, 1, 2].map(|at| columns[at][row])).sorted_unstable()
                        {
                            context.terms.borrow().triple(fact)?.map_or(Ok(()), &mut take)?;
                        }
                    }
                }
                _ => {}
            }
            memory.resize(facts.capacity() * size_of::<Fact>() + nodes.capacity() * size_of::<TermId>());
            Ok(())
        })
    }

    fn construct(
        &self,
        template: &[[Position; 3]],
        batch: &Batch,
        seen: &mut FxHashSet<Fact>,
        take: &mut impl FnMut(Triple) -> Flow,
    ) -> Flow {
        let (terms, mut fresh) = (self.context.terms.borrow(), HashMap::<TermId, BlankNode>::new());
        for row in 0..batch.len {
            fresh.clear();
            for positions in template {
                let ids = positions.map(|position| match position {
                    Position::Constant(id) => id,
                    Position::Variable(slot) => batch.get(slot).map_or(ANY, |column| column[row]),
                });
                let is_fresh = positions.map(|it| matches!(it, Position::Constant(id) if id.is_blank()));
                if ids.contains(&ANY) || !is_fresh.contains(&true) && !seen.insert(ids) {
                    continue;
                }
                let mut term = |at: usize| match is_fresh[at] {
                    true => Ok(fresh.entry(ids[at]).or_default().clone().into()),
                    false => terms.get(ids[at]).map(|term| term.into_owned()),
                };
                Triple::from_terms(term(0)?, term(1)?, term(2)?).map_or(Ok(()), &mut *take)?;
            }
        }
        Ok(())
    }
}

/// Runs a query on a thread of its own, which stays one step ahead of the reader and ends with it.
pub fn iterate(
    prepare: impl FnOnce() -> Flow<Prepared> + Send + 'static,
) -> Result<QueryResults<'static>, Error> {
    enum Start {
        Solutions(Arc<[Variable]>, Receiver<Vec<Result<Vec<Option<Term>>, QueryEvaluationError>>>),
        Graph(Receiver<Result<Triple, QueryEvaluationError>>),
        Boolean(bool),
    }
    const AHEAD: usize = 256;
    let (start, started) = sync_channel(1);
    let failure = |halt: Halt| match halt.into_error() {
        Error::Evaluation(error) => error,
        other => QueryEvaluationError::Unexpected(other.into()),
    };
    let work = move || -> Option<()> {
        let prepared = prepare().map_err(|halt| start.send(Err(halt))).ok()?;
        match &prepared.form {
            Form::Ask => start.send(prepared.has_solution().map(Start::Boolean)).ok(),
            Form::Select(variables, _) => {
                let (sender, receiver) = sync_channel(1);
                start.send(Ok(Start::Solutions(variables[..].into(), receiver))).ok()?;
                let ended = prepared.rows(|rows| {
                    (0..rows.len).step_by(AHEAD).try_for_each(|first| {
                        let chunk = (first..rows.len.min(first + AHEAD))
                            .map(|row| rows.row(row).map(Ok))
                            .try_collect()?;
                        sender.send(chunk).map_err(|_| Halt::Enough)
                    })
                });
                sender.send(vec![Err(failure(ended.err()?))]).ok()
            }
            _ => {
                let (sender, receiver) = sync_channel(AHEAD);
                start.send(Ok(Start::Graph(receiver))).ok()?;
                let ended = prepared.triples(|triple| sender.send(Ok(triple)).map_err(|_| Halt::Enough));
                sender.send(Err(failure(ended.err()?))).ok()
            }
        }
    };
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work)?;
    // A panic in the query must not look like the end of its answer.
    let mut thread = Some(thread);
    let mut join = move || thread.take().and_then(|thread| crate::base::sync::joined(thread.join()));
    let Ok(start) = started.recv() else {
        join();
        return Err(QueryEvaluationError::Cancelled.into());
    };
    fn then<T>(mut join: impl FnMut() -> Option<()>) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || join().and(None))
    }
    Ok(match start.map_err(Halt::into_error)? {
        Start::Boolean(value) => value.into(),
        Start::Solutions(variables, rows) => {
            QuerySolutionIter::from_tuples(variables, rows.into_iter().flatten().chain(then(join))).into()
        }
        Start::Graph(triples) => QueryTripleIter::new(triples.into_iter().chain(then(join))).into(),
    })
}
