//! Streams the rows of a CSV file, a workbook or a JSON Lines file, and finds their cells by header.
//!
//! `sniff` detects the separator and the header row from a sample, and `records` splits lines into cells.
//! A header that appears later, as in concatenated files, applies to the rows below it.

mod json_lines;
mod records;
mod sheets;
mod sniff;
#[cfg(test)]
mod tests;

use std::io::{BufReader, Cursor, Read};

use itertools::Itertools;

use self::records::{Lines, Listed, Record, Records};
pub use self::sheets::sheets;
use self::sniff::{Candidate, MAX_COLUMNS, SAMPLE_BYTES, find_header, fits, sniff};
use super::layout::Headers;
use super::reader::Item;
use crate::base::limits;
use crate::extract::mapping::{Beside, Format, HeaderRow, Mapping, Names, Source};
use crate::extract::source::Page;

/// Receives each row with its line, or why a row cannot be read. An error stops the reading.
type Visit<'v> = &'v mut dyn FnMut(Result<(u64, Item<'_>), String>) -> Result<(), String>;

pub(super) fn for_each(mapping: &Mapping, page: &Page, visit: Visit) -> Result<(), String> {
    let stream = || page.stream().map_err(|cause| cause.to_string());
    let columns = mapping.values().filter_map(|value| match &value.pick()?.beside {
        Some(Beside::Column(names)) => Some(names.clone()),
        _ => None,
    });
    let (wanted, source) = (columns.collect_vec(), &mapping.source);
    let tables = match page.format {
        Format::Csv => vec![Rows::new(stream()?, &wanted, source)?],
        Format::Sheet => sheets(page.bytes(), &wanted, source)?,
        _ => return json_lines::for_each(stream()?, visit),
    };
    for mut rows in tables {
        while let Some(row) = rows.next_row() {
            visit(row.map(|row| (row.line(), Item::Row(row))))?;
        }
    }
    Ok(())
}

/// The data rows of a CSV file or a sheet.
pub struct Rows<'r> {
    records: Box<dyn Lines + 'r>,
    headers: Headers,
    /// The header, or with no header the first row.
    first: Record,
    has_header: bool,
    wanted: Vec<Names>,
    current: Record,
}

/// One data row.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    record: &'a Record,
    headers: &'a Headers,
}

impl<'r> Rows<'r> {
    /// Finds the separator and the header by `wanted`, the columns that the mapping names.
    ///
    /// It is an error if none of them is there, or if one is there twice.
    /// If all are positions such as `column 2`, the file is taken to have no header.
    pub fn new(mut utf8: impl Read + 'r, wanted: &[Names], source: &Source) -> Result<Self, String> {
        let mut sample = Vec::new();
        let read = utf8.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample);
        read.map_err(|error| error.to_string())?;
        if sample.starts_with("\u{feff}".as_bytes()) {
            sample.drain(..'\u{feff}'.len_utf8());
        }
        let (dialect, header) = sniff(&sample, wanted, source);
        let input = Cursor::new(sample).chain(BufReader::with_capacity(1 << 16, utf8));
        let mut records = Records::new(input, dialect, MAX_COLUMNS);
        if !source.is_transposed {
            return Self::under(header, Box::new(records), wanted, source);
        }
        let (mut all, mut record) = (Vec::new(), Record::default());
        while records.read(&mut record)? {
            all.push(record.clone());
        }
        Self::of(all, wanted, source)
    }

    fn of(mut records: Vec<Record>, wanted: &[Names], source: &Source) -> Result<Self, String> {
        if source.is_transposed {
            records = records::transposed(&records)?;
        }
        let leading =
            records.iter().filter(|row| row.filled() > 0).take(limits::LEADING_ROWS).cloned().collect_vec();
        Self::under(find_header(&leading, wanted, source), Box::new(Listed::new(records)), wanted, source)
    }

    fn under(
        header: Option<Candidate>,
        mut records: Box<dyn Lines + 'r>,
        wanted: &[Names],
        source: &Source,
    ) -> Result<Self, String> {
        let Candidate { first, has_header, .. } = match header {
            None if !wanted.is_empty() => return Err("the file has no row that could be its header".into()),
            header => header.unwrap_or_default(),
        };
        let given = if let HeaderRow::Absent(names) = &source.header_row { &names[..] } else { &[] };
        let name = |(cell, at)| if has_header { cell } else { given.get(at).map_or("", String::as_str) };
        let headers = Headers::flat(first.cells().zip(0..).map(name));
        check_wanted(&headers, wanted)?;

        let mut current = Record::default();
        // The lines above the header need not be well-formed.
        while records.next_line_number() < first.line + u64::from(has_header) {
            if records.read(&mut current) == Ok(false) {
                break;
            }
        }
        records.set_width(first.width());
        Ok(Self { records, headers, first, has_header, wanted: wanted.to_vec(), current })
    }

    /// One name per column.
    pub fn headers(&self) -> &[String] {
        self.headers.names()
    }

    /// The next row that is neither empty nor a header. Reading can go on after an error.
    pub fn next_row(&mut self) -> Option<Result<Row<'_>, String>> {
        let next_line = self.records.next_line_number();
        loop {
            match self.records.read(&mut self.current) {
                Ok(true) if self.current.filled() == 0 => {}
                Ok(true) if self.is_header(self.current.line > next_line) => {
                    if let Err(error) = self.use_as_header() {
                        return Some(Err(error));
                    }
                }
                Ok(true) => break,
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
        let (record, first) = (&self.current, &self.first);
        if !fits(record, first) {
            let expected = format!("line {} has {}", first.line, first.width());
            let found = format!(
                "line {}: the row has {} cell{}",
                record.line,
                record.width(),
                if record.width() == 1 { "" } else { "s" }
            );
            return Some(Err(format!("{found}, but {expected}")));
        }
        Some(Ok(Row { record, headers: &self.headers }))
    }

    /// Whether the row is a header. Concatenated files have several, which may differ.
    fn is_header(&self, follows_gap: bool) -> bool {
        let (header, row) = (&self.first, &self.current);
        let is_near = |cell| header.cells().any(|name| trimmed(name).eq_ignore_ascii_case(trimmed(cell)));
        // The first two cells rule out most rows cheaply.
        if !self.has_header || header.width() < 2 || !row.cells().take(2).any(is_near) {
            return false;
        }
        let names = |record: &Record| record.cells().map(|cell| trimmed(cell).to_lowercase()).counts();
        let (old, new) = (names(header), names(row));
        let shared = new.keys().filter(|name| !name.is_empty() && old.contains_key(*name)).count();
        let is_part = shared == header.filled() || shared == row.width();
        // Under `Question,Yes,No`, the row `Q1,Yes,No` is data.
        let is_moved = || {
            row.cells()
                .zip(header.cells())
                .any(|(cell, name)| cell != name && old.contains_key(&trimmed(cell).to_lowercase()))
        };
        old == new || shared > 1 && (is_part || follows_gap && is_moved() && shared * 2 > row.filled())
    }

    /// Makes the row the header of those that follow.
    fn use_as_header(&mut self) -> Result<(), String> {
        self.first.clone_from(&self.current);
        self.headers = Headers::flat(self.first.cells().map(trimmed));
        self.records.set_width(self.first.width());
        check_wanted(&self.headers, &self.wanted)
            .map_err(|cause| format!("line {}: {cause}", self.first.line))
    }
}

/// A cell without outer spaces, or the byte-order mark of a concatenated file.
fn trimmed(cell: &str) -> &str {
    cell.trim_start_matches('\u{feff}').trim()
}

fn check_wanted(headers: &Headers, wanted: &[Names]) -> Result<(), String> {
    let mut any = false;
    for names in wanted {
        let found = headers.find(names);
        let found = found.map_err(|error| format!("{error}; the headers are {}", headers.listed()))?;
        any |= found.is_some();
    }
    match wanted.first() {
        Some(names) if !any => Err(format!(
            "the file has none of the mapping's columns, such as {names}; its headers are {}",
            headers.listed()
        )),
        _ => Ok(()),
    }
}

impl<'a> Row<'a> {
    /// The cell under the first of `names` that is a header, and whether a sheet has it as a number or a date.
    pub fn get(&self, names: &Names) -> Option<(&'a str, bool)> {
        let column = self.headers.find(names).ok()??.start;
        Some((self.record.get(column)?, self.record.is_typed(column)))
    }

    pub fn is_typed(&self, column: usize) -> bool {
        self.record.is_typed(column)
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.record.cells()
    }

    /// One name per column.
    pub fn headers(&self) -> &'a [String] {
        self.headers.names()
    }

    /// The line on which the row starts, from 1.
    pub fn line(&self) -> u64 {
        self.record.line
    }
}
