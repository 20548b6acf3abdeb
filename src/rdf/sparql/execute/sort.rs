//! `ORDER BY`. Each key becomes a column of ranks, and rows are sorted by those. With a `LIMIT`, the rows that
//! a key excludes are dropped before the next key is computed.

use super::batch::{Numbering, gather, rows_where};
use super::{BATCH, Batch, Context, Expression, Flow, Pipeline, Sink};
use crate::rdf::index::{ANY, Dictionary, TermId};
use crate::rdf::sparql::sort_key::SortKey;

/// What the sort key of one term takes, besides its text.
const KEY_BYTES: usize = 96;

pub struct Sort {
    pub source: Pipeline,
    /// Each with whether it is descending.
    pub keys: Vec<(Expression, bool)>,
    /// How many of the first rows are wanted.
    pub limit: usize,
}

impl Sort {
    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let (mut all, mut memory) = (Batch::default(), context.cancellation.reserve(0));
        self.source.run(context, input, &mut |batch| {
            all.append(batch);
            memory.resize(2 * all.bytes() + all.len * (self.keys.len() + 2) * size_of::<i64>());
            if all.len >= self.limit.saturating_mul(4).max(4 * BATCH) {
                all = all.take(&self.first_rows(context, &all)?);
            }
            Ok(())
        })?;
        emit(&all, &self.first_rows(context, &all)?, out)
    }

    /// Rows with equal keys stay in the order in which they came.
    fn first_rows(&self, context: &Context, batch: &Batch) -> Flow<Vec<u32>> {
        let mut rows = Vec::from_iter(0..batch.len as u32);
        // A row's rank by the keys so far: the number of rows that come before it and its equals.
        let mut places = vec![0_u32; batch.len];
        for (key, is_descending) in &self.keys {
            let mut values = Vec::with_capacity(rows.len());
            for chunk in rows.chunks(BATCH) {
                values.extend_from_slice(&key.evaluate(context, &batch.take(chunk))?);
            }
            // While all rows are still tied, only the first values can lead to the first rows.
            let wanted = if places.last() == Some(&0) { self.limit } else { usize::MAX };
            let ranks = ranks(context, &values, *is_descending, wanted)?;
            let mut order: Vec<(u32, i64, u32)> = itertools::izip!(places, ranks, rows).collect();
            if order.len() > self.limit {
                let &mut (place, rank, _) = order.select_nth_unstable(self.limit.max(1) - 1).1;
                order.retain(|row| (row.0, row.1) <= (place, rank));
            }
            order.sort_unstable();
            context.check()?;
            (rows, places) = (order.iter().map(|row| row.2).collect(), Vec::with_capacity(order.len()));
            for equals in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                places.resize(places.len() + equals.len(), places.len() as u32);
            }
            if places.iter().zip(0..).all(|(&place, position)| place == position) {
                break;
            }
        }
        rows.truncate(self.limit);
        Ok(rows)
    }
}

/// Numbers that compare as the values do in this direction. Those after the first `wanted` may all get the last rank.
fn ranks(context: &Context, values: &[TermId], is_descending: bool, wanted: usize) -> Flow<Vec<i64>> {
    let directed = |rank: i64| if is_descending { !rank } else { rank };
    let inline: [fn(TermId) -> Option<i64>; 2] =
        [TermId::hundredths, |id| id.is_date().then_some(id.0.into())];
    for rank in inline {
        if let Some(ranks) =
            values.iter().map(|&id| if id == ANY { Some(i64::MIN) } else { rank(id) }.map(directed)).collect()
        {
            return Ok(ranks);
        }
    }
    let (numbers, firsts) = Numbering::new(context).insert(&[values.into()], values.len());
    let (terms, mut memory) = (context.terms.borrow(), context.cancellation.reserve(0));
    let (distinct, mut keys) = (gather(values, &firsts), Vec::with_capacity(firsts.len()));
    for number in rows_where(&distinct, |&id| id != ANY) {
        let id = distinct[number as usize];
        let text = id.position().map(|position| terms.entry(position)).transpose()?;
        memory.grow(KEY_BYTES + text.map_or(0, str::len));
        context.check()?;
        keys.push((SortKey::from(terms.get(id)?.as_ref()), number));
    }
    let compare =
        |a: &(SortKey, u32), b: &(SortKey, u32)| if is_descending { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) };
    if keys.len() > wanted {
        let last = keys.select_nth_unstable_by(wanted, compare).1.clone();
        keys.retain(|key| compare(key, &last).is_le());
    }
    keys.sort_unstable_by(compare);
    let mut ranks: Vec<i64> =
        distinct.iter().map(|&id| if id == ANY { directed(i64::MIN) } else { i64::MAX - 1 }).collect();
    for (rank, equals) in (0..).zip(keys.chunk_by(|a, b| a.0 == b.0)) {
        equals.iter().for_each(|&(_, number)| ranks[number as usize] = rank);
    }
    Ok(gather(&ranks, &numbers))
}

/// Pushes these rows of a large batch as batches of the usual size.
pub fn emit(all: &Batch, rows: &[u32], out: &mut Sink<'_>) -> Flow {
    rows.chunks(BATCH).try_for_each(|rows| out(all.take(rows)))
}
