//! JSON-LD compacted with prefixes, one node object for each run of triples about a subject.

use std::io::{self, Write};

use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{Quad, QuadRef, TermRef};
use serde_json::{Map, Value, json};

use super::{Serializer, iris};
use crate::base::prefixes::Prefixes;

pub struct JsonLd {
    prefixes: Prefixes,
    /// The triples about the current subject.
    node: Vec<Quad>,
    separator: &'static str,
}

impl JsonLd {
    pub fn new(prefixes: &Prefixes) -> Self {
        // JSON-LD has no empty prefix, and takes a term as a prefix only if it ends in a delimiter.
        let is_usable = |&(prefix, namespace): &(&str, &str)| {
            !prefix.is_empty()
                && namespace.ends_with([':', '/', '?', '#', '[', ']', '@'])
                && !looks_compact(namespace, prefixes)
        };
        Self { prefixes: prefixes.iter().filter(is_usable).collect(), node: Vec::new(), separator: "" }
    }

    fn end_node(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let Some(first) = self.node.first() else {
            return Ok(());
        };
        let mut object = Map::new();
        let mut prefixes = &self.prefixes;
        let none = Prefixes::default();
        let clashes = |quad: &Quad| iris(quad.as_ref()).any(|iri| looks_compact(iri, prefixes));
        if self.node.iter().any(clashes) {
            object.insert("@context".into(), Value::Null);
            prefixes = &none;
        }
        object.insert("@id".into(), value_of(first.subject.as_ref().into(), prefixes, true));
        for quad in self.node.iter().map(Quad::as_ref) {
            let is_type = quad.predicate == rdf::TYPE && quad.object.is_named_node();
            let key = if is_type { "@type".to_owned() } else { compact(quad.predicate.as_str(), prefixes) };
            let value = value_of(quad.object, prefixes, is_type);
            match object.entry(key).or_insert(Value::Null) {
                vacant @ Value::Null => *vacant = value,
                Value::Array(values) => values.push(value),
                single => *single = Value::Array(vec![single.take(), value]),
            }
        }
        write!(out, "{}\n    {}", self.separator, indented(&object, "\n    ")?)?;
        self.separator = ",";
        self.node.clear();
        Ok(())
    }
}

impl Serializer for JsonLd {
    fn start(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let context = indented(&self.prefixes, "\n  ")?;
        write!(out, "{{\n  \"@context\": {context},\n  \"@graph\": [")
    }

    fn write(&mut self, quad: QuadRef<'_>, out: &mut dyn Write) -> io::Result<()> {
        if self.node.first().is_some_and(|first| first.subject.as_ref() != quad.subject) {
            self.end_node(out)?;
        }
        self.node.push(quad.into_owned());
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.end_node(out)?;
        out.write_all(b"\n  ]\n}\n")
    }
}

/// Whether a parser would take this IRI for a compact IRI, as with `geo:48.2,16.3` and a prefix `geo`.
fn looks_compact(iri: &str, prefixes: &Prefixes) -> bool {
    iri.split_once(':')
        .is_some_and(|(scheme, rest)| !rest.starts_with("//") && prefixes.get(scheme).is_some())
}

fn compact(iri: &str, prefixes: &Prefixes) -> String {
    prefixes.shorten(iri).unwrap_or_else(|| iri.to_owned())
}

/// A term as a JSON value. With `bare`, a node is a plain string, as `@id` and `@type` require.
fn value_of(term: TermRef<'_>, prefixes: &Prefixes, bare: bool) -> Value {
    let id = match term {
        TermRef::NamedNode(node) => compact(node.as_str(), prefixes),
        TermRef::BlankNode(node) => node.to_string(),
        TermRef::Literal(literal) => {
            let text = literal.value();
            return match (literal.language(), literal.datatype()) {
                (Some(language), _) => json!({"@value": text, "@language": language}),
                (None, xsd::STRING) => text.into(),
                (None, other) => json!({"@value": text, "@type": compact(other.as_str(), prefixes)}),
            };
        }
    };
    if bare { id.into() } else { json!({"@id": id}) }
}

fn indented(value: &impl serde::Serialize, line_break: &str) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)?.replace('\n', line_break))
}
