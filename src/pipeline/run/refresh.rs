//! Brings one mapping's graphs in a transaction up to date with its pages.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::page_table::PageTable;
use super::removals::Removals;
use super::visitor::{Message, Visitor};
use super::{Progress, RunOptions};
use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::source::{Archive, Crawl, Location, Request, Root, Skip};
use crate::extract::verify::Verifier;
use crate::pipeline::slugs::Slugs;
use crate::pipeline::{Held, Report};
use crate::rdf::reason::Fact;
use crate::store::{Activity, KnowledgeBase, PageEntry, Pages, Transaction};

/// Pages that may wait for the store, which bounds memory when extraction is the faster side.
const BACKLOG: usize = 256;

pub struct Refresh<'a> {
    pub mapping: &'a Mapping,
    pub table: PageTable<'a>,
    pub held: BTreeMap<String, Held>,
    kb: &'a KnowledgeBase,
    pub options: &'a RunOptions,
    archive: Arc<Archive>,
    pub activity: Activity,
    /// The facts of pages that are still being read: those that a change replaces, and those that are kept.
    pub chunks: HashMap<String, [Vec<Fact>; 2]>,
    pub removals: Removals,
    pub slugs: Slugs,
    pub is_cut_short: bool,
    /// Why the first start failed, for as long as no start has been read.
    pub no_start: Option<Option<String>>,
    pub axioms_left_out: usize,
}

impl<'a> Refresh<'a> {
    pub fn new(
        mapping: &'a Mapping,
        old: &'a Pages,
        kb: &'a KnowledgeBase,
        options: &'a RunOptions,
        fetched: Option<Arc<Archive>>,
        txn: &mut Transaction,
    ) -> Self {
        Self {
            mapping,
            table: PageTable::new(old),
            held: BTreeMap::new(),
            kb,
            options,
            archive: fetched
                .unwrap_or_else(|| Arc::new(Archive::open(kb.path(), &mapping.name, mapping.source.refresh))),
            activity: txn.activity(Some((&mapping.name, &mapping.hash))),
            chunks: HashMap::new(),
            removals: Removals::default(),
            slugs: Slugs::default(),
            is_cut_short: false,
            no_start: Some(None),
            axioms_left_out: 0,
        }
    }

    /// Reads the pages, and puts what may replace the old facts into the transaction.
    ///
    /// If the mapping has pages but no start could be read, it changes nothing, and gives its name and the cause.
    pub fn run(
        &mut self,
        starts: Vec<Request>,
        txn: &mut Transaction,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<Option<(String, String)>> {
        let mut roots: HashSet<Root> = starts.iter().filter_map(|start| start.root.clone()).collect();
        roots.extend(self.options.inputs.is_empty().then_some(Root::Start));
        let has_starts = !starts.is_empty();
        tracing::info!(mapping = self.mapping.name, starts = starts.len(), "crawling");
        self.crawl(starts, None, txn, report, progress)?;
        self.archive.finish(|address| self.table.old.contains_key(address))?;
        self.table.complete_roots = (!self.is_cut_short).then_some(roots);
        if let Some(reason) = self.no_start.take().filter(|_| has_starts) {
            let reason = reason.unwrap_or_else(|| "there is none".to_owned());
            let failure = (self.mapping.name.clone(), reason);
            if self.table.old.is_empty() {
                return Err(Error::NoStartPage(vec![failure]));
            }
            self.table.complete_roots = None;
            for start in self.table.visited.keys().cloned().collect_vec() {
                self.hold(start, "it could not be read".to_owned(), false);
            }
            return Ok(Some(failure));
        }
        self.reread_stale(txn, report, progress)?;
        self.remove_pages(txn, report)?;
        self.summarize(has_starts, report).map(|()| None)
    }

    /// With `only`, reads just those pages again, and makes no request.
    fn crawl(
        &mut self,
        starts: Vec<Request>,
        only: Option<&HashSet<String>>,
        txn: &mut Transaction,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (mapping, old, archive) = (self.mapping, self.table.old, self.archive.clone());
        let crawl = if only.is_some() {
            Crawl::replay(mapping, &archive)
        } else {
            Crawl::new(mapping, &starts, Some(&archive), self.options.offline)?
        };
        let previous = txn.previous.as_ref().map(|previous| previous.store().cloned()).transpose()?;
        let verifier = (!self.options.accept)
            .then(|| Verifier::new(mapping, old.iter().map(|(address, entry)| (&**address, &entry.profile))));
        let (sender, receiver) = crossbeam_channel::bounded(BACKLOG);
        let ignores = |address: &str| only.is_some_and(|only| !only.contains(address));
        let visitor = Visitor {
            mapping,
            old,
            previous: previous.as_ref(),
            verifier,
            project: self.kb.project(),
            ignores: &ignores,
            sender,
        };
        let crawled = std::thread::scope(|scope| {
            let crawler = scope.spawn(move || crawl.run(starts, &|visit| visitor.visit(visit)));
            let taken = receiver.into_iter().try_for_each(|message| {
                // A page that is read again is not reported twice, and says nothing about what leads to it.
                if let Message::Done(visited) = &message
                    && only.is_some()
                    && self.table.visited.contains_key(&visited.address)
                {
                    return self.take(message, txn, &mut Report::default());
                }
                if let (Message::Done(visited), None) = (&message, only) {
                    self.table.visited.insert(visited.address.clone(), visited.root.clone());
                    progress(self.table.visited.len(), visited.known);
                }
                self.take(message, txn, report)
            });
            taken.and(crate::base::sync::joined(crawler.join()))
        })?;
        for (reason, count) in crawled.skipped {
            self.is_cut_short |= reason == Skip::PageLimit;
            report.skip(reason, count);
        }
        Ok(())
    }

    pub fn hold(&mut self, page: String, reason: String, can_accept: bool) {
        self.held.entry(page.clone()).or_insert_with(|| Held {
            page,
            mapping: self.mapping.name.clone(),
            reason,
            can_accept,
        });
    }

    /// When the mapping has changed, the pages that this crawl did not take are read again as they were last accepted.
    fn reread_stale(
        &mut self,
        txn: &mut Transaction,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let project = self.kb.project();
        let is_stale = |address: &str, entry: &PageEntry| {
            entry.mapping != self.mapping.hash && !self.removals.missing.contains(address)
        };
        let was_tried = |address: &str, entry: &PageEntry| {
            !matches!(entry.location, Location::Web(_)) && self.table.visited.contains_key(address)
        };
        let stale: Vec<_> = self
            .table
            .entries()
            .filter(|(address, entry)| is_stale(address, entry) && !was_tried(address, entry))
            .collect();
        let only: HashSet<String> = stale.iter().map(|(address, _)| (*address).clone()).collect();
        let mut warcs = HashSet::new();
        let requests = stale.into_iter().filter(|(_, entry)| {
            if let Location::Warc(path) = &entry.location { warcs.insert(path) } else { true }
        });
        let requests = requests.map(|(address, entry)| Request {
            address: address.clone(),
            target: entry.location.target(&project),
            root: None,
        });
        if only.is_empty() {
            return Ok(());
        }
        self.crawl(requests.collect(), Some(&only), txn, report, progress)?;
        for address in
            only.into_iter().filter(|address| !self.table.changes.contains_key(address)).collect_vec()
        {
            if self.options.accept {
                self.held.remove(&address);
                self.removals.missing.insert(address);
            } else if !self.held.get(&address).is_some_and(|held| held.can_accept) {
                self.held.remove(&address);
                self.hold(
                    address,
                    "the mapping has changed, and there is no copy of the page to read again".to_owned(),
                    true,
                );
            }
        }
        Ok(())
    }

    fn summarize(&self, has_starts: bool, report: &mut Report) -> Result<()> {
        let mut known = self.table.visited.keys().filter_map(|address| self.table.old.get(address));
        let had_facts =
            known.any(|old| old.profile.records > 0 || (old.profile.links > 0 && !self.held.is_empty()));
        let mut now = self.table.visited.keys().filter_map(|address| self.table.get(address));
        if now.all(|entry| entry.profile.records == 0) && !had_facts && has_starts {
            return Err(Report { held: self.held.values().cloned().collect(), ..report.clone() }
                .nothing_found(self.mapping));
        }
        if self.options.inputs.is_empty() || self.table.old.is_empty() {
            report.note_unmatched(self.mapping, &self.table.entries().map(|(_, entry)| &entry.profile).sum());
        }
        report.note_axioms_left_out(self.axioms_left_out);
        if self.is_cut_short {
            report.notes.push(format!(
                "the crawl of `{}` was cut short, so the pages that it did not reach were kept",
                self.mapping.name
            ));
        }
        Ok(())
    }
}
