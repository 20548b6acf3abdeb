//! Recognises the triples that would change what a reasoner concludes about other data.

use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{NamedNode, NamedOrBlankNode, Term, Triple};

const OWL: &str = "http://www.w3.org/2002/07/owl#";
const BUILT_IN: [&str; 4] = [
    OWL,
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "http://www.w3.org/2000/01/rdf-schema#",
    "http://www.w3.org/2001/XMLSchema#",
];

pub(super) fn is_axiom(triple: &Triple) -> bool {
    let predicate = triple.predicate.as_ref();
    let about_vocabulary = match &triple.subject {
        // Adding to a named list could widen a union or a key of the ontology.
        NamedOrBlankNode::NamedNode(subject) => {
            is_built_in(subject) || [rdf::FIRST, rdf::REST].contains(&predicate)
        }
        NamedOrBlankNode::BlankNode(_) => false,
    };
    let declares =
        predicate == rdf::TYPE && matches!(&triple.object, Term::NamedNode(class) if is_construct(class));
    about_vocabulary
        || declares
        || [rdfs::SUB_CLASS_OF, rdfs::SUB_PROPERTY_OF, rdfs::DOMAIN, rdfs::RANGE].contains(&predicate)
        || predicate
            .as_str()
            .strip_prefix(OWL)
            .is_some_and(|name| !matches!(name, "versionInfo" | "deprecated"))
}

fn is_built_in(iri: &NamedNode) -> bool {
    BUILT_IN.iter().any(|namespace| iri.as_str().starts_with(namespace))
}

/// Whether the members of `class` are classes, properties or axioms, rather than things.
fn is_construct(class: &NamedNode) -> bool {
    let of_things = ["Thing", "NamedIndividual", "Resource", "List", "Seq", "Bag", "Alt", "Statement"];
    is_built_in(class) && !of_things.contains(&crate::base::iri::local_name(class.as_str()))
}
