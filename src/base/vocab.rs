//! The namespaces and terms of the standard vocabularies. Oxigraph has the terms of RDF, RDFS and XSD.

use oxigraph::model::{NamedNode, NamedNodeRef, Term, Triple};

pub const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
pub const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
pub const PROV: &str = "http://www.w3.org/ns/prov#";
pub const DQV: &str = "http://www.w3.org/ns/dqv#";

/// The namespace of ontoscrape's own terms and graphs.
pub const ONTOSCRAPE: &str = "urn:ontoscrape:";
/// The graph that describes the other graphs of a store. Its triples are not facts to reason with.
pub const PROVENANCE: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("urn:ontoscrape:provenance");

/// The graph that says which pages are held, and when each was last checked. It is not stored.
pub const STATUS: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("urn:ontoscrape:status");

/// Declares a namespace, and a module with constants for some of its terms.
macro_rules! vocabulary {
    ($namespace:ident = $iri:literal, mod $module:ident { $($term:ident = $name:literal),* $(,)? }) => {
        pub const $namespace: &str = $iri;

        pub mod $module {
            use super::NamedNodeRef;

            $(pub const $term: NamedNodeRef<'static> = NamedNodeRef::new_unchecked(concat!($iri, $name));)*
        }
    };
}

vocabulary!(OWL = "http://www.w3.org/2002/07/owl#", mod owl {
    CLASS = "Class",
    RATIONAL = "rational",
    REAL = "real",
    SAME_AS = "sameAs",
});

/// A term of PROV-O.
pub fn prov(name: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{PROV}{name}"))
}

/// A term in ontoscrape's own namespace.
pub fn own(name: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{ONTOSCRAPE}{name}"))
}

/// The triples that give one subject these properties.
pub fn about(subject: &NamedNode, properties: Vec<(NamedNode, Term)>) -> Vec<Triple> {
    properties
        .into_iter()
        .map(|(predicate, object)| Triple::new(subject.clone(), predicate, object))
        .collect()
}
