//! What a crawl's threads do with each page of a run: read it if it has changed, and judge the result.

use crossbeam_channel::Sender;
use itertools::Itertools;
use oxigraph::model::{NamedNodeRef, Triple};
use oxigraph::store::Store;

use crate::base::error::{Error, Result};
use crate::base::project::Project;
use crate::extract::mapping::Mapping;
use crate::extract::reading::{self, Sink, Summary};
use crate::extract::source::{self, Link, Location, Outcome, Page, Root, Skip, Visit};
use crate::extract::translate::ExtractedFact;
use crate::extract::verify::{self, Mismatch, Profile, Verifier};
use crate::extract::wrapper::{Findings, Record};
use crate::store::{PageEntry, Pages};

/// A huge page hands over its facts in chunks of this size.
const CHUNK: usize = 8192;

/// Triples, each with whether it is kept when its page changes.
pub type Facts = Vec<(Triple, bool)>;

pub enum Message {
    /// Some facts of a page that is still being read.
    Chunk(String, Facts),
    Done(Box<Visited>),
}

pub struct Visited {
    pub address: String,
    pub root: Option<Root>,
    pub verdict: Verdict,
    pub is_resumed: bool,
    /// How many pages the crawl knows of.
    pub known: usize,
}

pub enum Verdict {
    Unchanged,
    Read {
        entry: Box<PageEntry>,
        facts: Facts,
        findings: Findings,
    },
    /// With the links that were followed all the same.
    Mismatch {
        reason: String,
        links: Vec<Link>,
        findings: Findings,
    },
    Gone,
    Skipped(Skip),
    Failed(String),
    Broken(String),
}

pub struct Visitor<'a> {
    pub mapping: &'a Mapping,
    /// The pages as they were last accepted, and the store that holds their facts.
    pub old: &'a Pages,
    pub previous: Option<&'a Store>,
    /// None if the user accepts every change.
    pub verifier: Option<Verifier<'a>>,
    pub project: Project,
    /// Whether a page is to be skipped: a WARC file that is read again holds pages that are not wanted.
    pub ignores: &'a (dyn Fn(&str) -> bool + Sync),
    pub sender: Sender<Message>,
}

struct Collector<'a> {
    address: &'a str,
    facts: Facts,
    sender: &'a Sender<Message>,
    /// Whether no chunk was handed over, so that these are all the page's facts.
    is_whole: bool,
}

impl Sink for Collector<'_> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        self.facts.push((fact.triple, fact.keep));
    }

    fn document(&mut self, _records: &[Record]) -> Result<()> {
        if self.facts.len() < CHUNK {
            return Ok(());
        }
        self.is_whole = false;
        send(self.sender, Message::Chunk(self.address.to_owned(), std::mem::take(&mut self.facts)))
    }
}

/// The receiver leaves only when it has an error of its own, which is the one that gets reported.
fn send(sender: &Sender<Message>, message: Message) -> Result<()> {
    sender.send(message).map_err(|_| Error::Failed("the run was stopped".to_owned()))
}

impl Visitor<'_> {
    pub fn visit(&self, mut visit: Visit<'_>) -> Result<()> {
        let verdict = match std::mem::replace(&mut visit.outcome, Outcome::Gone) {
            _ if (self.ignores)(&visit.address) => return Ok(()),
            Outcome::Page(page) => self.page(&visit, *page)?,
            Outcome::Gone => Verdict::Gone,
            Outcome::Skipped(reason) => Verdict::Skipped(reason),
            Outcome::Failed(reason) => Verdict::Failed(reason),
            Outcome::Broken(reason) => Verdict::Broken(reason),
        };
        tracing::debug!(page = visit.address, "visited");
        let known = visit.known();
        send(
            &self.sender,
            Message::Done(Box::new(Visited {
                address: visit.address,
                root: visit.root,
                verdict,
                is_resumed: visit.is_resumed,
                known,
            })),
        )
    }

    fn page(&self, visit: &Visit<'_>, mut page: Page) -> Result<Verdict> {
        let old = self.old.get(&page.address);
        let location = match &page.location {
            Location::File(path) => Location::File(self.project.relative(path)),
            Location::Warc(path) => Location::Warc(self.project.relative(path)),
            web => web.clone(),
        };
        let same = old.filter(|old| old.hash == page.hash);
        if let Some(old) = same.filter(|old| {
            old.mapping == self.mapping.hash && old.location.is_same_place(&location) && !old.is_unsettled
        }) {
            visit.follow(&page.location, &old.links);
            return Ok(Verdict::Unchanged);
        }
        page.fetched = match (same, &location) {
            (Some(old), _) => old.fetched,
            (None, Location::File(_)) => source::now(),
            (None, _) => page.fetched,
        };

        let mut collector =
            Collector { address: &page.address, facts: Vec::new(), sender: &self.sender, is_whole: true };
        let mut summary = match reading::read(self.mapping, &page, false, &mut collector)? {
            Ok(summary) => summary,
            Err(reason) => return Ok(Verdict::Failed(reason)),
        };
        let links = visit.normalize_links(&page, std::mem::take(&mut summary.findings.links));
        summary.profile.links = links.len();
        let mismatch = old.map(|old| self.mismatch(&page, old, &summary, &collector)).transpose()?.flatten();
        let links = if mismatch.as_ref().is_some_and(|mismatch| mismatch.distrusts_links) {
            Vec::new()
        } else {
            links
        };
        visit.follow(&page.location, &links);

        let (Summary { profile, findings, .. }, facts) = (summary, collector.facts);
        if let Some(Mismatch { reason, .. }) = mismatch {
            return Ok(Verdict::Mismatch { reason, links, findings });
        }
        let (mapping, is_unsettled) = (self.mapping.hash.clone(), findings.problem_count > 0);
        let entry = PageEntry {
            hash: page.hash,
            fetched: page.fetched,
            location,
            mapping,
            root: None,
            held_links: Vec::new(),
            links,
            profile,
            is_unsettled,
        };
        Ok(Verdict::Read { entry: Box::new(entry), facts, findings })
    }

    /// A list loses its last page in the ordinary way. If the links have new markup, the pages before will tell.
    fn led_only_to_last_page(&self, old: &PageEntry) -> bool {
        let next = old.links.iter().exactly_one().ok().and_then(|link| self.old.get(&link.address));
        let is_last = |next: &PageEntry| {
            next.links.is_empty() && next.profile.entities.keys().eq(old.profile.entities.keys())
        };
        old.root.is_none() && old.profile.records > 1 && next.is_some_and(is_last)
    }

    fn mismatch(
        &self,
        page: &Page,
        old: &PageEntry,
        new: &Summary,
        read: &Collector,
    ) -> Result<Option<Mismatch>> {
        let (Some(verifier), Some(previous)) = (&self.verifier, self.previous) else { return Ok(None) };
        let unlinked = self.led_only_to_last_page(old).then(|| Profile { links: 0, ..old.profile.clone() });
        let before = unlinked.as_ref().unwrap_or(&old.profile);
        if let Some(mismatch) = verifier.judge(&page.address, before, &new.profile, old.hash == page.hash) {
            return Ok(Some(mismatch));
        }
        let graph = self.mapping.graph(&page.address);
        for (node, property) in &new.lacking {
            let graph = NamedNodeRef::new_unchecked(&graph).into();
            if previous
                .quads_for_pattern(Some(node.into()), Some(property.into()), None, Some(graph))
                .next()
                .transpose()?
                .is_some()
            {
                let [node, property] = [node, property].map(|term| self.mapping.prefixes.show(term.into()));
                return Ok(Some(Mismatch {
                    reason: format!("{node} has lost its required {property}"),
                    distrusts_links: false,
                }));
            }
        }
        // A mapping that was edited is meant to give other values.
        if !self.mapping.checks.values || old.mapping != self.mapping.hash || old.profile == new.profile {
            return Ok(None);
        }
        let mut drifts = Vec::new();
        if read.is_whole {
            let before = verify::facts_of(previous, self.mapping, &page.address)?;
            let now = read.facts.iter().filter(|(_, is_kept)| !is_kept).map(|(fact, _)| fact);
            drifts = verifier.drift_in_facts(page, &before.iter().collect_vec(), &now.collect_vec());
        }
        if drifts.is_empty() {
            drifts = verifier.drift_in_profile(&old.profile, &new.profile);
        }
        let reason = drifts.iter().map(|drift| &drift.reason).join("; ");
        Ok((!drifts.is_empty()).then_some(Mismatch { reason, distrusts_links: false }))
    }
}
