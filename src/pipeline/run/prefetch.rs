//! A refresh in two steps, so that a slow site keeps no other writer waiting.
//!
//! The first step crawls into the page archive and holds no lock. The second is an ordinary run,
//! which is given the first one's answers, failures and extracted facts. It asks a
//! server only for what it finds missing, such as a body that another run has swept away meanwhile.

use std::collections::HashMap;

use super::inspection::{Facts, Inspection, Inspector};
use super::refresh::Fetched;
use super::visitor::{Inspected, Message, PageResult, Visitor};
use super::{Report, RunOptions, query, run_on};
use crate::base::error::Result;
use crate::extract::mapping::Mapping;
use crate::extract::source::{Archive, Crawl, Miss, Request, now, starts};
use crate::store::{Generation, KnowledgeBase, Pages};

/// The most facts that wait in memory for the second step. The pages beyond them are extracted again.
const KEPT_FACTS: usize = 1_000_000;

/// A mapping whose pages are in the archive.
pub struct Prefetched<'a> {
    kb: &'a KnowledgeBase,
    mapping: &'a Mapping,
    fetched: Option<Fetched>,
}

impl<'a> Prefetched<'a> {
    /// Makes the requests that a run of the mapping would make now.
    pub fn fetch(kb: &'a KnowledgeBase, mapping: &'a Mapping) -> Result<Self> {
        let current = kb.newest()?;
        let mut pages = current.as_ref().map(Generation::pages).transpose()?.unwrap_or_default();
        let starts = match current.as_ref().filter(|_| mapping.source.query.is_some()) {
            Some(current) => {
                let has_public_page = query::has_public(pages.values().flat_map(Pages::values));
                query::starts(mapping, current.dataset()?, has_public_page)?
            }
            None => starts::expand(mapping, &[], Some(&[]))?,
        };
        let old = pages.remove(&mapping.name).unwrap_or_default();
        let fetched =
            Crawl::reaches_web(mapping, &starts).then(|| crawl(kb, mapping, starts, old, current.as_ref()));
        Ok(Self { kb, mapping, fetched: fetched.transpose()? })
    }

    /// Waits for the store's lock, and runs the mapping on what was fetched.
    pub fn publish(self) -> Result<Report> {
        let mappings = std::slice::from_ref(self.mapping);
        let mut report =
            run_on(&self.kb.waiting(), mappings, &RunOptions::default(), &|_, _| {}, self.fetched)?;
        report.pages.resumed = 0;
        Ok(report)
    }
}

/// Pages are read as a run reads them, so that the same links are followed.
fn crawl(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    starts: Vec<Request>,
    old: Pages,
    current: Option<&Generation>,
) -> Result<Fetched> {
    kb.create()?;
    let archive = Archive::open(kb.path(), &mapping.name, mapping.source.refresh);
    let crawl = Crawl::new(mapping, &starts, Some(&archive), false)?;
    let (sender, receiver) = crossbeam_channel::bounded(0);
    let mut inspector = Inspector::new(mapping, &old, current.map(Generation::index).transpose()?);
    inspector.cache = Some(kb);
    let (inspector, inspected) = (&inspector, &Inspected::default());
    let visitor =
        Visitor { inspector, project: kb.project(), started: now(), ignores: &|_| false, sender, inspected };
    let mut results = Results::default();
    std::thread::scope(|scope| {
        let crawler = scope.spawn(move || crawl.run(starts, &|visit| visitor.visit(visit)));
        receiver.into_iter().for_each(|message| results.take(message));
        crate::base::sync::joined(crawler.join())
    })?;
    Ok(Fetched {
        archive: archive.into_replay(results.misses),
        inspected: results.inspected.into(),
        old,
        generation: current.map(Generation::number),
    })
}

#[derive(Default)]
struct Results {
    misses: HashMap<String, Miss>,
    inspected: HashMap<String, Box<Inspection>>,
    /// The facts that have come in chunks, for the pages that are still being read.
    chunks: HashMap<String, Facts>,
    facts: usize,
}

impl Results {
    fn take(&mut self, message: Message) {
        let visited = match message {
            Message::Chunk(address, facts) => {
                self.facts += facts.len();
                return self
                    .chunks
                    .entry(address)
                    .or_default()
                    .extend(facts.into_iter().filter(|_| self.facts <= KEPT_FACTS));
            }
            Message::Done(visited) => *visited,
        };
        let chunks = self.chunks.remove(&visited.address).unwrap_or_default();
        match visited.result {
            PageResult::Failed(reason) => _ = self.misses.insert(visited.address, Miss::Failed(reason)),
            PageResult::Skipped(reason) => _ = self.misses.insert(visited.address, Miss::Skipped(reason)),
            PageResult::Read(mut inspection) if self.facts <= KEPT_FACTS => {
                self.facts += inspection.facts.len() + 1;
                inspection.facts.splice(..0, chunks);
                self.inspected.insert(visited.address, inspection);
            }
            _ => {}
        }
    }
}
