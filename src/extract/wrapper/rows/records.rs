//! Splits delimited text into records. After a stray quote, the `csv` crate silently reads the following
//! rows into one cell. This reader reports the quote, and continues at the next line.

use std::collections::VecDeque;
use std::io::{BufRead, Read};

use crate::base::limits;

/// The bytes that end a cell and a line.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
    pub newline: u8,
}

/// The cells of one row, concatenated in one string.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub line: u64,
    text: String,
    ends: Vec<usize>,
    /// In a sheet, whether each cell is a number or a date.
    typed: Vec<bool>,
}

impl Record {
    pub fn of<T: AsRef<str>>(line: u64, cells: impl Iterator<Item = (T, bool)>) -> Self {
        let mut record = Self { line, ..Self::default() };
        for (text, is_typed) in cells {
            record.end_cell(text.as_ref());
            record.typed.push(is_typed);
        }
        record
    }

    pub fn is_typed(&self, column: usize) -> bool {
        self.typed.get(column) == Some(&true)
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells up to the last that is not blank.
    pub fn filled(&self) -> usize {
        let is_filled = |&column: &usize| self.get(column).is_some_and(|cell| !cell.trim().is_empty());
        (0..self.width()).rfind(is_filled).map_or(0, |last| last + 1)
    }

    pub fn get(&self, column: usize) -> Option<&str> {
        let end = *self.ends.get(column)?;
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(&self.text[start..end])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).filter_map(|column| self.get(column))
    }

    fn end_cell(&mut self, last_part: &str) {
        self.text.push_str(last_part);
        self.ends.push(self.text.len());
    }

    /// Adds the cells of a line, which may continue a quoted cell. Returns whether a quote is still open.
    fn add_line(&mut self, line: &str, separator: char, mut continues: bool) -> Result<bool, &'static str> {
        let mut rest = Some(line);
        while let Some(cell) = rest {
            let start = self.text.len();
            let quoted = if continues { Some(cell) } else { cell.trim_start_matches(' ').strip_prefix('"') };
            if let Some(quoted) = quoted {
                let Some(after) = self.add_quoted(quoted) else { return Ok(true) };
                let after = after.trim_start_matches(' ');
                if after.is_empty() || after.starts_with(separator) {
                    self.end_cell("");
                    (rest, continues) = (after.strip_prefix(separator), false);
                    continue;
                } else if continues {
                    return Err(UNCLOSED);
                }
                // In `"Weird Al" Yankovic` the quotes are part of the text.
                self.text.truncate(start);
            }
            let end = cell.bytes().position(|byte| char::from(byte) == separator);
            let plain = &cell[..end.unwrap_or(cell.len())];
            if quoted.is_some() && separator != '\t' && plain.ends_with('"') {
                return Err("a quote inside a quoted cell must be doubled");
            }
            self.end_cell(plain);
            rest = end.map(|end| &cell[end + 1..]);
        }
        Ok(false)
    }

    /// Adds text up to the closing quote, and returns what follows that.
    fn add_quoted<'t>(&mut self, mut text: &'t str) -> Option<&'t str> {
        while let Some((part, after)) = text.split_once('"') {
            self.text.push_str(part);
            let Some(more) = after.strip_prefix('"') else { return Some(after) };
            self.text.push('"');
            text = more;
        }
        self.text.push_str(text);
        self.text.push('\n');
        None
    }
}

const UNCLOSED: &str = "a quote is never closed";

/// A source of records.
pub(super) trait Lines {
    /// Reads the next record into `record`. Returns `false` at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, String>;

    fn next_line_number(&self) -> u64;

    /// Says how many cells the header has.
    fn set_width(&mut self, _width: usize) {}
}

/// Records in memory.
pub(super) struct Listed(VecDeque<Record>);

impl Listed {
    pub fn new(records: Vec<Record>) -> Self {
        Self(records.into())
    }
}

impl Lines for Listed {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        Ok(self.0.pop_front().map(|next| *record = next).is_some())
    }

    fn next_line_number(&self) -> u64 {
        self.0.front().map_or(u64::MAX, |next| next.line)
    }
}

/// The columns as records. Each has its column's number for a line.
pub(super) fn transposed(rows: &[Record]) -> Result<Vec<Record>, String> {
    let width = rows.iter().map(Record::width).max().unwrap_or(0);
    if width.saturating_mul(rows.len()) > limits::TABLE_SLOTS {
        return Err(format!("a transposed table may span at most {} cells", limits::TABLE_SLOTS));
    }
    let column = |at| rows.iter().map(move |row| (row.get(at).unwrap_or_default(), row.is_typed(at)));
    Ok((0..width).map(|at| Record::of(at as u64 + 1, column(at))).collect())
}

pub(super) struct Records<R> {
    input: R,
    dialect: Dialect,
    /// A multi-line record with more cells than this is treated as an unclosed quote.
    max_width: usize,
    /// Lines that were read in search of a closing quote, and are to be read again.
    unread: VecDeque<Vec<u8>>,
    line: Vec<u8>,
    line_number: u64,
    has_failed: bool,
}

impl<R: BufRead> Records<R> {
    pub fn new(input: R, dialect: Dialect, max_width: usize) -> Self {
        let (unread, line) = Default::default();
        Self { input, dialect, max_width, unread, line, line_number: 0, has_failed: false }
    }
}

impl<R: BufRead> Lines for Records<R> {
    fn next_line_number(&self) -> u64 {
        self.line_number + 1
    }

    fn set_width(&mut self, width: usize) {
        self.max_width = width;
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        record.text.clear();
        record.ends.clear();
        record.line = self.next_line_number();
        let mut further_lines = Vec::new();
        self.read_lines(record, &mut further_lines).map_err(|cause| {
            self.line_number = record.line;
            for line in further_lines.into_iter().rev() {
                self.unread.push_front(line);
            }
            format!("line {}: {cause}", record.line)
        })
    }
}

impl<R: BufRead> Records<R> {
    fn read_lines(&mut self, record: &mut Record, further: &mut Vec<Vec<u8>>) -> Result<bool, String> {
        if !self.next_line()? {
            return Ok(false);
        }
        let mut continues = false;
        loop {
            let line = str::from_utf8(&self.line).map_err(|_| "the text is not UTF-8")?;
            let line = line.trim_matches(['\r', '\n']);
            let is_open = record.add_line(line, self.dialect.separator.into(), continues)?;
            // TSV has no quoting of its own. A line that has every cell is a row, unless a quoted cell runs on.
            if !continues && (is_open || record.width() != self.max_width) && self.is_whole_tsv(&self.line) {
                let literal = Record::of(record.line, line.split('\t').map(|cell| (cell, false)));
                let has_next = self.next_line()?;
                let is_row = !is_open || !has_next || self.is_whole_tsv(&self.line);
                self.line_number -= 1;
                if has_next {
                    self.unread.push_front(self.line.clone());
                }
                if is_row {
                    *record = literal;
                    return Ok(true);
                }
            }
            if !is_open {
                return Ok(true);
            }
            if record.text.len() > limits::ROW_BYTES
                || record.width() > self.max_width
                || !self.next_line()?
            {
                return Err(UNCLOSED.into());
            }
            further.push(self.line.clone());
            continues = true;
        }
    }

    fn is_whole_tsv(&self, line: &[u8]) -> bool {
        self.dialect.separator == b'\t'
            && self.max_width > 1
            && memchr::memchr_iter(b'\t', line).count() + 1 == self.max_width
    }

    fn next_line(&mut self) -> Result<bool, String> {
        self.line_number += 1;
        if let Some(line) = self.unread.pop_front() {
            self.line = line;
            return Ok(true);
        } else if self.has_failed {
            return Ok(false);
        }
        self.line.clear();
        let mut limited = self.input.by_ref().take(limits::ROW_BYTES as u64 + 1);
        let outcome = match limited.read_until(self.dialect.newline, &mut self.line) {
            Ok(length) if length > limits::ROW_BYTES => {
                Err(format!("the row is longer than {} MiB", limits::ROW_BYTES >> 20))
            }
            Ok(length) => Ok(length > 0),
            Err(error) => Err(error.to_string()),
        };
        self.has_failed = outcome.is_err();
        outcome
    }
}
