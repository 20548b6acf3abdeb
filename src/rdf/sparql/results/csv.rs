//! Solutions as CSV. Oxigraph's serializer does not quote an IRI with a comma, and allows formula
//! injection.

use std::io::Write;
use std::ops::Range;

use oxigraph::model::{LiteralRef, TermRef, Variable};

use crate::base::error::Damage;
use crate::base::sync;
use crate::rdf::index::{ANY, Dictionary};
use crate::rdf::sparql::execute::Flow;
use crate::rdf::sparql::solutions::{Prepared, Rows};
use crate::rdf::sparql::sort_key::SortKey;

/// The rows that are turned into text at once, and the fewest that are worth a thread.
const ROWS_AT_ONCE: usize = 8192;
const ROWS_PER_THREAD: usize = 2048;

pub fn write(query: &Prepared, variables: &[Variable], mut out: impl Write) -> Flow {
    write!(out, "{}\r\n", variables.iter().map(Variable::as_str).collect::<Vec<_>>().join(","))?;
    query.rows(|rows| {
        for first in (0..rows.len).step_by(ROWS_AT_ONCE) {
            let part = |part: Range<usize>| lines(&rows, first + part.start..first + part.end);
            for text in sync::in_parallel(ROWS_AT_ONCE.min(rows.len - first), ROWS_PER_THREAD, part) {
                out.write_all(&text?)?;
            }
        }
        Ok(())
    })
}

fn lines(rows: &Rows<'_>, range: Range<usize>) -> Result<Vec<u8>, Damage> {
    let mut text = Vec::with_capacity(range.len() * rows.columns.len() * 32);
    for row in range {
        let start = text.len();
        for (at, column) in rows.columns.iter().enumerate() {
            text.extend((at > 0).then_some(b','));
            if column[row] != ANY {
                cell(rows.terms.get(column[row])?.as_ref(), &mut text);
            }
        }
        // Readers skip an empty line.
        text.extend_from_slice(if text.len() == start { b"\"\"\r\n" } else { b"\r\n" });
    }
    Ok(text)
}

fn cell(term: TermRef<'_>, out: &mut Vec<u8>) {
    let (prefix, text) = match term {
        TermRef::NamedNode(node) => ("", node.as_str()),
        TermRef::BlankNode(node) => ("_:", node.as_str()),
        TermRef::Literal(it) if is_formula(it.value()) && !is_signed_value(it) => ("'", it.value()),
        TermRef::Literal(literal) => ("", literal.value()),
    };
    // A fold without an early exit is vectorised.
    if text.bytes().fold(false, |found, byte| found | matches!(byte, b',' | b'"' | b'\r' | b'\n')) {
        out.extend_from_slice(format!("\"{prefix}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(prefix.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}

/// Whether a spreadsheet may run this text as a formula. A number such as `-7` is safe.
fn is_formula(text: &str) -> bool {
    (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']))
        && text.parse::<f64>().is_err()
}

/// Whether this is a valid date or duration, such as `-P1D` or `-0044-03-15`, which is safe.
fn is_signed_value(literal: LiteralRef<'_>) -> bool {
    matches!(SortKey::from(TermRef::from(literal)), SortKey::Instant(_) | SortKey::Duration(_))
}
