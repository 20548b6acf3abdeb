//! Writes the answer to a query.

mod csv;
mod table;

use std::io::{BufWriter, Write};

use itertools::Itertools;
use oxigraph::model::GraphNameRef;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, QuerySolutionIter};

use super::Error;
use crate::base::prefixes::Prefixes;
use crate::rdf::export;
use crate::rdf::export::xml::Checked;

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
        if format.is_graph() == is_graph { Ok(format) } else { Err(misfit(is_graph)) }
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

fn misfit(is_graph: bool) -> Error {
    let formats = Format::all().filter(|format| format.is_graph() == is_graph).map(Format::name).join(", ");
    let answer = if is_graph { "a graph" } else { "not a graph" };
    Error::Format { answer, formats }
}

/// Writes results as they are found. `prefixes` is called only by formats that shorten IRIs.
pub fn write(
    results: QueryResults<'_>,
    format: Format,
    prefixes: impl FnOnce() -> Prefixes,
    out: impl Write,
) -> Result<(), Error> {
    let mut out = BufWriter::new(out);
    let standard = match format {
        Format::Json => Some(QueryResultsFormat::Json),
        Format::Xml => Some(QueryResultsFormat::Xml),
        _ => None,
    }
    .map(QueryResultsSerializer::from_format);
    match (results, standard) {
        (QueryResults::Graph(triples), _) => {
            let Format::Graph(format) = format else { return Err(misfit(true)) };
            let mut writer = export::Writer::new(format, &prefixes(), &mut out);
            for triple in triples {
                writer.write(triple?.as_ref().in_graph(GraphNameRef::DefaultGraph))?;
            }
            writer.finish()?;
        }
        (QueryResults::Boolean(value), Some(serializer)) => {
            writeln!(serializer.serialize_boolean_to_writer(&mut out, value)?)?;
        }
        (QueryResults::Boolean(value), None) => writeln!(out, "{value}")?,
        (QueryResults::Solutions(solutions), Some(serializer)) => {
            if format == Format::Xml {
                serialize(solutions, serializer, Checked(&mut out))?;
            } else {
                serialize(solutions, serializer, &mut out)?;
            }
            writeln!(out)?;
        }
        (QueryResults::Solutions(solutions), None) => match format {
            Format::Csv => csv::write(solutions, &mut out)?,
            Format::Tsv => serialize(solutions, QueryResultsFormat::Tsv.into(), &mut out)?,
            _ => table::write(solutions, &prefixes(), &mut out)?,
        },
    }
    Ok(out.flush()?)
}

fn serialize(
    solutions: QuerySolutionIter<'_>,
    serializer: QueryResultsSerializer,
    out: impl Write,
) -> Result<(), Error> {
    let mut writer = serializer.serialize_solutions_to_writer(out, solutions.variables().to_vec())?;
    for solution in solutions {
        writer.serialize(&solution?)?;
    }
    writer.finish()?;
    Ok(())
}
