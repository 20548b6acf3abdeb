//! Runs a crawl on many threads: each takes a request, gets its page, has it read, and queues its links.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use itertools::Itertools;
use jiff::Timestamp;

use super::frontier::Frontier;
use super::http::{Answer, Failure, Fetcher};
use super::render::Renderer;
use super::scope::Scope;
use super::{Archive, Fetch, Link, Location, Miss, Page, Request, Root, Skip, Target, bytes, warc};
use crate::error::{Error, Result};
use crate::limits;
use crate::mapping::{Format, Mapping};
use crate::sync::{self, Locked};

/// Threads for a crawl of the web, where most of them wait for a server.
const WEB_THREADS: usize = 32;

/// What came of one request.
pub enum Outcome {
    Page(Box<Page>),
    /// The server or the disk says that there is no such page.
    Gone,
    Skipped(Skip),
    Failed(String),
    /// A file of many pages failed part-way, so it is unknown which pages it holds.
    Broken(String),
}

pub struct Visit<'c> {
    pub address: String,
    pub root: Option<Root>,
    pub outcome: Outcome,
    /// The place among the local start pages, which are handed out in order.
    pub turn: Option<usize>,
    /// Whether the page came from a stopped run, with no request.
    pub is_resumed: bool,
    crawl: &'c Crawl<'c>,
}

impl Visit<'_> {
    /// Puts a page's links in the form in which they are kept: each once, and none to the page itself.
    pub fn tidy(&self, page: &Page, links: Vec<Link>) -> Vec<Link> {
        let is_self = |link: &Link| link.address == page.address || link.address == page.base.as_str();
        let named = links.into_iter().unique().map(|link| {
            match (&page.location, self.crawl.scope.route(&link, &page.location)) {
                (Location::File(_), Ok(Request { address, target: Target::File(_), .. })) => {
                    Link { address, post: None }
                }
                _ => link,
            }
        });
        named.filter(|link| !is_self(link)).sorted().dedup().collect()
    }

    /// Queues links that stand on a page. A WARC file holds all the pages that it leads to.
    pub fn follow(&self, from: &Location, links: &[Link]) {
        let Crawl { frontier, scope, follows, .. } = self.crawl;
        if *follows && !matches!(from, Location::Warc(_)) {
            let routed = links.iter().filter_map(|link| {
                scope.route(link, from).map_err(|reason| frontier.skip(&link.address, reason)).ok()
            });
            frontier.add(routed.collect::<Vec<_>>());
        }
    }

    /// How many pages the crawl knows of so far.
    pub fn known(&self) -> usize {
        self.crawl.frontier.known()
    }
}

pub struct Crawl<'a> {
    mapping: &'a Mapping,
    archive: Option<&'a Archive>,
    is_offline: bool,
    follows: bool,
    scope: Scope<'a>,
    frontier: Frontier,
    fetcher: Option<Fetcher>,
    renderer: Option<Renderer<'a>>,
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
        let fetcher = (has_web && !is_offline).then(|| Fetcher::new(&mapping.source, starts)).transpose()?;
        let renderer =
            mapping.source.render.as_ref().filter(|_| fetcher.is_some()).map(Renderer::new).transpose()?;
        let frontier = Frontier::new(mapping.source.max_pages.unwrap_or(if has_web {
            limits::CRAWL_PAGES
        } else {
            usize::MAX
        }));
        Ok(Self {
            mapping,
            archive,
            is_offline,
            follows: true,
            scope: Scope::new(mapping, starts),
            frontier,
            fetcher,
            renderer,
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
        Self {
            mapping,
            archive: Some(archive),
            is_offline: true,
            follows: false,
            scope,
            frontier,
            fetcher: None,
            renderer: None,
        }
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
        let local = Mutex::new(local.into_iter().flat_map(|start| self.pages_in(start)).enumerate());
        let threads = if self.fetcher.is_some() { WEB_THREADS.max(sync::cores()) } else { sync::cores() };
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
                let worker =
                    worker.map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))?;
                sync::joined(worker.join())
            })
        })?;
        Ok(Crawled { skipped: self.frontier.skipped() })
    }

    /// Lets the visits that are under way end, and starts no other.
    pub fn stop(&self) {
        self.frontier.stop();
    }

    fn pages_in(&self, start: Request) -> impl Iterator<Item = Request> + Send {
        let Target::Warc(path) = &start.target else {
            return itertools::Either::Left(std::iter::once(start));
        };
        itertools::Either::Right(warc::Pages::open(self.mapping, path, start.address, start.root).filter(
            |page| {
                // A store holds one version of a page. A stream takes every capture, however the files are divided.
                let is_new = self.archive.is_none() || self.frontier.admit(&page.address);
                if !is_new {
                    self.frontier.skip(&page.address, Skip::Duplicate);
                }
                is_new
            },
        ))
    }

    fn visit(
        &self,
        request: Request,
        turn: Option<usize>,
        visit: &dyn Fn(Visit<'_>) -> Result<()>,
    ) -> Result<()> {
        let Request { address, target, root } = request;
        let mut is_resumed = false;
        let outcome = match target {
            Target::Read(outcome) => Ok(outcome),
            Target::File(path) | Target::Warc(path) => Page::from_file(self.mapping, &address, &path),
            Target::Archived(fetch) => {
                self.archived(&address, &fetch).unwrap_or(Ok(Outcome::Skipped(Skip::NotArchived)))
            }
            Target::Web { .. }
                if let Some(miss) = self.archive.and_then(|archive| archive.miss(&address)) =>
            {
                Ok(match miss {
                    Miss::Failed(reason) => Outcome::Failed(reason),
                    Miss::Skipped(reason) => Outcome::Skipped(reason),
                })
            }
            Target::Web { link, from_public } => {
                let replays = self.archive.filter(|archive| self.is_offline || archive.can_resume(&address));
                let replayed = replays.and_then(|archive| archive.last(&address)).and_then(|last| {
                    last.map_or(Some(Ok(Outcome::Gone)), |fetch| self.archived(&address, fetch))
                });
                is_resumed = replayed.is_some() && !self.is_offline;
                match (replayed, &self.fetcher) {
                    (Some(outcome), _) => outcome,
                    (None, Some(fetcher)) => self.fetch(fetcher, &link, from_public)?,
                    (None, None) => Ok(Outcome::Skipped(Skip::NotArchived)),
                }
            }
        };
        let outcome = outcome.unwrap_or_else(|cause| Outcome::Failed(cause.to_string()));
        visit(Visit { address, root, outcome, turn, is_resumed, crawl: self })
    }

    fn archived(&self, address: &str, fetch: &Fetch) -> Option<io::Result<Outcome>> {
        Some(Page::from_body(
            self.mapping,
            address,
            fetch,
            Location::Web(fetch.clone()),
            self.archive?.body(&fetch.hash)?,
        ))
    }

    /// The outer error is the archive's, and stops the run; the inner one is the page's.
    fn fetch(&self, fetcher: &Fetcher, link: &Link, from_public: bool) -> Result<io::Result<Outcome>> {
        let last = self.archive.and_then(|archive| archive.last(&link.address)).flatten();
        // A rendered page can change while the document that starts its scripts does not.
        let cached = last
            .filter(|_| self.renderer.is_none())
            .and_then(|last| Some((last, self.archive?.body(&last.hash)?)));
        let answer = fetcher.page(link, from_public, cached.as_ref().map(|(last, _)| *last), &self.scope);
        let is_archived = |hash: &str| cached.as_ref().is_some_and(|(last, _)| last.hash == hash);
        let (fetch, body, is_new) = match answer.and_then(|answer| self.rendered(fetcher, answer)) {
            Ok(Answer::Body(mut fetch, body)) => {
                fetch.hash = bytes::hash(&body);
                fetch.fetched =
                    last.filter(|last| last.hash == fetch.hash).map_or_else(now, |last| last.fetched);
                let is_new = !is_archived(&fetch.hash);
                (fetch, body, is_new)
            }
            Ok(Answer::NotModified) => match cached {
                Some((last, body)) => (last.clone(), body, false),
                None => {
                    return Ok(Ok(Outcome::Failed(
                        "the server says 304, but was asked no question".to_owned(),
                    )));
                }
            },
            Err(Failure::Skipped(Skip::Robots)) if last.is_some() => {
                // A replay must not bring back what the site has since forbidden.
                self.archive.map_or(Ok(()), |archive| archive.record(&link.address, None, None))?;
                return Ok(Ok(Outcome::Skipped(Skip::Robots)));
            }
            Ok(Answer::Gone) => {
                return self
                    .archive
                    .map_or(Ok(()), |archive| archive.record(&link.address, None, None))
                    .map(|()| Ok(Outcome::Gone));
            }
            Err(Failure::Skipped(reason)) => return Ok(Ok(Outcome::Skipped(reason))),
            Err(failure) => return Ok(Ok(Outcome::Failed(failure.to_string()))),
        };
        if let Some(archive) = self.archive {
            archive.record(&link.address, Some(&fetch), is_new.then_some(&body))?;
        }
        Ok(Page::from_body(self.mapping, &link.address, &fetch, Location::Web(fetch.clone()), body))
    }

    fn rendered(&self, fetcher: &Fetcher, answer: Answer) -> Result<Answer, Failure> {
        let is_html = |fetch: &Fetch| {
            fetch
                .content_type
                .as_deref()
                .and_then(|text| Format::from_media_type(&text.parse().ok()?))
                .is_none_or(|format| format == Format::Html)
        };
        match (answer, &self.renderer) {
            (Answer::Body(fetch, body), Some(renderer)) if is_html(&fetch) => {
                let skip = |address: &str, reason| self.frontier.skip(address, reason);
                let html =
                    renderer.render(&fetch, &body, fetcher, &self.scope, &skip).map_err(Failure::Lasting)?;
                Ok(Answer::Body(
                    Fetch { content_type: Some("text/html; charset=utf-8".to_owned()), ..fetch },
                    html.into_bytes(),
                ))
            }
            (answer, _) => Ok(answer),
        }
    }
}

/// To the millisecond: exact enough that two runs never share a time, and short enough for an IRI.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
