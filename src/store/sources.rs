//! Traces facts back to the pages and files that state them.

use std::collections::BTreeSet;

use itertools::Itertools;
use oxigraph::model::{GraphName, TripleRef};
use oxigraph::store::Store;

use crate::base::error::{Claim, Result, Violation};
use crate::base::prefixes::Prefixes;
use crate::base::vocab::PROVENANCE;
use crate::rdf::reason::{Contradiction, Fact, Reasoner};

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

/// Describes a contradiction. Also returns the stated facts that it rests on, each with a graph that states it.
pub fn violation(
    reasoner: &mut Reasoner,
    store: &Store,
    prefixes: &Prefixes,
    contradiction: &Contradiction,
) -> Result<(Violation, Vec<(Fact, String)>)> {
    let (mut claims, mut stated) = (Vec::new(), Vec::new());
    for &fact in &contradiction.facts {
        let (supports, start) = (reasoner.supports(&[fact])?, stated.len());
        for &support in &supports {
            let graphs = graphs_stating(store, reasoner.triple_ref(support))?;
            stated.extend(graphs.into_iter().map(|graph| (support, graph)));
        }
        let show = |fact| prefixes.show_triple(reasoner.triple_ref(fact));
        let mut claim =
            Claim::new(show(fact), (!supports.contains(&fact)).then(|| supports.into_iter().map(show)));
        let own = stated[start..].iter().filter(|(support, _)| claim.is_inferred || *support == fact);
        claim.sources = own.map(|(_, graph)| graph.clone()).sorted().dedup().collect();
        claims.push(claim);
    }
    Ok((Violation { cause: contradiction.cause.clone(), claims }, stated))
}
