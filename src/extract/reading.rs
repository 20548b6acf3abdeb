//! One page through the wrapper and the translator.

use std::cell::RefCell;

use oxigraph::model::Triple;

use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::source::Page;
use crate::extract::translate::{ExtractedFact, KeptRecord, Translator};
use crate::extract::verify::Profile;
use crate::extract::wrapper::{self, Findings, Record};

/// Raise it when a page and a mapping can give other facts than before. The next run then reads every page again,
/// and does not take the difference for a broken site.
pub const REVISION: u32 = 1;

/// What a page gave besides its facts.
#[derive(Default)]
pub struct Summary {
    pub profile: Profile,
    pub findings: Findings,
}

/// Takes what a page gives, as it is read.
pub trait Sink {
    fn fact(&mut self, fact: ExtractedFact<'_>);

    /// Called after each document with its kept records.
    fn kept(&mut self, _records: Vec<KeptRecord>) {}

    /// Called before each row, whose hash it can compute. A row that it takes is not read.
    fn skips_row(&mut self, _hash: &dyn Fn() -> u64) -> bool {
        false
    }

    /// Called after a row that would give the same in any file. `counted` of its records gave facts.
    fn self_contained_row(&mut self, _records: &[Record], _counted: usize) {}

    /// Called after each document with its records. An error stops the reading, and the command.
    fn document(&mut self, _records: &[Record]) -> Result<()> {
        Ok(())
    }
}

/// The outer error is the sink's. The inner one says why the page is unreadable.
pub fn read(
    mapping: &Mapping,
    page: &Page,
    traces: bool,
    sink: &mut impl Sink,
) -> Result<Result<Summary, String>> {
    if let Some(links) = page.as_sitemap(mapping) {
        let mut summary = Summary::default();
        return Ok(links.map(|links| {
            summary.findings.links = links;
            summary
        }));
    }
    let (mut translator, mut profile) = (Translator::new(mapping, page), Profile::default());
    let mut stopped: Option<Error> = None;
    let (sink, mut outside) = (RefCell::new(sink), 0);
    let skip = |hash: &dyn Fn() -> u64| sink.borrow_mut().skips_row(hash);
    let findings = wrapper::read_skipping(mapping, page, traces, &skip, &mut |document, findings| {
        let (sink, before) = (&mut *sink.borrow_mut(), translator.records);
        document.records.iter().for_each(|record| profile.count(mapping, record));
        translator.translate(&document, findings, &mut |fact| sink.fact(fact));
        // All that concerns more than one row.
        let Findings { problem_count, skipped, slugs, context_uses, .. } = findings;
        let now = *problem_count + *skipped + slugs.len() + *context_uses;
        if std::mem::replace(&mut outside, now) == now && document.is_row {
            sink.self_contained_row(document.records, translator.records - before);
        }
        sink.kept(std::mem::take(&mut translator.kept));
        sink.document(document.records).map_err(|error| stopped.insert(error).to_string())
    });
    profile.records = translator.records;
    profile.follows = findings.iter().flat_map(|findings| findings.follows.clone()).collect();
    stopped.map_or(Ok(findings.map(|findings| Summary { profile, findings })), Err)
}

impl Sink for Vec<Triple> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        self.push(fact.triple);
    }
}

/// The facts that a mapping reads from a page, with the page's profile.
pub fn read_facts(mapping: &Mapping, page: &Page) -> Result<(Vec<Triple>, Profile)> {
    let mut facts = Vec::new();
    let summary =
        read(mapping, page, false, &mut facts)?.map_err(|cause| Error::page(&page.address, cause))?;
    Ok((facts, summary.profile))
}
