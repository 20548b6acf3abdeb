//! Solutions as CSV. Oxigraph's serializer does not quote an IRI with a comma, and allows formula
//! injection.

use std::borrow::Cow;
use std::io::{self, Write};

use oxigraph::model::{Literal, Term, TermRef};
use oxigraph::sparql::{QuerySolutionIter, Variable};

use crate::rdf::sparql::Error;
use crate::rdf::sparql::sort_key::SortKey;

pub fn write(solutions: QuerySolutionIter<'_>, out: impl Write) -> Result<(), Error> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    let header = solutions.variables().iter().map(Variable::as_str);
    writer.write_record(header).map_err(io_error)?;
    for solution in solutions {
        for value in solution?.values() {
            let cell = value.as_ref().map(cell).unwrap_or_default();
            writer.write_field(&*cell).map_err(io_error)?;
        }
        writer.write_record(None::<&str>).map_err(io_error)?;
    }
    Ok(writer.flush()?)
}

fn cell(term: &Term) -> Cow<'_, str> {
    match term {
        Term::NamedNode(node) => node.as_str().into(),
        Term::BlankNode(node) => node.to_string().into(),
        Term::Literal(literal) if is_formula(literal.value()) && !is_signed_value(literal) => {
            format!("'{}", literal.value()).into()
        }
        Term::Literal(literal) => literal.value().into(),
    }
}

/// Whether a spreadsheet may run this text as a formula. A number such as `-7` is safe.
fn is_formula(text: &str) -> bool {
    (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']))
        && text.parse::<f64>().is_err()
}

/// Whether this is a valid date or duration, such as `-P1D` or `-0044-03-15`, which is safe.
fn is_signed_value(literal: &Literal) -> bool {
    let key = SortKey::from(TermRef::from(literal));
    matches!(key, SortKey::Instant(_) | SortKey::Duration(_))
}

/// Keeps the kind of an I/O error, so that a closed pipe is still one.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
