//! After a crawl: judges each changed page by the evidence of the whole site, and removes the pages that are gone.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::Report;
use super::refresh::Refresh;
use crate::base::error::Result;
use crate::extract::mapping::PageGraph;
use crate::extract::source::{Link, Skip};
use crate::extract::verify::{
    self, Baseline, Code, Evidence, Finding, Listing, Measures, Profile, Site, SitePage, Unsound,
};
use crate::store::{PageEntry, Transaction};

impl Refresh<'_> {
    pub(super) fn review(
        &mut self,
        baseline: &Baseline,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        let evidence = std::mem::take(&mut self.evidence);
        let site = Evidence::sum(self.mapping, baseline, evidence.values());
        let verdicts = evidence.into_iter().map(|(page, evidence)| (page, verify::judge(&evidence, &site)));
        let mut holds = verdicts.filter(|(_, findings)| !findings.is_empty()).collect_vec();
        // Pages that would leave, but are held.
        let mut spared = BTreeSet::new();
        loop {
            holds.iter().for_each(|(page, _)| _ = self.held.remove(page));
            self.revert_and_hold(holds, txn, report)?;
            self.apply_harvests(txn)?;
            spared.extend(
                self.table
                    .entries()
                    .filter(|(_, entry)| !entry.harvested.is_empty())
                    .map(|(page, _)| page.clone()),
            );
            self.missing.retain(|page| !spared.contains(page));
            self.aliases = self.table.duplicates(!self.options.inputs.is_empty());
            self.aliases.retain(|(alias, _)| !self.held.contains_key(alias));
            self.orphans = self.table.unreachable(&self.missing, &spared);
            let planned = self.plan().into_iter().filter(|(page, _)| !self.options.accepts(page));
            holds = planned
                .filter(|(page, _)| !self.held.contains_key(page))
                .into_group_map()
                .into_iter()
                .collect();
            if holds.is_empty() {
                holds = self.mixed_measures();
            }
            if holds.is_empty() {
                return self.remove_pages(txn, report);
            }
            spared.extend(holds.iter().map(|(page, _)| page.clone()).filter(|page| self.is_leaving(page)));
        }
    }

    fn is_leaving(&self, page: &str) -> bool {
        self.missing.contains(page) || self.orphans.contains(page)
    }

    /// The changed pages whose units disagree with those of the unchanged pages, or else with those of most pages.
    fn mixed_measures(&self) -> Vec<(String, Vec<Finding>)> {
        let mut measures = Measures::<Vec<&String>>::default();
        for (page, entry) in self.table.entries().filter(|(page, _)| !self.is_leaving(page)) {
            measures.of(self.mapping, &entry.profile, self.table.changes.contains_key(page)).push(page);
        }
        let found = measures.disagreeing(Vec::len).into_iter();
        found
            .flat_map(|(pages, finding)| {
                pages.into_iter().map(move |page| (page.clone(), vec![finding.clone()]))
            })
            .collect()
    }

    fn plan(&self) -> Vec<(String, Finding)> {
        let (old, aliases) =
            (self.table.old, self.aliases.iter().map(|(alias, _)| &**alias).collect::<BTreeSet<_>>());
        let is_unchanged =
            self.table.changes.is_empty() && self.missing.is_empty() && self.orphans.is_empty();
        if old.is_empty() || is_unchanged || self.options.accept || self.mapping.is_incremental() {
            return Vec::new();
        }
        let before: Site = old
            .iter()
            .map(|(page, entry)| (&**page, site_page(page, entry, entry, entry.root.is_some())))
            .collect();
        let staying = self
            .table
            .entries()
            .filter(|(page, _)| !self.is_leaving(page) && !aliases.contains(page.as_str()));
        let after = staying.map(|(page, entry)| {
            (&**page, site_page(page, entry, old.get(page).unwrap_or(entry), self.table.root(page).is_some()))
        });
        let gone = self
            .missing
            .difference(&self.orphans)
            .chain(&self.not_found)
            .map(|page| &**page)
            .chain(aliases.iter().copied());
        let mut unsound: BTreeMap<_, _> = gone.map(|page| (page, Unsound::Gone)).collect();
        unsound.extend(self.held.iter().filter_map(|(page, held)| {
            match (held.code, self.held_keys.get(page)) {
                (Code::PageFailed | Code::NoRecords | Code::LinksUnread | Code::ListGone, _) => {
                    Some((&**page, Unsound::Failed))
                }
                (_, keys) => Some((&**page, Unsound::Held(keys?.clone()))),
            }
        }));
        let is_edited = old.values().any(|entry| entry.mapping != self.mapping.hash || entry.is_outdated());
        let holds =
            verify::plan_removals(self.mapping.checks, is_edited, &before, &after.collect(), &unsound);
        holds.into_iter().map(|(page, finding)| (page.to_owned(), finding)).collect()
    }

    /// Undoes what this run did to these pages, and holds them.
    pub(super) fn revert_and_hold(
        &mut self,
        holds: Vec<(String, Vec<Finding>)>,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        self.revert(&holds.iter().map(|(page, _)| page.clone()).collect_vec(), txn)?;
        for (page, findings) in holds {
            if let Some(Some(entry)) = self.table.changes.remove(&page) {
                report.records = report.records.saturating_sub(entry.profile.records);
                self.set_aside(&page, entry);
            }
            self.hold(page, &findings);
        }
        Ok(())
    }

    /// Remembers what a held version leads to and lists, so that neither is taken for gone.
    pub(super) fn set_aside(&mut self, page: &str, entry: PageEntry) {
        self.held_keys.insert(page.to_owned(), entry.listing.keys().collect());
        self.table.followed.insert(page.to_owned(), entry.links);
    }

    fn remove_pages(&mut self, txn: &mut Transaction, report: &mut Report) -> Result<()> {
        self.orphans.retain(|orphan| !self.missing.contains(orphan));
        self.aliases.retain(|(alias, _)| !self.orphans.contains(alias));
        let (leaving, aliases) =
            (self.missing.union(&self.orphans).cloned().collect_vec(), self.aliases.clone());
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
            listing: Listing::default(),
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
        let Self { orphans, aliases, .. } = self;
        self.table.changes.retain(|address, _| !orphans.contains(address));
        let still = self.table.unreachable(&BTreeSet::new(), &BTreeSet::new());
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
    fn revert(&self, addresses: &[String], txn: &mut Transaction) -> Result<()> {
        let graphs = addresses.iter().map(|address| PageGraph::new(address, &self.mapping.name));
        let graphs = graphs.flat_map(|graph| [graph.kept().to_string(), graph.to_string()]);
        let records = self.record_graphs.iter().filter(|(_, page)| addresses.contains(page));
        txn.revert(&graphs.chain(records.map(|(graph, _)| graph.clone())).collect_vec())
    }
}

/// A page as the planner sees it. `old` is its last accepted version.
fn site_page<'a>(address: &str, entry: &'a PageEntry, old: &PageEntry, is_start: bool) -> SitePage<'a> {
    let order: BTreeMap<u32, usize> = entry.listing.links.iter().copied().zip(0..).collect();
    let links = entry.links.iter().map(|link| &*link.address);
    let links = links
        .sorted_by_cached_key(|link| order.get(&Listing::key(link)).copied().unwrap_or(usize::MAX))
        .collect();
    // Embedded data has no keys, nor has a page that version 0.1 stored. Positions stand in for them.
    let positions =
        |count: usize| (0..count as u32).map(|at| Listing::key(address).wrapping_add(at)).collect();
    let records = match (old.listing.records.is_empty(), entry.profile.records) {
        (true, count @ 1..) if old.profile.records > 0 => match entry.profile.entities.keys().next() {
            Some(label) => vec![(&**label, Cow::Owned(positions(count)))],
            None => vec![("embedded", Cow::Owned(positions(1)))],
        },
        _ => entry.listing.records.iter().map(|(label, keys)| (&**label, Cow::from(keys))).collect(),
    };
    SitePage {
        is_start,
        links,
        held_links: entry.held_links.iter().map(|link| &*link.address).collect(),
        records,
    }
}
