//! Solutions as aligned columns, for a terminal.

use std::io::{self, Write};

use oxigraph::model::{Term, Variable};
use unicode_width::UnicodeWidthStr;

use crate::base::prefixes::{Prefixes, is_number};
use crate::rdf::sparql::execute::Flow;
use crate::rdf::sparql::solutions::Prepared;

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

pub fn write(query: &Prepared, variables: &[Variable], prefixes: &Prefixes, mut out: impl Write) -> Flow {
    let (mut first, mut columns) = (Vec::new(), None::<Vec<Column>>);
    query.rows(|rows| {
        for row in 0..rows.len {
            match &columns {
                Some(columns) => write_row(&cells(&rows.row(row)?, prefixes), columns, &mut out)?,
                None => first.push(rows.row(row)?),
            }
            if columns.is_none() && first.len() == MEASURED_ROWS {
                columns = Some(write_start(&first, variables, prefixes, &mut out)?);
            }
        }
        Ok(())
    })?;
    if columns.is_none() {
        write_start(&first, variables, prefixes, &mut out)?;
    }
    Ok(())
}

fn cells(row: &[Option<Term>], prefixes: &Prefixes) -> Vec<String> {
    row.iter()
        .map(|value| value.as_ref().map(|term| prefixes.show(term.as_ref())).unwrap_or_default())
        .collect()
}

/// Writes the header and the first rows, and gives the columns that fit them.
fn write_start(
    first: &[Vec<Option<Term>>],
    variables: &[Variable],
    prefixes: &Prefixes,
    out: &mut impl Write,
) -> io::Result<Vec<Column>> {
    let header: Vec<_> = variables.iter().map(|variable| variable.as_str().to_owned()).collect();
    let rows: Vec<_> = first.iter().map(|row| cells(row, prefixes)).collect();
    let columns: Vec<_> = (0..header.len())
        .map(|index| {
            let widths = rows.iter().chain([&header]).map(|row| row[index].width());
            let mut terms = first.iter().filter_map(|row| row[index].as_ref());
            Column {
                width: widths.max().unwrap_or(0).min(MAX_WIDTH),
                is_numeric: terms.all(|t| matches!(t, Term::Literal(l) if is_number(l.as_ref()))),
            }
        })
        .collect();
    let rule: Vec<_> = columns.iter().map(|column| "-".repeat(column.width)).collect();
    [&header, &rule].into_iter().chain(&rows).try_for_each(|row| write_row(row, &columns, out))?;
    Ok(columns)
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
