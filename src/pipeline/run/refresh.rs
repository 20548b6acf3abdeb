//! Brings one mapping's graphs in a transaction up to date with its pages.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;

use super::history::Harvest;
use super::inspection::{Inspection, Inspector};
use super::intake::Chunks;
use super::known_rows::KnownRows;
use super::page_table::PageTable;
use super::visitor::{Inspected, Message, Visitor};
use super::{Progress, RunOptions};
use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::extract::mapping::Mapping;
use crate::extract::source::{Archive, Crawl, Location, Request, Root, Skip, now};
use crate::extract::verify::{Code, Evidence, Finding, Held, Profile};
use crate::pipeline::Report;
use crate::pipeline::slugs::Slugs;
use crate::store::{Activity, Generation, KnowledgeBase, PageEntry, Pages, Transaction};

/// Pages that may wait for the store, which bounds memory when extraction is the faster side.
const BACKLOG: usize = 256;

/// The answers to a mapping's requests, and what was read from them when the store had these pages.
pub struct Fetched {
    pub archive: Archive,
    pub inspected: Inspected,
    pub old: Pages,
    pub generation: Option<u64>,
}

pub struct Refresh<'a> {
    pub mapping: &'a Mapping,
    pub table: PageTable<'a>,
    pub held: BTreeMap<String, Held>,
    pub kb: &'a KnowledgeBase,
    pub options: &'a RunOptions,
    archive: Arc<Archive>,
    inspected: Arc<Inspected>,
    pub activity: Activity,
    pub started: Timestamp,
    pub chunks: HashMap<String, Chunks>,
    /// What the detectors found on each page that has changed.
    pub evidence: BTreeMap<String, Evidence>,
    /// The keys of the records on the versions that are held.
    pub held_keys: HashMap<String, Vec<u32>>,
    /// Pages that the server or the disk says are gone, and new addresses that lead nowhere.
    pub missing: BTreeSet<String>,
    pub not_found: BTreeSet<String>,
    /// Pages that no start leads to any more.
    pub orphans: BTreeSet<String>,
    /// Each is the same as another page, which is given with it.
    pub aliases: Vec<(String, String)>,
    /// The latest version of each kept record, on whatever page.
    pub latest: HashMap<u64, &'a (u64, String)>,
    pub harvests: HashMap<String, Harvest>,
    /// The graph of each incremental record that this run changed, with its page.
    pub record_graphs: HashMap<String, String>,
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
        fetched: Option<Fetched>,
        txn: &mut Transaction,
    ) -> Self {
        let (archive, inspected) = match fetched {
            // Another writer may have changed the pages against which they were judged, or the ids of skipped facts.
            Some(Fetched { archive, inspected, old: before, generation }) => {
                let is_same = generation == txn.previous.as_ref().map(Generation::number);
                let is_valid = |_: &_, it: &mut Box<Inspection>| {
                    is_same || !it.rows.as_ref().is_some_and(KnownRows::has_skipped)
                };
                inspected.locked().retain(is_valid);
                (archive, if before == *old { inspected } else { Inspected::default() })
            }
            None => (Archive::open(kb.path(), &mapping.name, mapping.source.refresh), Inspected::default()),
        };
        Self {
            mapping,
            table: PageTable::new(old),
            held: BTreeMap::new(),
            kb,
            options,
            archive: Arc::new(archive),
            inspected: Arc::new(inspected),
            activity: txn.activity(Some((&mapping.name, &mapping.hash))),
            chunks: HashMap::new(),
            started: now(),
            evidence: BTreeMap::new(),
            held_keys: HashMap::new(),
            missing: BTreeSet::new(),
            not_found: BTreeSet::new(),
            orphans: BTreeSet::new(),
            aliases: Vec::new(),
            latest: old
                .values()
                .flat_map(|page| &page.kept)
                .map(|(identity, latest)| (*identity, latest))
                .collect(),
            harvests: HashMap::new(),
            record_graphs: HashMap::new(),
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
        let previous = txn.base.clone();
        let mut inspector =
            Inspector::new(self.mapping, self.table.old, (!self.options.accept).then_some(&previous));
        inspector.cache = Some(self.kb);
        self.crawl(&inspector, starts, None, txn, report, progress)?;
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
                self.hold(start, &[Finding::new(Code::PageFailed, "it could not be read")]);
            }
            return Ok(Some(failure));
        }
        self.reread_stale(&inspector, txn, report, progress)?;
        self.review(&inspector.baseline, txn, report)?;
        self.summarize(has_starts, report).map(|()| None)
    }

    /// With `only`, reads just those pages again, and makes no request.
    fn crawl(
        &mut self,
        inspector: &Inspector,
        starts: Vec<Request>,
        only: Option<&HashSet<String>>,
        txn: &mut Transaction,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (mapping, archive, inspected) = (self.mapping, self.archive.clone(), &*self.inspected.clone());
        let crawl = if only.is_some() {
            Crawl::replay(mapping, &archive)
        } else {
            Crawl::new(mapping, &starts, Some(&archive), self.options.offline)?
        };
        let (sender, receiver) = crossbeam_channel::bounded(BACKLOG);
        let ignores = |address: &str| only.is_some_and(|only| !only.contains(address));
        let visitor = Visitor {
            inspector,
            project: self.kb.project(),
            started: self.started,
            ignores: &ignores,
            sender,
            inspected,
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

    pub fn hold(&mut self, page: String, findings: &[Finding]) {
        tracing::info!(page, codes = %findings.iter().map(|finding| finding.code).unique().join(" "), "held");
        self.table.taken.remove(&page);
        self.held.entry(page.clone()).or_insert_with(|| Held::new(self.mapping, page, findings));
    }

    /// When the mapping has changed, the pages that this crawl did not take are read again as they were last accepted.
    fn reread_stale(
        &mut self,
        inspector: &Inspector,
        txn: &mut Transaction,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let project = self.kb.project();
        let is_stale = |address: &str, entry: &PageEntry| {
            entry.mapping != self.mapping.hash && !self.missing.contains(address)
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
        self.crawl(inspector, requests.collect(), Some(&only), txn, report, progress)?;
        for address in
            only.into_iter().filter(|address| !self.table.changes.contains_key(address)).collect_vec()
        {
            if self.options.accepts(&address) {
                self.held.remove(&address);
                self.missing.insert(address);
            } else if !self.held.get(&address).is_some_and(|held| held.can_accept) {
                self.held.remove(&address);
                self.hold(
                    address,
                    &[Finding::new(
                        Code::NoCopy,
                        "the mapping has changed, and there is no copy of the page to read again",
                    )],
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
        let may_be_empty =
            had_facts || !has_starts || (self.mapping.is_incremental() && !self.table.old.is_empty());
        if !may_be_empty && now.all(|entry| entry.profile.records == 0) {
            return Err(Report { held: self.held.values().cloned().collect(), ..report.clone() }
                .nothing_found(self.mapping));
        }
        if self.options.inputs.is_empty() || self.table.old.is_empty() {
            let mut total = Profile::default();
            self.table.entries().for_each(|(_, entry)| total.add(&entry.profile));
            report.note_unmatched(self.mapping, &total);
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
