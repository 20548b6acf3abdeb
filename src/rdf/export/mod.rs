//! Serializes quads in the RDF formats. Each output parses back to the same graph.
//!
//! [`Writer`] buffers the first quads. A small graph declares only the prefixes that it uses, and is
//! pretty-printed if it is Turtle or TriG. A larger graph is streamed through the format's `Serializer`.

mod jsonld;
mod pretty;
mod rdfxml;
#[cfg(test)]
mod tests;
mod turtle;
pub(crate) mod xml;

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};

use oxigraph::model::vocab::xsd;
use oxigraph::model::{GraphNameRef, NamedNodeRef, Quad, QuadRef, TermRef};

pub(crate) use self::pretty::term as sophia_term;
use crate::base::prefixes::Prefixes;

/// Up to this many quads, only the prefixes in use are declared and Turtle is pretty-printed.
/// The pretty printer's time grows with the square of the size.
pub const MAX_PRETTY_QUADS: usize = 2_000;

/// An RDF format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Turtle
    Turtle,
    /// N-Triples
    NTriples,
    /// N-Quads, with graph names
    NQuads,
    /// TriG, with graph names
    TriG,
    /// RDF/XML
    RdfXml,
    /// JSON-LD, compacted with the prefixes
    JsonLd,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] =
        [Self::Turtle, Self::NTriples, Self::NQuads, Self::TriG, Self::RdfXml, Self::JsonLd];

    /// Its name on the command line and in a request.
    pub fn name(self) -> &'static str {
        match self {
            Self::Turtle => "turtle",
            Self::NTriples => "ntriples",
            Self::NQuads => "nquads",
            Self::TriG => "trig",
            Self::RdfXml => "rdfxml",
            Self::JsonLd => "jsonld",
        }
    }

    /// Whether the format is written with graph names. JSON-LD is not: most of its readers see
    /// only the default graph.
    pub fn has_graphs(self) -> bool {
        matches!(self, Self::NQuads | Self::TriG)
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Turtle => "ttl",
            Self::NTriples => "nt",
            Self::NQuads => "nq",
            Self::TriG => "trig",
            Self::RdfXml => "rdf",
            Self::JsonLd => "jsonld",
        }
    }
}

/// Writes quads in one format. It buffers its output, which [`Self::finish`] completes.
///
/// The output is shortest when quads come grouped by graph and subject.
#[must_use]
pub struct Writer<W: Write> {
    format: Format,
    prefixes: Prefixes,
    out: BufWriter<W>,
    /// The first quads, buffered until it is known whether the graph is small.
    buffered: Vec<Quad>,
    stream: Option<Box<dyn Serializer>>,
}

/// A format that is written one quad at a time.
trait Serializer: Send {
    fn start(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }

    fn write(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()>;

    fn finish(&mut self, _out: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// N-Triples and N-Quads.
struct Lines;

impl Serializer for Lines {
    fn write(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{quad} .")
    }
}

impl<W: Write> Writer<W> {
    /// A writer that shortens IRIs with `prefixes`, where the format can.
    pub fn new(format: Format, prefixes: &Prefixes, out: W) -> Self {
        // Declare only prefixes that are valid names and whose namespace is a valid IRI.
        let is_valid = |&(prefix, namespace): &(&str, &str)| {
            let alone = Prefixes::from_iter([(prefix, namespace)]);
            NamedNodeRef::new(namespace).is_ok() && alone.shorten(&format!("{namespace}a")).is_some()
        };
        Self {
            format,
            prefixes: prefixes.iter().filter(is_valid).collect(),
            out: BufWriter::with_capacity(1 << 16, out),
            buffered: Vec::new(),
            stream: None,
        }
    }

    /// Writes a quad. A format without graphs drops the graph name.
    pub fn write(&mut self, mut quad: QuadRef<'_>) -> io::Result<()> {
        if !self.format.has_graphs() {
            quad.graph_name = GraphNameRef::DefaultGraph;
        }
        if let Some(stream) = &mut self.stream {
            return stream.write(quad, &mut self.out);
        }
        self.buffered.push(quad.into_owned());
        if self.buffered.len() > MAX_PRETTY_QUADS {
            self.stream = Some(self.start_stream()?);
        }
        Ok(())
    }

    /// Ends the document and flushes it.
    pub fn finish(mut self) -> io::Result<()> {
        if let Some(stream) = &mut self.stream {
            stream.finish(&mut self.out)?;
        } else {
            self.prefixes = in_use(&self.prefixes, &self.buffered);
            if matches!(self.format, Format::Turtle | Format::TriG) && pretty::is_supported(&self.buffered) {
                pretty::write(&self.buffered, &self.prefixes, &mut self.out)?;
            } else {
                self.start_stream()?.finish(&mut self.out)?;
            }
        }
        self.out.flush()
    }

    fn start_stream(&mut self) -> io::Result<Box<dyn Serializer>> {
        let mut stream: Box<dyn Serializer> = match self.format {
            Format::NTriples | Format::NQuads => Box::new(Lines),
            Format::Turtle | Format::TriG => Box::new(turtle::Turtle::new(&self.prefixes)),
            Format::RdfXml => Box::new(rdfxml::RdfXml::new(&self.prefixes)),
            Format::JsonLd => Box::new(jsonld::JsonLd::new(&self.prefixes)),
        };
        stream.start(&mut self.out)?;
        for quad in self.buffered.drain(..) {
            stream.write(quad.as_ref(), &mut self.out)?;
        }
        Ok(stream)
    }
}

/// The prefixes that shorten some IRI of these quads.
fn in_use(prefixes: &Prefixes, quads: &[Quad]) -> Prefixes {
    let used: BTreeSet<&str> = quads
        .iter()
        .flat_map(|quad| iris(quad.as_ref()))
        .filter_map(|iri| Some(prefixes.split(iri)?.0))
        .collect();
    prefixes.iter().filter(|(p, _)| used.contains(p)).collect()
}

/// The IRIs that a quad is written with.
fn iris(quad: QuadRef<'_>) -> impl Iterator<Item = &str> {
    terms(quad).filter_map(|term| match term {
        TermRef::NamedNode(node) => Some(node.as_str()),
        TermRef::Literal(text) if text.language().is_none() && text.datatype() != xsd::STRING => {
            Some(text.datatype().as_str())
        }
        _ => None,
    })
}

fn terms(quad: QuadRef<'_>) -> impl Iterator<Item = TermRef<'_>> {
    [quad.subject.into(), quad.predicate.into(), quad.object].into_iter().chain(graph_term(quad.graph_name))
}

fn graph_term(graph: GraphNameRef<'_>) -> Option<TermRef<'_>> {
    match graph {
        GraphNameRef::NamedNode(node) => Some(node.into()),
        GraphNameRef::BlankNode(node) => Some(node.into()),
        GraphNameRef::DefaultGraph => None,
    }
}
