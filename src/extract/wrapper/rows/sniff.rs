//! Detects a CSV file's separator and header row: tries each separator on a sample, and keeps the best.

use std::cmp::Reverse;

use super::records::{Dialect, Lines, Record, Records};
use crate::base::limits;
use crate::extract::mapping::{HeaderRow, Names, Source};
use crate::extract::wrapper::layout::Headers;

/// How much of the file is looked at, in bytes.
pub(super) const SAMPLE_BYTES: u64 = 1 << 20;
/// The most columns. The header has to fit into the sample.
pub(super) const MAX_COLUMNS: usize = SAMPLE_BYTES as usize;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// One way to read the file.
#[derive(Default)]
pub(super) struct Candidate {
    pub has_header: bool,
    /// The header, or with no header the first row.
    pub first: Record,
    /// How many of the wanted columns it names.
    pub found: usize,
    /// How many rows of the sample line up with it.
    fitting: usize,
}

/// The best way to read `sample`, with its first row if it has any.
pub(super) fn sniff(sample: &[u8], wanted: &[Names], source: &Source) -> (Dialect, Option<Candidate>) {
    let count = |byte| memchr::memchr_iter(byte, sample).count();
    let pairs = memchr::memmem::find_iter(sample, b"\r\n").count();
    let newline = if count(b'\r') - pairs > count(b'\n') { b'\r' } else { b'\n' };
    let declared = declared_separator(sample);
    let named = source.separator.or(declared);
    let separators = named.as_ref().map_or(&SEPARATORS[..], std::slice::from_ref);
    let candidates = separators.iter().map(|&separator| {
        let dialect = Dialect { separator, newline };
        let mut rows = leading_rows(sample, dialect);
        rows.retain(|row| declared.is_none() || row.line > 1);
        (dialect, find_header(&rows, wanted, source))
    });
    let rank = |it: &Candidate| (it.found, it.first.width() > 1, it.fitting, it.first.width());
    candidates
        .min_by_key(|(_, candidate)| Reverse(candidate.as_ref().map(rank)))
        .expect("there is a separator")
}

/// Whether `row` has a cell for each of the header's, and nothing beyond them.
pub(super) fn fits(row: &Record, header: &Record) -> bool {
    row.width() == header.width() || row.width() >= header.filled() && row.filled() <= header.filled()
}

/// The separator that Excel's first line, `sep=;`, declares.
fn declared_separator(sample: &[u8]) -> Option<u8> {
    let line = sample.strip_prefix(b"\"").unwrap_or(sample);
    match line.strip_prefix(b"sep=")? {
        [separator, b'\r' | b'\n' | b'"', ..] if separator.is_ascii() => Some(*separator),
        _ => None,
    }
}

fn leading_rows(sample: &[u8], dialect: Dialect) -> Vec<Record> {
    let mut records = Records::new(sample, dialect, MAX_COLUMNS);
    let mut rows = Vec::new();
    for _ in 0..limits::LEADING_ROWS {
        let mut row = Record::default();
        match records.read(&mut row) {
            Ok(false) => break,
            Ok(true) if row.filled() > 0 => rows.push(row),
            _ => {}
        }
    }
    rows
}

pub(super) fn find_header(rows: &[Record], wanted: &[Names], source: &Source) -> Option<Candidate> {
    let mut best = None;
    for (index, row) in rows.iter().enumerate() {
        let headers = Headers::flat(row.cells());
        let found = wanted.iter().filter(|names| headers.contains(names)).count();
        // A title has one cell. If no name matches, the header must also line up with the next row.
        let lines_up = found > 0 || rows.get(index + 1).is_none_or(|next| fits(next, row));
        let is_full = row.filled() > 1 && lines_up;
        if best.is_none_or(|(rank, _)| (found, is_full) > rank) {
            best = Some(((found, is_full), index));
        }
        if found == wanted.len() && is_full {
            break;
        }
    }
    let ((found, _), index) = best?;
    let has_header = match source.header_row {
        HeaderRow::Unknown => found > 0 || !is_headless(wanted),
        HeaderRow::Present => true,
        HeaderRow::Absent(_) => false,
    };
    // Without a header, a title looks like data, so no row is skipped.
    let index = if has_header { index } else { 0 };
    let first = rows[index].clone();
    let fitting = rows[index..].iter().filter(|row| fits(row, &first)).count();
    Some(Candidate { has_header, first, found, fitting })
}

/// Whether the mapping asks only for columns by position, as it must where there is no header.
fn is_headless(wanted: &[Names]) -> bool {
    !wanted.is_empty() && wanted.iter().all(|names| names.position().is_some())
}
