//! Reads the index a pattern at a time, and remembers how far each has been read.

use rustc_hash::FxHashMap;

use crate::rdf::index::{Graphs, Index};
use crate::rdf::reason::Result;
use crate::rdf::reason::terms::{ANY, Fact, Pattern, SAME_AS};

/// The size of the first read of a pattern.
const FIRST_READ: usize = 48;

/// The factor by which each later read is larger.
const GROWTH: usize = 16;

/// Whether to read the next batch of matches, or all of them.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadSize {
    Batch,
    All,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Partial(usize),
    Complete,
}

pub struct Stored {
    index: Index,
    began_empty: bool,
    progress: FxHashMap<Pattern, Progress>,
}

impl Stored {
    pub fn new(index: Index) -> Result<Self> {
        let began_empty = !index.search().exists(Graphs::Default, [ANY; 4])?;
        Ok(Self { index, began_empty, progress: FxHashMap::default() })
    }

    pub fn has_equalities(&self) -> Result<bool> {
        Ok(self.index.search().exists(Graphs::Default, [ANY, SAME_AS, ANY, ANY])?)
    }

    /// Whether a page or file stated the fact at the start.
    pub fn is_stated(&self, fact: Fact) -> Result<bool> {
        Ok(!self.began_empty && self.index.sources(fact)?.next().transpose()?.is_some())
    }

    /// Some facts of the default graph, or none once all matches of the pattern have been given.
    pub fn read_more(&mut self, pattern: Pattern, size: ReadSize) -> Result<Option<Vec<Fact>>> {
        let Some((pattern @ [subject, predicate, object], limit)) = self.next_read(pattern, size) else {
            return Ok(None);
        };
        let quads = self.index.matching(Graphs::Default, [subject, predicate, object, ANY])?.take(limit);
        let facts = quads.map(|quad| Ok(quad.map(|[fact @ .., _]| fact)?)).collect::<Result<Vec<_>>>()?;
        // A single fact that exists has a row from now on, so only larger patterns are remembered.
        if pattern.contains(&ANY) {
            let progress = if facts.len() < limit { Progress::Complete } else { Progress::Partial(limit) };
            self.progress.insert(pattern, progress);
        }
        Ok(Some(facts).filter(|facts| !facts.is_empty()))
    }

    fn next_read(&self, pattern: Pattern, size: ReadSize) -> Option<(Pattern, usize)> {
        let is_complete = |wider| self.progress.get(wider) == Some(&Progress::Complete);
        let [subject, predicate, _] = pattern;
        if self.began_empty
            || [pattern, [subject, predicate, ANY], [ANY, predicate, ANY], [ANY; 3]].iter().any(is_complete)
        {
            return None;
        }
        Some(match self.progress.get(&pattern) {
            _ if size == ReadSize::All => (pattern, usize::MAX),
            Some(Progress::Partial(limit)) => (pattern, limit.saturating_mul(GROWTH)),
            _ => (pattern, FIRST_READ),
        })
    }
}
