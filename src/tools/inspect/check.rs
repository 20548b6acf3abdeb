//! Runs a mapping on sample pages, and collects what each part of it finds.

use std::cell::RefCell;

use super::coverage::{Coverage, EntityCoverage, Miss, ValueCoverage};
use super::reach::{ADDRESS_HELP, Reach};
use super::samples;
use crate::base::error::Result;
use crate::base::hint::quote;
use crate::extract::mapping::{EntityId, Mapping, Origin, Pick, TEXT_AS_LINK, Typing, Value};
use crate::extract::source::Page;
use crate::extract::translate::Translator;
use crate::extract::verify::{Measures, Profile};
use crate::extract::wrapper::{self, Diagnostics, Findings, Place, Problem};

/// The most rows that are read from one file of rows.
const ROWS: usize = 1000;

/// Reports what each entity, field and `follow` finds on a sample of the inputs, or else of the local starts.
///
/// Only a URL among the inputs is fetched, and no link is followed.
pub fn check(mapping: &Mapping, inputs: &[String]) -> Result<Coverage> {
    let samples = samples::take(mapping, inputs)?;
    let mut coverage =
        Coverage { pages: samples.pages.len(), known_pages: samples.known, ..Coverage::default() };
    coverage.problems.extend(samples.failures.into_iter().map(|(page, reason)| about_page(page, reason)));
    let diagnostics = RefCell::new(Diagnostics::default());
    let (mut links, mut measures) = (Vec::new(), Measures::<Vec<&Page>>::default());
    for page in &samples.pages {
        let profile = read(mapping, page, &diagnostics, &mut coverage, &mut links);
        measures.of(mapping, &profile, true).push(page);
    }
    for (pages, finding) in measures.disagreeing(Vec::len) {
        coverage.problems.push(about_page(pages[0].address.clone(), finding.describe(mapping)));
    }
    let reach = Reach::new(mapping, &samples.pages, !inputs.is_empty(), &links);
    if let Some(address) = &reach.unaddressed {
        coverage.help =
            Some(format!("no `pages` matches the saved page's address, {address}; {ADDRESS_HELP}"));
    }
    let counted = diagnostics.into_inner();

    let is_lost = |&place: &Place| counted.tally(place).tried > 0 && counted.tally(place).found == 0;
    let places = (0..mapping.entities.len())
        .map(Place::Each)
        .chain((0..mapping.fields.len()).map(Place::Field))
        .chain((0..mapping.source.follows.len()).map(Place::Follow));
    let diagnostics = RefCell::new(Diagnostics::diagnosing(places.filter(is_lost)));
    for page in samples.pages.iter().take_while(|_| diagnostics.borrow().is_diagnosing()) {
        read(mapping, page, &diagnostics, &mut Coverage::default(), &mut Vec::new());
    }
    let surveys = Surveys { mapping, counted, probed: diagnostics.into_inner(), reach };

    if !samples.pages.is_empty() {
        coverage.entities = (0..mapping.entities.len()).map(|entity| surveys.entity(entity)).collect();
        coverage.follows = (0..mapping.source.follows.len()).map(|index| surveys.follow(index)).collect();
    }
    let are_addresses = surveys.texts_are_addresses();
    coverage.warnings = mapping.warnings().only(|warning| !are_addresses || warning.message != TEXT_AS_LINK);
    Ok(coverage)
}

/// Reads one page into the survey and the coverage, and adds the addresses that it links to.
fn read(
    mapping: &Mapping,
    page: &Page,
    diagnostics: &RefCell<Diagnostics>,
    coverage: &mut Coverage,
    links: &mut Vec<String>,
) -> Profile {
    let (mut translator, mut profile, mut rows) = (Translator::new(mapping, page), Profile::default(), 0);
    let mut so_far: Option<Findings> = None;
    let findings = wrapper::diagnose(mapping, page, diagnostics, &mut |document, findings| {
        translator.translate(&document, findings, &mut |_| coverage.facts += 1);
        document.records.iter().for_each(|record| profile.count(mapping, record));
        rows += 1;
        if rows < ROWS {
            return Ok(());
        }
        so_far = Some(std::mem::take(findings));
        Err("the sample is complete".to_owned())
    });
    coverage.row_limit = coverage.row_limit.or(so_far.as_ref().map(|_| ROWS));
    let findings = so_far.map_or(findings, Ok).unwrap_or_else(|reason| {
        coverage.problems.push(about_page(page.address.clone(), reason));
        Findings::default()
    });
    coverage.problems.extend(findings.problems);
    links.extend(findings.links.into_iter().map(|link| link.address));
    profile
}

fn about_page(page: String, message: String) -> Problem {
    Problem { page, field: None, line: None, message }
}

/// The two passes over the samples: one counts matches, and one diagnoses what found nothing.
struct Surveys<'m> {
    mapping: &'m Mapping,
    counted: Diagnostics,
    probed: Diagnostics,
    reach: Reach,
}

impl Surveys<'_> {
    fn entity(&self, id: EntityId) -> EntityCoverage {
        let entity = &self.mapping.entities[id];
        let mut fields = entity.fields.clone();
        fields.retain(|&field| {
            let tally = self.counted.tally(Place::Field(field));
            tally.tried > 0 && (self.mapping.fields[field].is_written || tally.refused > 0)
        });
        fields.sort_by_key(|&field| (self.mapping.fields[field].line, field));
        let mut records = self.value(Place::Each(id), &entity.label, Some(entity.line));
        records.is_tried |= !fields.is_empty() || records.count > 0;
        // If its parent has no record, that is the cause, and not `pages`.
        let is_reached = entity.parent.is_none_or(|parent| self.counted.tally(Place::Each(parent)).count > 0);
        records.pages = entity.pages.as_ref().filter(|_| is_reached).map(ToString::to_string);
        let is_anywhere = entity.parent.is_none() && entity.pages.is_none();
        if is_anywhere && records.is_tried && records.count == 0 {
            let mut places = fields.iter().map(|&field| Place::Field(field)).chain([Place::Each(id)]);
            let has_records = |other: EntityId| {
                self.mapping.entities[other].counts_as_record()
                    && self.counted.tally(Place::Each(other)).count > 0
            };
            records.is_elsewhere = !places.any(|place| self.is_wrong_here(place))
                && self.reach.may_have_records_elsewhere((0..self.mapping.entities.len()).any(has_records));
        }
        if records.is_elsewhere {
            fields.clear();
        } else if let Some(Miss { nearest: None, detail: detail @ None, .. }) = &mut records.miss
            && is_anywhere
            && !self.mapping.source.follows.is_empty()
        {
            *detail = Some("if it is meant for other pages, name them with `pages`".to_owned());
        }
        let fields = fields.into_iter().map(|id| {
            let field = &self.mapping.fields[id];
            self.value(Place::Field(id), &field.name, Some(field.line))
        });
        EntityCoverage { records, fields: fields.collect() }
    }

    fn follow(&self, index: usize) -> ValueCoverage {
        let mut links = self.value(Place::Follow(index), "follow", None);
        let follow = &self.mapping.source.follows[index];
        links.pages = follow.pages.as_ref().filter(|_| follow.unless.is_none()).map(ToString::to_string);
        links.is_elsewhere = links.miss.is_some()
            && follow.pages.is_none()
            && !self.is_wrong_here(Place::Follow(index))
            && self.reach.may_have_links_elsewhere();
        links
    }

    /// Whether the samples have the value under another spelling, or in a form that is refused.
    fn is_wrong_here(&self, place: Place) -> bool {
        self.probed.diagnosis(place).is_some_and(|diagnosis| diagnosis.is_typo)
            || self.counted.tally(place).refused > 0
    }

    fn value(&self, place: Place, name: &str, line: Option<usize>) -> ValueCoverage {
        let tally = self.counted.tally(place);
        let miss = self.probed.diagnosis(place).map(|diagnosis| Miss {
            cause: diagnosis.cause.clone(),
            nearest: diagnosis.nearest.clone(),
            detail: diagnosis.detail.clone(),
        });
        ValueCoverage {
            name: name.to_owned(),
            line,
            pages: None,
            is_tried: tally.tried > 0,
            is_elsewhere: false,
            count: tally.count,
            values: tally.values,
            readings: tally
                .readings
                .iter()
                .map(|(text, reason)| format!("{} {reason}", quote(text)))
                .collect(),
            refused: tally.refused,
            refusals: tally.refusals.into_iter().map(|(page, message)| about_page(page, message)).collect(),
            miss,
        }
    }

    /// Whether every text that was read for an object property was a valid address.
    fn texts_are_addresses(&self) -> bool {
        let is_text_as_link = |value: &Value| {
            matches!(value.origin, Origin::Pick(Pick { attribute: None, json: None, .. }))
                && matches!(value.typing, Typing::Link)
        };
        let fields = self.mapping.fields.iter().enumerate();
        fields
            .filter(|(_, field)| field.value.with_alternatives().into_iter().any(is_text_as_link))
            .map(|(id, _)| self.counted.tally(Place::Field(id)))
            .all(|tally| tally.found > 0 && tally.refused == 0)
    }
}
