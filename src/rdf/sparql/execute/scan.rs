//! Joins solutions with a triple pattern.
//!
//! Each row is looked up in the index, until that has cost as much as reading all of the pattern's matches.
//! From then on, rows are looked up in a copy of those in memory.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::fanout::Fanout;
use super::{Batch, Context, Flow, Sink, Slot};
use crate::rdf::index::{ANY, GRAPH, Graphs, Key, OBJECT, Order, PREDICATE, Quad, SUBJECT, TermId};
use crate::rdf::sparql::cancel::Reservation;

/// A lookup in the index costs as much as copying this many matches.
const ROWS_PER_LOOKUP: usize = 32;
/// Up to this many rows are each looked up under all predicates.
const FEW_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Constant(TermId),
    Variable(Slot),
}

/// The graph that patterns match.
#[derive(Clone, PartialEq)]
pub enum ActiveGraph {
    Default,
    /// The merge of these named graphs, which are sorted.
    Merge(Rc<[TermId]>),
    /// The named graph in this variable, or any.
    Named(Slot),
}

pub struct Scan {
    graphs: Graphs,
    /// [`ANY`] where the pattern has a variable.
    constants: Quad,
    /// Each variable with its position in a quad.
    variables: Vec<(usize, Slot)>,
    merged: Option<Rc<[TermId]>>,
    /// Whether one match for each row is enough.
    pub stops_at_first: bool,
    /// The most rows that were expected, or have come.
    lookups: Cell<usize>,
    /// The matches by subject, and by object.
    copies: [OnceCell<Adjacency>; 2],
    /// If the predicate is a variable, the same scan for each predicate.
    by_predicate: OnceCell<Vec<Self>>,
}

impl Scan {
    pub fn new(triple: [Position; 3], graph: &ActiveGraph, expected_rows: usize) -> Self {
        let (graphs, graph, merged) = match graph {
            ActiveGraph::Default => (Graphs::Default, Position::Constant(ANY), None),
            ActiveGraph::Named(slot) => (Graphs::Named, Position::Variable(*slot), None),
            ActiveGraph::Merge(one) if one.len() == 1 => (Graphs::Named, Position::Constant(one[0]), None),
            ActiveGraph::Merge(all) => (Graphs::Named, Position::Constant(ANY), Some(all.clone())),
        };
        let (mut constants, mut variables) = ([ANY; 4], Vec::new());
        for (at, position) in triple.into_iter().chain([graph]).enumerate() {
            match position {
                Position::Constant(id) => constants[at] = id,
                Position::Variable(slot) => variables.push((at, slot)),
            }
        }
        let (lookups, (copies, by_predicate)) = (Cell::new(expected_rows), Default::default());
        Self { graphs, constants, variables, merged, stops_at_first: false, lookups, copies, by_predicate }
    }

    pub fn repeats_a_variable(&self) -> bool {
        !itertools::Itertools::all_unique(&mut self.variables.iter().map(|variable| variable.1))
    }

    /// At least as many as match its constants.
    pub fn estimate(&self, context: &Context) -> Flow<usize> {
        Ok(context.index.search().estimate(self.graphs, self.constants)?)
    }

    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let slots: Vec<Slot> = self.variables.iter().map(|variable| variable.1).collect();
        for input in input.split_by_bound(&slots) {
            let mut bound = [None; 4];
            self.variables.iter().for_each(|&(at, slot)| bound[at] = input.get(slot));
            if let Some(&(_, slot)) =
                self.variables.iter().find(|it| it.0 == PREDICATE && bound[PREDICATE].is_none())
                && input.len > FEW_ROWS
                && bound[GRAPH].is_none()
            {
                for scan in self.by_predicate(context)? {
                    let predicates = |len| [(slot, vec![scan.constants[PREDICATE]; len])];
                    scan.run(context, input.clone(), &mut |batch| {
                        let len = batch.len;
                        out(batch.bind(predicates(len)))
                    })?;
                }
                continue;
            }
            match self.copy(context, &bound, input.len)? {
                Some(copy) => self.join_in_copy(context, copy, &input, bound, out)?,
                None => self.join_in_index(context, &input, bound, out)?,
            }
        }
        Ok(())
    }

    /// No table starts with the subject or the object. So many rows are looked up a predicate at a time.
    fn by_predicate(&self, context: &Context) -> Flow<&[Self]> {
        if self.by_predicate.get().is_none() {
            let order = match self.graphs {
                Graphs::Default => Order::Pso,
                Graphs::Named if self.constants[GRAPH] == ANY => Order::Psog,
                Graphs::Named => Order::Gpso,
            };
            let predicates =
                context.index.search().distinct(order, [ANY, ANY, ANY, self.constants[GRAPH]], PREDICATE)?;
            let scan = |predicate| Self {
                constants: std::array::from_fn(
                    |at| if at == PREDICATE { predicate } else { self.constants[at] },
                ),
                variables: self
                    .variables
                    .iter()
                    .copied()
                    .filter(|variable| variable.0 != PREDICATE)
                    .collect(),
                merged: self.merged.clone(),
                lookups: self.lookups.clone(),
                copies: Default::default(),
                by_predicate: OnceCell::new(),
                ..*self
            };
            let _ = self.by_predicate.set(predicates.into_iter().map(scan).collect());
        }
        Ok(self.by_predicate.get().map_or(&[], Vec::as_slice))
    }

    /// The copy by the end that is bound, if it is worth having.
    fn copy(
        &self,
        context: &Context,
        bound: &[Option<&[TermId]>; 4],
        rows: usize,
    ) -> Flow<Option<&Adjacency>> {
        let end = [SUBJECT, OBJECT].into_iter().find(|&end| bound[end].is_some());
        let Some(end) = end.filter(|_| self.graphs == Graphs::Default && self.constants[PREDICATE] != ANY)
        else {
            return Ok(None);
        };
        let copy = &self.copies[end / 2];
        self.lookups.set(self.lookups.get().saturating_add(rows));
        if copy.get().is_none() {
            let size = self.estimate(context)?;
            if self.lookups.get() < size / ROWS_PER_LOOKUP {
                return Ok(None);
            }
            let _ = copy.set(Adjacency::new(context, self.constants, end, size)?);
        }
        Ok(copy.get())
    }

    fn join_in_copy(
        &self,
        context: &Context,
        copy: &Adjacency,
        input: &Batch,
        bound: [Option<&[TermId]>; 4],
        out: &mut Sink<'_>,
    ) -> Flow {
        let (keys, other) = (bound[copy.end].unwrap_or_default(), OBJECT - copy.end);
        let new = self.variables.iter().find(|variable| variable.0 == other && bound[other].is_none());
        let bind = |rows: Batch, ids: &[TermId]| rows.bind(new.map(|&(_, slot)| (slot, ids.to_vec())));
        let mut fanout = Fanout::new(context, input, out, bind);
        for (row, &key) in keys.iter().enumerate() {
            let matches = copy.get(key);
            let matches = match bound[other] {
                Some(values) => matches.binary_search(&values[row]).map_or(&[][..], |at| &matches[at..=at]),
                None if self.stops_at_first => &matches[..matches.len().min(1)],
                None => matches,
            };
            fanout.add(row, matches)?;
        }
        fanout.flush()
    }

    fn join_in_index(
        &self,
        context: &Context,
        input: &Batch,
        bound: [Option<&[TermId]>; 4],
        out: &mut Sink<'_>,
    ) -> Flow {
        // The best order can differ from row to row. Keys are converted to that of the first.
        let (mut search, common) = (context.index.search(), OnceCell::<Order>::new());
        let bind = |rows: Batch, keys: &[Key]| {
            let new = self.variables.iter().filter(|variable| bound[variable.0].is_none());
            rows.bind(new.map(|&(at, slot)| {
                let mut column = Vec::new();
                common.get().inspect(|order| order.column(keys, at, &mut column));
                (slot, column)
            }))
        };
        let (mut fanout, mut kept) = (Fanout::new(context, input, out, bind), Vec::new());
        for row in 0..input.len {
            let pattern =
                std::array::from_fn(|at| bound[at].map_or(self.constants[at], |values| values[row]));
            let (order, mut last) = (search.start(self.graphs, pattern)?, [ANY; 3]);
            let common = *common.get_or_init(|| order);
            while let Some(mut keys) = search.next_keys()? {
                if self.graphs == Graphs::Named {
                    let quads = keys.iter().map(|&key| order.quad(key));
                    kept.clear();
                    kept.extend(
                        quads.filter(|&quad| self.is_visible(quad, &mut last)).map(|it| common.key(it)),
                    );
                    keys = &kept;
                }
                let is_enough = self.stops_at_first && !keys.is_empty();
                if !fanout.add(row, if is_enough { &keys[..1] } else { keys })? || is_enough {
                    break;
                }
            }
            if row % 256 == 255 {
                context.check()?;
            }
        }
        fanout.flush()
    }

    /// In a merge, a triple counts once. Its quads are neighbours, since the graph is their last column.
    fn is_visible(&self, quad: Quad, last: &mut [TermId; 3]) -> bool {
        let [triple @ .., _] = quad;
        !quad[OBJECT].is_subtyped()
            && self.merged.as_ref().is_none_or(|graphs| {
                graphs.binary_search(&quad[GRAPH]).is_ok() && std::mem::replace(last, triple) != triple
            })
    }
}

/// A pattern's matches as sorted pairs, with a directory that leads straight to those of one key.
struct Adjacency {
    /// Whether the keys are subjects or objects.
    end: usize,
    keys: Vec<TermId>,
    values: Vec<TermId>,
    /// Where each bucket of keys starts. A key's bucket is its distance from the least one, shifted.
    starts: Vec<u32>,
    least: u32,
    shift: u32,
    _memory: Reservation,
}

impl Adjacency {
    fn new(context: &Context, pattern: Quad, end: usize, size: usize) -> Flow<Self> {
        let memory = context.cancellation.reserve(size * 4 * size_of::<TermId>());
        context.check()?;
        let is_by_object = pattern[OBJECT] != ANY || end == OBJECT && pattern[SUBJECT] == ANY;
        let (order, mut search) =
            (if is_by_object { Order::Pos } else { Order::Pso }, context.index.search());
        let (mut keys, mut values) = (Vec::with_capacity(size), Vec::with_capacity(size));
        search.start_in(order, pattern);
        while let Some(found) = search.next_keys()? {
            order.column(found, end, &mut keys);
            order.column(found, OBJECT - end, &mut values);
        }
        let [least, most] = [keys.first(), keys.last()].map(|id| id.map_or(0, |id| id.0));
        let span = (most - least) as usize;
        let shift = (span / (2 * keys.len() + 1)).checked_ilog2().map_or(0, |log| log + 1);
        let mut starts = vec![0; (span >> shift) + 2];
        keys.iter().for_each(|key| starts[((key.0 - least) >> shift) as usize + 1] += 1);
        starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        Ok(Self { end, keys, values, starts, least, shift, _memory: memory })
    }

    #[inline]
    fn get(&self, key: TermId) -> &[TermId] {
        let bucket = (key.0.wrapping_sub(self.least) >> self.shift) as usize;
        let Some(&[start, end]) = self.starts.get(bucket..bucket + 2) else { return &[] };
        let (mut start, mut end) = (start as usize, end as usize);
        if self.shift > 0 {
            let keys = &self.keys[start..end];
            end = start + keys.partition_point(|&other| other <= key);
            start += keys.partition_point(|&other| other < key);
        }
        &self.values[start..end]
    }
}
