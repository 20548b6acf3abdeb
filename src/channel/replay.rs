//! Pages out of a generation, and given pages into a store. No link is followed and no request is made.

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;
use oxigraph::model::Triple;

use super::Report;
use super::reading::{self, Sink};
use crate::error::{Error, Result};
use crate::kb::{Draft, Generation, KnowledgeBase, Pages};
use crate::mapping::Mapping;
use crate::source::{Archive, Crawl, Location, Outcome, Page, PageCopy, Request};
use crate::sync::Locked;
use crate::translate::Stated;
use crate::verify::Profile;

/// The facts that a mapping reads from a page, and what it found there in numbers.
pub fn read_facts(mapping: &Mapping, page: &Page) -> Result<(Vec<Triple>, Profile)> {
    struct Facts(Vec<Triple>);
    impl Sink for Facts {
        fn fact(&mut self, fact: Stated<'_>) {
            self.0.push(fact.triple);
        }
    }
    let mut facts = Facts(Vec::new());
    let summary = reading::read(mapping, page, false, &mut facts)?;
    Ok((facts.0, summary.map_err(|reason| Error::Failed(format!("{}: {reason}", page.address)))?.profile))
}

impl Generation {
    /// Hands over each of these pages as it was accepted, and gives the addresses of those that have changed or gone.
    pub(crate) fn copies(
        &self,
        mapping: &Mapping,
        pages: &Pages,
        take: impl FnMut(PageCopy) -> Result<()> + Send,
    ) -> Result<BTreeSet<String>> {
        let (project, archive) = (self.project(), Archive::open(self.kb.path(), &mapping.name, None));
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
            take(PageCopy::of(&page).map_err(|cause| Error::Failed(format!("{}: {cause}", page.address)))?)
        })?;
        Ok(std::mem::take(&mut state.locked().1))
    }
}

impl KnowledgeBase {
    /// Publishes a mapping with the facts of just these pages, and verifies nothing.
    pub(crate) fn replay(
        &self,
        mapping: &Mapping,
        pages: impl Iterator<Item = Result<PageCopy>>,
    ) -> Result<()> {
        let mut draft = Draft::begin(self)?;
        self.register(mapping, &mut draft, &mut Report::default())?;
        for copy in pages {
            let Some(page) = copy?.open(mapping)? else { continue };
            let facts =
                read_facts(mapping, &page)?.0.into_iter().map(|triple| draft.intern(triple)).collect();
            draft.replace(&mapping.graph(&page.address), facts, Vec::new(), false)?;
        }
        draft.publish(format!("replay {}", mapping.name), true).map(drop)
    }
}
