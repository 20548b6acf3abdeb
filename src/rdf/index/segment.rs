//! One immutable part of an index: the terms that it adds to the dictionary, and a table in each order.
//!
//! ```text
//! entries | the offset of each entry | a hash table of ids | tables | layout as JSON | its length
//! ```

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use super::checked::{Checked, CheckedWriter};
use super::id::{ANY, TermId, TermKind};
use super::search::{Graphs, Order, Search};
use super::table::{Cursor, Key, KeyPattern, Table, TableWriter, symmetric_difference};
use super::{Toggles, entry};
use crate::base::error::{At, Damage, Result};

pub struct Segment {
    bytes: Checked,
    layout: Layout,
}

#[derive(Default, Serialize, Deserialize)]
struct Layout {
    /// The positions of its terms in the dictionary.
    terms: Range<usize>,
    has_subtyped: bool,
    /// Where the offsets of the entries start, and the hash table.
    offsets: usize,
    slots: usize,
    tables: [Table; 5],
    /// For each predicate of the default graph: its id, and its numbers of facts, subjects and objects.
    predicates: Table,
}

impl Segment {
    pub fn new(bytes: Checked) -> Result<Self, Damage> {
        let end = bytes.len().saturating_sub(size_of::<u64>());
        let layout = serde_json::from_slice(bytes.get(end.saturating_sub(bytes.offset(end)?)..end)?);
        Ok(Self { layout: layout.map_err(|_| bytes.damage("it is not part of an index"))?, bytes })
    }

    pub fn path(&self) -> &Path {
        &self.bytes.path
    }

    pub fn terms(&self) -> Range<usize> {
        self.layout.terms.clone()
    }

    pub fn has_subtyped(&self) -> bool {
        self.layout.has_subtyped
    }

    /// Its terms, facts and quads together.
    pub fn size(&self) -> usize {
        let rows = |order: Order| self.layout.tables[order as usize].rows;
        self.layout.terms.len() + rows(Order::Pso) + rows(Order::Psog)
    }

    pub fn cursor(&self, order: Order) -> Cursor<'_> {
        Cursor::new(&self.bytes, self.layout.tables[order as usize])
    }

    /// A predicate's numbers of facts, subjects and objects.
    pub fn counts(&self, predicate: TermId) -> Result<[u32; 3], Damage> {
        let (mut cursor, mut keys) = (Cursor::new(&self.bytes, self.layout.predicates), Vec::new());
        cursor.start(KeyPattern { mask: Key::MAX << 96, value: Key::from(predicate.0) << 96 });
        cursor.read(&mut keys)?;
        Ok([64, 32, 0].map(|shift| keys.first().map_or(0, |key| (key >> shift) as u32)))
    }

    #[inline]
    pub fn entry(&self, position: usize) -> Result<&str, Damage> {
        let offsets = self.layout.offsets + (position - self.layout.terms.start) * size_of::<u64>();
        let bytes =
            self.bytes.get(self.bytes.offset(offsets)?..self.bytes.offset(offsets + size_of::<u64>())?)?;
        str::from_utf8(bytes).map_err(|_| self.bytes.damage("a term is not in UTF-8"))
    }

    /// The ids among which are those of all terms with this hash.
    pub fn candidates(&self, hash: u32) -> impl Iterator<Item = Result<TermId, Damage>> {
        let ids = probes(hash, slot_count(self.layout.terms.len())).map(|slot| {
            Ok(TermId(u32::from_le_bytes(self.bytes.array(self.layout.slots + slot * size_of::<u32>())?)))
        });
        ids.take_while(|id| !matches!(id, Ok(ANY)))
    }

    pub fn check_terms(&self) -> Result<(), Damage> {
        self.bytes
            .get(0..self.layout.slots + slot_count(self.layout.terms.len()) * size_of::<u32>())
            .map(drop)
    }
}

/// Half of the slots stay empty, so that a search for an unknown term ends soon.
fn slot_count(terms: usize) -> usize {
    2 * terms + 1
}

/// Linear probing.
fn probes(hash: u32, slots: usize) -> impl Iterator<Item = usize> {
    let start = ((u64::from(hash) * slots as u64) >> 32) as usize;
    (start..slots).chain(0..start)
}

/// Writes a segment that has these terms, and the quads of `absorbed` and `toggles` together.
pub fn write<'a>(
    (out, path): (&mut dyn Write, &Path),
    terms: Range<usize>,
    entry_at: impl Fn(usize) -> Result<&'a str, Damage>,
    absorbed: &[Arc<Segment>],
    toggles: &Toggles,
) -> Result<()> {
    let (mut out, mut layout) =
        (CheckedWriter::new(out), Layout { terms: terms.clone(), ..Layout::default() });
    let (mut offsets, mut slots) = (vec![[0; 8]], vec![ANY.0.to_le_bytes(); slot_count(terms.len())]);
    for position in terms {
        let entry = entry_at(position)?;
        out.write(entry.as_bytes()).at(path)?;
        offsets.push((out.position() as u64).to_le_bytes());
        let free = probes(entry::hash(entry), slots.len()).find(|&slot| slots[slot] == ANY.0.to_le_bytes());
        slots[free.expect("an empty slot")] = TermId::new(entry::kind(entry), position).0.to_le_bytes();
        layout.has_subtyped |= entry::kind(entry) == TermKind::Subtyped;
    }
    layout.offsets = out.position();
    out.write(offsets.as_flattened()).at(path)?;
    layout.slots = out.position();
    out.write(slots.as_flattened()).at(path)?;
    drop((offsets, slots));

    let (mut keys, mut counts) = (Vec::new(), PredicateCounts::default());
    for order in Order::ALL {
        sorted_keys(order, toggles, &mut keys);
        let mut table = TableWriter::new(&mut out);
        let mut emit = |keys: &[Key]| {
            counts.add(order, keys);
            table.extend(keys).at(path)
        };
        let (mut older, mut newer, mut merged) = (Search::new(absorbed), &keys[..], Vec::new());
        older.start_in(order, [ANY; 4]);
        while let Some(chunk @ [.., last]) = older.next_keys()? {
            let (among, later) = newer.split_at(newer.iter().take_while(|&key| key <= last).count());
            symmetric_difference(chunk, among, &mut merged);
            emit(&merged)?;
            merged.clear();
            newer = later;
        }
        emit(newer)?;
        layout.tables[order as usize] = table.finish().at(path)?;
    }
    let mut table = TableWriter::new(&mut out);
    layout.predicates = table.extend(&counts.keys()).and_then(|()| table.finish()).at(path)?;

    let layout = serde_json::to_vec(&layout).at(path)?;
    out.write(&[&layout[..], &(layout.len() as u64).to_le_bytes()].concat())
        .and_then(|()| out.finish())
        .at(path)
}

fn sorted_keys(order: Order, toggles: &Toggles, keys: &mut Vec<Key>) {
    keys.clear();
    match order.graphs() {
        Graphs::Default => {
            keys.extend(toggles.default.iter().map(|&[s, p, o]| order.key([s, p, o, TermId(0)])))
        }
        Graphs::Named => keys.extend(toggles.named.iter().map(|&quad| order.key(quad))),
    }
    sort_and_cancel(keys);
}

/// Two toggles of one quad cancel each other.
pub fn sort_and_cancel<T: Copy + Ord + Send>(toggles: &mut Vec<T>) {
    toggles.par_sort_unstable();
    let mut length = 0;
    for next in 0..toggles.len() {
        if length > 0 && toggles[length - 1] == toggles[next] {
            length -= 1;
        } else {
            toggles[length] = toggles[next];
            length += 1;
        }
    }
    toggles.truncate(length);
}

/// Counts facts, subjects and objects as the default graph's tables are written.
#[derive(Default)]
struct PredicateCounts {
    counts: BTreeMap<u32, [u32; 3]>,
    /// The order, and the first two columns, of the last key.
    last: Option<(Order, u64)>,
}

impl PredicateCounts {
    fn add(&mut self, order: Order, keys: &[Key]) {
        for run in keys.chunk_by(|a, b| a >> 96 == b >> 96).filter(|_| order.graphs() == Graphs::Default) {
            let [facts, subjects, objects] = self.counts.entry((run[0] >> 96) as u32).or_default();
            let starts = run.iter().map(|key| Some((order, (key >> 64) as u64)));
            let distinct = starts.filter(|&start| std::mem::replace(&mut self.last, start) != start).count();
            if order == Order::Pso {
                (*facts, *subjects) = (*facts + run.len() as u32, *subjects + distinct as u32);
            } else {
                *objects += distinct as u32;
            }
        }
    }

    fn keys(&self) -> Vec<Key> {
        let key =
            |start: u32, rest: &[u32]| rest.iter().fold(start.into(), |key, &n| key << 32 | Key::from(n));
        self.counts.iter().map(|(&predicate, counts)| key(predicate, counts)).collect()
    }
}
