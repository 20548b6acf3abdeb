//! Recognises the triples that would change what a reasoner concludes about other data.

use oxigraph::model::vocab::{rdf, rdfs};
use oxigraph::model::{NamedNode, NamedOrBlankNode, Term, Triple};

use crate::base::iri;
use crate::base::vocab::{OWL, RDF, RDFS, XSD};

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
    let owl_term = predicate.as_str().strip_prefix(OWL);
    about_vocabulary
        || declares
        || [rdfs::SUB_CLASS_OF, rdfs::SUB_PROPERTY_OF, rdfs::DOMAIN, rdfs::RANGE].contains(&predicate)
        || owl_term.is_some_and(|name| !matches!(name, "versionInfo" | "deprecated"))
}

fn is_built_in(node: &NamedNode) -> bool {
    [OWL, RDF, RDFS, XSD].iter().any(|namespace| node.as_str().starts_with(namespace))
}

/// Whether the members of `class` are classes, properties or axioms, rather than things.
fn is_construct(class: &NamedNode) -> bool {
    let of_things = ["Thing", "NamedIndividual", "Resource", "List", "Seq", "Bag", "Alt", "Statement"];
    is_built_in(class) && !of_things.contains(&iri::local_name(class.as_str()))
}
