//! `GROUP BY` and the aggregates.

use std::cmp::Ordering;

use oxigraph::model::{Literal, Term, TermRef};

use super::batch::{Column, Numbering, gather};
use super::expression::compare_inline;
use super::sort::emit;
use super::sum::Sum;
use super::{Batch, Context, Expression, Flow, Pipeline, Sink, Slot};
use crate::rdf::index::{ANY, Dictionary, TermId};
use crate::rdf::sparql::cancel::Reservation;
use crate::rdf::sparql::sort_key::SortKey;

/// What the state of one aggregate in one group takes, at most.
const STATE_BYTES: usize = 48;

pub struct Group {
    pub source: Pipeline,
    pub keys: Vec<Slot>,
    pub aggregates: Vec<Aggregate>,
    /// The variable that holds the active graph, which the groups keep.
    pub graph: Option<Slot>,
}

pub struct Aggregate {
    pub slot: Slot,
    pub function: Function,
    /// One, except for `COUNT(*)`: none, or with `DISTINCT` every variable.
    pub arguments: Vec<Expression>,
    pub is_distinct: bool,
}

#[derive(Clone)]
pub enum Function {
    CountRows,
    Count,
    Sum,
    Average,
    /// `MIN` or `MAX`, by how a better value compares with the best so far.
    Extreme(Ordering),
    Sample,
    /// With its separator.
    Concatenate(String),
}

impl Group {
    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let graph = self.graph.map(|slot| (slot, input.column(slot)[0]));
        // Without keys there is one group, even of no rows.
        let mut groups = Batch::new(usize::from(self.keys.is_empty()), []);
        let (mut numbering, mut memory) = (Numbering::new(context), context.cancellation.reserve(0));
        let mut states: Vec<_> = self.aggregates.iter().map(|it| State::new(it, context)).collect();
        self.source.run(context, input, &mut |batch| {
            let numbers = if self.keys.is_empty() {
                vec![0; batch.len]
            } else {
                let columns = batch.columns(&self.keys);
                let (numbers, firsts) = numbering.insert(&columns, batch.len);
                let keys =
                    self.keys.iter().zip(&columns).map(|(&slot, column)| (slot, gather(column, &firsts)));
                groups.append(Batch::new(firsts.len(), keys));
                numbers
            };
            memory.resize(groups.bytes() + groups.len * states.len() * STATE_BYTES);
            states.iter_mut().try_for_each(|state| state.add(context, &batch, &numbers, groups.len))
        })?;
        let results =
            states.into_iter().map(|state| Ok((state.aggregate.slot, state.finish(context, groups.len)?)));
        let results: Flow<Vec<_>> = results.collect();
        let rows = Vec::from_iter(0..groups.len as u32);
        emit(&groups.bind(results?).bind(graph.map(|(slot, id)| (slot, vec![id; rows.len()]))), &rows, out)
    }
}

/// One aggregate's state in each group. Each function uses one of the lists.
struct State<'a> {
    aggregate: &'a Aggregate,
    seen: Numbering,
    counts: Vec<i64>,
    sums: Vec<Sum>,
    /// With its key, once that was needed.
    best: Vec<(TermId, Option<Box<SortKey>>)>,
    /// With the language, if all parts have the same.
    texts: Vec<Option<(String, Option<String>)>>,
    memory: Reservation,
}

impl<'a> State<'a> {
    fn new(aggregate: &'a Aggregate, context: &Context) -> Self {
        let (counts, sums, best, texts) = Default::default();
        let (seen, memory) = (Numbering::new(context), context.cancellation.reserve(0));
        Self { aggregate, seen, counts, sums, best, texts, memory }
    }

    fn resize(&mut self, groups: usize) {
        match self.aggregate.function {
            Function::CountRows | Function::Count => self.counts.resize(groups, 0),
            Function::Sum | Function::Average => self.sums.resize(groups, Sum::default()),
            Function::Extreme(_) | Function::Sample => self.best.resize(groups, (ANY, None)),
            Function::Concatenate(_) => self.texts.resize(groups, None),
        }
    }

    fn add(&mut self, context: &Context, batch: &Batch, numbers: &[u32], groups: usize) -> Flow {
        self.resize(groups);
        let arguments = self.aggregate.arguments.iter().map(|argument| argument.evaluate(context, batch));
        let (mut columns, mut numbers) = (arguments.collect::<Flow<Vec<Column<'_>>>>()?, numbers.to_vec());
        if self.aggregate.is_distinct {
            columns.push(numbers.iter().copied().map(TermId).collect());
            let (_, firsts) = self.seen.insert(&columns, batch.len);
            (columns[0], numbers) = (gather(&columns[0], &firsts).into(), gather(&numbers, &firsts));
        }
        let values = columns.first().map_or(&[][..], |column| column);
        let mut all = numbers.iter().map(|&number| number as usize).zip(values.iter().copied());
        let mut bound = all.clone().filter(|&(_, id)| id != ANY);
        match &self.aggregate.function {
            Function::CountRows => {
                numbers.chunk_by(u32::eq).for_each(|run| self.counts[run[0] as usize] += run.len() as i64)
            }
            Function::Count => bound.for_each(|(group, _)| self.counts[group] += 1),
            Function::Sum | Function::Average => {
                all.try_for_each(|(group, id)| self.sums[group].add(id, context))?
            }
            Function::Sample => bound.for_each(|(group, id)| self.best[group].0 = id),
            &Function::Extreme(wanted) => {
                bound.try_for_each(|(group, id)| improve(&mut self.best[group], id, wanted, context))?
            }
            Function::Concatenate(separator) => bound.try_for_each(|(group, id)| {
                let added =
                    concatenate(&mut self.texts[group], context.terms.borrow().get(id)?.as_ref(), separator);
                self.memory.grow(added);
                context.check()
            })?,
        }
        Ok(())
    }

    fn finish(mut self, context: &Context, groups: usize) -> Flow<Vec<TermId>> {
        self.resize(groups);
        let id = |term: Option<Term>| Ok(term.map_or(Ok(ANY), |term| context.intern(term))?);
        let count = |count| TermId::integer(count).map_or_else(|| id(Some(Literal::from(count).into())), Ok);
        let text = |text: Option<(String, Option<String>)>| match text.unwrap_or_default() {
            (text, None) => Literal::new_simple_literal(text),
            (text, Some(language)) => Literal::new_language_tagged_literal_unchecked(text, language),
        };
        match self.aggregate.function {
            Function::CountRows | Function::Count => self.counts.into_iter().map(count).collect(),
            Function::Sum => self.sums.into_iter().map(Sum::total).map(id).collect(),
            Function::Average => self.sums.into_iter().map(Sum::mean).map(id).collect(),
            Function::Extreme(_) | Function::Sample => Ok(self.best.into_iter().map(|best| best.0).collect()),
            Function::Concatenate(_) => self.texts.into_iter().map(|it| id(Some(text(it).into()))).collect(),
        }
    }
}

#[inline]
fn improve(
    best: &mut (TermId, Option<Box<SortKey>>),
    id: TermId,
    wanted: Ordering,
    context: &Context,
) -> Flow {
    match compare_inline(id, best.0) {
        Some(order) if order == wanted => *best = (id, None),
        None if best.0 == ANY => *best = (id, None),
        None if id != best.0 => {
            let key = |id| context.terms.borrow().get(id).map(|term| SortKey::from(term.as_ref()));
            let (new, old) = (key(id)?, best.1.take().map_or_else(|| key(best.0).map(Box::new), Ok)?);
            *best = if new.cmp(&old) == wanted { (id, Some(Box::new(new))) } else { (best.0, Some(old)) };
        }
        _ => {}
    }
    Ok(())
}

/// Adds a term's text, and returns the number of new bytes. A blank node has no text.
fn concatenate(all: &mut Option<(String, Option<String>)>, term: TermRef<'_>, separator: &str) -> usize {
    let (text, language) = match term {
        TermRef::NamedNode(node) => (node.as_str(), None),
        TermRef::Literal(literal) => (literal.value(), literal.language()),
        TermRef::BlankNode(_) => return 0,
    };
    match all {
        None => *all = Some((text.to_owned(), language.map(str::to_owned))),
        Some((all, common)) => {
            all.extend([separator, text]);
            common.take_if(|common| language != Some(common));
        }
    }
    separator.len() + text.len()
}
