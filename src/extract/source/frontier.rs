//! The crawl frontier: pending requests, in one queue per host, so that a slow host delays no other.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Link, Request, Skip};
use crate::base::iri;
use crate::base::sync::{self, Locked};

/// Requests to one host that may be under way at once.
const PER_HOST: usize = 4;

pub struct Frontier {
    state: Mutex<State>,
    changed: Condvar,
    max_pages: usize,
}

#[derive(Default)]
struct State {
    seen: HashSet<String>,
    /// The skipped addresses. A later link may still reach one in an allowed way.
    skipped: BTreeMap<String, Skip>,
    queues: IndexMap<String, HostQueue>,
    /// Work that may still add requests.
    active: usize,
    is_stopped: bool,
}

#[derive(Default)]
struct HostQueue {
    waiting: VecDeque<Request>,
    busy: usize,
}

/// A guard for work in progress. The crawl does not end while one exists.
pub struct Work<'a> {
    frontier: &'a Frontier,
    queue: Option<usize>,
}

impl Frontier {
    pub fn new(max_pages: usize) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), max_pages }
    }

    /// Whether the address is new, and there is room for it.
    pub fn admit(&self, address: &str) -> bool {
        self.state.locked().admit(address, self.max_pages)
    }

    pub fn add(&self, requests: impl IntoIterator<Item = Request>) {
        let mut state = self.state.locked();
        for request in requests {
            if state.admit(&request.address, self.max_pages) {
                let host = request.link().and_then(Link::url).map(|url| iri::host(&url));
                state.queues.entry(host.unwrap_or_default()).or_default().waiting.push_back(request);
                self.changed.notify_one();
            }
        }
    }

    pub fn skip(&self, address: &str, reason: Skip) {
        self.state.locked().skipped.entry(address.to_owned()).or_insert(reason);
    }

    /// Marks work that does not come from a queue.
    pub fn work(&self) -> Work<'_> {
        self.state.locked().active += 1;
        Work { frontier: self, queue: None }
    }

    /// Waits for a request that may go now. `None` means that the crawl is over.
    pub fn next(&self) -> Option<(Request, Work<'_>)> {
        let mut state = self.state.locked();
        while !state.is_stopped {
            let has_room = |host: &str, queue: &HostQueue| {
                queue.busy < if host.is_empty() { sync::cores() } else { PER_HOST }
            };
            let ready = state
                .queues
                .iter_mut()
                .enumerate()
                .filter(|(_, (host, queue))| !queue.waiting.is_empty() && has_room(host, queue));
            if let Some((index, (_, queue))) = ready.min_by_key(|(_, (_, queue))| queue.busy) {
                let request = queue.waiting.pop_front()?;
                queue.busy += 1;
                state.active += 1;
                return Some((request, Work { frontier: self, queue: Some(index) }));
            } else if state.active == 0 {
                break;
            }
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub fn stop(&self) {
        self.state.locked().is_stopped = true;
        self.changed.notify_all();
    }

    pub fn is_stopped(&self) -> bool {
        self.state.locked().is_stopped
    }

    /// How many pages are known so far.
    pub fn known(&self) -> usize {
        self.state.locked().seen.len()
    }

    /// How many links were skipped, by reason.
    pub fn skipped(&self) -> BTreeMap<Skip, usize> {
        let state = self.state.locked();
        let is_skipped = |address, reason| reason == Skip::Duplicate || !state.seen.contains(address);
        let skipped = state.skipped.iter().filter(|&(address, &reason)| is_skipped(address, reason));
        skipped.map(|(_, &reason)| reason).counts().into_iter().collect()
    }
}

impl State {
    fn admit(&mut self, address: &str, max_pages: usize) -> bool {
        if self.seen.contains(address) {
            false
        } else if self.seen.len() >= max_pages {
            self.skipped.insert(address.to_owned(), Skip::PageLimit);
            false
        } else {
            self.seen.insert(address.to_owned())
        }
    }
}

impl Drop for Work<'_> {
    fn drop(&mut self) {
        let mut state = self.frontier.state.locked();
        state.active -= 1;
        if let Some(queue) = self.queue {
            state.queues[queue].busy -= 1;
        }
        if state.active == 0 {
            self.frontier.changed.notify_all();
        }
    }
}
