//! Solutions as aligned columns, for a terminal.

use std::io::{self, Write};

use oxigraph::model::Term;
use oxigraph::sparql::{QuerySolution, QuerySolutionIter};
use unicode_width::UnicodeWidthStr;

use crate::base::prefixes::{Prefixes, is_number};
use crate::rdf::sparql::Error;

/// The rows from which the columns take their widths. Later rows are written as they come.
const MEASURED_ROWS: usize = 1_000;

/// No column is padded beyond this. A longer cell is written in full, and shifts the rest of its row.
const MAX_WIDTH: usize = 100;

#[derive(Clone, Copy)]
struct Column {
    width: usize,
    /// Whether it holds only numbers, which are right-aligned.
    is_numeric: bool,
}

pub fn write(
    mut solutions: QuerySolutionIter<'_>,
    prefixes: &Prefixes,
    mut out: impl Write,
) -> Result<(), Error> {
    let cells = |solution: &QuerySolution| -> Vec<String> {
        let show = |term: &Term| prefixes.show(term.as_ref());
        let values = solution.values().iter();
        values.map(|value| value.as_ref().map(show).unwrap_or_default()).collect()
    };
    let header: Vec<_> = solutions.variables().iter().map(|v| v.as_str().to_owned()).collect();
    let first: Vec<_> = solutions.by_ref().take(MEASURED_ROWS).collect::<Result<_, _>>()?;
    let rows: Vec<_> = first.iter().map(cells).collect();
    let columns: Vec<_> = (0..header.len())
        .map(|index| {
            let widths = rows.iter().chain([&header]).map(|row| row[index].width());
            let mut terms = first.iter().filter_map(|solution| solution.get(index));
            Column {
                width: widths.max().unwrap_or(0).min(MAX_WIDTH),
                is_numeric: terms.all(|t| matches!(t, Term::Literal(l) if is_number(l.as_ref()))),
            }
        })
        .collect();
    let rule: Vec<_> = columns.iter().map(|column| "-".repeat(column.width)).collect();
    for row in [&header, &rule].into_iter().chain(&rows) {
        write_row(row, &columns, &mut out)?;
    }
    if first.len() == MEASURED_ROWS {
        for solution in solutions {
            write_row(&cells(&solution?), &columns, &mut out)?;
        }
    }
    Ok(())
}

fn write_row(cells: &[String], columns: &[Column], out: &mut impl Write) -> io::Result<()> {
    let mut line = String::new();
    for (cell, column) in cells.iter().zip(columns) {
        let padding = " ".repeat(column.width.saturating_sub(cell.width()));
        if column.is_numeric {
            line.extend([&padding, cell, "  "]);
        } else {
            line.extend([cell, &padding, "  "]);
        }
    }
    writeln!(out, "{}", line.trim_end())
}
