//! Reads the store a pattern at a time, and remembers how far each has been read.

use oxigraph::model::{GraphName, GraphNameRef, NamedNodeRef};
use oxigraph::store::{QuadIter, Store};
use rustc_hash::FxHashMap;

use crate::rdf::reason::Result;
use crate::rdf::reason::terms::{ANY, Fact, Pattern, SAME_AS, Terms};

/// How many facts the first read of a pattern brings. Most things have fewer.
const FIRST_READ: usize = 48;

/// How much further each later read goes.
const GROWTH: usize = 16;

/// Whether the caller may be content with the first few matches.
#[derive(Clone, Copy, PartialEq)]
pub enum Appetite {
    Some,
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
        appetite: Appetite,
        terms: &mut Terms,
    ) -> Result<Option<Vec<Fact>>> {
        if self.began_empty {
            return Ok(None);
        }
        let Some((pattern, limit)) = self.next_read(pattern, appetite) else {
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

    fn next_read(&self, pattern: Pattern, appetite: Appetite) -> Option<(Pattern, usize)> {
        // Rules ask many questions about one thing, and one read of the thing answers them all.
        let thing = match pattern {
            [ANY, _, ANY] => pattern,
            [ANY, _, object] => [ANY, ANY, object],
            [subject, ..] => [subject, ANY, ANY],
        };
        let is_complete = |wider| self.progress.get(wider) == Some(&Progress::Complete);
        if [thing, pattern, [ANY, pattern[1], ANY], [ANY; 3]].iter().any(is_complete) {
            return None;
        }
        Some(match self.progress.get(&pattern) {
            _ if appetite == Appetite::All => (pattern, usize::MAX),
            Some(Progress::Partial(limit)) => (pattern, limit.saturating_mul(GROWTH)),
            _ if self.progress.contains_key(&thing) => (pattern, FIRST_READ),
            _ => (thing, FIRST_READ),
        })
    }

    /// The matching quads, or none for a pattern that RDF does not allow.
    fn quads(
        &self,
        [subject, predicate, object]: Pattern,
        graph: Option<GraphNameRef<'_>>,
        terms: &Terms,
    ) -> Option<QuadIter<'static>> {
        let subject = match subject {
            ANY => None,
            id => Some(terms.resource(id)?),
        };
        let predicate = match predicate {
            ANY => None,
            id => Some(terms.iri(id)?),
        };
        let object = (object != ANY).then(|| terms.get(object));
        Some(self.store.quads_for_pattern(subject, predicate, object, graph))
    }
}
