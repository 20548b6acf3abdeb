//! What a crawl's threads do with each page of a run: inspect it if it has changed, and follow its links.

use std::collections::HashMap;
use std::sync::Mutex;

use crossbeam_channel::Sender;
use jiff::Timestamp;

use super::inspection::{Facts, Inspection, Inspector};
use crate::base::error::{Error, Result};
use crate::base::project::Project;
use crate::base::sync::Locked;
use crate::extract::source::{Location, Outcome, Page, Root, Skip, Visit};

pub enum Message {
    /// Some facts of a page that is still being read.
    Chunk(String, Facts),
    Done(Box<Visited>),
}

pub struct Visited {
    pub address: String,
    pub root: Option<Root>,
    pub result: PageResult,
    pub is_resumed: bool,
    /// How many pages the crawl knows of.
    pub known: usize,
}

pub enum PageResult {
    Unchanged,
    Read(Box<Inspection>),
    Gone,
    Skipped(Skip),
    Failed(String),
    Broken(String),
}

/// The pages that a prefetch has read already, by their address.
pub type Inspected = Mutex<HashMap<String, Box<Inspection>>>;

pub struct Visitor<'a> {
    pub inspector: &'a Inspector<'a>,
    pub project: Project,
    /// When the run started, which is when it first sees every file that has changed.
    pub started: Timestamp,
    /// Whether a page is to be skipped: a WARC file that is read again holds pages that are not wanted.
    pub ignores: &'a (dyn Fn(&str) -> bool + Sync),
    pub sender: Sender<Message>,
    pub inspected: &'a Inspected,
}

impl Visitor<'_> {
    pub fn visit(&self, mut visit: Visit<'_>) -> Result<()> {
        let result = match std::mem::replace(&mut visit.outcome, Outcome::Gone) {
            _ if (self.ignores)(&visit.address) => return Ok(()),
            Outcome::Page(page) => self.page(&visit, *page)?,
            Outcome::Gone => PageResult::Gone,
            Outcome::Skipped(reason) => PageResult::Skipped(reason),
            Outcome::Failed(reason) => PageResult::Failed(reason),
            Outcome::Broken(reason) => PageResult::Broken(reason),
        };
        tracing::debug!(page = visit.address, "visited");
        let (known, Visit { address, root, is_resumed, .. }) = (visit.known(), visit);
        self.send(Message::Done(Box::new(Visited { address, root, result, is_resumed, known })))
    }

    /// The receiver leaves only when it has an error of its own, which is the one that gets reported.
    fn send(&self, message: Message) -> Result<()> {
        self.sender.send(message).map_err(|_| Error::Failed("the run was stopped".to_owned()))
    }

    fn page(&self, visit: &Visit<'_>, mut page: Page) -> Result<PageResult> {
        let location = match &page.location {
            Location::File(path) => Location::File(self.project.relative(path)),
            Location::Warc(path) => Location::Warc(self.project.relative(path)),
            web => web.clone(),
        };
        let same = self.inspector.old.get(&page.address).filter(|old| old.hash == page.hash);
        if let Some(old) = same.filter(|old| {
            old.mapping == self.inspector.mapping.hash
                && old.location.is_same_place(&location)
                && !old.is_outdated()
                && !old.is_unsettled
        }) {
            visit.follow(&page.location, &old.links);
            return Ok(PageResult::Unchanged);
        }
        let inspected = self.inspected.locked().remove(&page.address);
        if let Some(inspection) = inspected.filter(|it| it.entry.hash == page.hash) {
            visit.follow(&page.location, &inspection.entry.links);
            return Ok(PageResult::Read(inspection));
        }
        tracing::debug!(page = page.address, "extracting");
        page.fetched = match (same, &location) {
            (Some(old), _) => old.fetched,
            (None, Location::File(_)) => self.started,
            (None, _) => page.fetched,
        };
        let send = |facts| self.send(Message::Chunk(page.address.clone(), facts));
        Ok(match self.inspector.inspect(&page, |links| visit.normalize_links(&page, links), Some(&send))? {
            Ok(mut inspection) => {
                visit.follow(&page.location, &inspection.entry.links);
                inspection.entry.location = location;
                PageResult::Read(Box::new(inspection))
            }
            Err(reason) => PageResult::Failed(reason),
        })
    }
}
