//! One page through the wrapper and the translator.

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
    let findings = wrapper::read(mapping, page, traces, &mut |document, findings| {
        document.records.iter().for_each(|record| profile.count(mapping, record));
        translator.translate(&document, findings, &mut |fact| sink.fact(fact));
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
