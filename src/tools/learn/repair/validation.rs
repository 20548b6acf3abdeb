//! Loads the pages that a repair is validated on, and checks a mapping against them.

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;
use oxigraph::model::Triple;
use rustc_hash::FxHashSet;

use crate::base::error::Result;
use crate::base::sync::Locked;
use crate::extract::mapping::{FieldId, Mapping, PageGraph};
use crate::extract::reading::{self, Summary};
use crate::extract::source::{Archive, Crawl, Link, Location, Outcome, Page, Request, Target};
use crate::extract::verify::{self, Evidence, stated_fields};
use crate::extract::wrapper::Place;
use crate::pipeline::Inspector;
use crate::rdf::index::Index;
use crate::store::{self, Generation, PageEntry, Pages};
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
    index: Index,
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
        let held = store::held_pages(&generation.kb, &mapping.name)?;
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
        let mut set =
            Self { held: Vec::new(), working: Vec::new(), known, index: generation.index()?.clone() };
        let pages = std::mem::take(&mut *pages.locked());
        for page in pages.into_iter().sorted_by_key(|page| page.address.clone()) {
            let entry = &set.known[&page.address];
            if held.contains(&page.address) {
                let facts = store::facts_of(
                    generation.index()?,
                    PageGraph::new(&page.address, &mapping.name),
                    entry,
                    None,
                )?;
                set.held.push(HeldPage { entry: entry.clone(), page, facts });
            } else if page.hash == entry.hash {
                set.working.push(page);
            }
        }
        Ok(set)
    }

    /// Judges the held pages as a run would, and also by the ontology.
    pub fn validate(&self, mapping: &Mapping) -> Result<Vec<PageResult>> {
        // A run trusts an edited mapping with its values. A repair has to show that they are the old ones.
        let mut known = self.known.clone();
        known.values_mut().for_each(|entry| entry.mapping.clone_from(&mapping.hash));
        let inspector = Inspector::new(mapping, &known, Some(&self.index));
        let inspect = |held: &HeldPage| {
            inspector.inspect(&held.page, |links| links.into_iter().unique().collect(), None)
        };
        let inspections: Vec<_> = self.held.iter().map(inspect).try_collect()?;
        let site =
            Evidence::sum(mapping, &inspector.baseline, inspections.iter().flatten().map(|it| &it.evidence));
        let mut results = Vec::new();
        for (held, inspection) in self.held.iter().zip(inspections) {
            let inspection = match inspection {
                Ok(inspection) => inspection,
                Err(reason) => {
                    results.push(PageResult { reasons: vec![reason], ..PageResult::default() });
                    continue;
                }
            };
            let findings = verify::judge(&inspection.evidence, &site);
            let mut reasons = findings.iter().map(|finding| finding.describe(mapping)).collect_vec();
            let problem = inspection.findings.problems.first().filter(|_| !held.entry.is_unsettled);
            reasons.extend(problem.map(|problem| problem.message.clone()));
            reasons.extend(contradiction(
                mapping,
                inspection.facts.into_iter().map(|(triple, _)| triple).collect(),
            )?);
            let drifts = findings.iter().filter(|finding| finding.code.is_about_values());
            let fields = stated_fields(mapping).filter(|stated| {
                drifts.clone().any(|it| {
                    [stated.field, stated.stated].iter().any(|&field| it.place == Some(Place::Field(field)))
                })
            });
            let drifted = fields.map(|stated| stated.field).collect();
            results.push(PageResult { has_only_drift: reasons.len() == drifts.count(), reasons, drifted });
        }
        Ok(results)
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
    let facts = facts.into_iter().map(|triple| reasoner.intern(triple.as_ref())).collect_vec();
    reasoner.assert(&facts)?;
    Ok(reasoner.contradictions()?.first().map(|_| "its facts would contradict the ontology".to_owned()))
}
