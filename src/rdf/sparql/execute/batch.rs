//! Solutions as columns of ids, and the grouping of their rows.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Context;
use crate::rdf::index::{ANY, TermId};
use crate::rdf::sparql::cancel::Reservation;

/// The number of a variable.
pub type Slot = usize;

/// A variable's value in each row, or [`ANY`] where it is unbound.
pub type Column<'a> = Cow<'a, [TermId]>;

/// Some solutions. A variable without a column is unbound in all of them.
#[derive(Clone, Default)]
pub struct Batch {
    pub len: usize,
    columns: Vec<(Slot, Vec<TermId>)>,
}

impl Batch {
    pub fn new(len: usize, columns: impl IntoIterator<Item = (Slot, Vec<TermId>)>) -> Self {
        Self { len, columns: columns.into_iter().collect() }
    }

    /// The one solution that binds nothing.
    pub fn unit() -> Self {
        Self::new(1, [])
    }

    pub fn bytes(&self) -> usize {
        self.len * self.columns.len().max(1) * size_of::<TermId>()
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.columns.iter().map(|column| column.0)
    }

    pub fn get(&self, slot: Slot) -> Option<&[TermId]> {
        self.columns.iter().find(|column| column.0 == slot).map(|column| &column.1[..])
    }

    pub fn column(&self, slot: Slot) -> Column<'_> {
        self.get(slot).map_or_else(|| vec![ANY; self.len].into(), Cow::from)
    }

    pub fn columns(&self, slots: &[Slot]) -> Vec<Column<'_>> {
        slots.iter().map(|&slot| self.column(slot)).collect()
    }

    pub fn project(&mut self, slots: &[Slot]) {
        self.columns.retain(|column| slots.contains(&column.0));
    }

    pub fn remove(&mut self, slot: Slot) -> Vec<TermId> {
        self.columns.extract_if(.., |column| column.0 == slot).next().unwrap_or_default().1
    }

    /// Gives each row its own number as the value of a hidden variable.
    pub fn numbered(mut self, slot: Slot) -> Self {
        self.columns.push((slot, (0..self.len as u32).map(TermId).collect()));
        self
    }

    /// These rows, in this order.
    pub fn take(&self, rows: &[u32]) -> Self {
        Self::new(rows.len(), self.columns.iter().map(|(slot, column)| (*slot, gather(column, rows))))
    }

    /// These rows, which must be in ascending order.
    pub fn keep(self, rows: &[u32]) -> Self {
        if rows.len() == self.len { self } else { self.take(rows) }
    }

    pub fn append(&mut self, other: Self) {
        for (slot, values) in other.columns {
            match self.columns.iter_mut().find(|column| column.0 == slot) {
                Some((_, column)) => column.extend(values),
                None => self.columns.push((slot, [vec![ANY; self.len], values].concat())),
            }
        }
        self.len += other.len;
        self.columns.iter_mut().for_each(|(_, column)| column.resize(self.len, ANY));
    }

    /// Merges each row with that of the new columns, and drops it if they give a variable different values.
    pub fn bind(mut self, columns: impl IntoIterator<Item = (Slot, Vec<TermId>)>) -> Self {
        let mut is_compatible = Vec::new();
        for (slot, values) in columns {
            let Some((_, column)) = self.columns.iter_mut().find(|column| column.0 == slot) else {
                self.columns.push((slot, values));
                continue;
            };
            is_compatible.resize(self.len, true);
            for (old, new, is_compatible) in itertools::izip!(column, values, &mut is_compatible) {
                *is_compatible &= *old == new || *old == ANY || new == ANY;
                *old = new.min(*old);
            }
        }
        if is_compatible.is_empty() { self } else { self.keep(&rows_where(&is_compatible, |&it| it)) }
    }

    /// Splits it into parts, in each of which each of these variables is bound in all rows or has no column.
    pub fn split_by_bound(self, slots: &[Slot]) -> Vec<Self> {
        let mut parts = vec![self];
        for &slot in slots {
            let split = |part: Self| match part.get(slot).filter(|column| column.contains(&ANY)) {
                None => vec![part],
                Some(column) => {
                    let [bound, mut unbound] = [false, true]
                        .map(|wanted| part.take(&rows_where(column, |&id| (id == ANY) == wanted)));
                    unbound.remove(slot);
                    vec![bound, unbound]
                }
            };
            parts = parts.into_iter().flat_map(split).filter(|part| part.len > 0).collect_vec();
        }
        parts
    }
}

pub fn gather<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

pub fn rows_where<T>(values: &[T], is_wanted: impl Fn(&T) -> bool) -> Vec<u32> {
    // Without a branch, because the outcome of a filter cannot be predicted.
    let (mut rows, mut count) = (vec![0; values.len()], 0);
    for (row, value) in (0..).zip(values) {
        rows[count] = row;
        count += usize::from(is_wanted(value));
    }
    rows.truncate(count);
    rows
}

/// Gives each distinct row a number, from 0 in the order of first appearance.
pub struct Numbering {
    /// The first map numbers pairs of the first two columns. Each later one pairs that number with one more.
    maps: Vec<FxHashMap<u64, u32>>,
    memory: Reservation,
}

impl Numbering {
    pub const MISSING: u32 = u32::MAX;

    pub fn new(context: &Context) -> Self {
        Self { maps: Vec::new(), memory: context.cancellation.reserve(0) }
    }

    /// The number of each row, and the rows that were the first to get theirs.
    pub fn insert(&mut self, columns: &[Column<'_>], len: usize) -> (Vec<u32>, Vec<u32>) {
        self.maps.resize_with(columns.len().max(2) - 1, FxHashMap::default);
        let mut firsts = Vec::new();
        let numbers = fold(columns, len, |level, row, key| {
            let is_last = level + 1 == self.maps.len();
            let map = &mut self.maps[level];
            let next = map.len() as u32;
            *map.entry(key).or_insert_with(|| {
                firsts.extend(is_last.then_some(row));
                next
            })
        });
        self.memory.resize(self.maps.iter().map(|map| map.capacity() * 20).sum());
        (numbers, firsts)
    }

    /// The number of each row, or [`Self::MISSING`].
    pub fn find(&self, columns: &[Column<'_>], len: usize) -> Vec<u32> {
        let find = |level: usize, key| self.maps.get(level)?.get(&key).copied();
        fold(columns, len, |level, _, key| find(level, key).unwrap_or(Self::MISSING))
    }
}

fn fold(columns: &[Column<'_>], len: usize, mut number: impl FnMut(usize, u32, u64) -> u32) -> Vec<u32> {
    let mut numbers = columns.first().map_or_else(|| vec![0; len], |it| it.iter().map(|id| id.0).collect());
    for level in 0..columns.len().max(2) - 1 {
        // Equal keys often come in runs, since scans are sorted.
        let (column, mut last) = (columns.get(level + 1).map_or(&[][..], |column| column), None);
        for (row, known) in (0..).zip(&mut numbers) {
            let key = u64::from(column.get(row as usize).map_or(0, |id| id.0)) << 32 | u64::from(*known);
            *known = match last {
                Some((last_key, number)) if last_key == key => number,
                _ => last.insert((key, number(level, row, key))).1,
            };
        }
    }
    numbers
}

/// The rows that have each number.
pub struct RowLists {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl RowLists {
    pub fn new(numbers: &[u32], count: usize) -> Self {
        let (mut starts, mut rows) = (vec![0; count + 1], vec![0; numbers.len()]);
        numbers.iter().for_each(|&number| starts[number as usize] += 1);
        (0..count).for_each(|number| starts[number + 1] += starts[number]);
        for (row, &number) in numbers.iter().enumerate().rev() {
            starts[number as usize] -= 1;
            rows[starts[number as usize] as usize] = row as u32;
        }
        Self { starts, rows }
    }

    pub fn of(&self, numbers: std::ops::Range<usize>) -> &[u32] {
        &self.rows[self.starts[numbers.start] as usize..self.starts[numbers.end] as usize]
    }
}
