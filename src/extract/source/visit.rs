//! What a crawl passes to its caller for each request, and how the caller gives links back.

use itertools::Itertools;

use super::{Crawl, Link, Location, Page, Request, Root, Skip, Target};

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
    /// Its position among the local start pages, which are handed out in order.
    pub turn: Option<usize>,
    /// Whether the page came from an interrupted run, with no request.
    pub is_resumed: bool,
    pub(super) crawl: &'c Crawl<'c>,
}

impl Visit<'_> {
    /// Normalizes a page's links for storage: sorted, unique, and without links to the page itself.
    pub fn normalize_links(&self, page: &Page, links: Vec<Link>) -> Vec<Link> {
        let is_self = |link: &Link| link.address == page.address || link.address == page.base.as_str();
        let named = links.into_iter().unique().map(|link| {
            match (&page.location, self.crawl.scope.route(&link, &page.location)) {
                (Location::File(_), Ok(Request { address, target: Target::File(_), .. })) => {
                    Link { address, post: None }
                }
                _ => link,
            }
        });
        named.filter(|link| !is_self(link)).unique().collect()
    }

    /// Queues a page's links. Those from a WARC file are not followed, since all its pages are read anyway.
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
