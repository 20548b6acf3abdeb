//! Maps names to columns, given the header cells of a table or a CSV file.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::extract::mapping::names::{Names, key};

/// How many columns a message lists.
const LISTED: usize = 40;

/// One header cell.
pub(super) struct Header {
    /// Its wording without marks, then as written.
    pub texts: [String; 2],
    pub columns: Range<usize>,
}

/// How well a name fits a column, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// All the headers above the column.
    Whole,
    /// Some of them.
    Part,
    /// The numbered name of a column whose headers are not unique.
    Numbered,
}

/// The names of a table's columns.
#[derive(Default)]
pub struct Headers {
    names: Vec<String>,
    spans: FxHashMap<String, (Fit, Vec<Range<usize>>)>,
}

impl Headers {
    /// From a single row of headers, one per column.
    pub fn flat<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let header = |(column, text): (usize, &str)| Header {
            texts: [text.trim().to_owned(), text.to_owned()],
            columns: column..column + 1,
        };
        let cells: Vec<_> = texts.enumerate().map(header).collect();
        Self::stacked(&cells.iter().map(|cell| vec![cell]).collect_vec())
    }

    /// From the header cells above each column, top first.
    pub(super) fn stacked(columns: &[Vec<&Header>]) -> Self {
        let mut headers = Self::default();
        for stack in columns {
            let stack = stack.iter().filter(|cell| !cell.texts[0].is_empty()).copied().collect_vec();
            headers.add_stack(&stack);
            headers.names.push(joined(&stack, 0));
        }
        headers.make_names_unique();
        headers
    }

    /// One name per column, each of which finds that column alone.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The columns under the first of `names` that is a header, or the column at its position.
    pub fn find(&self, names: &Names) -> Result<Option<Range<usize>>, String> {
        match self.spans(names) {
            Some([span]) => Ok(Some(span.clone())),
            Some(spans) => Err(format!(
                "{names} is the header of {} separate columns: write one of {}",
                spans.len(),
                list(spans.iter().flat_map(|span| &self.names[span.clone()]))
            )),
            None => Ok(names.position().filter(|&at| at <= self.names.len()).map(|at| at - 1..at)),
        }
    }

    /// Whether one of `names` is written in a header.
    pub fn contains(&self, names: &Names) -> bool {
        self.spans(names).is_some()
    }

    /// The columns' names, for a message.
    pub fn listed(&self) -> String {
        list(self.names.iter())
    }

    /// Whether `text` is a header of `column`, or with no column given, of any.
    pub(super) fn heads(&self, text: &str, column: Option<usize>) -> bool {
        self.spans.get(&key(text)).is_some_and(|(_, spans)| {
            column.is_none_or(|column| {
                let at = spans.partition_point(|span| span.end <= column);
                spans.get(at).is_some_and(|span| span.contains(&column))
            })
        })
    }

    fn spans(&self, names: &Names) -> Option<&[Range<usize>]> {
        names.keys().iter().find_map(|key| self.spans.get(key)).map(|(_, spans)| spans.as_slice())
    }

    fn add_stack(&mut self, stack: &[&Header]) {
        for top in 0..stack.len() {
            for bottom in top..stack.len() {
                let part = &stack[top..=bottom];
                let fit = if part.len() == stack.len() { Fit::Whole } else { Fit::Part };
                // A wide cell below narrow ones must not widen them.
                let spans = part.iter().map(|cell| cell.columns.clone());
                let shared = spans.reduce(|a, b| a.start.max(b.start)..a.end.min(b.end)).unwrap_or_default();
                for wording in [joined(part, 0), joined(part, 1)].iter().dedup() {
                    self.add(wording, fit, shared.clone());
                }
            }
        }
    }

    fn add(&mut self, name: &str, fit: Fit, span: Range<usize>) {
        let (best, spans) = self.spans.entry(key(name)).or_insert((fit, Vec::new()));
        if fit < *best {
            (*best, *spans) = (fit, vec![span]);
        } else if fit == *best {
            // A header and the one below it may say the same: they count as one match.
            match spans.last_mut().filter(|last| span.start < last.end) {
                Some(last) => last.end = last.end.max(span.end),
                None => spans.push(span),
            }
        }
    }

    fn make_names_unique(&mut self) {
        let totals = self.names.iter().map(|name| key(name)).counts();
        let mut numbers = FxHashMap::<String, usize>::default();
        for column in 0..self.names.len() {
            let name = &self.names[column];
            let unique = if name.is_empty() {
                format!("column {}", column + 1)
            } else if totals[&key(name)] > 1 {
                let number = numbers.entry(key(name)).or_default();
                let mut candidates = std::iter::repeat_with(|| {
                    *number += 1;
                    format!("{name} ({number})")
                });
                let free = candidates.find(|name| !self.spans.contains_key(&key(name)));
                let numbered = free.unwrap_or_default();
                self.add(&numbered, Fit::Numbered, column..column + 1);
                numbered
            } else {
                continue;
            };
            self.names[column] = unique;
        }
    }
}

fn joined(stack: &[&Header], wording: usize) -> String {
    stack.iter().map(|cell| &cell.texts[wording]).join(" ")
}

fn list<'n>(mut names: impl Iterator<Item = &'n String>) -> String {
    let quoted = |name| format!("\"{name:.80}\"");
    let listed = names.by_ref().take(LISTED).map(quoted).join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
