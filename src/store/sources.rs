//! Traces facts back to the pages and files that state them.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{GraphName, NamedNode, NamedOrBlankNodeRef, Quad, Term, Triple, TripleRef};

use super::PageEntry;
use crate::base::error::{Claim, Result, Violation};
use crate::base::iri;
use crate::base::prefixes::Prefixes;
use crate::base::vocab::PROVENANCE;
use crate::extract::mapping::PageGraph;
use crate::rdf::index::Index;
use crate::rdf::reason::{Contradiction, Fact, Reasoner};

/// The graphs of pages and files that state a triple.
pub fn graphs_stating(index: &Index, triple: TripleRef<'_>) -> Result<BTreeSet<String>> {
    let mut graphs = BTreeSet::new();
    for quad in
        index.quads_for_pattern(Some(triple.subject), Some(triple.predicate), Some(triple.object), None)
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
    index: &Index,
    prefixes: &Prefixes,
    contradiction: &Contradiction,
) -> Result<(Violation, Vec<(Fact, String)>)> {
    let (mut claims, mut stated) = (Vec::new(), Vec::new());
    for &fact in &contradiction.facts {
        let (supports, start) = (reasoner.supports(&[fact])?, stated.len());
        for &support in &supports {
            let graphs = graphs_stating(index, reasoner.triple(support).as_ref())?;
            stated.extend(graphs.into_iter().map(|graph| (support, graph)));
        }
        let show = |fact| prefixes.show_triple(reasoner.triple(fact).as_ref());
        let mut claim =
            Claim::new(show(fact), (!supports.contains(&fact)).then(|| supports.into_iter().map(show)));
        let own = stated[start..].iter().filter(|(support, _)| claim.is_inferred || *support == fact);
        claim.sources = own.map(|(_, graph)| graph.clone()).sorted().dedup().collect();
        claims.push(claim);
    }
    Ok((Violation { cause: contradiction.cause.clone(), claims }, stated))
}

/// What a mapping last read from a page: the page's graph, and the latest versions of its kept records.
///
/// With `subjects`, only what the page's graph says about those.
pub fn facts_of(
    index: &Index,
    graph: PageGraph<'_>,
    entry: &PageEntry,
    subjects: Option<Vec<NamedOrBlankNodeRef<'_>>>,
) -> Result<Vec<Triple>> {
    let (name, mut facts) = (NamedNode::new_unchecked(graph.to_string()), Vec::new());
    for subject in subjects.map_or(vec![None], |subjects| subjects.into_iter().map(Some).collect()) {
        for quad in index.quads_for_pattern(subject, None, None, Some(name.as_ref().into())) {
            facts.push(quad?.into());
        }
    }
    // A record may have moved here since its latest version was stored with another page.
    let is_kept = |quad: &Quad| {
        matches!(&quad.graph_name, GraphName::NamedNode(name)
            if PageGraph::parse(name.as_str()).is_some_and(|it| it.is_kept && it.mapping == graph.mapping))
    };
    let mut nodes: IndexSet<NamedNode> =
        entry.kept.values().map(|(_, node)| NamedNode::new_unchecked(node)).collect();
    // Version 0.1 listed no kept records, but had the page's time in the id of each latest one.
    if nodes.is_empty() {
        let kept = NamedNode::new_unchecked(graph.kept().to_string());
        let version = iri::time_part(entry.fetched);
        for quad in index.quads_for_pattern(None, None, None, Some(kept.as_ref().into())) {
            nodes.extend(
                NamedNode::try_from(Term::from(quad?.subject))
                    .ok()
                    .filter(|it| it.as_str().contains(&version)),
            );
        }
    }
    let (outermost, mut at) = (nodes.len(), 0);
    while let Some(node) = nodes.get_index(at).cloned() {
        let links = (at < outermost).then(|| index.quads_for_pattern(None, None, Some((&node).into()), None));
        for quad in
            index.quads_for_pattern(Some((&node).into()), None, None, None).chain(links.into_iter().flatten())
        {
            let Some(quad) = Some(quad?).filter(is_kept) else { continue };
            nodes.extend(
                NamedNode::try_from(quad.object.clone()).ok().filter(|_| quad.predicate != rdf::TYPE),
            );
            facts.push(quad.into());
        }
        at += 1;
    }
    Ok(facts.into_iter().unique().collect())
}
