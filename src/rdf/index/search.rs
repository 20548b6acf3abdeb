//! Finds the quads that match a pattern, across the segments of an index.

use std::sync::Arc;

use super::id::{ANY, Quad, TermId};
use super::segment::Segment;
use super::table::{Cursor, Key, KeyPattern, symmetric_difference};
use crate::base::error::Damage;

pub const SUBJECT: usize = 0;
pub const PREDICATE: usize = 1;
pub const OBJECT: usize = 2;
pub const GRAPH: usize = 3;

/// The default graph, or the named graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphs {
    Default,
    Named,
}

/// The order of a table's columns. Those without a G hold the default graph.
///
/// No order starts with the subject: a search for one skips from predicate to predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Pso,
    Pos,
    Psog,
    Posg,
    Gpso,
}

impl Order {
    pub const ALL: [Self; 5] = [Self::Pso, Self::Pos, Self::Psog, Self::Posg, Self::Gpso];

    /// Where a key has the subject, the predicate, the object and the graph.
    fn shifts(self) -> [u32; 4] {
        match self {
            Self::Pso | Self::Psog => [64, 96, 32, 0],
            Self::Pos | Self::Posg => [32, 96, 64, 0],
            Self::Gpso => [32, 64, 0, 96],
        }
    }

    pub fn graphs(self) -> Graphs {
        if matches!(self, Self::Pso | Self::Pos) { Graphs::Default } else { Graphs::Named }
    }

    #[inline]
    pub fn key(self, quad: Quad) -> Key {
        quad.into_iter().zip(self.shifts()).map(|(id, shift)| Key::from(id.0) << shift).sum()
    }

    #[inline]
    pub fn quad(self, key: Key) -> Quad {
        self.shifts().map(|shift| TermId((key >> shift) as u32))
    }

    /// Appends the ids that the keys have at one position of a quad.
    pub fn column(self, keys: &[Key], position: usize, out: &mut Vec<TermId>) {
        // A constant shift compiles to a plain load.
        fn extend<const SHIFT: u32>(keys: &[Key], out: &mut Vec<TermId>) {
            out.extend(keys.iter().map(|key| TermId((key >> SHIFT) as u32)));
        }
        [extend::<0>, extend::<32>, extend::<64>, extend::<96>][self.shifts()[position] as usize / 32](
            keys, out,
        )
    }

    fn pattern(self, quad: Quad) -> KeyPattern {
        let mask = self.key(quad.map(|id| if id == ANY { TermId(0) } else { ANY }));
        KeyPattern { mask, value: self.key(quad) & mask }
    }
}

/// A search that can be started again and again. Its matches come in sorted chunks.
pub struct Search<'a> {
    segments: &'a [Arc<Segment>],
    order: Order,
    /// The cursors of each order that has been used.
    parts: [Vec<Part<'a>>; 5],
    merged: Vec<Key>,
    scratch: Vec<Key>,
}

/// The matches in one segment.
struct Part<'a> {
    cursor: Cursor<'a>,
    keys: Vec<Key>,
    taken: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(segments: &'a [Arc<Segment>]) -> Self {
        Self {
            segments,
            order: Order::Pso,
            parts: Default::default(),
            merged: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Starts a search in the order that suits the pattern. For the default graph, its graph is [`ANY`].
    pub fn start(&mut self, graphs: Graphs, pattern: Quad) -> Result<Order, Damage> {
        let order = self.best_order(graphs, pattern)?;
        self.start_in(order, pattern);
        Ok(order)
    }

    pub fn start_in(&mut self, order: Order, pattern: Quad) {
        self.order = order;
        let pattern = order.pattern(pattern);
        for part in self.parts(order) {
            part.cursor.start(pattern);
            part.keys.clear();
            part.taken = 0;
        }
    }

    fn best_order(&mut self, graphs: Graphs, pattern: Quad) -> Result<Order, Damage> {
        let [subject, _, object, graph] = pattern.map(|id| id != ANY);
        Ok(match (graphs, object && !subject, graph) {
            (Graphs::Default, false, _) => Order::Pso,
            (Graphs::Default, true, _) => Order::Pos,
            (Graphs::Named, false, false) => Order::Psog,
            (Graphs::Named, true, false) => Order::Posg,
            (Graphs::Named, true, true)
                if self.count(Order::Posg, pattern)? < self.count(Order::Gpso, pattern)? =>
            {
                Order::Posg
            }
            (Graphs::Named, _, true) => Order::Gpso,
        })
    }

    /// At least as many as match. It is exact if the pattern has a predicate and nothing was ever removed.
    pub fn estimate(&mut self, graphs: Graphs, pattern: Quad) -> Result<usize, Damage> {
        let order = self.best_order(graphs, pattern)?;
        self.count(order, pattern)
    }

    fn count(&mut self, order: Order, pattern: Quad) -> Result<usize, Damage> {
        self.parts(order).iter_mut().map(|part| part.cursor.count(order.pattern(pattern))).sum()
    }

    fn parts(&mut self, order: Order) -> &mut [Part<'a>] {
        let parts = &mut self.parts[order as usize];
        if parts.is_empty() {
            let cursors = self.segments.iter().map(|segment| segment.cursor(order));
            parts.extend(cursors.map(|cursor| Part { cursor, keys: Vec::new(), taken: 0 }));
        }
        parts
    }

    /// The next matches, or none at the end.
    pub fn next_keys(&mut self) -> Result<Option<&[Key]>, Damage> {
        self.merged.clear();
        match &mut self.parts[self.order as usize][..] {
            [only] => only.cursor.read(&mut self.merged)?,
            parts => {
                while self.merged.is_empty()
                    && let Some(end) = Part::fill(parts)?
                {
                    for Part { keys, taken, .. } in parts.iter_mut() {
                        let keys = &keys[*taken..];
                        let keys = &keys[..keys.partition_point(|&key| key <= end)];
                        *taken += keys.len();
                        self.scratch.clear();
                        symmetric_difference(&self.merged, keys, &mut self.scratch);
                        std::mem::swap(&mut self.merged, &mut self.scratch);
                    }
                }
            }
        }
        Ok(Some(&self.merged[..]).filter(|keys| !keys.is_empty()))
    }

    /// The different ids at a position, which must be the pattern's first free column in this order.
    pub fn distinct(&mut self, order: Order, pattern: Quad, position: usize) -> Result<Vec<TermId>, Damage> {
        let mut ids = Vec::new();
        self.start_in(order, pattern);
        while let Some(keys @ &[.., last]) = self.next_keys()? {
            order.column(keys, position, &mut ids);
            let Some(next) = (last | ((1 << order.shifts()[position]) - 1)).checked_add(1) else { break };
            for part in self.parts(order) {
                part.taken = part.taken.max(part.keys.partition_point(|&key| key < next));
                part.cursor.skip_to(next);
            }
        }
        ids.dedup();
        Ok(ids)
    }

    pub fn exists(&mut self, graphs: Graphs, pattern: Quad) -> Result<bool, Damage> {
        self.start(graphs, pattern)?;
        Ok(self.next_keys()?.is_some())
    }

    /// The matches of the search that was started, one by one. It ends after an error.
    pub fn into_quads(mut self) -> impl Iterator<Item = Result<Quad, Damage>> + use<'a> {
        let (mut taken, mut is_over) = (usize::MAX, false);
        std::iter::from_fn(move || {
            if taken >= self.merged.len() {
                taken = 0;
                if let Err(damage) = self.next_keys().transpose().filter(|_| !is_over)? {
                    (is_over, taken) = (true, usize::MAX);
                    return Some(Err(damage));
                }
            }
            taken += 1;
            Some(Ok(self.order.quad(self.merged[taken - 1])))
        })
    }
}

impl Part<'_> {
    /// Reads on in each part that is used up, and gives the key up to which all of them have been read.
    fn fill(parts: &mut [Self]) -> Result<Option<Key>, Damage> {
        for part in parts.iter_mut().filter(|part| part.taken == part.keys.len()) {
            part.keys.clear();
            part.taken = 0;
            part.cursor.read(&mut part.keys)?;
        }
        Ok(parts.iter().filter_map(|part| part.keys.last().copied()).min())
    }
}
