//! The prefixes that pages use without declaring them.

pub use crate::base::schema_org::{SCHEMA, is_schema_context, schema_term};
use crate::base::vocab::{OWL, PROV, RDF, RDFS, XSD};

pub const RDFA: &str = "http://www.w3.org/ns/rdfa#";
pub const XHTML: &str = "http://www.w3.org/1999/xhtml/vocab#";

/// The common prefixes of RDFa's initial context.
pub const PREFIXES: [(&str, &str); 39] = [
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
    ("as", "https://www.w3.org/ns/activitystreams#"),
    ("cc", "http://creativecommons.org/ns#"),
    ("ctag", "http://commontag.org/ns#"),
    ("dc11", "http://purl.org/dc/elements/1.1/"),
    ("grddl", "http://www.w3.org/2003/g/data-view#"),
    ("ical", "http://www.w3.org/2002/12/cal/icaltzd#"),
    ("ma", "http://www.w3.org/ns/ma-ont#"),
    ("oa", "http://www.w3.org/ns/oa#"),
    ("og", "http://ogp.me/ns#"),
    ("org", "http://www.w3.org/ns/org#"),
    ("prov", PROV),
    ("rdfa", RDFA),
    ("rev", "http://purl.org/stuff/rev#"),
    ("qb", "http://purl.org/linked-data/cube#"),
    ("rr", "http://www.w3.org/ns/r2rml#"),
    ("sd", "http://www.w3.org/ns/sparql-service-description#"),
    ("csvw", "http://www.w3.org/ns/csvw#"),
    ("rif", "http://www.w3.org/2007/rif#"),
    ("sioc", "http://rdfs.org/sioc/ns#"),
    ("skosxl", "http://www.w3.org/2008/05/skos-xl#"),
    ("v", "http://rdf.data-vocabulary.org/#"),
    ("vcard", "http://www.w3.org/2006/vcard/ns#"),
    ("void", "http://rdfs.org/ns/void#"),
    ("wdr", "http://www.w3.org/2007/05/powder#"),
    ("wdrs", "http://www.w3.org/2007/05/powder-s#"),
    ("xhv", XHTML),
    ("xml", "http://www.w3.org/XML/1998/namespace"),
];

/// The namespace of one of the common prefixes.
pub fn namespace(prefix: &str) -> Option<&'static str> {
    PREFIXES.iter().find(|(known, _)| *known == prefix).map(|(_, namespace)| *namespace)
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
