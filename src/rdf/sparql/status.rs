//! Answers the patterns on the status graph, which is not in the store, and puts the rows in their place.

use oxigraph::model::Term;
use oxigraph::sparql::{QueryEvaluationError, QueryResults};
use spargebra::algebra::GraphPattern;
use spargebra::term::{GroundTerm, NamedNodePattern};

use super::{Cancellation, Error, Node, Query};
use crate::base::prefixes::Prefixes;
use crate::base::vocab::STATUS;
use crate::rdf::index::Index;

/// Gives the status graph as it is now, as the default graph of an index.
pub trait StatusGraph: Sync {
    fn status(&self) -> crate::base::error::Result<Index>;
}

/// The `GRAPH` patterns that name the status graph.
pub fn patterns(pattern: &mut GraphPattern) -> Vec<&mut GraphPattern> {
    if matches!(pattern, GraphPattern::Graph { name: NamedNodePattern::NamedNode(name), .. } if *name == STATUS)
    {
        return vec![pattern];
    }
    Node::Pattern(pattern).patterns().into_iter().flat_map(patterns).collect()
}

pub fn rewrite(
    pattern: &mut GraphPattern,
    status: &dyn StatusGraph,
    cancellation: &Cancellation,
) -> Result<(), Error> {
    let found = patterns(pattern);
    if found.is_empty() {
        return Ok(());
    }
    let index = status.status().map_err(|cause| QueryEvaluationError::Dataset(cause.into()))?;
    for pattern in found {
        let GraphPattern::Graph { inner, .. } = std::mem::take(pattern) else { continue };
        let mut variables = Vec::new();
        inner.on_in_scope_variable(|variable| {
            variables.extend((!variables.contains(variable)).then(|| variable.clone()))
        });
        let projection = GraphPattern::Project { inner, variables: variables.clone() };
        let algebra = spargebra::Query::Select { dataset: None, pattern: projection, base_iri: None };
        let query = Query { algebra, declared: Prefixes::default(), is_repeatable: false };
        let QueryResults::Solutions(rows) = query.execute_until((&index).into(), cancellation)? else {
            continue;
        };
        let ground = |term: Option<&Term>| GroundTerm::try_from(term?.clone()).ok();
        let rows = rows
            .map(|row| row.map(|row| variables.iter().map(|variable| ground(row.get(variable))).collect()));
        *pattern = GraphPattern::Values { bindings: rows.collect::<Result<_, _>>()?, variables };
    }
    Ok(())
}
