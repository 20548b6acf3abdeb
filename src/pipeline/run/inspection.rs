//! Reads one page and gathers the evidence on it. `run`, `serve` and `repair` all do so here.

use std::hash::BuildHasher;

use itertools::Itertools;
use oxigraph::model::Triple;

use crate::base::error::{Error, Result};
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::reading::{self, Sink, Summary};
use crate::extract::source::{Link, Page};
use crate::extract::translate::{ExtractedFact, KeptRecord};
use crate::extract::verify::{self, Baseline, Evidence, Listing};
use crate::extract::wrapper::{Findings, Record};
use crate::rdf::index::Index;
use crate::store::{self, PageEntry, Pages};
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
}

/// A new version of a page.
pub struct Inspection {
    pub entry: PageEntry,
    /// Those that were not handed over in a chunk.
    pub facts: Facts,
    pub kept: Vec<KeptRecord>,
    pub findings: Findings,
    pub evidence: Evidence,
}

impl<'a> Inspector<'a> {
    pub fn new(mapping: &'a Mapping, old: &'a Pages, index: Option<&'a Index>) -> Self {
        Self {
            mapping,
            old,
            index,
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
        let mut collector =
            Collector { mapping, page, send, sample_every, page_data: PageData::default(), failure: None };
        let Summary { mut profile, mut findings } = match reading::read(mapping, page, false, &mut collector)?
        {
            Ok(summary) => summary,
            Err(reason) => return Ok(Err(reason)),
        };
        let PageData { facts, kept, mut listing, sample, .. } = collector.page_data;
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
        Ok(Ok(Inspection { entry, facts, kept, findings, evidence }))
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
}

impl Sink for Collector<'_> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        let data = &mut self.page_data;
        // Whole rows are sampled, and in any other page whole subjects.
        let is_sampled = |every: usize| match self.page.format.has_rows() {
            true => data.documents.is_multiple_of(every) && data.documents / every < 2 * SAMPLED_ROWS,
            false => (FxBuildHasher.hash_one(&fact.triple.subject) as usize).is_multiple_of(every),
        };
        if self.sample_every.is_some_and(is_sampled) {
            data.sample.push(fact.triple.clone());
        }
        data.facts.push((fact.triple, fact.kept));
        if let Some(send) = self.send.filter(|_| data.facts.len() >= CHUNK) {
            self.failure = send(std::mem::take(&mut data.facts)).err();
        }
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
