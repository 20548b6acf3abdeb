//! Writes the answer to a query, as it is computed.
//!
//! Oxigraph serializes JSON, XML and TSV. `csv` and `table` are our own, and graphs go to `export`.

mod csv;
mod table;

use std::io::{BufWriter, Write};

use itertools::Itertools;
use oxigraph::model::{GraphNameRef, Variable};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};

use super::Error;
use super::execute::Flow;
use super::solutions::{Form, Prepared};
use crate::base::prefixes::Prefixes;
use crate::rdf::export;
use crate::rdf::export::xml::XmlChecker;
use crate::rdf::index::{ANY, Dictionary};

/// The format of an answer. All but the last hold solutions or a boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Aligned columns, for reading.
    Table,
    /// SPARQL results as CSV.
    Csv,
    /// SPARQL results as TSV.
    Tsv,
    /// SPARQL results as JSON.
    Json,
    /// SPARQL results as XML.
    Xml,
    /// The graph that `CONSTRUCT` or `DESCRIBE` gives.
    Graph(export::Format),
}

impl Format {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Table, Self::Csv, Self::Tsv, Self::Json, Self::Xml]
            .into_iter()
            .chain(export::Format::ALL.map(Self::Graph))
    }

    /// Its name on the command line and in a request.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Json => "json",
            Self::Xml => "xml",
            Self::Graph(format) => format.name(),
        }
    }

    /// The format asked for if it fits the answer, or the usual one if none was.
    pub(super) fn choose(asked: Option<Self>, is_graph: bool) -> Result<Self, Error> {
        let format =
            asked.unwrap_or(if is_graph { Self::Graph(export::Format::Turtle) } else { Self::Table });
        if format.is_graph() == is_graph { Ok(format) } else { Err(format_mismatch(is_graph)) }
    }

    fn is_graph(self) -> bool {
        matches!(self, Self::Graph(_))
    }
}

impl From<export::Format> for Format {
    fn from(format: export::Format) -> Self {
        Self::Graph(format)
    }
}

fn format_mismatch(is_graph: bool) -> Error {
    let formats = Format::all().filter(|format| format.is_graph() == is_graph).map(Format::name).join(", ");
    let answer = if is_graph { "a graph" } else { "not a graph" };
    Error::Format { answer, formats }
}

/// Writes results as they are found. `prefixes` is called only by formats that shorten IRIs.
pub fn write(query: &Prepared, format: Format, prefixes: impl FnOnce() -> Prefixes, out: impl Write) -> Flow {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    let standard = if format == Format::Xml { QueryResultsFormat::Xml } else { QueryResultsFormat::Json };
    let serializer = QueryResultsSerializer::from_format(standard);
    match (&query.form, format) {
        (Form::Construct(_) | Form::Describe(..), Format::Graph(format)) => {
            let mut writer = export::Writer::new(format, &prefixes(), &mut out);
            query
                .triples(|triple| Ok(writer.write(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))?))?;
            writer.finish()?;
        }
        (Form::Construct(_) | Form::Describe(..), _) => return Err(format_mismatch(true).into()),
        (Form::Ask, Format::Json | Format::Xml) => {
            writeln!(serializer.serialize_boolean_to_writer(&mut out, query.has_solution()?)?)?;
        }
        (Form::Ask, _) => writeln!(out, "{}", query.has_solution()?)?,
        (Form::Select(variables, _), _) => match format {
            Format::Json => writeln!(serialize(query, variables, serializer, &mut out)?)?,
            Format::Xml => writeln!(serialize(query, variables, serializer, XmlChecker(&mut out))?)?,
            Format::Csv => csv::write(query, variables, &mut out)?,
            Format::Tsv => _ = serialize(query, variables, QueryResultsFormat::Tsv.into(), &mut out)?,
            _ => table::write(query, variables, &prefixes(), &mut out)?,
        },
    }
    Ok(out.flush()?)
}

fn serialize<W: Write>(
    query: &Prepared,
    variables: &[Variable],
    serializer: QueryResultsSerializer,
    out: W,
) -> Flow<W> {
    let mut writer = serializer.serialize_solutions_to_writer(out, variables.to_vec())?;
    query.rows(|rows| {
        let mut bound = Vec::new();
        for row in 0..rows.len {
            bound.clear();
            for (variable, column) in
                variables.iter().zip(&rows.columns).filter(|(_, column)| column[row] != ANY)
            {
                bound.push((variable, rows.terms.get(column[row])?));
            }
            writer.serialize(bound.iter().map(|(variable, term)| (*variable, term.as_ref())))?;
        }
        Ok(())
    })?;
    Ok(writer.finish()?)
}
