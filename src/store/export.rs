//! The `export` command: writes a generation as RDF, whole or in part.

use std::collections::HashSet;
use std::io::Write;

use oxigraph::model::{GraphName, NamedOrBlankNode, Quad};

use super::{Generation, graphs_stating};
use crate::base::error::{Error, Result};
use crate::base::vocab::PROVENANCE;
use crate::rdf::export::{Format, Writer};
use crate::rdf::index::{ANY, Graphs};
use crate::rdf::ontology::is_about_vocabulary;
use itertools::Itertools;

/// One of the three parts that make up the default graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Part {
    /// What pages and files say about things
    Asserted,
    /// What only follows from other facts
    Inferred,
    /// What files say about classes and properties
    Ontology,
}

/// Writes the default graph, and in a format that has graphs, the page graphs and provenance too.
pub fn export(generation: &Generation, format: Format, only: Option<Part>, out: impl Write) -> Result<()> {
    let index = generation.index()?;
    let vocabulary = if only.is_some() { vocabulary(generation)? } else { HashSet::new() };
    let part_of = |quad: &Quad, graph: &str| {
        if generation.manifest().files.contains_key(graph) && vocabulary.contains(&quad.subject) {
            Part::Ontology
        } else {
            Part::Asserted
        }
    };
    let is_wanted = |quad: &Quad| -> Result<bool> {
        Ok(match (only, &quad.graph_name) {
            (None, _) => true,
            (Some(part), GraphName::NamedNode(graph)) => {
                part == if *graph == PROVENANCE { Part::Asserted } else { part_of(quad, graph.as_str()) }
            }
            (Some(part), _) => {
                let graphs = graphs_stating(index, quad.as_ref().into())?;
                if part == Part::Inferred {
                    graphs.is_empty()
                } else {
                    graphs.iter().any(|graph| part_of(quad, graph) == part)
                }
            }
        })
    };
    let mut graphs = vec![(Graphs::Default, ANY)];
    if format.has_graphs() && only != Some(Part::Inferred) {
        graphs.extend(index.graph_ids()?.into_iter().map(|graph| (Graphs::Named, graph)));
    }
    let mut writer = Writer::new(format, generation.prefixes(), out);
    for quad in graphs.into_iter().map(|(graphs, graph)| index.by_subject(graphs, graph)).flatten_ok() {
        let quad = quad??;
        if is_wanted(&quad)? {
            writer.write(quad.as_ref()).map_err(Error::Output)?;
        }
    }
    writer.finish().map_err(Error::Output)
}

/// The classes, properties and other parts of axioms that the files describe.
fn vocabulary(generation: &Generation) -> Result<HashSet<NamedOrBlankNode>> {
    let mut subjects = HashSet::new();
    for graph in generation.manifest().files.keys() {
        subjects.extend(
            generation.graph(graph)?.into_iter().filter(is_about_vocabulary).map(|triple| triple.subject),
        );
    }
    Ok(subjects)
}
