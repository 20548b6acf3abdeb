//! Parses a page according to its format, and reads each document in it. HTML, XML, JSON and iCalendar are one
//! document. In CSV, JSON Lines and workbooks, each row is a document.

use std::cell::RefCell;
use std::mem::take;

use rustc_hash::FxHashSet;
use serde::de::IgnoredAny;

use super::context::Context;
use super::embedded::Embedded;
use super::reader::{Arenas, DocumentReader, Item, Memory};
use super::survey::Survey;
use super::{Diagnostics, Document, Findings, Record, embedded, icalendar, rows, size, totals, xml};
use crate::base::bytes::describe_json_error;
use crate::base::html;
use crate::base::value::Locale;
use crate::extract::mapping::{Format, Mapping};
use crate::extract::source::Page;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Receives each document. An error stops the reading of the page.
pub type Accept<'f> = &'f mut dyn FnMut(Document<'_>, &mut Findings) -> Result<(), String>;

/// Is asked about each row, which it can have hashed. A row that it takes is not read.
pub type Skip<'f> = &'f dyn Fn(&dyn Fn() -> u64) -> bool;

/// Applies a mapping to a page. An error means that the whole page is unreadable.
pub fn read(mapping: &Mapping, page: &Page, traces: bool, accept: Accept<'_>) -> Result<Findings, String> {
    read_skipping(mapping, page, traces, &|_| false, accept)
}

pub fn read_skipping(
    mapping: &Mapping,
    page: &Page,
    traces: bool,
    skip: Skip<'_>,
    accept: Accept<'_>,
) -> Result<Findings, String> {
    read_page(Context::new(mapping, page, traces), skip, accept)
}

/// Like [`read`], but records in `diagnostics` what each value of the mapping finds and refuses.
pub fn diagnose(
    mapping: &Mapping,
    page: &Page,
    diagnostics: &RefCell<Diagnostics>,
    accept: Accept<'_>,
) -> Result<Findings, String> {
    read_page(
        Context { diagnostics: Some(diagnostics), ..Context::new(mapping, page, false) },
        &|_| false,
        accept,
    )
}

fn read_page<'a>(context: Context<'a>, skip: Skip<'a>, accept: Accept<'_>) -> Result<Findings, String> {
    let format = context.page.format;
    let mut reader =
        PageReader { context, findings: Findings::default(), memory: Memory::default(), totals: None, skip };
    match format {
        Format::Html | Format::Xml | Format::ICalendar => reader.markup(accept),
        Format::Json => reader.json(accept),
        Format::JsonLines | Format::Csv | Format::Sheet => reader.rows(Some(accept)),
    }?;
    Ok(reader.findings)
}

/// Parses a page into a tree of elements, and notes its base URL and its language.
pub(super) fn parse_tree(
    context: &mut Context,
    needs: &html::Needs,
    findings: &mut Findings,
) -> Result<html::Html, String> {
    let (page, prefixes) = (context.page, &context.mapping.prefixes);
    let (text, is_garbled) = page.text();
    size::check_markup(&text)?;
    let (tree, repair) = match page.format {
        // A page that is not well-formed is hardly meant as XML.
        Format::Html
            if page.is_xhtml
                && let Ok((tree, None)) = xml::parse_with(&text, prefixes) =>
        {
            (tree, None)
        }
        Format::Html => (html::parse(&text, needs).map_err(|cause| cause.to_string())?, None),
        Format::Xml => xml::parse_with(&text, prefixes)?,
        Format::ICalendar => (icalendar::parse(&text)?, None),
        _ => return Err("it is neither HTML nor XML".to_owned()),
    };
    repair.into_iter().for_each(|repair| findings.report(&page.address, None, repair));
    let top = tree.tree.root().children().find(|node| node.value().is_element());
    let base = match page.format {
        Format::Xml => top.and_then(|top| xml::base_at(top, &page.base)),
        _ => html::base_href(&tree)
            .and_then(|href| page.base.join(href).ok())
            .filter(|base| !base.cannot_be_a_base()),
    };
    context.base = base.unwrap_or_else(|| page.base.clone());
    context.is_garbled = is_garbled;
    context.language = top.and_then(html::language).and_then(Locale::of_page);
    context.has_languages = page.format == Format::Xml
        || tree.tree.nodes().any(|node| html::attribute(node, "lang").is_some() && Some(node) != top);
    Ok(tree)
}

struct PageReader<'a> {
    context: Context<'a>,
    findings: Findings,
    memory: Memory,
    /// The numbers of the rows that are totals, once a row looks like one.
    totals: Option<FxHashSet<usize>>,
    skip: Skip<'a>,
}

impl PageReader<'_> {
    fn markup(&mut self, accept: Accept<'_>) -> Result<(), String> {
        let Context { mapping, traces, diagnostics, .. } = self.context;
        let needs_all = traces || diagnostics.is_some_and(|diagnostics| diagnostics.borrow().is_diagnosing());
        let needs = if needs_all { &html::Needs::whole() } else { &mapping.needs };
        let tree = parse_tree(&mut self.context, needs, &mut self.findings)?;
        let records = self.settled_records(&Item::Node(tree.tree.root()))?;
        let embedded = mapping.embedded.as_ref();
        let embedded =
            embedded.map(|options| embedded::read(tree.tree.root(), &self.context.base, &options.syntaxes));
        drop(tree);
        self.accept(&records, embedded.as_ref(), accept)
    }

    fn json(&mut self, accept: Accept<'_>) -> Result<(), String> {
        let (text, is_garbled) = self.context.page.text();
        self.context.is_garbled = is_garbled;
        let first_line = || text.trim_start().lines().next().unwrap_or_default();
        let parse =
            || serde_json::from_str(&text).map_err(|cause| format!("this {}", describe_json_error(&cause)));
        let is_lines = || {
            first_line().len() < text.trim().len() && serde_json::from_str::<IgnoredAny>(first_line()).is_ok()
        };
        match size::check_json(&text).and_then(|()| parse()) {
            Ok(json) => {
                let records = self.settled_records(&Item::Json(&json))?;
                // The tree is no longer needed while the facts are stored.
                drop(json);
                self.accept(&records, None, accept)
            }
            // JSON Lines is often saved as `.json`.
            Err(_) if is_lines() => self.rows(Some(accept)),
            Err(cause) => Err(cause),
        }
    }

    /// Without `accept`, it only surveys the rows.
    fn rows(&mut self, mut accept: Option<Accept<'_>>) -> Result<(), String> {
        let (Context { mapping, page, .. }, mut number) = (&self.context, 0);
        let (mapping, page) = (*mapping, *page);
        rows::for_each(mapping, page, &mut |row| {
            number += 1;
            match row {
                Ok((_, row)) if self.is_total(&row, number)? => {}
                Ok((line, row)) => {
                    self.context.row = Some((self.context.row.map_or(1, |(count, _)| count + 1), line));
                    match &mut accept {
                        _ if (self.skip)(&|| row_hash(&row, page)) => {}
                        Some(accept) => {
                            self.settled_records(&row).and_then(|it| self.accept(&it, None, *accept))?
                        }
                        None => (self.findings, _) = (Findings::default(), self.records(&row)?),
                    }
                }
                Err(cause) => {
                    self.findings.skipped += 1;
                    self.findings.report(&page.address, None, cause);
                }
            }
            Ok(())
        })
    }

    fn is_total(&mut self, row: &Item, number: usize) -> Result<bool, String> {
        if self.context.mapping.keeps_totals || !totals::has_label(row) {
            return Ok(false);
        } else if self.totals.is_none() {
            let (mut sums, mut number) = (totals::Sums::default(), 0);
            rows::for_each(self.context.mapping, self.context.page, &mut |row| {
                number += 1;
                row.into_iter().for_each(|(_, row)| sums.add(number, &row));
                Ok(())
            })?;
            self.totals = Some(sums.finish());
        }
        Ok(self.totals.as_ref().is_some_and(|totals| totals.contains(&number)))
    }

    /// Reads a document, and reads it again if the page's other values may change its own.
    fn settled_records(&mut self, document: &Item<'_>) -> Result<Vec<Record>, String> {
        let (mark, is_row) = (self.findings.mark(), self.context.row.is_some());
        let is_surveyed = self.context.survey.is_some();
        // Only the last reading is counted for `check`.
        let diagnostics = self.context.diagnostics.take_if(|_| !is_surveyed);
        let mut records = self.records(document);
        let survey = &self.memory.survey;
        let explains = self.context.traces || diagnostics.is_some();
        let needs_survey =
            !is_surveyed && if is_row || explains { survey.is_open() } else { survey.changes_values() };
        if needs_survey {
            self.context.survey =
                Some(if is_row { self.survey_rows()? } else { take(&mut self.memory.survey) });
        }
        if needs_survey || diagnostics.is_some() {
            self.context.diagnostics = diagnostics;
            self.findings.rewind(mark);
            drop(records);
            records = self.records(document);
        }
        records
    }

    fn accept(
        &mut self,
        records: &[Record],
        embedded: Option<&Embedded>,
        accept: Accept<'_>,
    ) -> Result<(), String> {
        let Context { base, language, row, .. } = &self.context;
        let embedded = embedded.map(|embedded| (embedded, base));
        accept(
            Document { records, embedded, language: language.as_ref(), is_row: row.is_some() },
            &mut self.findings,
        )
    }

    fn records(&mut self, document: &Item<'_>) -> Result<Vec<Record>, String> {
        let arenas = Arenas::default();
        let mut reader = DocumentReader::new(&self.context, document.clone(), &arenas, &mut self.findings);
        reader.memory = take(&mut self.memory);
        let records = reader.read()?;
        self.memory = reader.memory;
        if self.context.survey.is_none() {
            records.iter().for_each(|record| self.memory.survey.add(self.context.mapping, record));
        }
        Ok(records)
    }

    /// Streams the whole file once more, so that memory stays level.
    fn survey_rows(&mut self) -> Result<Survey, String> {
        let context = Context::new(self.context.mapping, self.context.page, false);
        let mut reader = PageReader {
            context,
            findings: Findings::default(),
            memory: Memory::default(),
            totals: self.totals.take(),
            skip: &|_| false,
        };
        reader.rows(None)?;
        self.totals = reader.totals;
        Ok(reader.memory.survey)
    }
}

/// A hash of all that a row's own values can depend on.
fn row_hash(row: &Item<'_>, page: &Page) -> u64 {
    let add = |hash, text: &str| xxh3_64_with_seed(text.as_bytes(), hash);
    let base = add(0, page.base.as_str());
    match row {
        Item::Row(row) => {
            let cells = row
                .cells()
                .enumerate()
                .fold(base, |hash, (at, cell)| add(hash ^ u64::from(row.is_typed(at)), cell));
            row.headers().iter().map(String::as_str).fold(!cells, add)
        }
        Item::Json(json) => add(base, &json.to_string()),
        _ => unreachable!("a row has cells, or is JSON"),
    }
}
