//! Traces facts back to the pages and files that state them.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use oxigraph::model::{GraphName, TripleRef};
use oxigraph::store::Store;
use serde::{Deserialize, Serialize};

use super::PROVENANCE;
use crate::error::Result;
use crate::prefixes::Prefixes;
use crate::reason::{Contradiction, Reasoner};

/// Facts that cannot all be true.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    /// What kind of clash it is.
    pub cause: String,
    /// The facts, and the axiom that they offend.
    pub claims: Vec<Claim>,
}

/// One side of a violation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The fact, with prefixed names.
    pub fact: String,
    /// Whether it is only inferred.
    pub is_inferred: bool,
    /// The graphs that state it, or else those that it follows from.
    pub sources: Vec<String>,
    /// The stated facts that it follows from, if it is inferred.
    #[serde(default)]
    pub premises: Vec<String>,
}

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

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SOURCES_SHOWN: usize = 4;
        const PREMISES_SHOWN: usize = 6;
        write!(out, "{}", self.cause)?;
        for Claim { fact, is_inferred, sources, premises } in &self.claims {
            let how = if *is_inferred { "follows from" } else { "is stated by" };
            write!(out, "\n    {fact}\n      {how} {}", sources.iter().take(SOURCES_SHOWN).format(", "))?;
            if sources.len() > SOURCES_SHOWN {
                write!(out, " and {} more", sources.len() - SOURCES_SHOWN)?;
            }
            premises
                .iter()
                .take(PREMISES_SHOWN)
                .try_for_each(|premise| write!(out, "\n        {premise}"))?;
        }
        Ok(())
    }
}
