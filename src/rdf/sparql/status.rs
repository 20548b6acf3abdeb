//! Answers the patterns on the status graph, which is not in the store, and puts the rows in their place.

use std::io;

use oxigraph::model::{GraphNameRef, Term, Triple};
use oxigraph::sparql::{QueryEvaluationError, QueryResults};
use oxigraph::store::Store;
use spargebra::algebra::GraphPattern;
use spargebra::term::{GroundTerm, NamedNodePattern};

use super::{Cancellation, Dataset, Error, Node, Query, Statistics};
use crate::base::prefixes::Prefixes;
use crate::base::vocab::STATUS;

/// Gives the status graph as it is now.
pub trait StatusGraph: Sync {
    fn triples(&self) -> io::Result<Vec<Triple>>;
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
    cancellation: Option<&Cancellation>,
) -> Result<(), Error> {
    let found = patterns(pattern);
    if found.is_empty() {
        return Ok(());
    }
    let failed = |cause: Box<_>| QueryEvaluationError::Dataset(cause);
    let store = Store::new().map_err(|cause| failed(cause.into()))?;
    let quads = status.triples()?.into_iter().map(|triple| triple.in_graph(GraphNameRef::DefaultGraph));
    store.extend(quads).map_err(|cause| failed(cause.into()))?;
    for pattern in found {
        let GraphPattern::Graph { inner, .. } = std::mem::take(pattern) else { continue };
        let mut variables = Vec::new();
        inner.on_in_scope_variable(|variable| {
            variables.extend((!variables.contains(variable)).then(|| variable.clone()))
        });
        let projection = GraphPattern::Project { inner, variables: variables.clone() };
        let algebra = spargebra::Query::Select { dataset: None, pattern: projection, base_iri: None };
        let query = Query { algebra, declared: Prefixes::default(), is_repeatable: false };
        let QueryResults::Solutions(rows) =
            query.execute_until(Dataset::new(&store, &Statistics::default()), cancellation)?
        else {
            continue;
        };
        let ground = |term: Option<&Term>| GroundTerm::try_from(term?.clone()).ok();
        let rows = rows
            .map(|row| row.map(|row| variables.iter().map(|variable| ground(row.get(variable))).collect()));
        *pattern = GraphPattern::Values { bindings: rows.collect::<Result<_, _>>()?, variables };
    }
    Ok(())
}
