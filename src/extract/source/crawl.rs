//! Runs a crawl on many threads: each takes a request, gets its page, has it read, and queues its links.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::frontier::Frontier;
use super::scope::Scope;
use super::supply::Supply;
use super::{Archive, Request, Skip, Target, Visit, warc};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::sync::{self, Locked};
use crate::extract::mapping::Mapping;

/// Threads for a crawl of the web, where most of them wait for a server.
const WEB_THREADS: usize = 32;

pub struct Crawl<'a> {
    mapping: &'a Mapping,
    supply: Supply<'a>,
    pub(super) follows: bool,
    pub(super) scope: Scope<'a>,
    pub(super) frontier: Frontier,
}

/// How a crawl ended.
pub struct Crawled {
    /// The links that were passed over without a request.
    pub skipped: BTreeMap<Skip, usize>,
}

impl<'a> Crawl<'a> {
    pub fn new(
        mapping: &'a Mapping,
        starts: &[Request],
        archive: Option<&'a Archive>,
        is_offline: bool,
    ) -> Result<Self> {
        let has_web = Self::reaches_web(mapping, starts);
        let supply = if has_web && !is_offline {
            Supply::online(mapping, starts, archive)?
        } else {
            Supply::offline(mapping, archive)
        };
        let max_pages =
            mapping.source.max_pages.unwrap_or(if has_web { limits::CRAWL_PAGES } else { usize::MAX });
        Ok(Self {
            mapping,
            supply,
            follows: true,
            scope: Scope::new(mapping, starts),
            frontier: Frontier::new(max_pages),
        })
    }

    /// Whether a crawl from these starts can make requests.
    pub fn reaches_web(mapping: &Mapping, starts: &[Request]) -> bool {
        starts.iter().any(|start| matches!(start.target, Target::Web { .. }))
            || !mapping.source.hosts.is_empty()
    }

    /// A crawl that reads only the given pages again, with no request.
    pub fn replay(mapping: &'a Mapping, archive: &'a Archive) -> Self {
        let (scope, frontier) = (Scope::new(mapping, &[]), Frontier::new(usize::MAX));
        Self { mapping, supply: Supply::offline(mapping, Some(archive)), follows: false, scope, frontier }
    }

    /// Calls `visit` for each page, from many threads. Its first error stops the crawl.
    pub fn run(
        &self,
        starts: Vec<Request>,
        visit: &(dyn Fn(Visit<'_>) -> Result<()> + Sync),
    ) -> Result<Crawled> {
        let (web, mut local): (Vec<_>, Vec<_>) =
            starts.into_iter().partition(|start| matches!(start.target, Target::Web { .. }));
        self.frontier.add(web);
        local.retain(|start| matches!(start.target, Target::Warc(_)) || self.frontier.admit(&start.address));
        let local =
            Mutex::new(warc::unpack(self.mapping, local, |address| self.takes_capture(address)).enumerate());
        let threads = if self.supply.is_online() { WEB_THREADS.max(sync::cores()) } else { sync::cores() };
        let mut local_work: Vec<_> = (0..sync::cores()).map(|_| self.frontier.work()).collect();
        std::thread::scope(|threads_scope| {
            let spawn = |_| {
                let (local, work) = (&local, local_work.pop());
                std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(
                    threads_scope,
                    move || {
                        let mut starts = std::iter::from_fn(|| local.locked().next())
                            .take_while(|_| !self.frontier.is_stopped());
                        let result = work.map_or(Ok(()), |_work| {
                            starts.try_for_each(|(turn, request)| self.visit(request, Some(turn), visit))
                        });
                        let mut linked = std::iter::from_fn(|| self.frontier.next());
                        result
                            .and_then(|()| {
                                linked.try_for_each(|(request, _work)| self.visit(request, None, visit))
                            })
                            .inspect_err(|_| self.frontier.stop())
                    },
                )
            };
            let workers: Vec<_> = (0..threads).map(spawn).collect();
            workers.into_iter().try_for_each(|worker| {
                let worker = worker.map_err(Error::system("start a thread"))?;
                sync::joined(worker.join())
            })
        })?;
        Ok(Crawled { skipped: self.frontier.skipped() })
    }

    /// Lets the visits that are under way end, and starts no other.
    pub fn stop(&self) {
        self.frontier.stop();
    }

    /// A store holds one version of a page. A stream takes every capture, however the files are divided.
    fn takes_capture(&self, address: &str) -> bool {
        let is_new = self.supply.archive.is_none() || self.frontier.admit(address);
        if !is_new {
            self.frontier.skip(address, Skip::Duplicate);
        }
        is_new
    }

    fn visit(
        &self,
        request: Request,
        turn: Option<usize>,
        visit: &dyn Fn(Visit<'_>) -> Result<()>,
    ) -> Result<()> {
        let Request { address, target, root } = request;
        let (outcome, is_resumed) = self
            .supply
            .get(&address, target, &self.scope, &|address, reason| self.frontier.skip(address, reason))?;
        visit(Visit { address, root, outcome, turn, is_resumed, crawl: self })
    }
}
