//! A write transaction: the next generation, while it is being made.
//!
//! Callers replace named graphs (`edit`). The reasoner updates the default graph to match (`flush`),
//! and `publish` makes the result visible to readers.

mod edit;
mod flush;
mod publish;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use oxigraph::model::{NamedNode, Triple};
use oxigraph::store::Store;
use rustc_hash::FxHashMap;

use super::digests::Digests;
use super::loader::Loader;
use super::writer::Writer;
use super::{Activity, Generation, KnowledgeBase, Manifest, Pages, sources};
use crate::base::error::{Result, Violation};
use crate::base::vocab::PROVENANCE;
use crate::rdf::reason::{Fact, Reasoner};

/// Dropping it leaves the knowledge base as it was.
pub struct Transaction {
    pub manifest: Manifest,
    pub pages: BTreeMap<String, Pages>,
    /// The generation that it started from.
    pub previous: Option<Generation>,
    pub(super) reasoner: Reasoner,
    loader: Loader,
    store: Store,
    /// How each graph differs from the previous generation's.
    edits: FxHashMap<String, Edit>,
    digests: Digests,
    pending: Pending,
    /// The facts that entered (true) or left (false) the default graph.
    net: FxHashMap<Fact, bool>,
    activities: Vec<Vec<Triple>>,
    /// Last, so that the store is closed before its folder is deleted.
    pub(super) writer: Writer,
}

#[derive(Default)]
struct Edit {
    added: Vec<Fact>,
    removed: Vec<Fact>,
    provenance_added: Vec<Fact>,
    provenance_removed: Vec<Fact>,
    digests: Option<String>,
}

/// Changes that the reasoner gets only once the named graphs are up to date.
#[derive(Default)]
struct Pending {
    removals: Vec<(NamedNode, Vec<Fact>)>,
    assertions: Vec<Fact>,
    is_needed: bool,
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
        let writer = Writer::lock(kb)?;
        let previous = kb.newest()?;
        let store = writer.copy(previous.as_ref())?;
        let manifest = previous.as_ref().map(|generation| generation.manifest().clone()).unwrap_or_default();
        Ok(Self {
            pages: previous.as_ref().map(Generation::pages).transpose()?.unwrap_or_default(),
            reasoner: Reasoner::new(store.clone(), PROVENANCE, &manifest.rules()?)?,
            loader: Loader::new(store.clone()),
            edits: FxHashMap::default(),
            digests: previous.as_ref().map(Generation::digests).unwrap_or_default(),
            pending: Pending::default(),
            net: FxHashMap::default(),
            activities: Vec::new(),
            manifest,
            previous,
            store,
            writer,
        })
    }

    /// Starts a run of a mapping, given by name and hash, or else a load.
    pub fn activity(&mut self, mapping: Option<(&str, &str)>) -> Activity {
        let activity =
            Activity::new(self.previous.as_ref().map_or(1, |previous| previous.number() + 1), mapping);
        self.activities.push(activity.description());
        activity
    }

    pub fn intern(&mut self, triple: Triple) -> Fact {
        self.reasoner.intern(triple)
    }

    /// The contradictions that the changes so far have brought.
    pub fn conflicts(&mut self) -> Result<Vec<Conflict>> {
        self.reason()?;
        let contradictions = self.reasoner.contradictions()?;
        if contradictions.is_empty() {
            return Ok(Vec::new());
        }
        self.flush()?;
        let (prefixes, mut conflicts) = (self.manifest.prefixes(), Vec::new());
        for contradiction in contradictions {
            let (violation, supports) =
                sources::violation(&mut self.reasoner, &self.store, &prefixes, &contradiction)?;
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
