//! The paths that give each pair of nodes once: `*`, `+`, `?` and `!`. A breadth-first search runs from many
//! start nodes at once.

use super::batch::{Numbering, RowLists};
use super::join::HashTable;
use super::{BATCH, Batch, Context, Flow, Pipeline, Sink, Slot};

pub struct Closure {
    /// The start node, which must be bound, and any variable that holds the graph.
    pub origin: Vec<Slot>,
    pub end: Slot,
    /// Leads from one hidden variable to another.
    pub step: Pipeline,
    pub step_from: Slot,
    pub step_to: Slot,
    pub includes_start: bool,
    pub repeats: bool,
}

impl Closure {
    pub fn run(&self, context: &Context, input: Batch, out: &mut Sink<'_>) -> Flow {
        let (numbers, firsts) = Numbering::new(context).insert(&input.columns(&self.origin), input.len);
        let lists = RowLists::new(&numbers, firsts.len());
        // One node may reach the whole graph, so more are taken at once only while their results are small.
        let (mut done, mut at_once) = (0, 1);
        while done < firsts.len() {
            let group = done..firsts.len().min(done + at_once);
            let pairs = self.search(context, input.take(&firsts[group.clone()]))?;
            at_once = if pairs.len < 4 * BATCH { BATCH.min(4 * at_once) } else { at_once.div_ceil(4) };
            done = group.end;
            HashTable::new(pairs, context).join(context, input.take(lists.of(group)), false, out)?;
        }
        Ok(())
    }

    /// Each origin with each node that it reaches.
    fn search(&self, context: &Context, mut origins: Batch) -> Flow<Batch> {
        origins.project(&self.origin);
        let pair = [&self.origin[..], &[self.step_to]].concat();
        let (mut seen, mut reached) = (Numbering::new(context), Batch::default());
        let starts = origins.column(self.origin[0]).into_owned();
        let mut frontier = origins.bind([(self.step_to, starts)]);
        if self.includes_start {
            seen.insert(&frontier.columns(&pair), frontier.len);
            reached = frontier.clone();
        }
        while frontier.len > 0 {
            let (nodes, mut next) = (frontier.remove(self.step_to), Batch::default());
            self.step.run(context, frontier.bind([(self.step_from, nodes)]), &mut |mut batch| {
                batch.project(&pair);
                let (_, firsts) = seen.insert(&batch.columns(&pair), batch.len);
                next.append(batch.keep(&firsts));
                Ok(())
            })?;
            frontier = if self.repeats { next.clone() } else { Batch::default() };
            reached.append(next);
        }
        let ends = reached.remove(self.step_to);
        Ok(reached.bind([(self.end, ends)]))
    }
}
