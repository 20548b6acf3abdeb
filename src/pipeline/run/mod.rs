//! The `run` command: fetch, extract, verify, reason, publish.
//!
//! Each mapping gets a `refresh`. Its worker threads (`visitor`) read and verify pages, and one thread
//! (`intake`) puts the results into the transaction. After the crawl, `site_checks` holds what looks
//! like a fault of the whole site, and `removals` deletes the pages that are gone.

mod intake;
mod page_table;
#[cfg(feature = "cli")]
mod prefetch;
mod query;
mod refresh;
mod register;
mod removals;
mod site_checks;
mod visitor;

use std::sync::Arc;

use itertools::Itertools;

#[cfg(feature = "cli")]
pub(super) use self::prefetch::Prefetched;
use self::refresh::Refresh;
use self::register::refuse_name_clashes;
pub(super) use self::register::register;
use super::{Report, link, load};
use crate::base::error::{Error, Result};
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::source::{Archive, starts};
use crate::store::{KnowledgeBase, Pages, Transaction};

/// A callback that gets the number of pages done, and the number known so far.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Options that override what the mappings say.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Files, folders, globs or URLs in place of `source.start`. Other pages are left as they are.
    pub inputs: Vec<String>,
    /// Replays the page archive, and makes no request.
    pub offline: bool,
    /// Takes pages that the verifier would hold.
    pub accept: bool,
}

/// Runs mappings, and publishes a new generation if anything has changed.
pub fn run(
    kb: &KnowledgeBase,
    mappings: &[Mapping],
    options: &RunOptions,
    progress: Progress<'_>,
) -> Result<Report> {
    run_on(kb, mappings, options, progress, None)
}

/// With `fetched`, the one mapping's pages come from there.
fn run_on(
    kb: &KnowledgeBase,
    mappings: &[Mapping],
    options: &RunOptions,
    progress: Progress<'_>,
    mut fetched: Option<Arc<Archive>>,
) -> Result<Report> {
    refuse_equal_names(mappings)?;
    if options.inputs.iter().any(|input| input == starts::STANDARD_INPUT) {
        return Err(Error::Usage(
            "`run` cannot read standard input, because it must be able to read each page again; save it to a file, or use `extract`".to_owned(),
        ));
    }
    // A mistyped path should not leave an empty store behind.
    let needs_store = |mapping: &Mapping| mapping.source.query.is_some() && options.inputs.is_empty();
    let early = mappings.iter().map(|mapping| {
        (!needs_store(mapping)).then(|| starts::expand(mapping, &options.inputs, None)).transpose()
    });
    let early: Vec<_> = early.collect::<Result<_>>()?;

    let (mut txn, mut report) = (Transaction::begin(kb)?, Report::default());
    for mapping in mappings {
        register(kb, mapping, &mut txn, &mut report)?;
    }
    txn.remove_unneeded_files()?;
    let mut has_public_page = query::has_public(txn.pages.values().flat_map(Pages::values));
    let old: Vec<Pages> =
        mappings.iter().map(|mapping| txn.pages.remove(&mapping.name).unwrap_or_default()).collect();
    // With no page in the store, a contradiction is the ontology's own, and no crawl can fix it.
    if old.iter().all(Pages::is_empty) {
        load::refuse_conflicts(&mut txn, "the ontology contradicts itself or the knowledge base")?;
    }
    let (mut refreshes, mut failures) = (Vec::new(), Vec::new());
    for ((mapping, old), starts) in mappings.iter().zip(&old).zip(early) {
        let starts = match starts {
            Some(starts) => starts,
            // Over the transaction, so that it sees what earlier mappings of this run found.
            None => query::starts(mapping, txn.dataset()?, has_public_page)?,
        };
        let mut refresh = Refresh::new(mapping, old, kb, options, fetched.take(), &mut txn);
        failures.extend(refresh.run(starts, &mut txn, &mut report, progress)?);
        has_public_page = has_public_page || query::has_public(refresh.table.changes.values().flatten());
        refreshes.push(refresh);
    }
    reconcile(&mut refreshes, &mut txn, &mut report)?;

    let mut has_new_pages = false;
    for (Refresh { mapping, table, held, .. }, old) in refreshes.into_iter().zip(&old) {
        // What this run did not look at is still held.
        let mut still = held_pages(kb, &mapping.name).unwrap_or_default();
        still.retain(|held| {
            !options.inputs.is_empty()
                && !table.visited.contains_key(&held.page)
                && !table.changes.contains_key(&held.page)
        });
        kb.write_journal(&held_journal(&mapping.name), &held.values().chain(&still).collect_vec())?;
        let pages = table.into_pages();
        has_new_pages |= pages != *old;
        if let Some(entry) = txn.manifest.mappings.get_mut(&mapping.name) {
            (entry.pages, entry.records) =
                (pages.len(), pages.values().map(|page| page.profile.records).sum());
        }
        txn.pages.insert(mapping.name.clone(), pages);
        report.held.extend(held.into_values());
    }
    for (mapping, old) in mappings.iter().zip(&old) {
        refuse_name_clashes(kb, mapping, old.is_empty(), &mut txn)?;
    }
    report.sort();
    if !failures.is_empty() && failures.len() == mappings.len() {
        return Err(Error::NoStartPage(failures));
    }
    (report.generation, report.facts) =
        txn.publish(format!("run {}", mappings.iter().map(Mapping::name).format(" ")), has_new_pages)?;
    link::relink(kb, report)
}

/// The pages that a mapping's last run held.
pub fn held_pages(kb: &KnowledgeBase, mapping: &str) -> Result<Vec<super::Held>> {
    Ok(kb.read_journal(&held_journal(mapping))?.unwrap_or_default())
}

pub(super) fn refuse_equal_names(mappings: &[Mapping]) -> Result<()> {
    if let Some(name) = mappings.iter().map(Mapping::name).duplicates().next() {
        return Err(Error::Usage(format!(
            "two mappings are named `{name}`; give one of them another `name`"
        )));
    }
    Ok(())
}

fn held_journal(mapping: &str) -> String {
    format!("{mapping}.held.json")
}

/// Judges the run's changes together: holds every page whose new facts take part in a contradiction.
fn reconcile(refreshes: &mut [Refresh<'_>], txn: &mut Transaction, report: &mut Report) -> Result<()> {
    loop {
        let conflicts = txn.conflicts()?;
        let mut has_held = false;
        for refresh in refreshes.iter_mut() {
            let mut pages = Vec::new();
            for (conflict, graph) in conflicts
                .iter()
                .flat_map(|conflict| conflict.graphs.iter().map(move |graph| (conflict, graph)))
            {
                let own = PageGraph::parse(graph).filter(|graph| graph.mapping == refresh.mapping.name);
                let Some(PageGraph { page, .. }) = own else { continue };
                if let Some(Some(entry)) = refresh.table.changes.remove(page) {
                    refresh.table.followed.insert(page.to_owned(), entry.links);
                    refresh.hold(
                        page.to_owned(),
                        format!("it would bring a contradiction: {}", conflict.violation),
                        false,
                    );
                    pages.push(page.to_owned());
                }
            }
            if !pages.is_empty() {
                refresh.revert(&pages, txn)?;
                refresh.restore_orphans(txn, report)?;
                has_held = true;
            }
        }
        if !has_held {
            return load::refuse_conflicts(
                txn,
                "the ontology contradicts facts that are in the knowledge base",
            );
        }
    }
}
