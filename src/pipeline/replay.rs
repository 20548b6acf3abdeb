//! Copies a generation's pages out, and rebuilds a store from such copies. It follows no link and makes no request.

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;
use oxigraph::model::Triple;

use super::Report;
use super::run::register;
use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::extract::mapping::Mapping;
use crate::extract::reading::{self, Sink};
use crate::extract::source::{Archive, Crawl, Location, Outcome, Page, PageCopy, Request};
use crate::extract::translate::ExtractedFact;
use crate::store::{Generation, KnowledgeBase, Pages, Transaction};

/// Hands over each of these pages as it was accepted, and gives the addresses of those that have changed or gone.
pub fn copies(
    generation: &Generation,
    mapping: &Mapping,
    pages: &Pages,
    take: impl FnMut(PageCopy) -> Result<()> + Send,
) -> Result<BTreeSet<String>> {
    let (project, archive) = (generation.project(), Archive::open(generation.kb.path(), &mapping.name, None));
    let places = pages.iter().unique_by(|&(address, entry)| match &entry.location {
        Location::Warc(path) => path.as_os_str(),
        _ => address.as_ref(),
    });
    let requests = places.map(|(address, entry)| Request {
        address: address.clone(),
        target: entry.location.target(&project),
        root: None,
    });
    let state = Mutex::new((take, pages.keys().cloned().collect::<BTreeSet<_>>()));
    Crawl::replay(mapping, &archive).run(requests.collect(), &|visit| {
        let (Outcome::Page(mut page), Some(entry)) = (visit.outcome, pages.get(&visit.address)) else {
            return Ok(());
        };
        let (take, lost) = &mut *state.locked();
        if page.hash != entry.hash || !lost.remove(&page.address) {
            return Ok(());
        }
        page.fetched = entry.fetched;
        take(PageCopy::of(&page).map_err(|cause| Error::page(&page.address, cause))?)
    })?;
    Ok(std::mem::take(&mut state.locked().1))
}

/// Publishes a mapping with the facts of just these pages, and verifies nothing.
pub fn replay(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    pages: impl Iterator<Item = Result<PageCopy>>,
) -> Result<()> {
    let mut txn = Transaction::begin(kb)?;
    register(kb, mapping, &mut txn, &mut Report::default())?;
    for copy in pages {
        let Some(page) = copy?.open(mapping)? else { continue };
        let facts = page_facts(mapping, &page)?.iter().map(|triple| txn.intern(triple)).collect();
        txn.replace(&mapping.graph(&page.address), facts, Vec::new(), false)?;
    }
    txn.publish(format!("replay {}", mapping.name)).map(drop)
}

/// A page's facts without the kept ones, which a bundle has as data.
fn page_facts(mapping: &Mapping, page: &Page) -> Result<Vec<Triple>> {
    struct Facts(Vec<Triple>);
    impl Sink for Facts {
        fn fact(&mut self, fact: ExtractedFact<'_>) {
            self.0.extend(fact.kept.is_none().then_some(fact.triple));
        }
    }
    let mut facts = Facts(Vec::new());
    reading::read(mapping, page, false, &mut facts)?.map_err(|cause| Error::page(&page.address, cause))?;
    Ok(facts.0)
}
