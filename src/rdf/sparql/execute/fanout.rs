//! Collects the matches of each input row into batches of a bounded size.

use super::exists::Progress;
use super::{BATCH, Batch, Context, Flow, Sink};
use crate::rdf::index::TermId;

/// Inside an `EXISTS`, a row with more matches than this first sees whether those were enough.
const TRIED_FIRST: usize = 32;

pub struct Fanout<'a, 'b, T, F> {
    context: &'a Context,
    input: &'a Batch,
    out: &'a mut Sink<'b>,
    /// Binds the matches in a batch of their input rows.
    bind: F,
    exists: Option<(Progress, &'a [TermId])>,
    size: usize,
    rows: Vec<u32>,
    matches: Vec<T>,
}

impl<'a, 'b, T: Copy, F: FnMut(Batch, &[T]) -> Batch> Fanout<'a, 'b, T, F> {
    pub fn new(context: &'a Context, input: &'a Batch, out: &'a mut Sink<'b>, bind: F) -> Self {
        let exists = context.exists.borrow().clone().and_then(|it| input.get(it.slot).map(|rows| (it, rows)));
        let (rows, matches) = (Vec::with_capacity(input.len), Vec::with_capacity(input.len));
        Self { context, input, out, bind, exists, size: context.batch_rows.get(), rows, matches }
    }

    /// Adds matches of a row, and says whether more of them are wanted.
    #[inline]
    pub fn add(&mut self, row: usize, matches: &[T]) -> Flow<bool> {
        match matches {
            [] => Ok(true),
            &[only] if self.rows.len() + 1 < self.size => {
                self.rows.push(row as u32);
                self.matches.push(only);
                Ok(true)
            }
            _ => self.add_many(row, matches),
        }
    }

    fn add_many(&mut self, row: usize, mut matches: &[T]) -> Flow<bool> {
        let mut quota = if self.exists.is_some() { TRIED_FIRST } else { BATCH };
        while !matches.is_empty() {
            if self.exists.as_ref().is_some_and(|(progress, rows)| progress.is_found(rows[row])) {
                return Ok(false);
            }
            let room = quota.min(self.size - self.rows.len());
            let (now, later) = matches.split_at(room.min(matches.len()));
            self.matches.extend_from_slice(now);
            self.rows.resize(self.matches.len(), row as u32);
            if now.len() == room {
                self.flush()?;
            }
            (matches, quota) = (later, BATCH.min(4 * quota));
        }
        Ok(true)
    }

    pub fn flush(&mut self) -> Flow {
        if self.rows.len() == self.size {
            self.size = BATCH.min(2 * self.context.batch_rows.get());
            self.context.batch_rows.set(self.size);
        }
        let batch = (self.bind)(self.input.take(&self.rows), &self.matches);
        self.rows.clear();
        self.matches.clear();
        (self.out)(batch)
    }
}
