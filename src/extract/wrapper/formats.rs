//! Parses a page according to its format, and reads each document in it. HTML, XML and JSON are one
//! document. CSV and JSON Lines are streamed, and each row is a document.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read};

use serde_json::Value as Json;
use typed_arena::Arena;

use super::embedded::as_slice;
use super::reader::{Context, DocumentReader, Item};
use super::rows::Rows;
use super::{Diagnostics, Document, Findings, xml};
use crate::base::bytes::describe_json_error;
use crate::base::{html, limits};
use crate::extract::mapping::{Beside, Format, Mapping};
use crate::extract::source::Page;

/// Receives each document. An error stops the reading of the page.
pub type Accept<'f> = &'f mut dyn FnMut(Document<'_>, &mut Findings) -> Result<(), String>;

/// Applies a mapping to a page. An error means that the whole page is unreadable.
pub fn read(mapping: &Mapping, page: &Page, traces: bool, accept: Accept<'_>) -> Result<Findings, String> {
    read_page(Context::new(mapping, page, traces), accept)
}

/// Like [`read`], but records in `diagnostics` what each value of the mapping finds and refuses.
pub fn diagnose(
    mapping: &Mapping,
    page: &Page,
    diagnostics: &RefCell<Diagnostics>,
    accept: Accept<'_>,
) -> Result<Findings, String> {
    read_page(Context { diagnostics: Some(diagnostics), ..Context::new(mapping, page, false) }, accept)
}

fn read_page(context: Context<'_>, accept: Accept<'_>) -> Result<Findings, String> {
    let page = context.page;
    let stream = || page.stream().map_err(|cause| cause.to_string());
    let mut reader = PageReader { context, findings: Findings::default(), accept };
    match page.format {
        Format::Html => reader.html(),
        Format::Xml => reader.xml(),
        Format::Json => reader.json(),
        Format::JsonLines => reader.json_lines(stream()?),
        Format::Csv => reader.csv(stream()?),
    }?;
    Ok(reader.findings)
}

/// The base URL of a page's links.
pub(super) fn base_of(tree: &html::Html, page: &Page) -> url::Url {
    let named = match page.format {
        Format::Xml => tree.tree.root().first_child().and_then(|top| xml::base_at(top, &page.base)),
        _ => html::base_href(tree)
            .and_then(|href| page.base.join(href).ok())
            .filter(|base| !base.cannot_be_a_base()),
    };
    named.unwrap_or_else(|| page.base.clone())
}

struct PageReader<'a> {
    context: Context<'a>,
    findings: Findings,
    accept: Accept<'a>,
}

impl<'a> PageReader<'a> {
    fn document(&mut self, document: Item<'_>) -> Result<(), String> {
        let arena = Arena::with_capacity(1);
        DocumentReader::new(&self.context, document, &arena, &mut self.findings).read(self.accept)
    }

    fn row(&mut self, line: u64, row: Item<'_>) -> Result<(), String> {
        self.context.row = Some((self.context.row.map_or(1, |(count, _)| count + 1), line));
        self.document(row)
    }

    fn decode(&mut self) -> Cow<'a, str> {
        let (text, is_garbled) = self.context.page.text();
        self.context.is_garbled = is_garbled;
        text
    }

    fn html(&mut self) -> Result<(), String> {
        let Context { mapping, page, traces, diagnostics, .. } = self.context;
        let needs_all = traces || diagnostics.is_some_and(|diagnostics| diagnostics.borrow().is_diagnosing());
        let needs = if needs_all { &html::Needs::whole() } else { &mapping.needs };
        let tree = html::parse(&self.decode(), needs).map_err(|cause| cause.to_string())?;
        self.context.base = base_of(&tree, page);
        self.document(Item::Node(tree.tree.root()))
    }

    fn xml(&mut self) -> Result<(), String> {
        let document = xml::parse(&self.decode())?;
        self.context.base = base_of(&document, self.context.page);
        self.document(Item::Node(document.tree.root()))
    }

    fn json(&mut self) -> Result<(), String> {
        let text = self.decode();
        let first_line = || text.trim_start().lines().next().unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(json) => self.document(Item::Json(&json)),
            // JSON Lines is often saved as `.json`.
            Err(_) if serde_json::from_str::<Json>(first_line()).is_ok() => self.json_lines(text.as_bytes()),
            Err(cause) => Err(format!("this {}", describe_json_error(&cause))),
        }
    }

    fn json_lines(&mut self, text: impl Read) -> Result<(), String> {
        let (mut text, mut chunk, mut number) = (BufReader::new(text), String::new(), 0);
        loop {
            chunk.clear();
            let mut rest = text.by_ref().take(limits::PAGE_BYTES);
            rest.read_line(&mut chunk).map_err(|cause| cause.to_string())?;
            let is_indented = self.context.row.is_none() && matches!(chunk.trim(), "[" | "{");
            if is_indented {
                rest.read_to_string(&mut chunk).map_err(|cause| cause.to_string())?;
            }
            if rest.limit() == 0 {
                let limit = limits::PAGE_BYTES >> 20;
                return Err(format!("line {} is past the limit of {limit} MiB", number + 1));
            } else if chunk.is_empty() {
                return Ok(());
            } else if is_indented {
                return self.indented_json(&chunk, number + 1);
            }
            for line in chunk.trim_end().split('\r') {
                number += 1;
                match serde_json::from_str(line) {
                    Ok(json) => self.row(number, Item::Json(&json))?,
                    Err(_) if line.trim().is_empty() => {}
                    Err(cause) => self.skip(format!(
                        "line {number} {}",
                        describe_json_error(&cause).replace("at line 1 ", "at ")
                    )),
                }
            }
        }
    }

    /// Reads multi-line JSON values, as `jq` writes them. Each item of an array is a row.
    fn indented_json(&mut self, text: &str, mut line: u64) -> Result<(), String> {
        let (mut values, mut start) = (serde_json::Deserializer::from_str(text).into_iter::<Json>(), 0);
        while let Some(json) = values.next() {
            let json = json.map_err(|cause| format!("this {}", describe_json_error(&cause)))?;
            let written = &text[start..values.byte_offset()];
            let first_line =
                line + written[..written.len() - written.trim_start().len()].matches('\n').count() as u64;
            for row in as_slice(&json) {
                self.row(first_line, Item::Json(row))?;
            }
            (line, start) = (line + written.matches('\n').count() as u64, values.byte_offset());
        }
        Ok(())
    }

    fn csv(&mut self, text: impl Read) -> Result<(), String> {
        let picks = self.context.mapping.values().filter_map(|value| value.pick()?.beside.as_ref());
        let columns = picks
            .filter_map(|beside| if let Beside::Column(names) = beside { Some(names.clone()) } else { None });
        let mut rows = Rows::new(text, &columns.collect::<Vec<_>>())?;
        while let Some(row) = rows.next_row() {
            match row {
                Ok(row) => self.row(row.line(), Item::Row(row))?,
                Err(cause) => self.skip(cause),
            }
        }
        Ok(())
    }

    fn skip(&mut self, cause: String) {
        self.findings.skipped += 1;
        self.findings.report(&self.context.page.address, None, cause);
    }
}
