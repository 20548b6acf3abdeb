//! Namespace prefixes: expands prefixed names to IRIs, and prints terms in Turtle syntax.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{BlankNode, LiteralRef, NamedNode, NamedOrBlankNode, TermRef, TripleRef};
use serde::{Deserialize, Serialize};

use crate::base::hint::printable;
use crate::base::value::is_digits;
use crate::base::vocab::{OWL, PROV, RDF, RDFS, XSD};

const WELL_KNOWN: &[(&str, &str)] = &[
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("dcat", "http://www.w3.org/ns/dcat#"),
    ("dcterms", "http://purl.org/dc/terms/"),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"),
    ("gr", "http://purl.org/goodrelations/v1#"),
    ("og", "http://ogp.me/ns#"),
    ("owl", OWL),
    ("prov", PROV),
    ("rdf", RDF),
    ("rdfs", RDFS),
    ("schema", "https://schema.org/"),
    ("skos", "http://www.w3.org/2004/02/skos/core#"),
    ("void", "http://rdfs.org/ns/void#"),
    ("xsd", XSD),
];

/// Prefixes and the namespaces they stand for, in alphabetical order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Prefixes {
    namespaces: BTreeMap<String, String>,
    /// Prefixes that are left out because mappings bind them to different namespaces.
    #[serde(skip)]
    ambiguous: BTreeSet<String>,
}

impl Prefixes {
    /// The prefixes that need no declaration: `rdf`, `owl`, `xsd`, `schema` and the like.
    pub fn well_known() -> Self {
        WELL_KNOWN.iter().copied().collect()
    }

    /// Declares a prefix, in place of any earlier one of that name.
    pub fn insert(&mut self, prefix: &str, namespace: &str) {
        self.namespaces.insert(prefix.to_owned(), namespace.to_owned());
    }

    /// Adds every prefix of `other`, which wins where both have one.
    pub fn extend(&mut self, other: &Self) {
        self.namespaces.extend(other.namespaces.clone());
    }

    /// Adds several sets of equal priority. A prefix on which they disagree is removed and marked
    /// ambiguous.
    pub(crate) fn extend_with_agreed<'a>(&mut self, sets: impl Iterator<Item = &'a Self>) {
        for (prefix, namespaces) in sets.flat_map(Self::iter).into_group_map() {
            if namespaces.iter().all_equal() {
                self.insert(prefix, namespaces[0]);
            } else {
                self.namespaces.remove(prefix);
                self.ambiguous.insert(prefix.to_owned());
            }
        }
    }

    pub(crate) fn is_ambiguous(&self, prefix: &str) -> bool {
        self.ambiguous.contains(prefix)
    }

    /// The namespace of a prefix.
    pub fn get(&self, prefix: &str) -> Option<&str> {
        self.namespaces.get(prefix).map(String::as_str)
    }

    /// Each prefix with its namespace.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.namespaces.iter().map(|(p, n)| (p.as_str(), n.as_str()))
    }

    /// The IRI that a name such as `golf:name` stands for, if its prefix is known.
    pub fn expand(&self, name: &str) -> Option<String> {
        let (prefix, local) = name.split_once(':')?;
        Some([self.get(prefix)?, local].concat())
    }

    /// The resource that a prefixed name, an IRI or a blank node's label stands for.
    pub(crate) fn resource(&self, text: &str) -> Option<NamedOrBlankNode> {
        match text.strip_prefix("_:") {
            Some(label) => BlankNode::new(label).ok().map(Into::into),
            None => NamedNode::new(self.expand(text).as_deref().unwrap_or(text.trim_matches(['<', '>'])))
                .ok()
                .map(Into::into),
        }
    }

    /// The prefixes that a store must save: all but the well-known ones.
    pub(crate) fn without_well_known(&self) -> Self {
        let mut own = self.clone();
        own.namespaces.retain(|prefix, namespace| !WELL_KNOWN.contains(&(prefix, namespace)));
        own
    }

    /// The IRI as a Turtle prefixed name, if it has one that needs no backslash.
    pub fn shorten(&self, iri: &str) -> Option<String> {
        let (prefix, local) = self.split(iri)?;
        Some([prefix, ":", local].concat())
    }

    /// The prefix and the local part of what [`Self::shorten`] gives. The longest namespace wins.
    pub fn split<'a>(&'a self, iri: &'a str) -> Option<(&'a str, &'a str)> {
        self.iter()
            .filter_map(|(prefix, namespace)| Some((prefix, iri.strip_prefix(namespace)?)))
            .filter(|(prefix, local)| is_local_name(local) && is_prefix(prefix))
            .min_by_key(|(_, local)| local.len())
    }

    /// A term for messages and tables. It is like [`Self::turtle`], but numbers never have quotes.
    pub fn show(&self, term: TermRef<'_>) -> String {
        match term {
            TermRef::Literal(literal) if is_number(literal) => literal.value().to_owned(),
            _ => self.turtle(term),
        }
    }

    /// A triple for a message.
    pub fn show_triple(&self, triple: TripleRef<'_>) -> String {
        let predicate =
            if triple.predicate == rdf::TYPE { "a".to_owned() } else { self.show(triple.predicate.into()) };
        format!("{} {predicate} {}", self.show(triple.subject.into()), self.show(triple.object))
    }

    /// A term as Turtle. It never holds a control character.
    pub fn turtle(&self, term: TermRef<'_>) -> String {
        let shown = match term {
            TermRef::NamedNode(node) => {
                self.shorten(node.as_str()).unwrap_or_else(|| ["<", node.as_str(), ">"].concat())
            }
            TermRef::BlankNode(node) => node.to_string(),
            TermRef::Literal(literal) if is_bare(literal) => literal.value().to_owned(),
            TermRef::Literal(literal)
                if literal.language().is_some() || literal.datatype() == xsd::STRING =>
            {
                literal.to_string()
            }
            TermRef::Literal(literal) => format!(
                "{}^^{}",
                LiteralRef::new_simple_literal(literal.value()),
                self.turtle(literal.datatype().into())
            ),
        };
        printable(shown)
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Prefixes {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        let owned = pairs.into_iter().map(|(p, n)| (p.to_owned(), n.to_owned()));
        Self { namespaces: owned.collect(), ambiguous: BTreeSet::new() }
    }
}

/// Whether the literal has a numeric type and reads as a number.
pub(crate) fn is_number(literal: LiteralRef<'_>) -> bool {
    matches!(literal.datatype(), xsd::INTEGER | xsd::DECIMAL | xsd::DOUBLE | xsd::FLOAT)
        && literal.value().parse::<f64>().is_ok()
}

/// Whether Turtle parses the literal's text, without quotes, as the same literal.
fn is_bare(literal: LiteralRef<'_>) -> bool {
    let value = literal.value();
    let unsigned = value.strip_prefix('-').unwrap_or(value);
    match literal.datatype() {
        xsd::BOOLEAN => matches!(value, "true" | "false"),
        xsd::INTEGER => is_digits(unsigned),
        xsd::DECIMAL => {
            unsigned.split_once('.').is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction))
        }
        _ => false,
    }
}

/// Whether a name may begin with this character, in both Turtle and XML.
pub(crate) fn is_name_start(c: char) -> bool {
    matches!(c, 'A'..='Z' | 'a'..='z' | '_' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}'
        | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

/// Whether a name may hold this character, in both Turtle and XML.
pub(crate) fn is_name_char(c: char) -> bool {
    is_name_start(c) || matches!(c, '0'..='9' | '-' | '.' | '·' | '\u{300}'..='\u{36F}' | '‿' | '⁀')
}

fn is_prefix(prefix: &str) -> bool {
    prefix.is_empty()
        || prefix.starts_with(|c| is_name_start(c) && c != '_')
            && prefix.chars().all(is_name_char)
            && !prefix.ends_with('.')
}

fn is_local_name(local: &str) -> bool {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    local.starts_with(|c: char| is_name_start(c) || c.is_ascii_digit() || c == '%')
        && local.chars().all(|c| is_name_char(c) || c == '%')
        && local.split('%').skip(1).all(is_escape)
        && !local.ends_with('.')
}

#[cfg(test)]
mod tests {
    use oxigraph::model::Term;

    use super::*;

    fn prefixes() -> Prefixes {
        let mut prefixes = Prefixes::well_known();
        prefixes.insert("s", "http://shop.test/");
        prefixes.insert("item", "http://shop.test/item-");
        prefixes.insert("not valid", "http://other.test/");
        prefixes
    }

    #[test]
    fn shortens_only_to_valid_names_that_expand_back() {
        for (iri, short) in [
            ("http://shop.test/mug", Some("s:mug")),
            ("http://shop.test/item-7", Some("item:7")),
            ("http://shop.test/pâté%20jar", Some("s:pâté%20jar")),
            ("http://shop.test/Co.", None),
            ("http://shop.test/a/b", None),
            ("http://shop.test/-a", None),
            ("http://shop.test/5%", None),
            ("http://other.test/a", None),
        ] {
            assert_eq!(prefixes().shorten(iri).as_deref(), short);
            if let Some(short) = short {
                assert_eq!(prefixes().expand(short).as_deref(), Some(iri));
            }
        }
    }

    #[test]
    fn shows_terms_without_control_characters() {
        let typed = |value, datatype| Term::from(LiteralRef::new_typed_literal(value, datatype));
        for (term, shown) in [
            (typed("-7", xsd::INTEGER), "-7"),
            (typed("12", xsd::DECIMAL), "12"),
            (typed("4.5", xsd::DECIMAL), "4.5"),
            (typed("many", xsd::INTEGER), r#""many"^^xsd:integer"#),
            (typed("1987", xsd::G_YEAR), r#""1987"^^xsd:gYear"#),
            (typed("\u{1b}[2J\u{9b}\u{202e}\n", xsd::STRING), r#""\u001B[2J\u009B\u202E\n""#),
        ] {
            assert_eq!(prefixes().show(term.as_ref()), shown);
        }
    }
}
