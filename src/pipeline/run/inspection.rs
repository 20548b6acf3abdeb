//! Reads one page and gathers the evidence on it. `run`, `serve` and `repair` all do so here.

use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use oxigraph::model::Triple;

use super::known_rows::KnownRows;
use crate::base::error::{Error, Result};
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::reading::{self, Sink, Summary};
use crate::extract::source::{Link, Page};
use crate::extract::translate::{ExtractedFact, KeptRecord};
use crate::extract::verify::{self, Baseline, Evidence, Listing};
use crate::extract::wrapper::{Findings, Record};
use crate::rdf::index::Index;
use crate::store::{self, KnowledgeBase, PageEntry, Pages};
use rustc_hash::FxBuildHasher;

/// A file of rows, or a large page, hands over its facts in chunks of this size.
const CHUNK: usize = 8192;
/// About this many of its rows are compared with their old facts. Its profile counts them all.
const SAMPLED_ROWS: usize = 1000;
/// A page of more bytes is large, and about this much of it is compared with its old facts.
const LARGE_PAGE: usize = 4 << 20;

/// Triples, each with the position of its kept record if it has one.
pub type Facts = Vec<(Triple, Option<usize>)>;

pub struct Inspector<'a> {
    pub mapping: &'a Mapping,
    /// The pages as they were last accepted, and the index that holds their facts.
    pub old: &'a Pages,
    index: Option<&'a Index>,
    pub baseline: Baseline<'a>,
    /// The store that has what is known of the rows of files, if they may be skipped.
    pub cache: Option<&'a KnowledgeBase>,
}

/// A new version of a page.
pub struct Inspection {
    pub entry: PageEntry,
    /// Those that were not handed over in a chunk.
    pub facts: Facts,
    pub kept: Vec<KeptRecord>,
    pub findings: Findings,
    pub evidence: Evidence,
    /// For a file of rows. The facts of those that were skipped are here.
    pub rows: Option<KnownRows>,
}

impl<'a> Inspector<'a> {
    pub fn new(mapping: &'a Mapping, old: &'a Pages, index: Option<&'a Index>) -> Self {
        Self {
            mapping,
            old,
            index,
            cache: None,
            baseline: Baseline::new(old.values().map(|page| (&page.profile, &page.listing))),
        }
    }

    /// The inner error says why the page is unreadable. `normalize` puts links in the form in which they are kept.
    pub fn inspect(
        &self,
        page: &Page,
        normalize: impl FnOnce(Vec<Link>) -> Vec<Link>,
        send: Option<&dyn Fn(Facts) -> Result<()>>,
    ) -> Result<Result<Inspection, String>> {
        let (mapping, is_rows) = (self.mapping, page.format.has_rows());
        // A page of changes need not be like the one that was at its address before.
        let old = self.old.get(&page.address).filter(|_| !mapping.is_incremental());
        let bytes = if is_rows { 0 } else { page.bytes().len() };
        let is_chunked = is_rows || bytes > LARGE_PAGE;
        let parts = if is_rows {
            old.map_or(0, |old| old.profile.records) / SAMPLED_ROWS
        } else {
            bytes / LARGE_PAGE
        };
        let sample_every = (is_chunked && !self.old.is_empty()).then_some(parts + 1);
        let send = send.filter(|_| is_chunked);
        let rows = self.cache.filter(|_| is_rows).map(|kb| {
            let usable = old.filter(|old| old.mapping == mapping.hash && !old.is_outdated());
            usable
                .and_then(|old| KnownRows::from_bytes(&store::cache::read(kb, old.known_rows?)?))
                .unwrap_or_default()
        });
        let page_data = PageData { rows, ..PageData::default() };
        let mut collector = Collector { mapping, page, send, sample_every, page_data, failure: None };
        let Summary { mut profile, mut findings } = match reading::read(mapping, page, false, &mut collector)?
        {
            Ok(summary) => summary,
            Err(reason) => return Ok(Err(reason)),
        };
        let PageData { facts, kept, mut listing, sample, rows, .. } = collector.page_data;
        rows.iter().for_each(|rows| rows.count_skipped(&mut profile));
        let mut links = normalize(std::mem::take(&mut findings.links));
        listing.links = links.iter().map(|link| Listing::key(&link.address)).collect();
        (listing.skipped, listing.is_terminated, profile.links) =
            (findings.skipped, page.is_terminated(), links.len());
        links.sort();
        let mut entry = PageEntry {
            hash: page.hash.clone(),
            fetched: page.fetched,
            location: page.location.clone(),
            mapping: mapping.hash.clone(),
            revision: reading::REVISION,
            links,
            profile,
            listing,
            is_unsettled: findings.problem_count > 0,
            root: None,
            held_links: Vec::new(),
            kept: Default::default(),
            harvested: Default::default(),
            known_rows: None,
        };

        let mut evidence = Evidence::default();
        let is_same = |old: &PageEntry| {
            (&old.profile, &old.links, old.listing.skipped)
                == (&entry.profile, &entry.links, entry.listing.skipped)
        };
        if let Some(index) = self.index.filter(|_| !self.old.is_empty() && !old.is_some_and(is_same)) {
            let new =
                if is_chunked { sample } else { facts.iter().map(|(triple, _)| triple.clone()).collect() };
            let subjects = sample_every.filter(|&every| every > 1 || new.len() >= CHUNK);
            let subjects =
                subjects.map(|_| new.iter().map(|triple| triple.subject.as_ref()).unique().collect());
            let graph = PageGraph::new(&page.address, &mapping.name);
            let before =
                old.map(|old| store::facts_of(index, graph, old, subjects)).transpose()?.unwrap_or_default();
            evidence = verify::examine(
                mapping,
                page,
                &self.baseline,
                old.map(|old| old.version(&before)),
                entry.version(&new),
            );
        }
        if old.map_or_else(|| self.old.values().all(PageEntry::is_outdated), PageEntry::is_outdated) {
            let is_same_page = old.is_some_and(|old| old.hash == entry.hash && old.mapping == entry.mapping);
            evidence.excuse_new_reading(mapping, &entry.profile, is_same_page);
        }
        entry.listing.variety = old.map(|old| old.listing.variety.clone()).unwrap_or_default();
        entry.listing.variety.append(&mut evidence.variety);
        entry.listing.unreadable.clear();
        Ok(Ok(Inspection { entry, facts, kept, findings, evidence, rows }))
    }
}

struct Collector<'a> {
    mapping: &'a Mapping,
    page: &'a Page,
    send: Option<&'a dyn Fn(Facts) -> Result<()>>,
    sample_every: Option<usize>,
    page_data: PageData,
    /// Why a chunk could not be sent.
    failure: Option<Error>,
}

#[derive(Default)]
struct PageData {
    facts: Facts,
    kept: Vec<KeptRecord>,
    listing: Listing,
    sample: Vec<Triple>,
    /// How many documents have been read.
    documents: usize,
    rows: Option<KnownRows>,
    /// The hash of the current row, and the positions of its facts among the page's own.
    row: (u64, Range<usize>),
}

impl Collector<'_> {
    fn is_row_sampled(&self) -> bool {
        let row = self.page_data.documents;
        self.sample_every.is_some_and(|every| row.is_multiple_of(every) && row / every < 2 * SAMPLED_ROWS)
    }
}

impl Sink for Collector<'_> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        // Whole rows are sampled, and in any other page whole subjects.
        let is_drawn = |every| (FxBuildHasher.hash_one(&fact.triple.subject) as usize).is_multiple_of(every);
        let is_sampled = if self.page.format.has_rows() {
            self.is_row_sampled()
        } else {
            self.sample_every.is_some_and(is_drawn)
        };
        let data = &mut self.page_data;
        data.sample.extend(is_sampled.then(|| fact.triple.clone()));
        data.row.1.end += usize::from(fact.kept.is_none());
        data.facts.push((fact.triple, fact.kept));
        if let Some(send) = self.send.filter(|_| data.facts.len() >= CHUNK) {
            self.failure = send(std::mem::take(&mut data.facts)).err();
        }
    }

    fn skips_row(&mut self, hash: &dyn Fn() -> u64) -> bool {
        let (is_sampled, data) = (self.is_row_sampled(), &mut self.page_data);
        let Some(rows) = &mut data.rows else { return false };
        data.row = (hash(), data.row.1.end..data.row.1.end);
        let is_skipped = !is_sampled && rows.skip(data.row.0, &mut data.listing);
        data.documents += usize::from(is_skipped);
        is_skipped
    }

    fn self_contained_row(&mut self, records: &[Record], counted: usize) {
        let (PageData { rows, row: (hash, facts), .. }, owner) =
            (&mut self.page_data, Listing::key(&self.page.address));
        rows.iter_mut()
            .for_each(|rows| rows.add(*hash, (self.mapping, owner), records, counted, facts.clone()));
    }

    fn kept(&mut self, records: Vec<KeptRecord>) {
        self.page_data.kept.extend(records);
    }

    fn document(&mut self, records: &[Record]) -> Result<()> {
        let (data, owner) = (&mut self.page_data, Listing::key(&self.page.address));
        records
            .iter()
            .for_each(|record| data.listing.add(self.mapping, record, owner, self.page.format.has_rows()));
        data.documents += 1;
        self.failure.take().map_or(Ok(()), Err)
    }
}
