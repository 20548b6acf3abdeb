//! The facts by which the default graphs of two indexes differ. Only the segments that they do not share are read.

use std::sync::Arc;

use itertools::Itertools;

use super::search::Search;
use super::segment::Segment;
use super::{ANY, Dictionary, Fact, Graphs, Index, Order, Result, Terms};

impl Index {
    /// The facts that only this index has, and those that only the other has, each in its own ids.
    pub fn difference(&self, other: &Self) -> Result<[Vec<Fact>; 2]> {
        let is_shared = |(a, b): &(&Arc<Segment>, &Arc<Segment>)| {
            Arc::ptr_eq(a, b) || a.path().file_name().is_some_and(|name| Some(name) == b.path().file_name())
        };
        let shared = self.segments.iter().zip(other.segments.iter()).take_while(is_shared).count();
        let shared_terms = self.segments[..shared].last().map_or(0, |segment| segment.terms().end);
        let toggled = |index: &Self| {
            let mut search = Search::new(&index.segments[shared..]);
            search.start_in(Order::Pso, [ANY; 4]);
            search.into_quads().map_ok(|[s, p, o, _]| [s, p, o]).collect::<Result<Vec<Fact>>>()
        };
        // The other's later terms may have other ids here, or none.
        let (mut terms, mut translated) =
            (Terms::new(self.clone()), vec![ANY; other.term_count() - shared_terms]);
        let mut pairs: Vec<(Fact, Fact)> = toggled(self)?.into_iter().map(|fact| (fact, fact)).collect();
        for theirs in toggled(other)? {
            let mut ours = theirs;
            for id in &mut ours {
                if let Some(later) = id.position().and_then(|position| position.checked_sub(shared_terms)) {
                    if translated[later] == ANY {
                        translated[later] = terms.intern(other.get(*id)?.as_ref())?;
                    }
                    *id = translated[later];
                }
            }
            pairs.push((ours, theirs));
        }
        pairs.sort_unstable_by_key(|&([s, p, o], _)| [p, s, o]);
        let (mut search, mut only) = (self.search(), [Vec::new(), Vec::new()]);
        for run in pairs.chunk_by(|a, b| a.0 == b.0) {
            // A fact that only one side toggled is in just one index. One that we removed has shared ids.
            if let &[([s, p, o], theirs)] = run {
                match search.exists(Graphs::Default, [s, p, o, ANY])? {
                    true => only[0].push([s, p, o]),
                    false => only[1].push(theirs),
                }
            }
        }
        Ok(only)
    }
}
