//! Reads the store a pattern at a time, and remembers how far each has been read.

use oxigraph::model::{GraphName, GraphNameRef, NamedNodeRef};
use oxigraph::store::{QuadIter, Store};
use rustc_hash::FxHashMap;

use crate::rdf::reason::Result;
use crate::rdf::reason::terms::{ANY, Fact, Pattern, SAME_AS, Terms};

/// The size of the first read of a pattern. Most subjects have fewer facts.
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
    store: Store,
    provenance: GraphName,
    began_empty: bool,
    progress: FxHashMap<Pattern, Progress>,
}

impl Stored {
    pub fn new(store: Store, provenance: NamedNodeRef<'_>) -> Result<Self> {
        let mut default = store.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph));
        Ok(Self {
            began_empty: default.next().transpose()?.is_none(),
            store,
            provenance: provenance.into(),
            progress: FxHashMap::default(),
        })
    }

    /// Whether the default graph was empty at the start, so that memory holds every fact.
    pub fn began_empty(&self) -> bool {
        self.began_empty
    }

    pub fn has_equalities(&self, terms: &Terms) -> Result<bool> {
        let quads = self.quads([ANY, SAME_AS, ANY], Some(GraphNameRef::DefaultGraph), terms);
        Ok(quads.into_iter().flatten().next().transpose()?.is_some())
    }

    /// Whether a named graph states the fact.
    pub fn is_stated(&self, fact: Fact, terms: &Terms) -> Result<bool> {
        for quad in self.quads(fact, None, terms).into_iter().flatten() {
            let graph = quad?.graph_name;
            if !graph.is_default_graph() && graph != self.provenance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Some facts of the default graph, or none once all matches of the pattern have been given.
    pub fn read_more(
        &mut self,
        pattern: Pattern,
        size: ReadSize,
        terms: &mut Terms,
    ) -> Result<Option<Vec<Fact>>> {
        let Some((pattern, limit)) = self.next_read(pattern, size) else {
            return Ok(None);
        };
        // A longer read starts again from the top, as the store may have been written since.
        let quads = self.quads(pattern, Some(GraphNameRef::DefaultGraph), terms);
        let facts = (quads.into_iter().flatten().take(limit))
            .map(|quad| Ok(terms.intern_triple(quad?.into())))
            .collect::<Result<Vec<_>>>()?;
        let progress = if facts.len() < limit { Progress::Complete } else { Progress::Partial(limit) };
        self.progress.insert(pattern, progress);
        Ok(Some(facts))
    }

    fn next_read(&self, pattern: Pattern, size: ReadSize) -> Option<(Pattern, usize)> {
        // Rules look up many properties of one resource, so read all its facts at once.
        let resource = match pattern {
            [ANY, _, ANY] => pattern,
            [ANY, _, object] => [ANY, ANY, object],
            [subject, ..] => [subject, ANY, ANY],
        };
        let is_complete = |wider| self.progress.get(wider) == Some(&Progress::Complete);
        if self.began_empty || [resource, pattern, [ANY, pattern[1], ANY], [ANY; 3]].iter().any(is_complete) {
            return None;
        }
        Some(match self.progress.get(&pattern) {
            _ if size == ReadSize::All => (pattern, usize::MAX),
            Some(Progress::Partial(limit)) => (pattern, limit.saturating_mul(GROWTH)),
            _ if self.progress.contains_key(&resource) => (pattern, FIRST_READ),
            _ => (resource, FIRST_READ),
        })
    }

    /// The matching quads, or none for a pattern that RDF does not allow.
    fn quads(
        &self,
        [subject, predicate, object]: Pattern,
        graph: Option<GraphNameRef<'_>>,
        terms: &Terms,
    ) -> Option<QuadIter<'static>> {
        let subject = if subject == ANY { None } else { Some(terms.resource(subject)?) };
        let predicate = if predicate == ANY { None } else { Some(terms.iri(predicate)?) };
        let object = (object != ANY).then(|| terms.get(object));
        Some(self.store.quads_for_pattern(subject, predicate, object, graph))
    }
}
