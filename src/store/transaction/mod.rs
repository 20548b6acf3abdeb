//! A write transaction: the next generation, while it is being made.
//!
//! Callers replace named graphs (`edit`). The reasoner updates the default graph to match (`flush`),
//! and `publish` makes the result visible to readers.

mod edit;
mod flush;
mod publish;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use itertools::Itertools;
use oxigraph::model::Triple;
use rustc_hash::FxHashMap;

use super::page_layers::ChangedPages;
use super::writer::Writer;
use super::{Activity, Generation, KnowledgeBase, Manifest, Pages, sources};
use crate::base::error::{Damage, Result, Violation};
use crate::rdf::index::{Fact, Index, TermId, Toggles};
use crate::rdf::reason::Reasoner;

/// Dropping it leaves the knowledge base as it was.
pub struct Transaction {
    pub manifest: Manifest,
    /// Change it with [`Self::set_pages`].
    pub pages: BTreeMap<String, Pages>,
    changed_pages: ChangedPages,
    /// The generation that it started from, and that one's index.
    pub previous: Option<Generation>,
    pub base: Index,
    /// The damage to that generation's Oxigraph store, which the next one will not have.
    pub repaired: Option<Damage>,
    pub(super) reasoner: Reasoner,
    /// How each graph differs from the previous generation's.
    edits: FxHashMap<String, Edit>,
    /// The index as it was last written, and the changes since.
    index: Index,
    toggles: Toggles,
    /// The facts that have left and entered named graphs, and that the reasoner has not seen yet.
    removals: Vec<Fact>,
    assertions: Vec<Fact>,
    activities: Vec<Vec<Triple>>,
    /// The graph of each file by its real path, once that is needed.
    pub(super) real_paths: OnceCell<HashMap<PathBuf, String>>,
    /// Whether the index could not be written.
    pub has_failed: bool,
    pub(super) writer: Writer,
}

struct Edit {
    name: TermId,
    added: Vec<Fact>,
    removed: Vec<Fact>,
    /// What enters the provenance graph, and what leaves it.
    provenance: [Vec<Fact>; 2],
}

/// A violation, with the graphs whose new facts take part in it.
pub struct Conflict {
    pub violation: Violation,
    pub graphs: BTreeSet<String>,
    /// The stated facts that it rests on, old and new.
    pub supports: Vec<Fact>,
}

impl Transaction {
    pub fn begin(kb: &KnowledgeBase) -> Result<Self> {
        Self::with(Writer::lock(kb)?.migrated()?)
    }

    /// A transaction that will not be published, and so leaves an older format as it is.
    pub fn trial(kb: &KnowledgeBase) -> Result<Self> {
        Self::with(Writer::lock(kb)?)
    }

    fn with(writer: Writer) -> Result<Self> {
        let previous = writer.kb.newest()?;
        let repaired = previous.as_ref().map(Generation::check).transpose()?.flatten();
        let base = previous.as_ref().map(Generation::index).transpose()?.cloned().unwrap_or_default();
        let manifest = previous.as_ref().map(|generation| generation.manifest().clone()).unwrap_or_default();
        Ok(Self {
            pages: previous.as_ref().map(Generation::pages).transpose()?.unwrap_or_default(),
            changed_pages: ChangedPages::new(),
            reasoner: Reasoner::new(&base, &manifest.rules()?)?,
            edits: FxHashMap::default(),
            index: base.clone(),
            toggles: Toggles::default(),
            removals: Vec::new(),
            assertions: Vec::new(),
            activities: Vec::new(),
            real_paths: OnceCell::new(),
            has_failed: false,
            manifest,
            previous,
            base,
            repaired,
            writer,
        })
    }

    /// Gives a mapping these pages in place of its old ones.
    pub fn set_pages(&mut self, mapping: &str, old: &Pages, pages: Pages) {
        let changed =
            pages.iter().filter(|(address, page)| old.get(*address) != Some(page)).map(|page| page.0);
        let addresses = changed.chain(old.keys().filter(|address| !pages.contains_key(*address)));
        self.changed_pages.extend(addresses.map(|address| (mapping.to_owned(), address.clone())));
        self.pages.insert(mapping.to_owned(), pages);
    }

    /// Starts a run of a mapping, given by name and hash, or else a load.
    pub fn activity(&mut self, mapping: Option<(&str, &str)>) -> Activity {
        let activity =
            Activity::new(self.previous.as_ref().map_or(1, |previous| previous.number() + 1), mapping);
        self.activities.push(activity.description());
        activity
    }

    pub fn intern(&mut self, triple: &Triple) -> Fact {
        self.reasoner.terms().intern_triple(triple.as_ref()).expect("the reasoner has checked the terms")
    }

    /// The contradictions that the changes so far have brought.
    pub fn conflicts(&mut self) -> Result<Vec<Conflict>> {
        self.reason()?;
        let contradictions = self.reasoner.contradictions()?;
        if contradictions.is_empty() {
            return Ok(Vec::new());
        }
        self.index()?;
        let (prefixes, mut conflicts) = (self.manifest.prefixes(), Vec::new());
        for contradiction in contradictions {
            let (violation, supports) =
                sources::violation(&mut self.reasoner, &self.index, &prefixes, &contradiction)?;
            let is_new = |(fact, graph): &&(Fact, String)| {
                self.edits.get(graph).is_some_and(|edit| edit.added.binary_search(fact).is_ok())
            };
            let graphs = supports.iter().filter(is_new).map(|(_, graph)| graph.clone()).collect();
            conflicts.push(Conflict {
                violation,
                graphs,
                supports: supports.into_iter().map(|(fact, _)| fact).sorted().dedup().collect(),
            });
        }
        Ok(conflicts)
    }
}
