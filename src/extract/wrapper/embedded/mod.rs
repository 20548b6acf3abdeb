//! Reads the structured data that a page embeds: JSON-LD, Microdata, RDFa and OpenGraph.
//!
//! Each syntax has a reader that gives JSON-LD blocks, which the translator turns into triples. `items`
//! also gives the items of one class as plain JSON, so that a mapping can read them with a JSONPath.

mod graph;
mod items;
mod jsonld;
mod microdata;
mod opengraph;
mod rdfa;
mod terms;
#[cfg(test)]
mod tests;
pub mod vocabulary;

use std::slice;

use serde_json::Value;
use url::Url;

use crate::base::html::Node;
use crate::extract::mapping::Syntax;

/// One JSON-LD script, or all that a page says in one of the other syntaxes.
#[derive(Clone, Debug)]
pub struct Block {
    /// How the page wrote it.
    pub syntax: Syntax,
    /// A JSON-LD document, in which an empty `@id` is the page.
    pub json: Value,
}

/// The data in one page.
#[derive(Clone, Debug)]
pub struct Embedded {
    /// What could be read.
    pub blocks: Vec<Block>,
    /// One message for each block that could not.
    pub problems: Vec<String>,
    base: Url,
}

/// Reads the data in `document`. A broken block is reported, and the others are still read.
pub fn read(document: Node, base: &Url, syntaxes: &[Syntax]) -> Embedded {
    let mut embedded = Embedded { blocks: Vec::new(), problems: Vec::new(), base: base.clone() };
    for syntax in Syntax::ALL.into_iter().filter(|syntax| syntaxes.contains(syntax)) {
        let results = match syntax {
            Syntax::JsonLd => jsonld::read(document),
            Syntax::Microdata => Vec::from_iter(microdata::read(document, base).finish()),
            Syntax::Rdfa => Vec::from_iter(rdfa::read(document, base).finish()),
            Syntax::OpenGraph => Vec::from_iter(opengraph::read(document, base).finish()),
        };
        for result in results {
            match result {
                Ok(json) => embedded.blocks.push(Block { syntax, json }),
                Err(cause) => embedded.problems.push(format!("{}: {cause}", syntax.name())),
            }
        }
    }
    embedded
}

impl Embedded {
    /// The classes of the page's items, without their namespaces.
    pub fn classes(&self) -> Vec<String> {
        items::classes(&self.blocks, &self.base)
    }

    /// The items of a class, at any depth, in the same JSON shape for every syntax.
    ///
    /// Keys are short, a reference to another item of the page is replaced by that item,
    /// and a single value is not wrapped in an array.
    pub fn items(&self, class_iri: &str) -> Vec<Value> {
        items::of_class(&self.blocks, &self.base, class_iri)
    }
}

/// The items of an array, or a single value.
pub(super) fn as_slice(json: &Value) -> &[Value] {
    json.as_array().map_or(slice::from_ref(json), Vec::as_slice)
}
