//! Writes the answer to a query.

mod csv;
mod table;

use std::io::{BufWriter, Write};

use clap::ValueEnum;
use itertools::Itertools;
use oxigraph::model::GraphNameRef;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, QuerySolutionIter};

use super::Error;
use crate::export::{self, xml::Checked};
use crate::prefixes::Prefixes;

/// The format of an answer. The first five hold solutions or a boolean; the others hold a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "lower")]
pub enum Format {
    /// Aligned columns, for reading
    Table,
    /// SPARQL results as CSV
    Csv,
    /// SPARQL results as TSV
    Tsv,
    /// SPARQL results as JSON
    Json,
    /// SPARQL results as XML
    Xml,
    /// A graph as Turtle
    #[value(alias = "ttl")]
    Turtle,
    /// A graph as N-Triples
    #[value(aliases = ["nt", "n-triples"])]
    NTriples,
    /// A graph as N-Quads
    #[value(aliases = ["nq", "n-quads"])]
    NQuads,
    /// A graph as TriG
    TriG,
    /// A graph as RDF/XML
    RdfXml,
    /// A graph as JSON-LD
    #[value(alias = "json-ld")]
    JsonLd,
}

impl Format {
    /// The format asked for if it fits the answer, or the usual one if none was.
    pub(super) fn choose(asked: Option<Self>, is_graph: bool) -> Result<Self, Error> {
        let format = asked.unwrap_or(if is_graph { Self::Turtle } else { Self::Table });
        if format.for_graphs().is_some() == is_graph { Ok(format) } else { Err(misfit(is_graph)) }
    }

    fn for_graphs(self) -> Option<export::Format> {
        Some(match self {
            Self::Table | Self::Csv | Self::Tsv | Self::Json | Self::Xml => return None,
            Self::Turtle => export::Format::Turtle,
            Self::NTriples => export::Format::NTriples,
            Self::NQuads => export::Format::NQuads,
            Self::TriG => export::Format::TriG,
            Self::RdfXml => export::Format::RdfXml,
            Self::JsonLd => export::Format::JsonLd,
        })
    }
}

impl From<export::Format> for Format {
    fn from(format: export::Format) -> Self {
        let mut formats = Self::value_variants().iter().copied();
        formats.find(|own| own.for_graphs() == Some(format)).unwrap_or(Self::Turtle)
    }
}

fn misfit(is_graph: bool) -> Error {
    let formats = Format::value_variants()
        .iter()
        .filter(|format| format.for_graphs().is_some() == is_graph)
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
            let format = format.for_graphs().ok_or_else(|| misfit(true))?;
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
