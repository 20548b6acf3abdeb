//! The RDFC-1.0 hash of a generation's facts.

use std::collections::{BTreeSet, HashSet};

use oxigraph::model::{TermRef, Triple};
use sophia_api::quad::Spog;
use sophia_api::term::SimpleTerm;
use sophia_c14n::hash::Sha256;
use sophia_c14n::rdfc10;

use super::digest;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::rdf::export::sophia_term;
use crate::store::Generation;

/// Only triples with blank nodes need the algorithm. The others are canonical as Oxigraph writes them.
pub fn hash(generation: &Generation) -> Result<String> {
    let (mut lines, mut blank) = (Vec::new(), Vec::new());
    for triple in generation.index()?.triples()? {
        let triple = triple?;
        if triple.subject.is_blank_node() || triple.object.is_blank_node() {
            blank.push(triple);
        } else {
            lines.push(format!("{triple} .\n"));
        }
    }
    lines.extend(relabelled(&blank)?.split_inclusive('\n').map(str::to_owned));
    lines.sort_unstable();
    Ok(digest::of(lines))
}

fn relabelled(triples: &[Triple]) -> Result<String> {
    let triples = triples.iter().map(Triple::as_ref);
    let terms = triples.map(|triple| [triple.subject.into(), triple.predicate.into(), triple.object]);
    let nodes: HashSet<_> = terms.clone().flatten().filter(TermRef::is_blank_node).collect();
    let dataset: BTreeSet<Spog<SimpleTerm<'_>>> = terms.map(|terms| (terms.map(sophia_term), None)).collect();
    // Sophia takes its depth as a share of the blank nodes.
    let depth = limits::LOOKALIKE_BLANK_NODES as f32 / nodes.len().max(1) as f32;
    let mut written = Vec::new();
    rdfc10::normalize_with::<Sha256, _, _>(&dataset, &mut written, depth, rdfc10::DEFAULT_PERMUTATION_LIMIT)
        .map_err(|cause| {
            Error::Failed(format!("too many blank nodes look alike to hash the facts: {cause}"))
        })?;
    Ok(String::from_utf8_lossy(&written).into_owned())
}
