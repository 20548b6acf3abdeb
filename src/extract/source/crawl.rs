//! Runs a crawl on many threads. Each takes a request, loads the page, and passes it to the caller.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::{iter, thread};

use super::frontier::{Frontier, Work};
use super::loader::Loader;
use super::scope::Scope;
use super::web::Web;
use super::{Archive, Request, Skip, Target, Visit, warc};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::sync::{self, Locked};
use crate::extract::mapping::Mapping;

/// Threads for a crawl of the web, where most of them wait for a server.
const WEB_THREADS: usize = 32;

type Visitor<'v> = &'v (dyn Fn(Visit<'_>) -> Result<()> + Sync);

pub struct Crawl<'a> {
    loader: Loader<'a>,
    pub(super) follows: bool,
    pub(super) scope: Scope<'a>,
    pub(super) frontier: Frontier,
}

/// How a crawl ended.
pub struct Crawled {
    /// How many links were skipped without a request, by reason.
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
        let web = (has_web && !is_offline).then(|| Web::new(&mapping.source, starts)).transpose()?;
        let max_pages =
            mapping.source.max_pages.unwrap_or(if has_web { limits::CRAWL_PAGES } else { usize::MAX });
        let (scope, frontier) = (Scope::new(mapping, starts), Frontier::new(max_pages));
        Ok(Self { loader: Loader { mapping, archive, web }, follows: true, scope, frontier })
    }

    /// Whether a crawl from these starts can make requests.
    pub fn reaches_web(mapping: &Mapping, starts: &[Request]) -> bool {
        starts.iter().any(|start| start.link().is_some()) || !mapping.source.hosts.is_empty()
    }

    /// A crawl that reads only the given pages again, with no request.
    pub fn replay(mapping: &'a Mapping, archive: &'a Archive) -> Self {
        let (scope, frontier) = (Scope::new(mapping, &[]), Frontier::new(usize::MAX));
        Self {
            loader: Loader { mapping, archive: Some(archive), web: None },
            follows: false,
            scope,
            frontier,
        }
    }

    /// Calls `visit` for each page, from many threads. Its first error stops the crawl.
    pub fn run(&self, starts: Vec<Request>, visit: Visitor<'_>) -> Result<Crawled> {
        let (web, mut local): (Vec<_>, Vec<_>) = starts.into_iter().partition(|start| start.link().is_some());
        self.frontier.add(web);
        local.retain(|start| matches!(start.target, Target::Warc(_)) || self.frontier.admit(&start.address));
        let local = warc::unpack(self.loader.mapping, local, |address| self.takes_capture(address));
        let local = Mutex::new(local.enumerate());
        let threads = if self.loader.is_online() { WEB_THREADS.max(sync::cores()) } else { sync::cores() };
        let mut local_work: Vec<_> = (0..sync::cores()).map(|_| self.frontier.work()).collect();
        // A thread with a `Work` guard reads the local starts first. Every thread then serves the frontier.
        let run_worker = |local_work: Option<Work<'_>>| {
            if let Some(_work) = local_work {
                let starts = iter::from_fn(|| local.locked().next());
                for (turn, request) in starts.take_while(|_| !self.frontier.is_stopped()) {
                    self.visit(request, Some(turn), visit)?;
                }
            }
            iter::from_fn(|| self.frontier.next())
                .try_for_each(|(request, _work)| self.visit(request, None, visit))
        };
        thread::scope(|scope| {
            let spawn = |_| {
                let work = local_work.pop();
                let worker = move || run_worker(work).inspect_err(|_| self.frontier.stop());
                thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, worker)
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

    /// A store takes only the first capture of a page. A stream takes all, so that its output does not depend
    /// on how the captures are split into files.
    fn takes_capture(&self, address: &str) -> bool {
        let is_new = self.loader.archive.is_none() || self.frontier.admit(address);
        if !is_new {
            self.frontier.skip(address, Skip::Duplicate);
        }
        is_new
    }

    fn visit(&self, request: Request, turn: Option<usize>, visit: Visitor<'_>) -> Result<()> {
        let Request { address, target, root } = request;
        let skip = |address: &str, reason| self.frontier.skip(address, reason);
        let (outcome, is_resumed) = self.loader.get(&address, target, &self.scope, &skip)?;
        visit(Visit { address, root, outcome, turn, is_resumed, crawl: self })
    }
}
