//! Compares the samples with the pages that a run would read. An entity or a `follow` that finds nothing
//! is not an error if it may be meant for a kind of page that was not sampled.

use std::collections::HashSet;

use itertools::Itertools;

use crate::extract::mapping::{Entity, Mapping};
use crate::extract::source::{Page, starts};

/// Which kinds of page the samples cover. Addresses that differ only in digits or query are of one kind.
pub struct Reach {
    /// Whether a run starts at one of them.
    has_start: bool,
    /// Whether they link to a kind of page that is not among them.
    links_elsewhere: bool,
    /// Whether a run starts at such a page.
    starts_elsewhere: bool,
    /// Whether some entity's `pages` matches none of them.
    lacks_named_pages: bool,
    /// A saved sample that lacks the web address which the mapping's `pages` expect.
    pub unaddressed: Option<String>,
}

impl Reach {
    /// `are_given` says that the user chose the samples, and `links` are those that `follow` found on them.
    pub fn new(mapping: &Mapping, samples: &[Page], are_given: bool, links: &[String]) -> Self {
        let starts = starts::expand(mapping, &[], None).unwrap_or_default();
        let starts = starts.iter().map(|start| &*start.address).collect_vec();
        let addresses = || samples.iter().flat_map(|page| [&*page.address, page.base.as_str()]);
        let kinds: HashSet<String> = addresses().map(pattern).collect();
        let is_elsewhere = |address: &str| !kinds.contains(&pattern(address));
        let saved = addresses().find(|address| is_file(address));
        // If the mapping reads only one page, a saved sample is taken as a copy of it.
        let is_copy = saved.is_some() && starts.len() == 1 && mapping.source.follows.is_empty();
        let is_reached = |entity: &Entity| addresses().any(|address| entity.applies_to(address));
        let named = mapping.entities.iter().filter(|entity| entity.pages.is_some()).map(is_reached);
        let named = named.collect_vec();
        let misses_all = !named.is_empty() && !named.contains(&true);
        Self {
            has_start: !are_given || addresses().any(|address| starts.contains(&address)),
            links_elsewhere: links.iter().any(|link| is_elsewhere(link)),
            starts_elsewhere: !is_copy
                && starts.iter().any(|start| (are_given || !is_file(start)) && is_elsewhere(start)),
            lacks_named_pages: named.contains(&false),
            unaddressed: saved
                .filter(|_| misses_all && !starts.iter().copied().any(is_file))
                .map(str::to_owned),
        }
    }

    /// Whether a `follow` with no `pages` may find its links on other pages.
    pub fn may_have_links_elsewhere(&self) -> bool {
        !self.has_start || self.links_elsewhere
    }

    /// Whether an entity with no `pages` may find its records on other pages.
    pub fn may_have_records_elsewhere(&self, others_have_records: bool) -> bool {
        self.lacks_named_pages || others_have_records && (self.links_elsewhere || self.starts_elsewhere)
    }
}

/// The address without its digits, query and fragment.
fn pattern(address: &str) -> String {
    address.chars().take_while(|c| !matches!(c, '?' | '#')).filter(|c| !c.is_ascii_digit()).collect()
}

/// Whether the address is that of a saved page with no web address.
fn is_file(address: &str) -> bool {
    address.starts_with("file:")
}

/// Advice on how to make a saved page match `pages`.
pub const ADDRESS_HELP: &str =
    "give the page's URL instead, or give the file its web address with `address` under `source`";
