//! The newest generation, with what has been worked out about it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use oxigraph::model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, Term, TermRef, Triple};
use oxigraph::sparql::QueryResults;
use tokio::sync::watch;

use super::Refusal;
use super::labels::{Labels, Match};
use super::schema::Schema;
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::base::sync::Locked;
use crate::pipeline::{self, Explanation};
use crate::rdf::sparql::{Halt, Query};
use crate::store::{Generation, KnowledgeBase};
use crate::tools::reuse::Library;

/// The IRIs under the mappings' bases, by the document that describes them.
pub type Documents = BTreeMap<String, BTreeSet<NamedNode>>;

/// One generation. A question is answered from one snapshot, and so never from a mixture.
pub struct Snapshot {
    pub generation: Generation,
    pub prefixes: Prefixes,
    schema: Lazy<Schema>,
    labels: Lazy<Labels>,
    fragments: Lazy<Documents>,
    library: Lazy<Library>,
}

/// Worked out by the first who asks, while the others wait.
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
        generation.store()?;
        let prefixes = generation.manifest().prefixes();
        Ok(Self {
            generation,
            prefixes,
            schema: Lazy::new(),
            labels: Lazy::new(),
            fragments: Lazy::new(),
            library: Lazy::new(),
        })
    }

    /// The facts of the default graph that match.
    pub fn facts(
        &self,
        subject: Option<NamedOrBlankNodeRef<'_>>,
        predicate: Option<NamedNodeRef<'_>>,
        object: Option<TermRef<'_>>,
    ) -> Result<impl Iterator<Item = Result<Triple>> + use<>> {
        let graph = Some(GraphNameRef::DefaultGraph);
        let quads = self.generation.store()?.quads_for_pattern(subject, predicate, object, graph);
        Ok(quads.map(|quad| Ok(quad?.into())))
    }

    pub fn execute(&self, query: &Query, halt: &Halt) -> Result<QueryResults<'static>> {
        Ok(query.execute_until(self.generation.dataset()?, Some(halt))?)
    }

    pub fn schema(&self) -> Result<Arc<Schema>> {
        self.schema.get(|| Schema::of(self))
    }

    /// The mappings that a visitor's page may be read by.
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

    /// The documents of the wanted IRIs under the bases. It takes a pass over every fact.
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

    pub fn why(&self, subject: &str, predicate: &str, object: &str) -> Result<Explanation, Refusal> {
        pipeline::why(&self.generation, subject, predicate, object)?.ok_or_else(|| {
            Refusal::NotFound(format!("the knowledge base does not hold {subject} {predicate} {object}"))
        })
    }
}

/// Follows a knowledge base from generation to generation, whoever publishes them.
pub struct Latest {
    pub kb: KnowledgeBase,
    snapshot: watch::Sender<Option<Arc<Snapshot>>>,
    following: Mutex<()>,
    /// A generation of up to this many facts is queried in memory.
    preloaded_facts: u64,
}

impl Latest {
    pub fn new(kb: KnowledgeBase, preloaded_facts: u64) -> Result<Self> {
        let latest =
            Self { kb, snapshot: watch::Sender::new(None), following: Mutex::default(), preloaded_facts };
        latest.follow().map(|()| latest)
    }

    /// Moves to the newest generation. It is opened first, so no question waits for that.
    pub fn follow(&self) -> Result<()> {
        let _following = self.following.locked();
        let known = self.get().ok().map(|snapshot| snapshot.generation.number());
        if self.kb.numbers()?.last().copied() != known
            && let Some(mut generation) = self.kb.newest()?
        {
            // Not later: rows come in another order from memory, which would upset a client that pages.
            if generation.manifest().facts <= self.preloaded_facts {
                generation.preload()?;
            }
            self.snapshot.send_replace(Some(Arc::new(Snapshot::open(generation)?)));
        }
        Ok(())
    }

    pub fn get(&self) -> Result<Arc<Snapshot>, Refusal> {
        self.snapshot.borrow().clone().ok_or(Refusal::Empty)
    }

    /// Tells of each move.
    pub fn subscribe(&self) -> watch::Receiver<Option<Arc<Snapshot>>> {
        self.snapshot.subscribe()
    }
}
