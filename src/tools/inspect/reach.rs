//! What the samples can and cannot show of a site that has several kinds of page.

use std::collections::HashSet;

use itertools::Itertools;

use crate::extract::mapping::{Entity, Mapping};
use crate::extract::source::{Page, starts};

/// How the samples stand to the pages that a run would read.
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
        let kinds: HashSet<String> = addresses().map(kind).collect();
        let is_elsewhere = |address: &str| !kinds.contains(&kind(address));
        let saved = addresses().find(|address| is_file(address));
        // A saved page stands for the only page that there is.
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
                .filter(|_| misses_all && !starts.iter().any(|start| is_file(start)))
                .map(str::to_owned),
        }
    }

    /// Whether a `follow` with no `pages` may well find its links on other pages.
    pub fn excuses_follow(&self) -> bool {
        !self.has_start || self.links_elsewhere
    }

    /// Whether an entity with no `pages` may well find its records on other pages.
    pub fn excuses_entity(&self, others_have_records: bool) -> bool {
        self.lacks_named_pages || others_have_records && (self.links_elsewhere || self.starts_elsewhere)
    }
}

/// Addresses that differ only in their numbers or their query are taken for one kind of page.
fn kind(address: &str) -> String {
    address.chars().take_while(|c| !matches!(c, '?' | '#')).filter(|c| !c.is_ascii_digit()).collect()
}

/// Whether the address is that of a saved page which was given none on the web.
fn is_file(address: &str) -> bool {
    address.starts_with("file:")
}

/// How a saved page comes to match `pages`.
pub const ADDRESS_CURE: &str =
    "give the page's URL instead, or give the file its web address with `address` under `source`";
