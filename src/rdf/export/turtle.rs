//! Turtle and TriG of any size, one quad at a time.
//!
//! Oxigraph's serializer shortens `…/Co.` to `id:Co\.`, which rdflib cannot read.

use std::io::{self, Write};

use oxigraph::model::vocab::rdf;
use oxigraph::model::{GraphName, NamedOrBlankNode, QuadRef};

use super::{Serializer, graph_term};
use crate::base::prefixes::Prefixes;

pub struct Turtle {
    prefixes: Prefixes,
    graph: GraphName,
    /// The subject of the statement that is still open.
    subject: Option<NamedOrBlankNode>,
}

impl Turtle {
    pub fn new(prefixes: &Prefixes) -> Self {
        Self { prefixes: prefixes.clone(), graph: GraphName::DefaultGraph, subject: None }
    }

    fn end_statement(&mut self, out: &mut dyn Write) -> io::Result<()> {
        match self.subject.take() {
            Some(_) => out.write_all(b" .\n"),
            None => Ok(()),
        }
    }
}

impl Serializer for Turtle {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.prefixes
            .iter()
            .try_for_each(|(prefix, namespace)| writeln!(out, "PREFIX {prefix}: <{namespace}>"))
    }

    fn write(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()> {
        if self.graph.as_ref() != quad.graph_name {
            self.finish(out)?;
            self.graph = quad.graph_name.into_owned();
            if let Some(name) = graph_term(quad.graph_name) {
                write!(out, "\nGRAPH {} {{", self.prefixes.turtle(name))?;
            }
        }
        if self.subject.as_ref().map(NamedOrBlankNode::as_ref) == Some(quad.subject) {
            out.write_all(b" ;\n  ")?;
        } else {
            self.end_statement(out)?;
            self.subject = Some(quad.subject.into_owned());
            write!(out, "\n{} ", self.prefixes.turtle(quad.subject.into()))?;
        }
        let object = self.prefixes.turtle(quad.object);
        match quad.predicate {
            rdf::TYPE => write!(out, "a {object}"),
            predicate => write!(out, "{} {object}", self.prefixes.turtle(predicate.into())),
        }
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end_statement(out)?;
        if !self.graph.is_default_graph() {
            out.write_all(b"}\n")?;
        }
        Ok(())
    }
}
