//! Writes the answer to a query.

mod csv;
mod table;

use std::io::{BufWriter, Write};
use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use itertools::Itertools;
use oxigraph::model::GraphNameRef;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, QuerySolutionIter};

use super::Error;
use crate::export::{self, xml::Checked};
use crate::prefixes::Prefixes;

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

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Format>> = LazyLock::new(|| {
            let graphs = export::Format::value_variants().iter().copied().map(Format::Graph);
            [Format::Table, Format::Csv, Format::Tsv, Format::Json, Format::Xml]
                .into_iter()
                .chain(graphs)
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Table => ("table", "Aligned columns, for reading"),
            Self::Csv => ("csv", "SPARQL results as CSV"),
            Self::Tsv => ("tsv", "SPARQL results as TSV"),
            Self::Json => ("json", "SPARQL results as JSON"),
            Self::Xml => ("xml", "SPARQL results as XML"),
            Self::Graph(format) => return format.to_possible_value(),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl Format {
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
    let formats = Format::value_variants()
        .iter()
        .filter(|format| format.is_graph() == is_graph)
        .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
        .join(", ");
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
