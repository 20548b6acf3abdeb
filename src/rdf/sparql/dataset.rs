//! The data that a query runs on: a store, its statistics and an optional copy in memory.

use oxigraph::sparql::{QueryEvaluationError, QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use spargebra::Query;
use spargebra::algebra::GraphPattern;

use super::algebra::{Node, pattern_of};
use super::{Memory, Statistics, StatusGraph};

/// A store, with what is known of its default graph.
#[derive(Clone, Copy)]
pub struct Dataset<'a> {
    pub store: &'a Store,
    /// Empty statistics give the same answers, more slowly.
    pub statistics: &'a Statistics,
    pub memory: Option<&'a Memory>,
    pub status: Option<&'a dyn StatusGraph>,
}

impl<'a> Dataset<'a> {
    pub fn new(store: &'a Store, statistics: &'a Statistics) -> Self {
        Self { store, statistics, memory: None, status: None }
    }

    /// Without the copy in memory, if the query reads named graphs.
    pub(super) fn for_query(self, query: &mut Query) -> Self {
        let is_default = |_: &&Memory| query.dataset().is_none() && !names_graphs(pattern_of(query));
        Self { memory: self.memory.filter(is_default), ..self }
    }

    pub(super) fn evaluate(
        self,
        evaluator: SparqlEvaluator,
        query: Query,
    ) -> Result<QueryResults<'static>, QueryEvaluationError> {
        let query = evaluator.for_query(query);
        match self.memory {
            Some(memory) => query.on_queryable_dataset(memory.clone()).execute(),
            None => query.on_store(self.store).execute(),
        }
    }
}

fn names_graphs(pattern: &mut GraphPattern) -> bool {
    matches!(pattern, GraphPattern::Graph { .. })
        || Node::Pattern(pattern).patterns().into_iter().any(names_graphs)
}
