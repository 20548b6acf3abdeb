//! Traces facts back to the pages and files that state them.

use std::collections::BTreeSet;

use oxigraph::model::{GraphName, TripleRef};
use oxigraph::store::Store;

use crate::base::error::{Claim, Result, Violation};
use crate::base::prefixes::Prefixes;
use crate::base::vocab::PROVENANCE;
use crate::rdf::reason::{Contradiction, Reasoner};

/// The graphs of pages and files that state a triple.
pub fn graphs_stating(store: &Store, triple: TripleRef<'_>) -> Result<BTreeSet<String>> {
    let mut graphs = BTreeSet::new();
    for quad in
        store.quads_for_pattern(Some(triple.subject), Some(triple.predicate), Some(triple.object), None)
    {
        match quad?.graph_name {
            GraphName::NamedNode(graph) if graph != PROVENANCE => _ = graphs.insert(graph.into_string()),
            _ => {}
        }
    }
    Ok(graphs)
}

pub fn violation(
    reasoner: &mut Reasoner,
    store: &Store,
    prefixes: &Prefixes,
    contradiction: &Contradiction,
) -> Result<Violation> {
    let mut claims = Vec::new();
    for &fact in &contradiction.facts {
        let mut sources = graphs_stating(store, reasoner.triple_ref(fact))?;
        let is_inferred = sources.is_empty();
        let mut premises = Vec::new();
        if is_inferred {
            for support in reasoner.supports(&[fact])? {
                sources.extend(graphs_stating(store, reasoner.triple_ref(support))?);
                premises.push(prefixes.show_triple(reasoner.triple_ref(support)));
            }
        }
        premises.sort();
        claims.push(Claim {
            fact: prefixes.show_triple(reasoner.triple_ref(fact)),
            is_inferred,
            sources: sources.into_iter().collect(),
            premises,
        });
    }
    Ok(Violation { cause: contradiction.cause.clone(), claims })
}
