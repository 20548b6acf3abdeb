//! Loads the pages that a repair is validated on, and checks a mapping against them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;
use oxigraph::model::Triple;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::sync::Locked;
use crate::extract::mapping::{FieldId, Mapping};
use crate::extract::reading::{self, Summary};
use crate::extract::source::{Archive, Crawl, Link, Location, Outcome, Page, Request, Target};
use crate::extract::verify::{self, Verifier};
use crate::pipeline;
use crate::store::{Generation, PageEntry, Pages};
use crate::tools::learn::spec::spread;

/// How many held pages, and how many working pages, a repair reads.
const HELD: usize = 12;
const WORKING: usize = 12;

/// The new version of a held page, with what the store has from the old one.
pub struct HeldPage {
    pub page: Page,
    pub entry: PageEntry,
    pub facts: Vec<Triple>,
}

pub struct ValidationSet {
    known: Pages,
    pub held: Vec<HeldPage>,
    /// Pages that the mapping still fits.
    working: Vec<Page>,
}

/// What is wrong with a page under a mapping.
#[derive(Default)]
pub struct PageResult {
    pub reasons: Vec<String>,
    pub drifted: BTreeSet<FieldId>,
    /// Whether drift is the only problem: every field still has values, but they look wrong.
    pub has_only_drift: bool,
}

fn read(mapping: &Mapping, page: &Page) -> Result<Result<(Summary, Vec<Triple>), String>> {
    let mut facts = Vec::new();
    Ok(reading::read(mapping, page, false, &mut facts)?.map(|summary| (summary, facts)))
}

impl ValidationSet {
    /// Reads the pages from their files or the archive. No request is made.
    pub fn new(generation: &Generation, mapping: &Mapping) -> Result<Self> {
        let known = generation.pages()?.remove(&mapping.name).unwrap_or_default();
        let held = pipeline::held_pages(&generation.kb, &mapping.name)?;
        let held: BTreeSet<String> = held.into_iter().map(|held| held.page).collect();
        let (changed, others): (Vec<_>, Vec<_>) =
            known.iter().partition(|(address, _)| held.contains(*address));
        let others = others.into_iter().filter(|(_, entry)| entry.profile.records > 0).collect_vec();
        let wanted = spread(&changed, HELD).chain(spread(&others, WORKING)).map(|&(address, entry)| {
            let target = match entry.location {
                Location::Web(_) if held.contains(address) => {
                    Target::Web { link: Link { address: address.clone(), post: None }, from_public: false }
                }
                _ => entry.location.target(&generation.project()),
            };
            Request { address: address.clone(), target, root: None }
        });
        let requests = wanted.collect_vec();
        let addresses: BTreeSet<String> = requests.iter().map(|request| request.address.clone()).collect();
        let archive = Archive::open(generation.kb.path(), &mapping.name, None);
        let pages = Mutex::new(Vec::new());
        Crawl::new(mapping, &requests, Some(&archive), true)?.run(requests, &|visit| {
            match visit.outcome {
                Outcome::Page(page) if addresses.contains(&page.address) => pages.locked().push(*page),
                _ => {}
            }
            Ok(())
        })?;
        let mut set = Self { held: Vec::new(), working: Vec::new(), known };
        let pages = std::mem::take(&mut *pages.locked());
        for page in pages.into_iter().sorted_by_key(|page| page.address.clone()) {
            let entry = &set.known[&page.address];
            if held.contains(&page.address) {
                let facts = verify::facts_of(generation.store()?, mapping, &page.address)?;
                set.held.push(HeldPage { entry: entry.clone(), page, facts });
            } else if page.hash == entry.hash {
                set.working.push(page);
            }
        }
        Ok(set)
    }

    /// Checks each held page as a run would: against its profile, its old facts and the ontology.
    pub fn validate(&self, mapping: &Mapping) -> Result<Vec<PageResult>> {
        let profiles = self.known.iter().map(|(address, entry)| (&**address, &entry.profile));
        let verifier = Verifier::new(mapping, profiles);
        let validate_page = |HeldPage { page, entry, facts }: &HeldPage| {
            let (mut summary, new) = match read(mapping, page)? {
                Ok(read) => read,
                Err(reason) => return Ok(PageResult { reasons: vec![reason], ..PageResult::default() }),
            };
            summary.profile.links = summary.findings.links.iter().unique().count();
            let mut drifts = verifier.drift_in_profile(&entry.profile, &summary.profile);
            drifts.extend(verifier.drift_in_facts(
                page,
                &facts.iter().collect_vec(),
                &new.iter().collect_vec(),
            ));
            let mismatch = verifier.judge(&page.address, &entry.profile, &summary.profile, false);
            let mut reasons = Vec::from_iter(mismatch.map(|mismatch| mismatch.reason));
            reasons.extend(drifts.iter().map(|drift| drift.reason.clone()));
            let problem = summary.findings.problems.first().filter(|_| !entry.is_unsettled);
            reasons.extend(problem.map(|problem| problem.message.clone()));
            reasons.extend(contradiction(mapping, new)?);
            let has_only_drift = reasons.len() == drifts.len();
            let drifted = drifts.into_iter().flat_map(|drift| drift.fields).collect();
            Ok(PageResult { reasons, drifted, has_only_drift })
        };
        self.held.iter().map(validate_page).collect()
    }

    pub fn first_reason(&self, results: &[PageResult]) -> String {
        let mut all = self.held.iter().zip(results);
        let first = all.find_map(|(held, result)| Some((&held.page.address, result.reasons.first()?)));
        first.map(|(address, reason)| format!("{address}: {reason}")).unwrap_or_default()
    }

    /// Whether the pages that are not held give the same facts under both mappings.
    pub fn agrees(&self, old: &Mapping, new: &Mapping) -> Result<bool> {
        let fact_set = |(_, facts): (Summary, Vec<Triple>)| FxHashSet::from_iter(facts);
        for page in &self.working {
            let facts = |mapping| read(mapping, page).map(|read| read.ok().map(fact_set));
            if facts(old)? != facts(new)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// An error message if a page's facts alone contradict the ontology.
fn contradiction(mapping: &Mapping, facts: Vec<Triple>) -> Result<Option<String>> {
    if mapping.ontology.documents.is_empty() {
        return Ok(None);
    }
    let mut reasoner = mapping.ontology.reasoner(&[])?;
    let facts = facts.into_iter().map(|triple| reasoner.intern(triple)).collect_vec();
    reasoner.assert(&facts)?;
    Ok(reasoner.contradictions()?.first().map(|_| "its facts would contradict the ontology".to_owned()))
}
