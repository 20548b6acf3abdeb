//! Removes the pages that are gone, unreachable or duplicates after a crawl.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Report;
use super::refresh::Refresh;
use crate::base::error::Result;
use crate::extract::mapping::PageGraph;
use crate::extract::source::{Link, Skip};
use crate::extract::verify::Profile;
use crate::store::{PageEntry, Transaction};

#[derive(Default)]
pub struct Removals {
    /// The server or the disk says that they are gone.
    pub missing: BTreeSet<String>,
    /// No start leads to them any more.
    pub orphans: BTreeSet<String>,
    /// Each is the same as another page, which is given with it.
    pub aliases: Vec<(String, String)>,
}

impl Refresh<'_> {
    pub(super) fn remove_pages(&mut self, txn: &mut Transaction, report: &mut Report) -> Result<()> {
        if !self.options.accept && self.mapping.checks.values {
            self.hold_identical_pages(txn)?;
        }
        self.removals.aliases = self.table.duplicates(!self.options.inputs.is_empty());
        self.removals.aliases.retain(|(alias, _)| !self.held.contains_key(alias));
        self.removals.orphans = self.table.unreachable(&self.removals.missing);
        if !self.options.accept && self.mapping.checks.links {
            self.check_removals(txn, report)?;
        }
        let Removals { missing, orphans, aliases } = &mut self.removals;
        orphans.retain(|orphan| !missing.contains(orphan));
        aliases.retain(|(alias, _)| !orphans.contains(alias));
        let (leaving, aliases) = (missing.union(orphans).cloned().collect_vec(), aliases.clone());
        self.revert(
            &leaving.iter().chain(aliases.iter().map(|(alias, _)| alias)).cloned().collect_vec(),
            txn,
        )?;
        for address in leaving {
            txn.remove(&self.mapping.graph(&address))?;
            self.held.remove(&address);
            if let Some(Some(reread)) = self.table.changes.insert(address.clone(), None) {
                report.records = report.records.saturating_sub(reread.profile.records);
                report.pages.read = report.pages.read.saturating_sub(1);
            }
            report.add_gone(address);
        }
        aliases.into_iter().try_for_each(|(alias, page)| self.make_alias(alias, page, txn, report))
    }

    /// An alias stays in the page table with no facts, as a way to the page that it is the same as.
    fn make_alias(
        &mut self,
        alias: String,
        page: String,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        let Some(entry) = self.table.get(&alias).cloned() else { return Ok(()) };
        txn.remove(&self.mapping.graph(&alias))?;
        if self.table.visited.contains_key(&alias) {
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
        let before = self.table.old.get(&alias).filter(|old| {
            (&old.links, &old.mapping, &old.profile) == (&entry.links, &entry.mapping, &entry.profile)
        });
        self.table.changes.insert(alias, Some(before.cloned().unwrap_or(entry)));
        Ok(())
    }

    /// Pages have been held since the removals: brings back what only their new versions had dropped.
    pub(super) fn restore_orphans(&mut self, txn: &mut Transaction, report: &mut Report) -> Result<()> {
        let Removals { orphans, aliases, .. } = &mut self.removals;
        self.table.changes.retain(|address, _| !orphans.contains(address));
        let still = self.table.unreachable(&BTreeSet::new());
        let mut back = orphans.extract_if(.., |orphan| !still.contains(orphan)).collect_vec();
        self.table.changes.extend(orphans.iter().map(|orphan| (orphan.clone(), None)));
        report.pages.gone -= back.len();
        report.gone.retain(|page| !back.contains(page));
        for (alias, _) in aliases.extract_if(.., |(_, page)| self.table.get(page).is_none()).collect_vec() {
            self.table.changes.remove(&alias);
            back.push(alias);
        }
        self.revert(&back, txn)
    }

    /// Undoes what this run did to the graphs of these pages.
    pub(super) fn revert(&self, addresses: &[String], txn: &mut Transaction) -> Result<()> {
        let graphs = addresses.iter().map(|address| PageGraph::new(address, &self.mapping.name));
        txn.revert(&graphs.flat_map(|graph| [graph.kept().to_string(), graph.to_string()]).collect_vec())
    }
}
