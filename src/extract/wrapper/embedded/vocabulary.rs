//! The spellings of schema.org's namespace, and the prefixes that pages use without declaring them.

use crate::base::vocab::{OWL, RDF, RDFS, XSD};

/// The namespace that a page means when it names none.
pub const SCHEMA: &str = "https://schema.org/";

/// Prefixes that pages use without declaring them.
pub const PREFIXES: [(&str, &str); 12] = [
    ("schema", SCHEMA),
    ("rdf", RDF),
    ("rdfs", RDFS),
    ("owl", OWL),
    ("xsd", XSD),
    ("dc", "http://purl.org/dc/terms/"),
    ("dct", "http://purl.org/dc/terms/"),
    ("dcterms", "http://purl.org/dc/terms/"),
    ("dcat", "http://www.w3.org/ns/dcat#"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("skos", "http://www.w3.org/2004/02/skos/core#"),
    ("gr", "http://purl.org/goodrelations/v1#"),
];

/// The namespace of one of the common prefixes.
pub fn namespace(prefix: &str) -> Option<&'static str> {
    PREFIXES.iter().find(|(known, _)| *known == prefix).map(|(_, namespace)| *namespace)
}

/// What follows schema.org's namespace in `iri`, however that is spelled.
pub fn schema_term(iri: &str) -> Option<&str> {
    let (_, rest) = iri.split_once("://").filter(|(scheme, _)| matches!(*scheme, "http" | "https"))?;
    let (host, term) = rest.split_once('/').unwrap_or((rest, ""));
    let host = host.strip_prefix("www.").unwrap_or(host);
    host.eq_ignore_ascii_case("schema.org").then_some(term)
}

/// Whether a JSON-LD `@context` with this address is schema.org's.
pub fn is_schema_context(address: &str) -> bool {
    let address = address.trim();
    schema_term(address).is_some() || address.trim_matches('/') == "schema.org"
}

/// Whether two IRIs name one class. Pages are careless about the case of schema.org's.
pub fn is_same_class(left: &str, right: &str) -> bool {
    match (schema_term(left), schema_term(right)) {
        (Some(left), Some(right)) => left.eq_ignore_ascii_case(right),
        _ => left == right,
    }
}

/// Whether `name` is an IRI with a scheme, rather than a term.
pub(super) fn is_absolute(name: &str) -> bool {
    name.contains("://") || name.starts_with("urn:") || name.starts_with("tag:")
}
