//! RDF/XML, with one `rdf:Description` for each run of triples about a subject.
//!
//! Oxigraph's serializer writes ill-formed XML for a class such as `…/Q/42`, and blank node
//! labels that are not XML names.

use std::borrow::Cow;
use std::io::{self, Write};

use oxigraph::model::vocab::xsd;
use oxigraph::model::{BlankNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, QuadRef, TermRef};

use super::Serializer;
use super::xml::{XmlChecker, cannot_hold};
use crate::base::prefixes::{Prefixes, is_name_char, is_name_start};
use crate::base::vocab::RDF;

/// Names in the RDF namespace that are syntax, so that they cannot be predicates.
const SYNTAX_NAMES: &str =
    "RDF Description ID about aboutEach aboutEachPrefix bagID datatype li nodeID parseType resource";

pub struct RdfXml {
    prefixes: Prefixes,
    /// The subject of the description that is still open.
    subject: Option<NamedOrBlankNode>,
}

impl RdfXml {
    pub fn new(prefixes: &Prefixes) -> Self {
        let is_declarable = |&(prefix, namespace): &(&str, &str)| {
            !prefix.is_empty() && !prefix.to_ascii_lowercase().starts_with("xml") && !is_reserved(namespace)
        };
        let mut prefixes: Prefixes = prefixes.iter().filter(is_declarable).collect();
        prefixes.insert("rdf", RDF);
        Self { prefixes, subject: None }
    }

    fn end_description(&mut self, out: &mut dyn Write) -> io::Result<()> {
        match self.subject.take() {
            Some(_) => out.write_all(b"  </rdf:Description>\n"),
            None => Ok(()),
        }
    }

    /// The element name for a predicate, and the namespace declaration it needs, if any.
    fn element(&self, predicate: &str) -> io::Result<(String, String)> {
        let tail = &predicate[predicate.trim_end_matches(is_name_char).len()..];
        let local = tail.trim_start_matches(|c| !is_name_start(c));
        let namespace = &predicate[..predicate.len() - local.len()];
        let is_syntax = namespace == RDF && SYNTAX_NAMES.split(' ').any(|name| name == local);
        if local.is_empty() || is_syntax || is_reserved(namespace) {
            return Err(cannot_hold(&format!("<{predicate}> as a predicate")));
        }
        Ok(match self.prefixes.iter().find(|(_, n)| *n == namespace) {
            Some((prefix, _)) => (format!("{prefix}:{local}"), String::new()),
            None => (local.to_owned(), format!(r#" xmlns="{}""#, escape(namespace))),
        })
    }

    fn write_triple(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()> {
        if self.subject.as_ref().map(NamedOrBlankNode::as_ref) != Some(quad.subject) {
            self.end_description(out)?;
            self.subject = Some(quad.subject.into_owned());
            let (attribute, id) = match quad.subject {
                NamedOrBlankNodeRef::NamedNode(node) => ("about", escape(node.as_str())),
                NamedOrBlankNodeRef::BlankNode(node) => ("nodeID", node_id(node).into()),
            };
            writeln!(out, r#"  <rdf:Description rdf:{attribute}="{id}">"#)?;
        }
        let (name, declaration) = self.element(quad.predicate.as_str())?;
        write!(out, "    <{name}{declaration}")?;
        match quad.object {
            TermRef::NamedNode(node) => {
                writeln!(out, r#" rdf:resource="{}"/>"#, escape(node.as_str()))
            }
            TermRef::BlankNode(node) => writeln!(out, r#" rdf:nodeID="{}"/>"#, node_id(node)),
            TermRef::Literal(literal) => {
                if let Some(language) = literal.language() {
                    write!(out, r#" xml:lang="{language}""#)?;
                } else if literal.datatype() != xsd::STRING {
                    write!(out, r#" rdf:datatype="{}""#, escape(literal.datatype().as_str()))?;
                }
                writeln!(XmlChecker(out), ">{}</{name}>", escape(literal.value()))
            }
        }
    }
}

impl Serializer for RdfXml {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rdf:RDF")?;
        for (prefix, namespace) in self.prefixes.iter() {
            write!(out, "\n    xmlns:{prefix}=\"{}\"", escape(namespace))?;
        }
        out.write_all(b">\n")
    }

    fn write(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()> {
        self.write_triple(quad, out).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => {
                let place = format!("{} {}", quad.subject, quad.predicate);
                io::Error::new(error.kind(), format!("{place}: {error}"))
            }
            _ => error,
        })
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end_description(out)?;
        out.write_all(b"</rdf:RDF>\n")
    }
}

/// Whether XML forbids declaring this namespace.
fn is_reserved(namespace: &str) -> bool {
    matches!(namespace, "http://www.w3.org/2000/xmlns/" | "http://www.w3.org/XML/1998/namespace")
}

/// An XML name for a blank node, whose label may begin with a digit or hold a colon.
fn node_id(node: BlankNodeRef<'_>) -> String {
    format!("b{}", node.as_str().replace('_', "__").replace(':', "_c"))
}

fn escape(text: &str) -> Cow<'_, str> {
    const ENTITIES: [(char, &str); 4] = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let needed = ENTITIES.iter().filter(|(c, _)| text.contains(*c));
    needed.fold(text.into(), |text, &(c, entity)| text.replace(c, entity).into())
}
