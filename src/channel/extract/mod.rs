//! A mapping's facts straight to a stream, with no store.

mod consequences;
mod records;

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Condvar, Mutex, PoisonError};

use indexmap::IndexSet;
use oxigraph::model::{NamedNodeRef, Triple};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

use self::consequences::Consequences;
use self::records::as_json;
use super::reading::{self, Sink};
use super::slugs::Slugs;
use super::{Held, Report, ledger};
use crate::error::{Error, Result};
use crate::export::{self, Writer};
use crate::mapping::Mapping;
use crate::source::{Crawl, Location, Outcome, Skip, Visit, starts};
use crate::sync::Locked;
use crate::translate::Stated;
use crate::verify::Profile;
use crate::wrapper::Record;

/// A huge page is written in pieces of this many facts or records.
const PIECE: usize = 16_384;

/// What [`extract`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The facts. Formats with graphs carry the page graphs.
    Facts(export::Format),
    /// One JSON object a line for each record, with the values of its fields.
    Records,
}

/// How [`extract_with`] works.
#[derive(Clone, Copy, Debug)]
pub struct ExtractOptions {
    /// What it writes.
    pub output: Output,
    /// Adds what follows from one fact and the ontology.
    pub infer: bool,
    /// Finding no record is no failure, as befits one share of a larger job.
    pub allow_empty: bool,
}

/// Reads the inputs, or else the mapping's own starts. The same pages always give the same bytes.
pub fn extract(
    mapping: &Mapping,
    inputs: &[String],
    output: Output,
    out: impl Write + Send,
) -> Result<Report> {
    extract_with(
        mapping,
        [Ok(inputs.to_vec())],
        ExtractOptions { output, infer: false, allow_empty: false },
        out,
    )
}

/// Like [`extract`], for inputs that come in batches: only one batch is in memory at a time.
pub fn extract_with(
    mapping: &Mapping,
    batches: impl IntoIterator<Item = Result<Vec<String>>>,
    options: ExtractOptions,
    out: impl Write + Send,
) -> Result<Report> {
    let stream = match options.output {
        Output::Facts(format) => Stream::Facts(Box::new(Writer::new(format, &mapping.prefixes, out))),
        Output::Records => Stream::Records(out),
    };
    let consequences = options.infer.then(|| Consequences::new(&mapping.ontology)).transpose()?;
    let state = State {
        stream,
        consequences,
        turn: 0,
        report: Report::default(),
        total: Profile::default(),
        slugs: Slugs::default(),
        later: BTreeMap::new(),
        axioms: 0,
    };
    let extraction =
        Extraction { mapping, output: options.output, state: Mutex::new(state), next_turn: Condvar::new() };
    batches.into_iter().try_for_each(|inputs| extraction.batch(&inputs?))?;

    let State { stream, mut report, total, axioms, .. } =
        extraction.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    report.sort();
    if !options.allow_empty {
        if total.records == 0 {
            return Err(report.nothing_found(mapping));
        }
        report.note_unmatched(mapping, &total);
    }
    report.note_axioms_left_out(axioms);
    match stream {
        Stream::Facts(writer) => writer.finish(),
        Stream::Records(mut out) => out.flush(),
    }
    .map_err(Error::Output)?;
    Ok(report)
}

enum Stream<W: Write> {
    Facts(Box<Writer<W>>),
    Records(W),
}

struct Extraction<'a, W: Write> {
    mapping: &'a Mapping,
    output: Output,
    state: Mutex<State<W>>,
    next_turn: Condvar,
}

struct State<W: Write> {
    stream: Stream<W>,
    consequences: Option<Consequences>,
    /// The local page that may write now.
    turn: usize,
    report: Report,
    total: Profile,
    slugs: Slugs,
    axioms: usize,
    /// Pages that were crawled arrive in no fixed order, so they are written last, by address.
    later: BTreeMap<String, Crawled>,
}

struct Crawled {
    location: Location,
    is_start: bool,
    records: usize,
    piece: Piece,
}

type Facts = IndexSet<Triple, FxBuildHasher>;

#[derive(Default)]
struct Piece {
    facts: Facts,
    records: Vec<Json>,
}

/// Collects one page's output. However the page ends, dropping this passes the turn on.
struct PageSink<'e, 'a, W: Write> {
    extraction: &'e Extraction<'a, W>,
    address: &'e str,
    turn: Option<usize>,
    piece: Piece,
}

impl<W: Write> Extraction<'_, W> {
    fn batch(&self, inputs: &[String]) -> Result<()>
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
                Err(Error::Failed(reason)) if inputs.len() > 1 => self.hold(input[0].clone(), reason),
                expanded => starts.extend(expanded?),
            }
        }
        let crawled = Crawl::new(mapping, &starts, None, false)?.run(starts, &|visit| self.visit(visit))?;

        let mut state = self.state.locked();
        state.turn = 0;
        crawled.skipped.into_iter().for_each(|(reason, count)| state.report.skip(reason, count));
        let mut later = std::mem::take(&mut state.later);
        for (duplicate, _) in ledger::duplicates(
            later.iter().map(|(address, page)| (&**address, &page.location, page.is_start)),
        ) {
            state.report.records -= later.remove(&duplicate).map_or(0, |page| page.records);
            state.report.pages.read -= 1;
            state.report.skip(Skip::Duplicate, 1);
        }
        later.into_iter().try_for_each(|(address, page)| state.write(&mapping.graph(&address), page.piece))
    }

    fn visit(&self, visit: Visit<'_>) -> Result<()> {
        let mut sink =
            PageSink { extraction: self, address: &visit.address, turn: visit.turn, piece: Piece::default() };
        let reason = match &visit.outcome {
            Outcome::Page(page) => match reading::read(self.mapping, page, false, &mut sink)? {
                Ok(mut summary) => {
                    visit.follow(
                        &page.location,
                        &visit.tidy(page, std::mem::take(&mut summary.findings.links)),
                    );
                    sink.flush()?;
                    let mut state = self.state.locked();
                    state.slugs.check(&visit.address, &mut summary.findings);
                    state.report.add_problems(&mut summary.findings);
                    state.report.pages.read += 1;
                    state.report.records += summary.profile.records;
                    state.axioms += summary.findings.axioms_left_out;
                    state.total.add(&summary.profile);
                    if visit.turn.is_none() {
                        let (location, piece) = (page.location.clone(), std::mem::take(&mut sink.piece));
                        state.later.insert(
                            visit.address.clone(),
                            Crawled {
                                location,
                                is_start: visit.root.is_some(),
                                records: summary.profile.records,
                                piece,
                            },
                        );
                    }
                    return Ok(());
                }
                Err(reason) => reason,
            },
            Outcome::Failed(reason) | Outcome::Broken(reason) => reason.clone(),
            Outcome::Gone => {
                self.state.locked().report.pages.gone += 1;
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
        self.state.locked().report.held.push(Held {
            page,
            mapping: self.mapping.name.clone(),
            reason,
            can_accept: false,
        });
    }

    fn wait_for(&self, turn: usize) -> std::sync::MutexGuard<'_, State<W>> {
        self.next_turn
            .wait_while(self.state.locked(), |state| state.turn != turn)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W: Write> State<W> {
    fn write(&mut self, graph: &str, piece: Piece) -> Result<()> {
        let writer = match &mut self.stream {
            Stream::Facts(writer) => writer,
            Stream::Records(out) => {
                self.report.facts.added += piece.facts.len() as u64;
                return piece
                    .records
                    .iter()
                    .try_for_each(|record| writeln!(out, "{record}"))
                    .map_err(Error::Output);
            }
        };
        let mut inferred = Facts::default();
        if let Some(consequences) = &mut self.consequences {
            for fact in &piece.facts {
                inferred.extend(consequences.of(fact)?.filter(|fact| !piece.facts.contains(fact)));
            }
        }
        self.report.facts.added += piece.facts.len() as u64;
        self.report.facts.inferred += inferred.len() as u64;
        for (facts, graph) in [(&piece.facts, graph), (&inferred, &format!("{graph}/inferred"))] {
            let graph = NamedNodeRef::new_unchecked(graph);
            facts
                .iter()
                .try_for_each(|fact| writer.write(fact.as_ref().in_graph(graph)))
                .map_err(Error::Output)?;
        }
        Ok(())
    }
}

impl<W: Write> PageSink<'_, '_, W> {
    fn flush(&mut self) -> Result<()> {
        let Some(turn) = self.turn else { return Ok(()) };
        self.extraction
            .wait_for(turn)
            .write(&self.extraction.mapping.graph(self.address), std::mem::take(&mut self.piece))
    }
}

impl<W: Write> Sink for PageSink<'_, '_, W> {
    fn fact(&mut self, fact: Stated<'_>) {
        self.piece.facts.insert(fact.triple);
    }

    fn document(&mut self, records: &[Record]) -> Result<()> {
        if self.extraction.output == Output::Records {
            self.piece.records.extend(
                records.iter().map(|record| as_json(self.extraction.mapping, record, Some(self.address))),
            );
        }
        if self.piece.facts.len().max(self.piece.records.len()) < PIECE { Ok(()) } else { self.flush() }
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
