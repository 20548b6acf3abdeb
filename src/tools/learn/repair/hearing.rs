//! The pages that a repair is judged on, and the judgement of a mapping by them.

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
use crate::store::{Generation, PageEntry, Pages};
use crate::tools::learn::goal::spread;

/// How many held pages, and how many of the others, a repair reads.
const HELD: usize = 12;
const SOUND: usize = 12;

/// The new version of a held page, with what the store has from the old one.
pub struct HeldPage {
    pub page: Page,
    pub entry: PageEntry,
    pub facts: Vec<Triple>,
}

pub struct Hearing {
    known: Pages,
    pub held: Vec<HeldPage>,
    /// Pages that the mapping still fits.
    sound: Vec<Page>,
}

/// What is wrong with a page under a mapping.
#[derive(Default)]
pub struct Judgement {
    pub reasons: Vec<String>,
    pub slipped: BTreeSet<FieldId>,
    /// Whether every field still gives values, though they are in doubt.
    pub has_only_slipped: bool,
}

fn read(mapping: &Mapping, page: &Page) -> Result<Result<(Summary, Vec<Triple>), String>> {
    let mut facts = Vec::new();
    Ok(reading::read(mapping, page, false, &mut facts)?.map(|summary| (summary, facts)))
}

impl Hearing {
    /// Reads the pages from their files or the archive. No request is made.
    pub fn new(generation: &Generation, mapping: &Mapping) -> Result<Self> {
        let known = generation.pages()?.remove(&mapping.name).unwrap_or_default();
        let held: BTreeSet<String> = crate::pipeline::held_pages(&generation.kb, &mapping.name)?
            .into_iter()
            .map(|held| held.page)
            .collect();
        let (changed, others): (Vec<_>, Vec<_>) =
            known.iter().partition(|(address, _)| held.contains(*address));
        let others = others.into_iter().filter(|(_, entry)| entry.profile.records > 0).collect_vec();
        let wanted = spread(&changed, HELD).chain(spread(&others, SOUND)).map(|&(address, entry)| {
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
        let (archive, pages) =
            (Archive::open(generation.kb.path(), &mapping.name, None), Mutex::new(Vec::new()));
        Crawl::new(mapping, &requests, Some(&archive), true)?.run(requests, &|visit| {
            match visit.outcome {
                Outcome::Page(page) if addresses.contains(&page.address) => pages.locked().push(*page),
                _ => {}
            }
            Ok(())
        })?;
        let mut hearing = Self { held: Vec::new(), sound: Vec::new(), known };
        for page in
            std::mem::take(&mut *pages.locked()).into_iter().sorted_by_key(|page| page.address.clone())
        {
            let entry = &hearing.known[&page.address];
            if held.contains(&page.address) {
                let facts = verify::facts_of(generation.store()?, mapping, &page.address)?;
                hearing.held.push(HeldPage { entry: entry.clone(), page, facts });
            } else if page.hash == entry.hash {
                hearing.sound.push(page);
            }
        }
        Ok(hearing)
    }

    /// Judges each held page as a run would: by its profile, its old facts and the ontology.
    pub fn judge(&self, mapping: &Mapping) -> Result<Vec<Judgement>> {
        let verifier =
            Verifier::new(mapping, self.known.iter().map(|(address, entry)| (&**address, &entry.profile)));
        let judge = |HeldPage { page, entry, facts }: &HeldPage| {
            let (mut summary, new) = match read(mapping, page)? {
                Ok(read) => read,
                Err(reason) => return Ok(Judgement { reasons: vec![reason], ..Judgement::default() }),
            };
            summary.profile.links = summary.findings.links.iter().unique().count();
            let mut slips = verifier.odd_figures(&entry.profile, &summary.profile);
            slips.extend(verifier.odd_facts(page, &facts.iter().collect_vec(), &new.iter().collect_vec()));
            let misfit = verifier.judge(&page.address, &entry.profile, &summary.profile, false);
            let mut reasons = Vec::from_iter(misfit.map(|misfit| misfit.reason));
            reasons.extend(slips.iter().map(|slip| slip.reason.clone()));
            let problem = summary.findings.problems.first().filter(|_| !entry.is_unsettled);
            reasons.extend(problem.map(|problem| problem.message.clone()));
            reasons.extend(contradiction(mapping, new)?);
            let has_only_slipped = reasons.len() == slips.len();
            Ok(Judgement {
                reasons,
                has_only_slipped,
                slipped: slips.into_iter().flat_map(|slip| slip.fields).collect(),
            })
        };
        self.held.iter().map(judge).collect()
    }

    /// Whether the pages that are not held give the same facts under both mappings.
    pub fn agrees(&self, old: &Mapping, new: &Mapping) -> Result<bool> {
        for page in &self.sound {
            let facts = |mapping| {
                Ok::<_, crate::base::error::Error>(
                    read(mapping, page)?.ok().map(|(_, facts)| FxHashSet::from_iter(facts)),
                )
            };
            if facts(old)? != facts(new)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The rule of the ontology that a page's facts break by themselves.
fn contradiction(mapping: &Mapping, facts: Vec<Triple>) -> Result<Option<String>> {
    if mapping.ontology.documents.is_empty() {
        return Ok(None);
    }
    let mut reasoner = mapping.ontology.reasoner(&[])?;
    let facts = facts.into_iter().map(|triple| reasoner.intern(triple)).collect_vec();
    reasoner.assert(&facts)?;
    Ok(reasoner.contradictions()?.first().map(|_| "its facts would contradict the ontology".to_owned()))
}
