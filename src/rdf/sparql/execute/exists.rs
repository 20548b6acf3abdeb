//! Evaluates `EXISTS` for a whole batch at once, and only once for each combination of its variables.

use std::cell::Cell;
use std::rc::Rc;

use super::batch::Numbering;
use super::{Batch, Context, Flow, Halt, Pipeline, Slot, Step};
use crate::rdf::index::TermId;

pub struct Exists {
    source: Pipeline,
    /// The variables that it reads from its input.
    slots: Vec<Slot>,
    /// A hidden variable that tells which input row an output comes from.
    row: Slot,
}

/// The rows that have a solution so far. Joins look for no more matches of those.
#[derive(Clone)]
pub struct Progress {
    pub slot: Slot,
    found: Rc<[Cell<bool>]>,
}

impl Progress {
    pub fn is_found(&self, row: TermId) -> bool {
        self.found[row.0 as usize].get()
    }
}

impl Exists {
    pub fn new(mut source: Pipeline, slots: Vec<Slot>, row: Slot) -> Self {
        if let Some(Step::Scan(last)) = source.0.last_mut() {
            last.stops_at_first = !last.repeats_a_variable();
        }
        Self { source, slots, row }
    }

    pub fn evaluate(&self, context: &Context, input: &Batch) -> Flow<Vec<TermId>> {
        let (numbers, firsts) = Numbering::new(context).insert(&input.columns(&self.slots), input.len);
        let mut distinct = input.take(&firsts);
        distinct.project(&self.slots);
        let (found, mut left) = (Rc::from(vec![Cell::new(false); firsts.len()]), firsts.len());
        let progress = Progress { slot: self.row, found };
        let outer = context.exists.replace(Some(progress.clone()));
        let ended = self.source.run(context, distinct.numbered(self.row), &mut |batch| {
            let rows = batch.column(self.row);
            left -= rows.iter().filter(|row| !progress.found[row.0 as usize].replace(true)).count();
            if left == 0 { Err(Halt::Enough) } else { Ok(()) }
        });
        context.exists.replace(outer);
        match ended {
            Err(failed @ Halt::Failed(_)) => Err(failed),
            _ => Ok(numbers.into_iter().map(|number| progress.is_found(TermId(number)).into()).collect()),
        }
    }
}
