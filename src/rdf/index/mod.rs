//! An immutable index of quads, which is mapped into memory. Queries, the reasoner and exports all read it.
//!
//! Terms are 32-bit ids (`id`, `dictionary`). An [`Index`] is a list of segments, as in a log-structured
//! merge tree. Each `segment` has new terms, and sorted `table`s of the quads that it *toggles*: a quad is in
//! the index if an odd number of segments have it. So adding and removing are one operation, a change costs one
//! small segment, and two indexes differ by the segments that they do not share.

mod checked;
mod dictionary;
mod difference;
mod entry;
mod id;
mod quads;
mod search;
mod segment;
mod statistics;
mod table;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use oxigraph::model::{self as rdf, GraphName};

use self::checked::Checked;
pub use self::dictionary::{Dictionary, Terms};
pub use self::entry::Decoded;
pub use self::id::{ANY, FALSE, Fact, Quad, TRUE, TermId, TermKind, fixed};
pub use self::search::{GRAPH, Graphs, OBJECT, Order, PREDICATE, SUBJECT, Search};
use self::segment::Segment;
pub use self::statistics::{Cardinality, Statistics};
pub use self::table::Key;
use crate::base::error::{At, Damage, Error};

pub type Result<T, E = Damage> = std::result::Result<T, E>;

/// A new segment absorbs those before it, unless they are this many times as large. That keeps them few.
const GROWTH: usize = 4;

/// A default graph and named graphs. A clone shares them.
#[derive(Clone, Default)]
pub struct Index {
    /// The oldest and largest first.
    segments: Arc<[Arc<Segment>]>,
    statistics: Arc<OnceLock<Statistics>>,
}

/// What is to enter an index if it lacks it, and to leave it if it has it.
#[derive(Default)]
pub struct Toggles {
    /// In the default graph.
    pub default: Vec<Fact>,
    /// In the named graphs.
    pub named: Vec<Quad>,
}

impl Toggles {
    /// The same change, sorted, without the toggles that cancel each other.
    pub fn net(mut self) -> Self {
        segment::sort_and_cancel(&mut self.default);
        segment::sort_and_cancel(&mut self.named);
        self
    }
}

impl Index {
    /// Maps the files of its segments, oldest first.
    pub fn open(files: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let segments = files.into_iter().map(|path| Segment::new(Checked::open(&path)?).map(Arc::new));
        Ok(Self { segments: segments.collect::<Result<_>>()?, ..Self::default() })
    }

    /// An index in memory of these quads, which must all differ.
    pub fn of(quads: impl IntoIterator<Item = Result<rdf::Quad, Error>>) -> Result<Self, Error> {
        let (mut terms, mut toggles) = (Terms::new(Self::default()), Toggles::default());
        for quad in quads {
            let quad = quad?;
            let fact @ [subject, predicate, object] = terms.intern_triple(quad.as_ref().into())?;
            match &quad.graph_name {
                GraphName::NamedNode(name) => {
                    toggles.named.push([subject, predicate, object, terms.intern(name.into())?])
                }
                _ => toggles.default.push(fact),
            }
        }
        Self::default().toggled(&terms, &toggles, None)
    }

    /// This index after a change. The new segment is a file in the folder, or else in memory.
    ///
    /// `terms` must have been made from this index, or from one that has led to it.
    pub fn toggled(&self, terms: &Terms, toggles: &Toggles, folder: Option<&Path>) -> Result<Self, Error> {
        let mut size = terms.len() - self.term_count() + toggles.default.len() + toggles.named.len();
        let mut kept = self.segments.len();
        while let Some(last) = self.segments[..kept].last().filter(|last| last.size() <= GROWTH * size) {
            (size, kept) = (size + last.size(), kept - 1);
        }
        let (kept, absorbed) = self.segments.split_at(kept);
        let positions = kept.last().map_or(0, |last| last.terms().end)..terms.len();
        let write = |out: (&mut dyn std::io::Write, &Path)| {
            segment::write(out, positions, |position| terms.entry(position), absorbed, toggles)
        };
        let bytes = if let Some(folder) = folder {
            let path = folder.join(format!("{:016x}.index", fastrand::u64(..)));
            write((&mut File::create_new(&path).at(&path)?, &path))?;
            Checked::open(&path)?
        } else {
            let mut bytes = Vec::new();
            write((&mut bytes, Path::new("")))?;
            Checked::in_memory(bytes)
        };
        let segments = kept.iter().cloned().chain([Arc::new(Segment::new(bytes)?)]).collect();
        Ok(Self { segments, ..Self::default() })
    }

    /// The files of its segments, in their order.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.segments.iter().map(|segment| segment.path())
    }

    /// The size of its dictionary.
    pub fn term_count(&self) -> usize {
        self.segments.last().map_or(0, |last| last.terms().end)
    }

    /// After this, reading a term cannot fail.
    pub fn check_terms(&self) -> Result<()> {
        self.segments.iter().try_for_each(|segment| segment.check_terms())
    }

    /// A search to start many times, which is cheaper than many calls of [`Self::matching`].
    pub fn search(&self) -> Search<'_> {
        Search::new(&self.segments)
    }

    /// The quads that match a pattern of ids.
    pub fn matching(
        &self,
        graphs: Graphs,
        pattern: Quad,
    ) -> Result<impl Iterator<Item = Result<Quad>> + use<'_>> {
        let mut search = self.search();
        search.start(graphs, pattern)?;
        Ok(search.into_quads())
    }
}
