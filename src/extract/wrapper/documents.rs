//! Parses a page in its format, and reads each document in it.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read};

use serde_json::Value as Json;
use typed_arena::Arena;

use super::item::Item;
use super::reading::{Context, Reading};
use super::rows::Rows;
use super::{Document, Findings, Survey, xml};
use crate::base::bytes::json_fault;
use crate::base::{html, limits};
use crate::extract::mapping::{Beside, Format, Mapping};
use crate::extract::source::Page;

/// Takes each document; an error ends the reading.
type Accept<'f> = &'f mut dyn FnMut(Document<'_>, &mut Findings) -> Result<(), String>;

/// The wrapper: a mapping and a page in, records out. An error means that the page as a whole is unreadable.
pub fn read(mapping: &Mapping, page: &Page, traces: bool, accept: Accept<'_>) -> Result<Findings, String> {
    read_in(Context::new(mapping, page, traces), accept)
}

/// As [`read`], but what each value finds and refuses goes into the survey.
pub fn survey(
    mapping: &Mapping,
    page: &Page,
    survey: &RefCell<Survey>,
    accept: Accept<'_>,
) -> Result<Findings, String> {
    let mut context = Context::new(mapping, page, false);
    context.survey = Some(survey);
    read_in(context, accept)
}

fn read_in(context: Context<'_>, accept: Accept<'_>) -> Result<Findings, String> {
    let Context { mapping, page, .. } = context;
    let needs_all = context.traces || context.survey.is_some_and(|survey| survey.borrow().is_seeking());
    let mut reader = PageReader { context, findings: Findings::default(), accept };
    if page.format.is_streamed() {
        let text = page.stream().map_err(|cause| cause.to_string())?;
        if page.format == Format::Csv { reader.csv(text) } else { reader.json_lines(text) }?;
        return Ok(reader.findings);
    }
    let (text, is_garbled) = page.text();
    reader.context.is_garbled = is_garbled;
    match page.format {
        Format::Html => {
            let whole = html::Needs::whole();
            let tree = html::parse(&text, if needs_all { &whole } else { &mapping.needs })
                .map_err(|cause| cause.to_string())?;
            reader.context.base = base_of(&tree, page);
            reader.document(Item::Node(tree.tree.root()))
        }
        Format::Xml => {
            let document = xml::parse(&text)?;
            let root = document.tree.root();
            if let Some(base) = root.first_child().and_then(|top| xml::base_at(top, &page.base)) {
                reader.context.base = base;
            }
            reader.document(Item::Node(root))
        }
        _ => reader.json(&text),
    }?;
    Ok(reader.findings)
}

/// What the links of a page resolve against.
pub(super) fn base_of(tree: &html::Html, page: &Page) -> url::Url {
    let named = html::base_href(tree).and_then(|href| page.base.join(href).ok());
    named.filter(|base| !base.cannot_be_a_base()).unwrap_or_else(|| page.base.clone())
}

struct PageReader<'a> {
    context: Context<'a>,
    findings: Findings,
    accept: Accept<'a>,
}

impl PageReader<'_> {
    fn document(&mut self, document: Item<'_>) -> Result<(), String> {
        let arena = Arena::with_capacity(1);
        Reading::new(&self.context, document, &arena, &mut self.findings).read(self.accept)
    }

    fn row(&mut self, line: u64, row: Item<'_>) -> Result<(), String> {
        self.context.row = Some((self.context.row.map_or(1, |(count, _)| count + 1), line));
        self.document(row)
    }

    fn json(&mut self, text: &str) -> Result<(), String> {
        match serde_json::from_str(text) {
            Ok(json) => self.document(Item::Json(&json)),
            // JSON Lines is often saved as `.json`.
            Err(_)
                if text
                    .trim_start()
                    .lines()
                    .next()
                    .is_some_and(|line| serde_json::from_str::<Json>(line).is_ok()) =>
            {
                self.json_lines(text.as_bytes())
            }
            Err(cause) => Err(format!("this {}", json_fault(&cause))),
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
                return Err(format!(
                    "line {} is past the limit of {} MiB",
                    number + 1,
                    limits::PAGE_BYTES >> 20
                ));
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
                    Err(cause) => self
                        .skip(format!("line {number} {}", json_fault(&cause).replace("at line 1 ", "at "))),
                }
            }
        }
    }

    /// Values that each run over several lines, as `jq` writes them. An array gives its items.
    fn indented_json(&mut self, text: &str, mut line: u64) -> Result<(), String> {
        let (mut values, mut start) = (serde_json::Deserializer::from_str(text).into_iter::<Json>(), 0);
        while let Some(json) = values.next() {
            let json = json.map_err(|cause| format!("this {}", json_fault(&cause)))?;
            let written = &text[start..values.byte_offset()];
            let first_line =
                line + written[..written.len() - written.trim_start().len()].matches('\n').count() as u64;
            for row in json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice) {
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
        self.findings.report(&self.context.page.address, None, cause);
    }
}
