//! Reads pages on many threads, and gives them to the stream in a fixed order.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Condvar, Mutex, PoisonError};

use super::output::{Chunk, Stream};
use super::records::as_json;
use super::{ExtractOptions, Output};
use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::extract::mapping::Mapping;
use crate::extract::reading::{self, Sink};
use crate::extract::source::{Crawl, Location, Outcome, Skip, Visit, starts};
use crate::extract::translate::ExtractedFact;
use crate::extract::verify::{Code, Finding, Held, Measures, Profile};
use crate::extract::wrapper::{Findings, Record};
use crate::pipeline::Report;
use crate::pipeline::duplicates::duplicates;
use crate::pipeline::slugs::Slugs;

/// A huge page is written in chunks of this many facts or records.
const CHUNK: usize = 16_384;

pub struct Extraction<'a, W: Write> {
    mapping: &'a Mapping,
    options: ExtractOptions,
    state: Mutex<State<W>>,
    next_turn: Condvar,
}

struct State<W: Write> {
    stream: Stream<W>,
    /// The local page that may write now.
    turn: usize,
    report: Report,
    total: Profile,
    slugs: Slugs,
    /// How many pages have each set of units, and the first of them.
    measures: Measures<(usize, String)>,
    axioms: usize,
    /// Pages that were crawled arrive in no fixed order, so they are written last, by address.
    later: BTreeMap<String, Crawled>,
}

struct Crawled {
    location: Location,
    is_start: bool,
    records: usize,
    chunk: Chunk,
}

/// Collects one page's output. However the page ends, dropping this passes the turn on.
struct PageSink<'e, 'a, W: Write> {
    extraction: &'e Extraction<'a, W>,
    address: &'e str,
    turn: Option<usize>,
    chunk: Chunk,
}

impl<'a, W: Write> Extraction<'a, W> {
    pub fn new(mapping: &'a Mapping, options: ExtractOptions, out: W) -> Result<Self> {
        let state = State {
            stream: Stream::new(mapping, options, out)?,
            turn: 0,
            report: Report::default(),
            total: Profile::default(),
            slugs: Slugs::default(),
            measures: Measures::default(),
            later: BTreeMap::new(),
            axioms: 0,
        };
        Ok(Self { mapping, options, state: Mutex::new(state), next_turn: Condvar::new() })
    }

    pub fn finish(self) -> Result<Report> {
        let State { stream, mut report, total, axioms, measures, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A page's facts never depend on another page here, or shards would disagree. So this is only reported.
        let mut findings = Findings::default();
        for ((_, page), finding) in measures.disagreeing(|(count, _)| *count) {
            findings.report(&page, None, finding.describe(self.mapping));
        }
        report.add_problems(&mut findings);
        report.sort();
        if !self.options.allow_empty {
            if total.records == 0 {
                return Err(report.nothing_found(self.mapping));
            }
            report.note_unmatched(self.mapping, &total);
        }
        report.note_axioms_left_out(axioms);
        report.facts = stream.finish()?;
        Ok(report)
    }

    pub fn batch(&self, inputs: &[String]) -> Result<()>
    where
        W: Send,
    {
        let mapping = self.mapping;
        if inputs.is_empty() && mapping.source.query.is_some() {
            return Err(Error::Usage(
                "`source.query` needs a knowledge base; use `run`, or give pages as input".to_owned(),
            ));
        }
        let mut starts = Vec::new();
        for input in if inputs.is_empty() { vec![inputs] } else { inputs.chunks(1).collect() } {
            match starts::expand(mapping, input, None) {
                // One missing file among many is one bad page.
                Err(error @ Error::NoInput { .. }) if inputs.len() > 1 => {
                    self.hold(input[0].clone(), error.to_string())
                }
                expanded => starts.extend(expanded?),
            }
        }
        let crawled = Crawl::new(mapping, &starts, None, false)?.run(starts, &|visit| self.visit(visit))?;

        let mut state = self.state.locked();
        state.turn = 0;
        crawled.skipped.into_iter().for_each(|(reason, count)| state.report.skip(reason, count));
        let mut later = std::mem::take(&mut state.later);
        for (duplicate, _) in
            duplicates(later.iter().map(|(address, page)| (&**address, &page.location, page.is_start)))
        {
            state.report.records -= later.remove(&duplicate).map_or(0, |page| page.records);
            state.report.pages.read -= 1;
            state.report.skip(Skip::Duplicate, 1);
        }
        later
            .into_iter()
            .try_for_each(|(address, page)| state.stream.write(&mapping.graph(&address), &page.chunk))
    }

    fn visit(&self, visit: Visit<'_>) -> Result<()> {
        let mut sink =
            PageSink { extraction: self, address: &visit.address, turn: visit.turn, chunk: Chunk::default() };
        let reason = match &visit.outcome {
            Outcome::Page(page) => match reading::read(self.mapping, page, false, &mut sink)? {
                Ok(mut summary) => {
                    visit.follow(
                        &page.location,
                        &visit.normalize_links(page, std::mem::take(&mut summary.findings.links)),
                    );
                    sink.flush()?;
                    let mut state = self.state.locked();
                    state.slugs.check(&visit.address, &mut summary.findings);
                    state.report.add_problems(&mut summary.findings);
                    state.report.pages.read += 1;
                    state.report.records += summary.profile.records;
                    state.axioms += summary.findings.axioms_left_out;
                    state.total.add(&summary.profile);
                    let (count, first) = state.measures.of(self.mapping, &summary.profile, true);
                    if *count == 0 || visit.address < *first {
                        first.clone_from(&visit.address);
                    }
                    *count += 1;
                    if visit.turn.is_none() {
                        let (location, chunk) = (page.location.clone(), std::mem::take(&mut sink.chunk));
                        state.later.insert(
                            visit.address.clone(),
                            Crawled {
                                location,
                                is_start: visit.root.is_some(),
                                records: summary.profile.records,
                                chunk,
                            },
                        );
                    }
                    return Ok(());
                }
                Err(reason) => reason,
            },
            Outcome::Failed(reason) | Outcome::Broken(reason) => reason.clone(),
            Outcome::Gone => {
                self.state.locked().report.add_gone(visit.address.clone());
                return Ok(());
            }
            Outcome::Skipped(reason) => {
                self.state.locked().report.skip(*reason, 1);
                return Ok(());
            }
        };
        self.hold(visit.address.clone(), reason);
        Ok(())
    }

    fn hold(&self, page: String, reason: String) {
        let held = Held::new(self.mapping, page, &[Finding::new(Code::PageFailed, reason)]);
        self.state.locked().report.held.push(held);
    }

    fn wait_for(&self, turn: usize) -> std::sync::MutexGuard<'_, State<W>> {
        self.next_turn
            .wait_while(self.state.locked(), |state| state.turn != turn)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W: Write> PageSink<'_, '_, W> {
    fn flush(&mut self) -> Result<()> {
        let Some(turn) = self.turn else { return Ok(()) };
        self.extraction
            .wait_for(turn)
            .stream
            .write(&self.extraction.mapping.graph(self.address), &std::mem::take(&mut self.chunk))
    }
}

impl<W: Write> Sink for PageSink<'_, '_, W> {
    fn fact(&mut self, fact: ExtractedFact<'_>) {
        self.chunk.facts.insert(fact.triple);
    }

    fn document(&mut self, records: &[Record]) -> Result<()> {
        if self.extraction.options.output == Output::Records {
            self.chunk.records.extend(
                records.iter().map(|record| as_json(self.extraction.mapping, record, Some(self.address))),
            );
        }
        if self.chunk.facts.len().max(self.chunk.records.len()) < CHUNK { Ok(()) } else { self.flush() }
    }
}

impl<W: Write> Drop for PageSink<'_, '_, W> {
    fn drop(&mut self) {
        if let Some(turn) = self.turn {
            self.extraction.wait_for(turn).turn += 1;
            self.extraction.next_turn.notify_all();
        }
    }
}
