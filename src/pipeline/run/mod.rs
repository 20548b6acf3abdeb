//! The `run` command: fetch, extract, verify, reason, publish.
//!
//! Each mapping gets a `refresh`. Its worker threads (`visitor`) read the pages and gather evidence on them
//! (`inspection`), and one thread (`intake`) puts the results into the transaction. After the crawl, `review`
//! holds what the evidence of the whole site tells against, and removes the pages that are gone.

mod history;
mod inspection;
mod intake;
mod known_rows;
mod page_table;
#[cfg(feature = "cli")]
mod prefetch;
mod query;
mod refresh;
mod register;
mod review;
mod visitor;

use itertools::Itertools;

pub use self::inspection::Inspector;
#[cfg(feature = "cli")]
pub(super) use self::prefetch::Prefetched;
use self::refresh::{Fetched, Refresh};
use self::register::refuse_name_clashes;
pub(super) use self::register::register;
use super::{Report, link, load, notify};
use crate::base::error::{Error, Result};
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::source::starts;
use crate::extract::verify::{Code, Finding};
use crate::store::{self, KnowledgeBase, Pages, Transaction};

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
    /// Takes just the pages with these addresses.
    pub accept_pages: Vec<String>,
}

impl RunOptions {
    fn accepts(&self, page: &str) -> bool {
        self.accept || self.accept_pages.iter().any(|accepted| accepted == page)
    }
}

/// Runs mappings, and publishes a new generation if anything has changed.
pub fn run(
    kb: &KnowledgeBase,
    mappings: &[Mapping],
    options: &RunOptions,
    progress: Progress<'_>,
) -> Result<Report> {
    if !options.offline {
        mappings
            .iter()
            .filter_map(|mapping| mapping.notify.as_ref())
            .try_for_each(|it| notify::address(it).map(drop))?;
    }
    notify::after_run(kb, mappings, options.offline, run_on(kb, mappings, options, progress, None))
}

/// With `fetched`, the one mapping's pages come from there.
fn run_on(
    kb: &KnowledgeBase,
    mappings: &[Mapping],
    options: &RunOptions,
    progress: Progress<'_>,
    mut fetched: Option<Fetched>,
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
            None => query::starts(mapping, txn.index()?.into(), has_public_page)?,
        };
        let mut refresh = Refresh::new(mapping, old, kb, options, fetched.take(), &mut txn);
        failures.extend(refresh.run(starts, &mut txn, &mut report, progress)?);
        has_public_page = has_public_page || query::has_public(refresh.table.changes.values().flatten());
        refreshes.push(refresh);
    }
    reconcile(&mut refreshes, &mut txn, &mut report)?;
    let is_known = |page: &&String| {
        refreshes.iter().any(|it| it.table.old.contains_key(*page) || it.table.visited.contains_key(*page))
    };
    if let Some(page) = options.accept_pages.iter().find(|page| !is_known(page)) {
        return Err(Error::Usage(format!(
            "there is no page {page} to accept; give its address as the report has it"
        )));
    }

    for (Refresh { mapping, table, mut held, started, .. }, old) in refreshes.into_iter().zip(&old) {
        let mut journal = Vec::new();
        for earlier in store::held_pages(kb, &mapping.name).unwrap_or_default() {
            let was_seen =
                table.visited.contains_key(&earlier.page) || table.changes.contains_key(&earlier.page);
            match held.get_mut(&earlier.page) {
                Some(held) => held.since = earlier.since,
                // What this run did not look at is still held.
                None if !was_seen && !options.inputs.is_empty() => journal.push(earlier),
                None => {}
            }
        }
        held.values_mut().for_each(|held| _ = held.since.get_or_insert(started));
        journal.extend(held.values().cloned());
        store::write_held(kb, &mapping.name, &journal)?;
        let pages = table.pages();
        store::write_checked(kb, &mapping.name, &pages, started, |page| {
            !options.offline && table.visited.contains_key(page)
        })?;
        if let Some(entry) = txn.manifest.mappings.get_mut(&mapping.name) {
            (entry.pages, entry.records) =
                (pages.len(), pages.values().map(|page| page.profile.records).sum());
        }
        txn.set_pages(&mapping.name, old, pages);
        report.held.extend(held.into_values());
    }
    for (mapping, old) in mappings.iter().zip(&old) {
        refuse_name_clashes(kb, mapping, old.is_empty(), &mut txn)?;
    }
    report.sort();
    if !failures.is_empty() && failures.len() == mappings.len() {
        return Err(Error::NoStartPage(failures));
    }
    link::publish_linked(kb, txn, format!("run {}", mappings.iter().map(Mapping::name).format(" ")), report)
}

pub(super) fn refuse_equal_names(mappings: &[Mapping]) -> Result<()> {
    if let Some(name) = mappings.iter().map(Mapping::name).duplicates().next() {
        return Err(Error::Usage(format!(
            "two mappings are named `{name}`; give one of them another `name`"
        )));
    }
    Ok(())
}

/// Judges the run's changes together: holds every page whose new facts take part in a contradiction.
fn reconcile(refreshes: &mut [Refresh<'_>], txn: &mut Transaction, report: &mut Report) -> Result<()> {
    loop {
        let conflicts = txn.conflicts()?;
        let mut has_held = false;
        for refresh in refreshes.iter_mut() {
            let mut holds = Vec::new();
            for (conflict, graph) in
                conflicts.iter().flat_map(|it| it.graphs.iter().map(move |graph| (it, graph)))
            {
                let own = PageGraph::parse(graph).filter(|graph| graph.mapping == refresh.mapping.name);
                let page =
                    refresh.record_graphs.get(graph).map(String::as_str).or(own.map(|graph| graph.page));
                if let Some(page) =
                    page.filter(|page| matches!(refresh.table.changes.get(*page), Some(Some(_))))
                {
                    let message = format!("it would bring a contradiction: {}", conflict.violation);
                    holds.push((page.to_owned(), vec![Finding::new(Code::Contradiction, message)]));
                }
            }
            if !holds.is_empty() {
                refresh.revert_and_hold(holds, txn, report)?;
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
