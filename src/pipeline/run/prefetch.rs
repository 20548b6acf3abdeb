//! A refresh in two steps, so that a slow site keeps no other writer waiting.
//!
//! The first step crawls into the page archive and holds no lock. The second is an ordinary run,
//! which is given the first one's answers and failures in place of making requests. It asks a
//! server only for what it finds missing, such as a body that another run has swept away meanwhile.

use std::collections::HashMap;
use std::sync::Arc;

use super::inspection::Inspector;
use super::visitor::{Message, PageResult, Visitor};
use super::{Report, RunOptions, query, run_on};
use crate::base::error::Result;
use crate::extract::mapping::Mapping;
use crate::extract::source::{Archive, Crawl, Miss, Request, now, starts};
use crate::store::{Generation, KnowledgeBase, Pages};

/// A mapping whose pages are in the archive.
pub struct Prefetched<'a> {
    kb: &'a KnowledgeBase,
    mapping: &'a Mapping,
    archive: Option<Archive>,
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
        let archive = Crawl::reaches_web(mapping, &starts).then(|| crawl(kb, mapping, starts, &old));
        Ok(Self { kb, mapping, archive: archive.transpose()? })
    }

    /// Waits for the store's lock, and runs the mapping on what was fetched.
    pub fn publish(self) -> Result<Report> {
        let (mappings, archive) = (std::slice::from_ref(self.mapping), self.archive.map(Arc::new));
        let mut report = run_on(&self.kb.waiting(), mappings, &RunOptions::default(), &|_, _| {}, archive)?;
        report.pages.resumed = 0;
        Ok(report)
    }
}

/// Pages are read as a run reads them, so that the same links are followed.
fn crawl(kb: &KnowledgeBase, mapping: &Mapping, starts: Vec<Request>, old: &Pages) -> Result<Archive> {
    kb.create()?;
    let archive = Archive::open(kb.path(), &mapping.name, mapping.source.refresh);
    let crawl = Crawl::new(mapping, &starts, Some(&archive), false)?;
    let (sender, receiver) = crossbeam_channel::bounded(0);
    let inspector = &Inspector::new(mapping, old, None);
    let visitor = Visitor { inspector, project: kb.project(), started: now(), ignores: &|_| false, sender };
    let misses = std::thread::scope(|scope| {
        let crawler = scope.spawn(move || crawl.run(starts, &|visit| visitor.visit(visit)));
        let misses: HashMap<String, Miss> = receiver.into_iter().filter_map(miss).collect();
        crate::base::sync::joined(crawler.join()).map(|_| misses)
    })?;
    Ok(archive.into_replay(misses))
}

fn miss(message: Message) -> Option<(String, Miss)> {
    let Message::Done(visited) = message else { return None };
    match visited.result {
        PageResult::Failed(reason) => Some((visited.address, Miss::Failed(reason))),
        PageResult::Skipped(reason) => Some((visited.address, Miss::Skipped(reason))),
        _ => None,
    }
}
