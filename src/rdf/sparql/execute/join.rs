//! Hash joins with `VALUES` and subqueries, and `OPTIONAL`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::batch::{Numbering, RowLists, gather, rows_where};
use super::fanout::Fanout;
use super::{BATCH, Batch, Context, Flow, Pipeline, Sink, Slot};
use crate::rdf::index::TermId;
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

/// Rows, in parts that each bind the same variables.
pub struct HashTable {
    parts: Vec<Part>,
    _memory: Reservation,
}

struct Part {
    rows: Batch,
    /// The rows by each set of variables on which they have been joined.
    indexes: RefCell<FxHashMap<Vec<Slot>, (Numbering, RowLists)>>,
}

impl HashTable {
    pub fn new(rows: Batch, context: &Context) -> Self {
        let (memory, slots) = (
            context.cancellation.reserve(rows.bytes() + rows.len * 2 * size_of::<u32>()),
            Vec::from_iter(rows.slots()),
        );
        let parts =
            rows.split_by_bound(&slots).into_iter().map(|rows| Part { rows, indexes: RefCell::default() });
        Self { parts: parts.collect(), _memory: memory }
    }

    pub fn join(&self, context: &Context, input: Batch, needs_overlap: bool, out: &mut Sink<'_>) -> Flow {
        for (part, input) in self.parts.iter().zip(std::iter::repeat_n(input, self.parts.len())) {
            for input in input.split_by_bound(&Vec::from_iter(part.rows.slots())) {
                let keys: Vec<Slot> = part.rows.slots().filter(|&slot| input.get(slot).is_some()).collect();
                if !(needs_overlap && keys.is_empty()) {
                    part.join(context, &input, &keys, out)?;
                }
            }
        }
        Ok(())
    }
}

impl Part {
    fn join(&self, context: &Context, input: &Batch, keys: &[Slot], out: &mut Sink<'_>) -> Flow {
        let mut indexes = self.indexes.borrow_mut();
        let (numbering, lists) = indexes.entry(keys.to_vec()).or_insert_with(|| {
            let mut numbering = Numbering::new(context);
            let (numbers, firsts) = numbering.insert(&self.rows.columns(keys), self.rows.len);
            (numbering, RowLists::new(&numbers, firsts.len()))
        });
        let bind = |left: Batch, rows: &[u32]| {
            let new = self.rows.slots().filter(|slot| !keys.contains(slot));
            left.bind(new.map(|slot| (slot, gather(&self.rows.column(slot), rows))))
        };
        let mut fanout = Fanout::new(context, input, out, bind);
        for (row, number) in numbering.find(&input.columns(keys), input.len).into_iter().enumerate() {
            if number != Numbering::MISSING {
                fanout.add(row, lists.of(number as usize..number as usize + 1))?;
            }
        }
        fanout.flush()
    }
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
