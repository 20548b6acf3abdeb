//! Looks up an ontology's classes, properties and ranges, for checking a mapping.

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::vocab::{rdf, rdfs, xsd};
use oxigraph::model::{NamedOrBlankNode, Term, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::prefixes::Prefixes;
use crate::base::value::Datatype;
use crate::base::vocab::{OWL, RDF, RDFS, XSD, owl};
use crate::base::{hint, iri};

/// One kind of value that a property takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Range {
    /// A resource.
    Iri,
    /// Any text, with or without a language.
    Text,
    /// Text with a language.
    Tagged,
    /// An XSD datatype.
    Datatype(Datatype),
    /// Any other datatype, such as one that the ontology defines.
    Other(String),
}

/// An index of an ontology's triples. RDF, RDFS, OWL and schema.org predicates are keyed by local name.
#[derive(Debug, Default)]
pub struct Vocabulary<'a> {
    objects: FxHashMap<(&'a str, &'a str), Vec<&'a str>>,
    mentioned: FxHashSet<&'a str>,
    namespaces: FxHashSet<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(triples: impl Iterator<Item = &'a Triple>) -> Self {
        let mut vocabulary = Self::default();
        let mut described = FxHashSet::default();
        for triple in triples {
            let subject = match &triple.subject {
                NamedOrBlankNode::NamedNode(node) => node.as_str(),
                NamedOrBlankNode::BlankNode(node) => node.as_str(),
            };
            let predicate = triple.predicate.as_str();
            vocabulary.mentioned.extend([subject, predicate]);
            if triple.predicate != rdf::TYPE {
                described.insert(subject);
            }
            let object = match &triple.object {
                Term::NamedNode(node) => node.as_str(),
                Term::BlankNode(node) => node.as_str(),
                Term::Literal(_) => continue,
            };
            vocabulary.mentioned.insert(object);
            if is_built_in(predicate) || schema_name(predicate).is_some() {
                let relation = iri::local_name(predicate);
                vocabulary.objects.entry((subject, relation)).or_default().push(object);
                if matches!(relation, "inverseOf" | "disjointWith" | "equivalentClass" | "equivalentProperty")
                {
                    vocabulary.objects.entry((object, relation)).or_default().push(subject);
                }
            }
        }
        vocabulary.namespaces = vocabulary.defined_namespaces(&described);
        vocabulary
    }

    /// The namespaces that the ontology defines. Merely declaring a term from a well-known namespace does
    /// not count, because ontologies declare the terms that they reuse.
    fn defined_namespaces(&self, described: &FxHashSet<&str>) -> FxHashSet<&'a str> {
        let terms = self.objects.keys().map(|&(term, _)| term).unique();
        let terms: Vec<&str> = terms.filter(|term| self.is_class(term) || self.is_property(term)).collect();
        let main = terms
            .iter()
            .map(|term| iri::namespace(term))
            .counts()
            .into_iter()
            .max_by_key(|&(name, count)| (count, name));
        let well_known = Prefixes::well_known();
        let defines = |term: &&str| {
            let namespace = iri::namespace(term);
            let borrowed =
                !described.contains(term) && well_known.iter().any(|(_, known)| known == namespace);
            !is_built_in(term) && (!borrowed || main.is_some_and(|(main, _)| main == namespace))
        };
        terms.into_iter().filter(defines).map(iri::namespace).collect()
    }

    /// Whether the ontology never mentions the term, though it defines terms in that namespace.
    pub fn is_unknown(&self, term: &str) -> bool {
        !self.mentioned.contains(term) && self.namespaces.contains(iri::namespace(term))
    }

    /// The known term that an unknown one is probably a misspelling of.
    pub fn nearest(&self, term: &str) -> Option<String> {
        let namespace = iri::namespace(term);
        let names = self.mentioned.iter().filter_map(|known| known.strip_prefix(namespace));
        hint::nearest(iri::local_name(term), names).map(|name| format!("{namespace}{name}"))
    }

    /// Whether the term is declared or used as a class.
    pub fn is_class(&self, term: &str) -> bool {
        self.has_type(term, |name| name == "Class") || !self.get(term, "subClassOf").is_empty()
    }

    /// Whether the term is declared or used as a property.
    pub fn is_property(&self, term: &str) -> bool {
        self.has_type(term, |name| name.ends_with("Property"))
            || ["range", "domain", "subPropertyOf"]
                .iter()
                .any(|relation| !self.get(term, relation).is_empty())
    }

    /// The kinds of value that a property takes, and whether that is required or only recommended.
    pub fn ranges(&self, property: &'a str) -> (Vec<Range>, bool) {
        if is_built_in(property) {
            return match iri::local_name(property) {
                "label" | "comment" | "versionInfo" => (vec![Range::Text], false),
                "value" | "object" | "first" | "deprecated" => (vec![], true),
                _ => (vec![Range::Iri], true),
            };
        }
        let family = self.closure(property, ["subPropertyOf", "equivalentProperty"]);
        for (relation, binding) in [("range", true), ("rangeIncludes", false)] {
            for &member in &family {
                let mut ranges = Vec::new();
                for class in self.get(member, relation).iter().flat_map(|class| self.alternatives(class)) {
                    ranges.extend(self.range_of(class).filter(|range| !ranges.contains(range)));
                }
                if !ranges.is_empty() {
                    return (ranges, binding);
                }
            }
        }
        let links = |&member: &&str| {
            self.has_type(member, |name| {
                matches!(name, "ObjectProperty" | "TransitiveProperty" | "SymmetricProperty")
            }) || !self.get(member, "inverseOf").is_empty()
        };
        if family.iter().any(links) {
            (vec![Range::Iri], true)
        } else if self.has_type(property, |name| name == "DatatypeProperty") {
            (vec![Range::Text], true)
        } else {
            (vec![], false)
        }
    }

    /// A class that the property's `domain` or `range` demands, and that is disjoint with `class`.
    pub fn conflicting_class(&self, property: &'a str, relation: &'a str, class: &'a str) -> Option<&'a str> {
        let above = |class| self.closure(class, ["subClassOf", "equivalentClass"]);
        let excluded: FxHashSet<&str> =
            above(class).into_iter().flat_map(|class| self.disjoint_with(class)).collect();
        let family = self.closure(property, ["subPropertyOf", "equivalentProperty"]);
        let mut demands = family.into_iter().flat_map(|member| self.get(member, relation)).copied();
        demands.find(|demand| above(demand).iter().any(|class| excluded.contains(class)))
    }

    fn disjoint_with(&self, class: &'a str) -> Vec<&'a str> {
        let mut others = self.get(class, "disjointWith").to_vec();
        for &(group, _) in self.objects.keys().filter(|&&(_, relation)| relation == "members") {
            let members: Vec<&str> =
                self.get(group, "members").iter().flat_map(|list| self.list(list)).collect();
            if members.contains(&class) && self.has_type(group, |name| name == "AllDisjointClasses") {
                others.extend(members.into_iter().filter(|member| *member != class));
            }
        }
        others
    }

    fn range_of(&self, class: &'a str) -> Option<Range> {
        let schema_type = match schema_name(class).unwrap_or_default() {
            "Text" | "CssSelectorType" | "XPathType" | "Distance" | "Energy" | "Mass" => {
                return Some(Range::Text);
            }
            "Number" => Some(Datatype::Decimal),
            "Integer" => Some(Datatype::Integer),
            "Float" => Some(Datatype::Double),
            "Boolean" => Some(Datatype::Boolean),
            "Date" => Some(Datatype::Date),
            "DateTime" => Some(Datatype::DateTime),
            "Time" => Some(Datatype::Time),
            "Duration" => Some(Datatype::Duration),
            _ => None,
        };
        let underlying =
            self.closure(class, ["onDatatype", "equivalentClass"]).into_iter().find_map(Datatype::from_iri);
        Some(match schema_type.or(underlying) {
            Some(datatype) => Range::Datatype(datatype),
            _ if class == rdfs::RESOURCE.as_str() => return None,
            _ if class == rdf::LANG_STRING.as_str() => Range::Tagged,
            _ if class == rdfs::LITERAL.as_str() || class.strip_prefix(RDF) == Some("PlainLiteral") => {
                Range::Text
            }
            _ if class == owl::REAL.as_str() || class == owl::RATIONAL.as_str() => {
                Range::Datatype(Datatype::Decimal)
            }
            _ if self.has_type(class, |name| name == "Datatype" || name == "DataRange")
                && !iri::is_valid(class) =>
            {
                Range::Text
            }
            _ if self.has_type(class, |name| name == "Datatype")
                || class.starts_with(XSD)
                || [rdf::HTML, rdf::XML_LITERAL, xsd::STRING].iter().any(|known| known.as_str() == class) =>
            {
                Range::Other(class.to_owned())
            }
            _ => Range::Iri,
        })
    }

    fn alternatives(&self, class: &'a str) -> Vec<&'a str> {
        self.get(class, "unionOf").first().map_or_else(|| vec![class], |list| self.list(list))
    }

    fn list(&self, head: &'a str) -> Vec<&'a str> {
        self.closure(head, ["rest"]).into_iter().flat_map(|cell| self.get(cell, "first")).copied().collect()
    }

    /// The reflexive transitive closure of the relations from a term, in breadth-first order.
    fn closure<const N: usize>(&self, term: &'a str, relations: [&'a str; N]) -> IndexSet<&'a str> {
        let mut found = IndexSet::from([term]);
        let mut next = 0;
        while let Some(&term) = found.get_index(next) {
            found.extend(relations.iter().flat_map(|relation| self.get(term, relation)));
            next += 1;
        }
        found
    }

    fn has_type(&self, term: &str, test: impl Fn(&str) -> bool) -> bool {
        self.get(term, "type").iter().any(|class| is_built_in(class) && test(iri::local_name(class)))
    }

    fn get<'s>(&'s self, subject: &'s str, relation: &'s str) -> &'s [&'a str] {
        let objects: &'s FxHashMap<(&'s str, &'s str), Vec<&'a str>> = &self.objects;
        objects.get(&(subject, relation)).map_or(&[], Vec::as_slice)
    }
}

/// Whether a triple shows its subject to be a class, a property, or another part of an axiom.
pub fn is_about_vocabulary(triple: &Triple) -> bool {
    const OF_INDIVIDUALS: [&str; 10] = [
        "label",
        "comment",
        "seeAlso",
        "isDefinedBy",
        "member",
        "sameAs",
        "differentFrom",
        "Thing",
        "NamedIndividual",
        "Resource",
    ];
    let term = match &triple.object {
        Term::NamedNode(class) if triple.predicate == rdf::TYPE => class.as_ref(),
        _ => triple.predicate.as_ref(),
    };
    let namespace = iri::namespace(term.as_str());
    let is_schema = namespace == RDFS || namespace == OWL;
    [rdf::PROPERTY, rdf::FIRST].contains(&term)
        || (is_schema && !OF_INDIVIDUALS.contains(&iri::local_name(term.as_str())))
}

/// Whether a term belongs to RDF, RDFS, OWL or XSD.
pub fn is_built_in(term: &str) -> bool {
    [RDF, RDFS, OWL, XSD].iter().any(|namespace| term.starts_with(namespace))
}

fn schema_name(term: &str) -> Option<&str> {
    term.strip_prefix("https://schema.org/").or_else(|| term.strip_prefix("http://schema.org/"))
}
