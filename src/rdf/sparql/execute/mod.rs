//! Runs a plan over batches of ids.
//!
//! A [`Pipeline`] is a list of steps. Each step takes a [`Batch`] of solutions and pushes batches to the next,
//! so that rows stream, and a `LIMIT` ends the work. Most steps join their input with a pattern.

mod batch;
mod closure;
mod exists;
mod expression;
mod fanout;
mod functions;
mod group;
mod join;
mod scan;
mod sort;
mod sum;

use std::cell::{Cell, RefCell};

use oxigraph::sparql::QueryEvaluationError;

use self::batch::Numbering;
pub use self::batch::{Batch, Slot};
pub use self::closure::Closure;
pub use self::exists::Exists;
pub use self::expression::{Expression, Operator};
pub use self::functions::{Call, input_variable};
pub use self::group::{Aggregate, Function, Group};
pub use self::join::{Join, Optional};
pub use self::scan::{ActiveGraph, Position, Scan};
pub use self::sort::Sort;
use super::cancel::Reservation;
use super::{Cancellation, Error};
use crate::base::error::Damage;
use crate::rdf::index::{Index, TRUE, TermId, Terms};

/// The most rows in a batch.
const BATCH: usize = 16_384;

/// Why a pipeline ends early.
pub enum Halt {
    /// A later step has all the rows that it needs.
    Enough,
    Failed(Box<Error>),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(Box::new(error.into()))
    }
}

impl Halt {
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => *error,
            Self::Enough => QueryEvaluationError::Cancelled.into(),
        }
    }
}

pub type Flow<T = ()> = Result<T, Halt>;

/// Takes the output of a step.
pub type Sink<'a> = dyn FnMut(Batch) -> Flow + 'a;

/// What the steps of one query share.
pub struct Context {
    pub index: Index,
    pub terms: RefCell<Terms>,
    pub cancellation: Cancellation,
    terms_memory: RefCell<Reservation>,
    /// The size of the next batch. It starts small if the query may need only its first rows.
    pub batch_rows: Cell<usize>,
    /// The innermost `EXISTS` that is being evaluated.
    exists: RefCell<Option<exists::Progress>>,
}

impl Context {
    pub fn new(index: Index, cancellation: Cancellation) -> Self {
        Self {
            terms: RefCell::new(Terms::new(index.clone())),
            terms_memory: RefCell::new(cancellation.reserve(0)),
            batch_rows: Cell::new(BATCH),
            exists: RefCell::default(),
            index,
            cancellation,
        }
    }

    pub fn intern(&self, term: impl Into<oxigraph::model::Term>) -> Result<TermId, Damage> {
        self.terms.borrow_mut().intern_value(term.into())
    }

    /// Fails if the query was cancelled.
    pub fn check(&self) -> Flow {
        self.terms_memory.borrow_mut().resize(self.terms.borrow().bytes());
        self.cancellation.reason().map_or(Ok(()), |_| Err(QueryEvaluationError::Cancelled.into()))
    }
}

#[derive(Default)]
pub struct Pipeline(pub Vec<Step>);

pub enum Step {
    Scan(Box<Scan>),
    Closure(Closure),
    Join(Join),
    Optional(Optional),
    Union(Vec<Pipeline>),
    Filter(Expression),
    /// Binds a variable. Where it is bound already, the row stays only if the values agree.
    Bind(Slot, Expression),
    Project(Vec<Slot>),
    // The rest see all rows of their source. Their input is one row.
    Group(Group),
    Sort(Sort),
    Distinct(Pipeline, Vec<Slot>),
    /// The rows from an offset, up to a limit.
    Slice(Pipeline, usize, usize),
}

impl Pipeline {
    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        run(&self.0, context, input, out)
    }

    /// All of its output, with the memory that it takes.
    pub fn collect(&self, context: &Context, input: Batch) -> Flow<(Batch, Reservation)> {
        let (mut all, mut memory) = (Batch::default(), context.cancellation.reserve(0));
        self.run(context, input, &mut |batch| {
            all.append(batch);
            memory.resize(all.bytes());
            Ok(())
        })?;
        Ok((all, memory))
    }
}

fn run(steps: &[Step], context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
    context.check()?;
    match steps {
        _ if input.len == 0 => Ok(()),
        [] => out(input),
        [first, rest @ ..] => {
            let _memory = context.cancellation.reserve(input.bytes());
            first.run(context, input, &mut |batch| run(rest, context, batch, out))
        }
    }
}

impl Step {
    fn run(&self, context: &Context, mut input: Batch, out: &mut Sink<'_>) -> Flow {
        match self {
            Self::Scan(scan) => scan.run(context, input, out),
            Self::Closure(closure) => closure.run(context, input, out),
            Self::Join(join) => join.run(context, input, out),
            Self::Optional(optional) => optional.run(context, input, out),
            Self::Union(branches) => branches.iter().try_for_each(|it| it.run(context, input.clone(), out)),
            Self::Filter(condition) => {
                let rows = batch::rows_where(&condition.evaluate(context, &input)?, |&value| value == TRUE);
                out(input.keep(&rows))
            }
            Self::Bind(slot, expression) => {
                let values = expression.evaluate(context, &input)?.into_owned();
                out(input.bind([(*slot, values)]))
            }
            Self::Project(slots) => {
                input.project(slots);
                out(input)
            }
            Self::Group(group) => group.run(context, input, out),
            Self::Sort(sort) => sort.run(context, input, out),
            Self::Distinct(source, slots) => {
                let mut seen = Numbering::new(context);
                source.run(context, input, &mut |batch| {
                    let (_, firsts) = seen.insert(&batch.columns(slots), batch.len);
                    out(batch.keep(&firsts))
                })
            }
            Self::Slice(_, _, 0) => Ok(()),
            &Self::Slice(ref source, offset, limit) => {
                let (end, mut seen, mut is_full) = (offset.saturating_add(limit), 0, false);
                let ended = source.run(context, input, &mut |batch| {
                    let [from, to] = [offset, end].map(|at| at.saturating_sub(seen).min(batch.len) as u32);
                    seen += batch.len;
                    out(batch.keep(&Vec::from_iter(from..to)))?;
                    is_full = seen >= end;
                    if is_full { Err(Halt::Enough) } else { Ok(()) }
                });
                if is_full { Ok(()) } else { ended }
            }
        }
    }
}
