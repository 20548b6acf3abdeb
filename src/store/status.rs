//! Which pages are held, and when each was last checked.
//!
//! That changes with every run, also with one that publishes nothing. So it is kept in the journal, and
//! queries see it as the graph `urn:ontoscrape:status`, which is built when one names it.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use oxigraph::model::{GraphName, Literal, NamedNode, Triple};
use serde::{Deserialize, Serialize};

use super::provenance::time;
use super::{Generation, KnowledgeBase, Pages};
use crate::base::error::Result;
use crate::base::vocab::{about, own};
use crate::extract::mapping::PageGraph;
use crate::extract::verify::Held;
use crate::rdf::index::Index;
use crate::rdf::sparql::StatusGraph;
use itertools::Itertools;

/// The start of a mapping's last run, and the earlier times of the pages that it did not ask for.
#[derive(Default, Serialize, Deserialize)]
struct Checked {
    last_run: Option<Timestamp>,
    earlier: BTreeMap<String, Option<Timestamp>>,
}

impl Checked {
    fn of(&self, page: &str) -> Option<Timestamp> {
        self.earlier.get(page).copied().unwrap_or(self.last_run)
    }
}

/// The pages that a mapping's last run held.
pub fn held_pages(kb: &KnowledgeBase, mapping: &str) -> Result<Vec<Held>> {
    Ok(kb.read_journal(&format!("{mapping}.held.json"))?.unwrap_or_default())
}

pub fn write_held(kb: &KnowledgeBase, mapping: &str, held: &[Held]) -> Result<()> {
    kb.write_journal(&format!("{mapping}.held.json"), &held)
}

fn checked(kb: &KnowledgeBase, mapping: &str) -> Result<Checked> {
    Ok(kb.read_journal(&format!("{mapping}.checked.json"))?.unwrap_or_default())
}

/// Notes that a run asked for some of a mapping's pages.
pub fn write_checked(
    kb: &KnowledgeBase,
    mapping: &str,
    pages: &Pages,
    now: Timestamp,
    was_asked: impl Fn(&str) -> bool,
) -> Result<()> {
    let before = checked(kb, mapping).unwrap_or_default();
    let earlier =
        pages.keys().filter(|page| !was_asked(page)).map(|page| (page.clone(), before.of(page))).collect();
    kb.write_journal(&format!("{mapping}.checked.json"), &Checked { last_run: Some(now), earlier })
}

impl StatusGraph for Generation {
    fn status(&self) -> Result<Index> {
        Index::of(
            status(self)?.into_iter().unique().map(|triple| Ok(triple.in_graph(GraphName::DefaultGraph))),
        )
    }
}

fn status(generation: &Generation) -> Result<Vec<Triple>> {
    let mut triples = Vec::new();
    for (mapping, pages) in generation.pages()? {
        let (held, checked) = (held_pages(&generation.kb, &mapping)?, checked(&generation.kb, &mapping)?);
        let by_page: HashMap<&String, &Held> = held.iter().map(|held| (&held.page, held)).collect();
        // A new page that is held has no facts yet.
        for page in
            pages.keys().chain(held.iter().map(|held| &held.page).filter(|page| !pages.contains_key(*page)))
        {
            let (held, graph) = (by_page.get(page), PageGraph::new(page, &mapping));
            let mut properties = vec![
                (own("page"), NamedNode::new_unchecked(page).into()),
                (own("mapping"), Literal::from(&*mapping).into()),
                (own("held"), Literal::from(held.is_some()).into()),
            ];
            properties.extend(checked.of(page).map(|when| (own("lastChecked"), time(when))));
            if let Some(Held { code, reason, since, .. }) = held {
                properties.extend(
                    [(own("code"), code.to_string()), (own("reason"), reason.clone())]
                        .map(|(name, text)| (name, Literal::from(text).into())),
                );
                properties.extend(since.map(|when| (own("heldSince"), time(when))));
            }
            let has_kept = pages.get(page).is_some_and(|entry| !entry.kept.is_empty());
            for graph in [graph].into_iter().chain(has_kept.then(|| graph.kept())) {
                triples.extend(about(&NamedNode::new_unchecked(graph.to_string()), properties.clone()));
            }
        }
    }
    Ok(triples)
}
