//! Checks for faults that only the whole crawl shows. The pages that they involve are held.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::page_table::PageTable;
use super::refresh::Refresh;
use super::removals::Removals;
use crate::base::error::Result;
use crate::extract::verify::Profile;
use crate::pipeline::report::{Report, finds_no_link};
use crate::store::{PageEntry, Transaction};

/// The loss of this many pages at once, if it halves the site, is more likely a fault than a real change.
const MASS_LOSS: usize = 10;

/// It is a fault if this many different pages become the same bytes, or give the same values.
const SAME_BYTES: usize = 3;
const SAME_VALUES: usize = 5;

impl Refresh<'_> {
    /// An outage or a login form may answer 200 at every address, with a heading that the mapping reads.
    pub(super) fn hold_identical_pages(&mut self, txn: &mut Transaction) -> Result<()> {
        let changed = self.table.changes.iter().filter_map(|(address, new)| {
            let (old, new) = (self.table.old.get(address)?, new.as_ref()?);
            let is_changed = old.mapping == new.mapping && old.profile.digest != new.profile.digest;
            (is_changed && old.profile.records.min(new.profile.records) > 0)
                .then_some((new.profile.digest, (address, old, new)))
        });
        let is_suspect = |group: &Vec<(&String, &PageEntry, &PageEntry)>| {
            let were = group.iter().map(|(_, old, _)| old.profile.digest).unique().count();
            were >= SAME_VALUES || (were >= SAME_BYTES && group.iter().map(|(.., new)| &new.hash).all_equal())
        };
        let groups = changed.into_group_map().into_values().filter(is_suspect);
        let groups = groups.map(|group| group.into_iter().map(|(address, ..)| address.clone()).collect_vec());
        for group in groups.collect_vec() {
            let reason = format!(
                "it and {} other pages gave different values, and now all give the same",
                group.len() - 1
            );
            self.revert_and_hold(group, &reason, txn)?;
        }
        Ok(())
    }

    pub(super) fn check_removals(&mut self, txn: &mut Transaction, report: &mut Report) -> Result<()> {
        self.hold_lost_lists();
        self.hold_unfollowed(txn)?;
        self.hold_empty_successors(txn)?;
        self.hold_dead_ends(report);
        self.wait_for_failed_pages(report);
        self.hold_mass_loss(txn)
    }

    /// A `follow` that finds nothing at all may be mistyped, or have met new markup.
    fn hold_unfollowed(&mut self, txn: &mut Transaction) -> Result<()> {
        let PageTable { old, visited, .. } = &self.table;
        let was_linked = |orphan: &&String| old.get(*orphan).is_some_and(|old| old.root.is_none());
        let orphans = self.removals.orphans.iter().filter(was_linked).cloned().collect_vec();
        if orphans.is_empty() {
            return Ok(());
        }
        let is_edited = orphans.iter().any(|orphan| old[orphan].mapping != self.mapping.hash);
        let lost: Profile = orphans.iter().map(|orphan| &old[orphan].profile).sum();
        let entries = visited.keys().filter_map(|address| self.table.get(address));
        let found: Profile =
            entries.filter(|entry| entry.mapping == self.mapping.hash).map(|entry| &entry.profile).sum();
        // A list may well shrink to one page, but hardly from three.
        let is_suspect =
            |place: &usize| is_edited || (lost.follows.contains(place) && lost.records >= MASS_LOSS);
        let idle = found.idle_follows(self.mapping).find(is_suspect);
        let Some(place) = idle.filter(|_| lost.records > 0) else { return Ok(()) };
        let reason = format!("nothing leads to it any more, and {}", finds_no_link(self.mapping, place));
        orphans.iter().for_each(|orphan| _ = self.removals.orphans.remove(orphan));
        self.revert_and_hold(orphans, &reason, txn)
    }

    /// Only a sound list page can drop the pages that it led to.
    fn hold_lost_lists(&mut self) {
        let orphans = std::mem::take(&mut self.removals.orphans);
        for address in self.removals.missing.clone().difference(&orphans) {
            let links = self.table.old.get(address).map_or(&[][..], |old| &old.links);
            let count = links.iter().filter(|link| orphans.contains(&link.address)).count();
            if count > 0 {
                self.removals.missing.remove(address);
                self.hold(
                    address.clone(),
                    format!("it is gone, but it is the only way to {count} other pages"),
                    true,
                );
            }
        }
        self.removals.orphans =
            if orphans.is_empty() { orphans } else { self.table.unreachable(&self.removals.missing) };
    }

    /// A cursor or a session id gives a page a new address in each run, under which it has no past to be judged by.
    fn hold_empty_successors(&mut self, txn: &mut Transaction) -> Result<()> {
        // A search may well find nothing.
        if self.mapping.source.query.is_some() {
            return Ok(());
        }
        let replaced = self.orphan_paths(|orphan| self.had_records(orphan));
        let is_empty_successor = |(address, entry): &(&String, &PageEntry)| {
            entry.profile.records == 0
                && entry.links.is_empty()
                && !self.table.old.contains_key(*address)
                && path(address).is_some_and(|path| replaced.contains(path))
        };
        let empty =
            self.table.entries().filter(is_empty_successor).map(|(address, _)| address.clone()).collect_vec();
        self.revert_and_hold(
            empty,
            "it has no records, and it replaces a page with the same path that had some",
            txn,
        )
    }

    /// A cursor that has expired answers 404, and so cuts off the rest of a collection.
    fn hold_dead_ends(&mut self, report: &mut Report) {
        let PageTable { old, visited, .. } = &self.table;
        let orphans = self.removals.orphans.iter().filter_map(|orphan| old.get(orphan));
        let lost: usize = orphans.map(|orphan| orphan.profile.records).sum();
        if lost < MASS_LOSS {
            return;
        }
        let is_most = lost * 2 >= old.values().map(|old| old.profile.records).sum();
        let replaced = self.orphan_paths(|_| true);
        let is_newly_broken = self.is_newly_broken();
        let is_dead_end = move |page: &mut String| {
            !old.contains_key(page)
                && visited.get(page) == Some(&None)
                && (is_most || path(page).is_some_and(|path| replaced.contains(path)))
                && is_newly_broken(page)
        };
        for page in report.gone.extract_if(.., is_dead_end).collect_vec() {
            report.pages.gone -= 1;
            self.hold(
                page,
                format!("there is no such page, and {lost} records would go because they are reachable only through it"),
                true,
            );
        }
    }

    /// A link that has been broken all along is no reason to wait, unless the last run waited too.
    fn is_newly_broken(&self) -> impl Fn(&str) -> bool {
        let linked: HashSet<&str> =
            self.table.old.values().flat_map(|old| &old.links).map(|link| &*link.address).collect();
        let has_waited = self.table.had_orphans();
        move |address| has_waited || !linked.contains(address)
    }

    /// A new address that cannot be read may be where the orphans have moved to.
    fn wait_for_failed_pages(&mut self, report: &mut Report) {
        let unread = self
            .held
            .keys()
            .filter(|address| {
                self.table.get(address).is_none() && self.table.visited.get(*address) == Some(&None)
            })
            .collect_vec();
        if unread.is_empty() || self.removals.orphans.is_empty() {
            return;
        }
        if unread.iter().map(|address| address.as_str()).any(self.is_newly_broken()) {
            let count = std::mem::take(&mut self.removals.orphans).len();
            report.notes.push(format!("{count} pages that nothing leads to any more are kept until {} can be read; `--accept` removes them", unread[0]));
        }
    }

    fn hold_mass_loss(&mut self, txn: &mut Transaction) -> Result<()> {
        let Removals { missing, orphans, aliases } = &self.removals;
        let leaving: BTreeSet<&String> =
            missing.iter().chain(orphans).chain(aliases.iter().map(|(alias, _)| alias)).collect();
        let lost = leaving
            .iter()
            .filter(|address| self.had_records(address))
            .map(|&address| address.clone())
            .collect_vec();
        let before = self.table.old.values().filter(|old| old.profile.records > 0).count();
        let after = self
            .table
            .entries()
            .filter(|(address, entry)| entry.profile.records > 0 && !leaving.contains(address))
            .count();
        if lost.len() < MASS_LOSS || after * 2 >= before {
            return Ok(());
        }
        let reason =
            format!("{} of {before} pages with records are gone, unlinked or redirected at once", lost.len());
        let aliases = std::mem::take(&mut self.removals).aliases.into_iter().flat_map(<[String; 2]>::from);
        let suspect = lost
            .into_iter()
            .chain(aliases.filter(|address| self.table.changes.contains_key(address)))
            .unique()
            .collect();
        self.revert_and_hold(suspect, &reason, txn)
    }

    fn orphan_paths(&self, is_wanted: impl Fn(&str) -> bool) -> HashSet<&str> {
        self.removals
            .orphans
            .iter()
            .filter(|orphan| is_wanted(orphan))
            .filter_map(|orphan| path(orphan))
            .collect()
    }

    fn had_records(&self, address: &str) -> bool {
        self.table.old.get(address).is_some_and(|old| old.profile.records > 0)
    }

    fn revert_and_hold(&mut self, addresses: Vec<String>, reason: &str, txn: &mut Transaction) -> Result<()> {
        self.revert(&addresses, txn)?;
        for address in addresses {
            self.table.changes.remove(&address);
            self.hold(address, reason.to_owned(), true);
        }
        Ok(())
    }
}

/// What stands before an address's query, if it has one.
fn path(address: &str) -> Option<&str> {
    Some(address.split_once('?')?.0)
}
