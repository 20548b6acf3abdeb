//! One mapping's pages during a run: as they were, as they are now, and which of them still count.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::extract::source::{Link, Root};
use crate::pipeline::duplicates::duplicates;
use crate::store::{PageEntry, Pages};

pub struct PageTable<'a> {
    pub old: &'a Pages,
    /// The new entries; `None` removes a page.
    pub changes: BTreeMap<String, Option<PageEntry>>,
    /// Every page that was asked for, with why the crawl started there, if it did.
    pub visited: HashMap<String, Option<Root>>,
    /// The links that were followed from pages whose new version was not taken.
    pub followed: HashMap<String, Vec<Link>>,
    /// The pages that had such links, and have now been read and taken.
    pub taken: HashSet<String>,
    /// The starts of this run, if it saw all that they lead to.
    pub complete_roots: Option<HashSet<Root>>,
}

impl<'a> PageTable<'a> {
    pub fn new(old: &'a Pages) -> Self {
        Self {
            old,
            changes: BTreeMap::new(),
            visited: HashMap::new(),
            followed: HashMap::new(),
            taken: HashSet::new(),
            complete_roots: None,
        }
    }

    pub fn get(&self, address: &str) -> Option<&PageEntry> {
        self.changes.get(address).map_or_else(|| self.old.get(address), Option::as_ref)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &PageEntry)> {
        let kept = self.old.iter().filter(|(address, _)| !self.changes.contains_key(*address));
        kept.chain(self.changes.iter().filter_map(|(address, entry)| Some((address, entry.as_ref()?))))
    }

    /// Why a page is a start now. `--input` does not make a start of a page that the crawl finds by itself.
    pub fn root(&self, address: &str) -> Option<Root> {
        let (old, roots) = (self.old.get(address), self.complete_roots.as_ref());
        let before = old
            .and_then(|old| old.root.clone())
            .filter(|root| roots.is_none_or(|roots| !roots.contains(root)));
        match (self.visited.get(address), old) {
            (Some(Some(Root::Start)), _) => Some(Root::Start),
            (Some(Some(_)), Some(old)) if !matches!(old.root, Some(Root::Input(_))) => before,
            (Some(None), _) if roots.is_some_and(|roots| roots.contains(&Root::Start)) => None,
            (now, _) => now.cloned().flatten().or(before),
        }
    }

    /// The pages that no start or spared page would lead to without the missing ones. If the crawl was cut short, that cannot be known.
    pub fn unreachable(&self, missing: &BTreeSet<String>, spared: &BTreeSet<String>) -> BTreeSet<String> {
        if self.complete_roots.is_none() {
            return BTreeSet::new();
        }
        let is_start = |address: &str| {
            self.visited.get(address).is_some_and(Option::is_some)
                || self.root(address).is_some()
                || spared.contains(address)
        };
        let addresses = self.entries().map(|(address, _)| address).chain(self.followed.keys());
        let mut pending: Vec<&String> = addresses.filter(|address| is_start(address)).collect();
        let mut reached: HashSet<&String> = pending.iter().copied().collect();
        while let Some(address) = pending.pop() {
            let links =
                self.get(address).into_iter().flat_map(|entry| &entry.links).chain(self.held_links(address));
            pending.extend(
                links
                    .map(|link| &link.address)
                    .filter(|link| !missing.contains(address) && reached.insert(link)),
            );
        }
        self.entries()
            .map(|(address, _)| address)
            .filter(|address| !reached.contains(address))
            .cloned()
            .collect()
    }

    /// The links of a version that was not taken count until the page has been read again.
    fn held_links(&self, address: &str) -> &[Link] {
        let earlier =
            self.old.get(address).filter(|_| !self.taken.contains(address)).map(|old| &old.held_links);
        self.followed.get(address).or(earlier).map_or(&[], Vec::as_slice)
    }

    /// Each address that was redirected to a page which another address stands for, with that other one.
    pub fn duplicates(&self, with_unvisited: bool) -> Vec<(String, String)> {
        let entries =
            self.entries().filter(|(address, _)| with_unvisited || self.visited.contains_key(*address));
        duplicates(
            entries.map(|(address, entry)| (&**address, &entry.location, self.root(address).is_some())),
        )
    }

    /// The pages as the next generation has them.
    pub fn pages(&self) -> Pages {
        let entries = self.entries().map(|(address, entry)| {
            let held_links = self
                .held_links(address)
                .iter()
                .filter(|link| entry.links.binary_search(link).is_err())
                .cloned()
                .collect();
            (address.clone(), PageEntry { root: self.root(address), held_links, ..entry.clone() })
        });
        entries.collect()
    }
}
