//! One generation with its lazily built indexes, and the tracking of the newest generation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use oxigraph::model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, Term, TermRef, Triple};
use oxigraph::sparql::QueryResults;
use tokio::sync::watch;

use super::RequestError;
use super::labels::{Labels, Match};
use super::schema::Schema;
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::base::sync::Locked;
use crate::pipeline::{self, Explanation};
use crate::rdf::index::Statistics;
use crate::rdf::sparql::{Cancellation, Query};
use crate::store::{Generation, KnowledgeBase, graphs_stating};
use crate::tools::reuse::Library;

/// The IRIs under the mappings' bases, by the document that describes them.
pub type Documents = BTreeMap<String, BTreeSet<NamedNode>>;

/// One generation. A request uses one snapshot throughout, so it never mixes generations.
pub struct Snapshot {
    pub generation: Generation,
    schema: Lazy<Schema>,
    labels: Lazy<Labels>,
    fragments: Lazy<Documents>,
    library: Lazy<Library>,
}

/// A value that the first caller computes while the others wait. After a failure, the next caller tries again.
struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Lazy<T> {
    fn new() -> Self {
        Self(Mutex::new(None))
    }

    fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        match &mut *self.0.locked() {
            Some(value) => Ok(value.clone()),
            empty => Ok(empty.insert(Arc::new(make()?)).clone()),
        }
    }
}

impl Snapshot {
    pub fn open(generation: Generation) -> Result<Self> {
        generation.index()?;
        Ok(Self {
            generation,
            schema: Lazy::new(),
            labels: Lazy::new(),
            fragments: Lazy::new(),
            library: Lazy::new(),
        })
    }

    pub fn prefixes(&self) -> &Prefixes {
        self.generation.prefixes()
    }

    /// The facts of the default graph that match.
    pub fn facts(
        &self,
        subject: Option<NamedOrBlankNodeRef<'_>>,
        predicate: Option<NamedNodeRef<'_>>,
        object: Option<TermRef<'_>>,
    ) -> Result<impl Iterator<Item = Result<Triple>> + use<'_>> {
        let graph = Some(GraphNameRef::DefaultGraph);
        let quads = self.generation.index()?.quads_for_pattern(subject, predicate, object, graph);
        Ok(quads.map(|quad| Ok(quad?.into())))
    }

    /// Whether a fact of the default graph is only inferred, and stated by no page or file.
    pub fn is_inferred(&self, fact: &Triple) -> Result<bool> {
        Ok(graphs_stating(self.generation.index()?, fact.as_ref())?.is_empty())
    }

    pub fn execute(&self, query: &Query, cancellation: &Cancellation) -> Result<QueryResults<'static>> {
        Ok(query.execute_until(self.generation.dataset()?, cancellation)?)
    }

    pub fn statistics(&self) -> Result<&Statistics> {
        Ok(self.generation.index()?.statistics()?)
    }

    pub fn schema(&self) -> Result<Arc<Schema>> {
        self.schema.get(|| Schema::of(self))
    }

    /// The mappings that can read a visitor's page.
    pub fn library(&self) -> Result<Arc<Library>> {
        self.library.get(|| Library::of(&self.generation))
    }

    /// The entities whose label has all these words, best first.
    pub fn search(&self, words: &str, limit: usize) -> Result<Vec<Match>> {
        self.labels.get(|| Labels::of(self))?.search(self, words, limit)
    }

    /// The bases of the mappings.
    pub fn bases(&self) -> impl Iterator<Item = &str> {
        self.generation.manifest().mappings.values().map(|mapping| &*mapping.base)
    }

    /// The documents of the wanted IRIs under the bases. It scans every fact.
    pub fn documents(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Documents> {
        let mut documents = Documents::new();
        for fact in self.facts(None, None, None)? {
            let Triple { subject, object, .. } = fact?;
            for node in [subject.into(), object] {
                if let Term::NamedNode(node) = node
                    && is_wanted(node.as_str())
                    && self.bases().any(|base| node.as_str().starts_with(base))
                {
                    let document = node.as_str().split('#').next().unwrap_or_default();
                    documents.entry(document.to_owned()).or_default().insert(node);
                }
            }
        }
        Ok(documents)
    }

    /// The documents of the IRIs that have a fragment.
    pub fn fragments(&self) -> Result<Arc<Documents>> {
        self.fragments.get(|| self.documents(|iri| iri.contains('#')))
    }

    pub fn why(&self, subject: &str, predicate: &str, object: &str) -> Result<Explanation, RequestError> {
        pipeline::why(&self.generation, subject, predicate, object)?.ok_or_else(|| {
            RequestError::NotFound(format!("the knowledge base does not hold {subject} {predicate} {object}"))
        })
    }
}

/// Tracks the newest generation of a knowledge base, whichever process publishes it.
pub struct LatestSnapshot {
    pub kb: KnowledgeBase,
    snapshot: watch::Sender<Option<Arc<Snapshot>>>,
    updating: Mutex<()>,
}

impl LatestSnapshot {
    pub fn new(kb: KnowledgeBase) -> Result<Self> {
        let latest = Self { kb, snapshot: watch::Sender::new(None), updating: Mutex::default() };
        latest.update().map(|()| latest)
    }

    /// Moves to the newest generation. It is opened first, so no request waits for that.
    pub fn update(&self) -> Result<()> {
        let _updating = self.updating.locked();
        let known = self.get().ok().map(|snapshot| snapshot.generation.number());
        if self.kb.numbers()?.last().copied() != known
            && let Some(generation) = self.kb.newest()?
        {
            self.snapshot.send_replace(Some(Arc::new(Snapshot::open(generation)?)));
        }
        Ok(())
    }

    pub fn get(&self) -> Result<Arc<Snapshot>, RequestError> {
        self.snapshot.borrow().clone().ok_or(RequestError::Empty)
    }

    /// Notifies the receiver of each new generation.
    pub fn subscribe(&self) -> watch::Receiver<Option<Arc<Snapshot>>> {
        self.snapshot.subscribe()
    }
}
