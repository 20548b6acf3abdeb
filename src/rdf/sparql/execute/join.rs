//! Hash joins with `VALUES` and subqueries, and `OPTIONAL`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::batch::{Numbering, RowLists, rows_where};
use super::fanout::Fanout;
use super::{BATCH, Batch, Context, Flow, Pipeline, Sink, Slot};
use crate::rdf::index::{ANY, TermId};
use crate::rdf::sparql::cancel::Reservation;

/// A correlated subquery keeps this many of its answers.
const KEPT_TABLES: usize = 1024;

/// Joins its input with the whole output of another pipeline.
pub struct Join {
    source: Pipeline,
    /// The variables whose values that pipeline starts with. It runs once for each combination.
    correlated: Vec<Slot>,
    /// Whether two rows match only if both bind some variable, as in `MINUS`.
    needs_overlap: bool,
    tables: RefCell<FxHashMap<Vec<TermId>, Rc<HashTable>>>,
}

impl Join {
    pub fn new(source: Pipeline, correlated: Vec<Slot>, needs_overlap: bool) -> Self {
        Self { source, correlated, needs_overlap, tables: RefCell::default() }
    }

    pub fn with_rows(rows: Batch, context: &Context) -> Self {
        let join = Self::new(Pipeline::default(), Vec::new(), false);
        join.tables.borrow_mut().insert(Vec::new(), Rc::new(HashTable::new(rows, context)));
        join
    }

    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let (numbers, firsts) = Numbering::new(context).insert(&input.columns(&self.correlated), input.len);
        let lists = RowLists::new(&numbers, firsts.len());
        for number in 0..firsts.len() {
            let table = self.table(context, input.take(&firsts[number..=number]))?;
            table.join(context, input.take(lists.of(number..number + 1)), self.needs_overlap, out)?;
        }
        Ok(())
    }

    fn table(&self, context: &Context, mut start: Batch) -> Flow<Rc<HashTable>> {
        start.project(&self.correlated);
        let key: Vec<TermId> = start.columns(&self.correlated).iter().map(|column| column[0]).collect();
        if let Some(table) = self.tables.borrow().get(&key) {
            return Ok(table.clone());
        }
        let table = Rc::new(HashTable::new(self.source.collect(context, start)?.0, context));
        let mut tables = self.tables.borrow_mut();
        if tables.len() == KEPT_TABLES {
            tables.clear();
        }
        tables.insert(key, table.clone());
        Ok(table)
    }
}

pub struct HashTable {
    rows: Batch,
    always_bound: Vec<Slot>,
    /// The rows by each set of variables on which they have been joined.
    indexes: RefCell<FxHashMap<Vec<Slot>, (Numbering, RowLists)>>,
    _memory: Reservation,
}

impl HashTable {
    pub fn new(rows: Batch, context: &Context) -> Self {
        let always_bound = rows.slots().filter(|&slot| rows.is_always_bound(slot)).collect();
        let memory = context.cancellation.reserve(rows.bytes() + rows.len * 2 * size_of::<u32>());
        Self { rows, always_bound, indexes: RefCell::default(), _memory: memory }
    }

    pub fn join(&self, context: &Context, input: Batch, needs_overlap: bool, out: &mut Sink<'_>) -> Flow {
        for input in input.split_by_bound(&self.always_bound) {
            let keys: Vec<Slot> = input.slots().filter(|slot| self.always_bound.contains(slot)).collect();
            let mut indexes = self.indexes.borrow_mut();
            let (numbering, lists) = indexes.entry(keys.clone()).or_insert_with(|| {
                let mut numbering = Numbering::new(context);
                let (numbers, firsts) = numbering.insert(&self.rows.columns(&keys), self.rows.len);
                (numbering, RowLists::new(&numbers, firsts.len()))
            });
            let bind = |left: Batch, rows: &[u32]| {
                let right = self.rows.take(rows);
                let kept = (needs_overlap && keys.is_empty()).then(|| overlapping(&left, &right));
                match kept {
                    Some(kept) => left.keep(&kept).bind(right.keep(&kept).into_columns()),
                    None => left.bind(right.into_columns().into_iter().filter(|it| !keys.contains(&it.0))),
                }
            };
            let mut fanout = Fanout::new(context, &input, out, bind);
            for (row, number) in numbering.find(&input.columns(&keys), input.len).into_iter().enumerate() {
                if number != Numbering::MISSING {
                    fanout.add(row, lists.of(number as usize..number as usize + 1))?;
                }
            }
            fanout.flush()?;
        }
        Ok(())
    }
}

/// The rows in which both sides bind some variable.
fn overlapping(left: &Batch, right: &Batch) -> Vec<u32> {
    let pairs: Vec<_> = left.slots().filter_map(|slot| left.get(slot).zip(right.get(slot))).collect();
    let overlaps = |row: usize| pairs.iter().any(|(left, right)| left[row] != ANY && right[row] != ANY);
    (0..left.len as u32).filter(|&row| overlaps(row as usize)).collect()
}

/// Extends each row by a pipeline, or keeps it as it is if that gives nothing.
pub struct Optional {
    pub source: Pipeline,
    /// A hidden variable that tells which input row an output comes from.
    pub row: Slot,
}

impl Optional {
    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let input = input.numbered(self.row);
        let (mut is_matched, mut pending) = (vec![false; input.len], Batch::default());
        // Rows keep their order as far as that is cheap, for those who sort in a subquery.
        let mut emit = |mut batch: Batch| {
            let (origins, mut rows) = (batch.remove(self.row), Vec::from_iter(0..batch.len as u32));
            rows.sort_by_key(|&row| origins[row as usize]);
            out(batch.take(&rows))
        };
        self.source.run(context, input.clone(), &mut |batch| {
            batch.column(self.row).iter().for_each(|row| is_matched[row.0 as usize] = true);
            pending.append(batch);
            if pending.len < BATCH { Ok(()) } else { emit(std::mem::take(&mut pending)) }
        })?;
        pending.append(input.keep(&rows_where(&is_matched, |is_matched| !is_matched)));
        emit(pending)
    }
}
