//! A mapping's facts straight to a stream, with no store and no inference.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Condvar, Mutex, PoisonError};

use indexmap::IndexSet;
use oxigraph::model::{NamedNodeRef, Triple};
use rustc_hash::FxBuildHasher;
use serde_json::{Map, Value as Json, json};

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

/// Reads the inputs, or else the mapping's own starts. The same pages always give the same bytes.
pub fn extract(
    mapping: &Mapping,
    inputs: &[String],
    output: Output,
    out: impl Write + Send,
) -> Result<Report> {
    if inputs.is_empty() && mapping.source.query.is_some() {
        return Err(Error::Usage(
            "`source.query` needs a knowledge base; use `run`, or give pages as input".to_owned(),
        ));
    }
    let starts = starts::expand(mapping, inputs, None)?;
    let stream = match output {
        Output::Facts(format) => Stream::Facts(Box::new(Writer::new(format, &mapping.prefixes, out))),
        Output::Records => Stream::Records(out),
    };
    let state = State {
        stream,
        turn: 0,
        report: Report::default(),
        total: Profile::default(),
        slugs: Slugs::default(),
        later: BTreeMap::new(),
        axioms: 0,
    };
    let extraction = Extraction { mapping, output, state: Mutex::new(state), next_turn: Condvar::new() };
    let crawled = Crawl::new(mapping, &starts, None, false)?.run(starts, &|visit| extraction.visit(visit))?;

    let mut state = extraction.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut later = std::mem::take(&mut state.later);
    for (duplicate, _) in
        ledger::duplicates(later.iter().map(|(address, page)| (&**address, &page.location, page.is_start)))
    {
        state.report.records -= later.remove(&duplicate).map_or(0, |page| page.records);
        state.report.pages.read -= 1;
        state.report.skip(Skip::Duplicate, 1);
    }
    later.into_iter().try_for_each(|(address, page)| state.write(&mapping.graph(&address), page.piece))?;
    let State { stream, mut report, total, axioms, .. } = state;
    crawled.skipped.into_iter().for_each(|(reason, count)| report.skip(reason, count));
    report.sort();
    if total.records == 0 {
        return Err(report.nothing_found(mapping));
    }
    report.note_unmatched(mapping, &total);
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

#[derive(Default)]
struct Piece {
    facts: IndexSet<Triple, FxBuildHasher>,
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
        self.state.locked().report.held.push(Held {
            page: visit.address.clone(),
            mapping: self.mapping.name.clone(),
            reason,
            can_accept: false,
        });
        Ok(())
    }

    fn wait_for(&self, turn: usize) -> std::sync::MutexGuard<'_, State<W>> {
        self.next_turn
            .wait_while(self.state.locked(), |state| state.turn != turn)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl<W: Write> State<W> {
    fn write(&mut self, graph: &str, piece: Piece) -> Result<()> {
        self.report.facts.added += piece.facts.len() as u64;
        match &mut self.stream {
            Stream::Facts(writer) => piece.facts.iter().try_for_each(|triple| {
                writer.write(triple.as_ref().in_graph(NamedNodeRef::new_unchecked(graph)))
            }),
            Stream::Records(out) => piece.records.iter().try_for_each(|record| writeln!(out, "{record}")),
        }
        .map_err(Error::Output)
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

fn as_json(mapping: &Mapping, record: &Record, page: Option<&str>) -> Json {
    let entity = &mapping.entities[record.entity];
    let mut fields: Vec<_> = entity
        .fields
        .iter()
        .copied()
        .zip(&record.values)
        .filter(|&(field, _)| mapping.fields[field].is_written)
        .collect();
    fields.sort_by_key(|&(field, _)| mapping.fields[field].line);
    let fields = fields.into_iter().map(|(field, values)| {
        (mapping.fields[field].name.clone(), values.iter().map(|value| &*value.text).collect())
    });
    let mut object: Map<String, Json> =
        page.map(|page| ("page".to_owned(), json!(page))).into_iter().collect();
    object.extend([
        ("entity".to_owned(), json!(entity.name)),
        ("fields".to_owned(), Json::Object(fields.collect())),
    ]);
    if !record.children.is_empty() {
        object.insert(
            "nested".to_owned(),
            record.children.iter().map(|child| as_json(mapping, child, None)).collect(),
        );
    }
    object.into()
}
