//! Which pages leave with their facts after a crawl. Whatever looks like a fault on the site deletes nothing.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::Report;
use super::refresh::Refresh;
use crate::error::Result;
use crate::kb::{Draft, PageEntry, PageGraph};
use crate::source::{Link, Skip};
use crate::verify::Profile;

/// So many pages leaving at once, if that halves the site, is more likely a fault than a clearance.
const MASS_LOSS: usize = 10;

#[derive(Default)]
pub struct Departures {
    /// The server or the disk says that they are gone.
    pub missing: BTreeSet<String>,
    /// No start leads to them any more.
    orphans: BTreeSet<String>,
    /// Each is the same as another page, which is given with it.
    aliases: Vec<(String, String)>,
}

impl Refresh<'_> {
    pub(super) fn depart(&mut self, draft: &mut Draft, report: &mut Report) -> Result<()> {
        self.departures.aliases = self.ledger.duplicates(!self.options.inputs.is_empty());
        self.departures.aliases.retain(|(alias, _)| !self.held.contains_key(alias));
        self.departures.orphans = self.ledger.unreachable(&self.departures.missing);
        if !self.options.accept && self.mapping.checks.links {
            self.hold_lost_lists();
            self.hold_empty_successors(draft)?;
            self.wait_for_failed_pages(report);
            self.hold_mass_loss(draft)?;
        }
        let Departures { missing, orphans, aliases } = &mut self.departures;
        orphans.retain(|orphan| !missing.contains(orphan));
        aliases.retain(|(alias, _)| !orphans.contains(alias));
        let (leaving, aliases) = (missing.union(orphans).cloned().collect_vec(), aliases.clone());
        self.revert(
            &leaving.iter().chain(aliases.iter().map(|(alias, _)| alias)).cloned().collect_vec(),
            draft,
        )?;
        for address in leaving {
            draft.remove(&self.mapping.graph(&address))?;
            report.pages.gone += 1;
            self.held.remove(&address);
            self.ledger.changes.insert(address, None);
        }
        aliases.into_iter().try_for_each(|(alias, page)| self.make_alias(alias, page, draft, report))
    }

    /// Only a sound list page can drop the pages that it led to.
    fn hold_lost_lists(&mut self) {
        let orphans = std::mem::take(&mut self.departures.orphans);
        for address in self.departures.missing.clone().difference(&orphans) {
            let links = self.ledger.old.get(address).map_or(&[][..], |old| &old.links);
            let count = links.iter().filter(|link| orphans.contains(&link.address)).count();
            if count > 0 {
                self.departures.missing.remove(address);
                self.hold(
                    address.clone(),
                    format!("it is gone, but it is the only way to {count} other pages"),
                    true,
                );
            }
        }
        self.departures.orphans =
            if orphans.is_empty() { orphans } else { self.ledger.unreachable(&self.departures.missing) };
    }

    /// A cursor or a session id gives a page a new address in each run, under which it has no past to be judged by.
    fn hold_empty_successors(&mut self, draft: &mut Draft) -> Result<()> {
        // A search may well find nothing.
        if self.mapping.source.query.is_some() {
            return Ok(());
        }
        let path = |address: &str| address.split_once('?').map(|(path, _)| path.to_owned());
        let replaced: HashSet<String> = self
            .departures
            .orphans
            .iter()
            .filter(|orphan| self.had_records(orphan))
            .filter_map(|orphan| path(orphan))
            .collect();
        let is_empty_successor = |(address, entry): &(&String, &PageEntry)| {
            entry.profile.records == 0
                && entry.links.is_empty()
                && !self.ledger.old.contains_key(*address)
                && path(address).is_some_and(|path| replaced.contains(&path))
        };
        let empty = self
            .ledger
            .entries()
            .filter(is_empty_successor)
            .map(|(address, _)| address.clone())
            .collect_vec();
        self.take_back(empty, "it stands in place of a page that gave records, and gives none", draft)
    }

    /// A new address that cannot be read may be where the orphans have moved to.
    fn wait_for_failed_pages(&mut self, report: &mut Report) {
        let unread = self
            .held
            .keys()
            .filter(|address| {
                self.ledger.get(address).is_none() && self.ledger.visited.get(*address) == Some(&None)
            })
            .collect_vec();
        if unread.is_empty() || self.departures.orphans.is_empty() {
            return;
        }
        // A link that has been broken all along is no reason to wait.
        let linked: HashSet<&String> =
            self.ledger.old.values().flat_map(|old| &old.links).map(|link| &link.address).collect();
        if unread.iter().any(|address| !linked.contains(address)) || self.ledger.had_orphans() {
            let count = std::mem::take(&mut self.departures.orphans).len();
            report.notes.push(format!("{count} pages that nothing leads to any more are kept until {} can be read; `--accept` removes them", unread[0]));
        }
    }

    fn hold_mass_loss(&mut self, draft: &mut Draft) -> Result<()> {
        let Departures { missing, orphans, aliases } = &self.departures;
        let leaving: BTreeSet<&String> =
            missing.iter().chain(orphans).chain(aliases.iter().map(|(alias, _)| alias)).collect();
        let lost = leaving
            .iter()
            .filter(|address| self.had_records(address))
            .map(|&address| address.clone())
            .collect_vec();
        let before = self.ledger.old.values().filter(|old| old.profile.records > 0).count();
        let after = self
            .ledger
            .entries()
            .filter(|(address, entry)| entry.profile.records > 0 && !leaving.contains(address))
            .count();
        if lost.len() < MASS_LOSS || after * 2 >= before {
            return Ok(());
        }
        let reason =
            format!("{} of {before} pages with records are gone, unlinked or redirected at once", lost.len());
        let aliases = std::mem::take(&mut self.departures).aliases.into_iter().flat_map(<[String; 2]>::from);
        let doubted = lost
            .into_iter()
            .chain(aliases.filter(|address| self.ledger.changes.contains_key(address)))
            .unique()
            .collect();
        self.take_back(doubted, &reason, draft)
    }

    fn had_records(&self, address: &str) -> bool {
        self.ledger.old.get(address).is_some_and(|old| old.profile.records > 0)
    }

    fn take_back(&mut self, addresses: Vec<String>, reason: &str, draft: &mut Draft) -> Result<()> {
        self.revert(&addresses, draft)?;
        for address in addresses {
            self.ledger.changes.remove(&address);
            self.hold(address, reason.to_owned(), true);
        }
        Ok(())
    }

    /// An alias stays in the ledger with no facts, as a way to the page that it is the same as.
    fn make_alias(
        &mut self,
        alias: String,
        page: String,
        draft: &mut Draft,
        report: &mut Report,
    ) -> Result<()> {
        let Some(entry) = self.ledger.get(&alias).cloned() else { return Ok(()) };
        draft.remove(&self.mapping.graph(&alias))?;
        if self.ledger.visited.contains_key(&alias) {
            report.records = report.records.saturating_sub(entry.profile.records);
            report.pages.read = report.pages.read.saturating_sub(1);
            report.skip(Skip::Duplicate, 1);
        }
        let entry = PageEntry {
            links: vec![Link { address: page, post: None }],
            profile: Profile::default(),
            is_unsettled: true,
            ..entry
        };
        let before = self.ledger.old.get(&alias).filter(|old| {
            (&old.links, &old.mapping, &old.profile) == (&entry.links, &entry.mapping, &entry.profile)
        });
        self.ledger.changes.insert(alias, Some(before.cloned().unwrap_or(entry)));
        Ok(())
    }

    /// Pages have been held since the departures: brings back what only their new versions had dropped.
    pub(super) fn reconsider(&mut self, draft: &mut Draft, report: &mut Report) -> Result<()> {
        let Departures { orphans, aliases, .. } = &mut self.departures;
        self.ledger.changes.retain(|address, _| !orphans.contains(address));
        let still = self.ledger.unreachable(&BTreeSet::new());
        let mut back = orphans.extract_if(.., |orphan| !still.contains(orphan)).collect_vec();
        self.ledger.changes.extend(orphans.iter().map(|orphan| (orphan.clone(), None)));
        report.pages.gone -= back.len();
        for (alias, _) in aliases.extract_if(.., |(_, page)| self.ledger.get(page).is_none()).collect_vec() {
            self.ledger.changes.remove(&alias);
            back.push(alias);
        }
        self.revert(&back, draft)
    }

    /// Undoes what this run did to the graphs of these pages.
    pub(super) fn revert(&self, addresses: &[String], draft: &mut Draft) -> Result<()> {
        let graphs = addresses.iter().map(|address| PageGraph::new(address, &self.mapping.name));
        draft.revert(&graphs.flat_map(|graph| [graph.kept().to_string(), graph.to_string()]).collect_vec())
    }
}
