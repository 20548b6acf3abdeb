//! Dictionary encoding of RDF terms as integers, with fixed ids for the terms that the reasoner uses.

use indexmap::IndexSet;
use oxigraph::model::{
    LiteralRef, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, Term, TermRef, Triple, TripleRef,
};
use rustc_hash::FxBuildHasher;

use crate::base::value;
use crate::base::vocab::{OWL, RDF, RDFS};

/// A term of one [`Reasoner`](super::Reasoner). Its order says nothing about the term.
///
/// The top two bits give the kind of term, so that joins need not look it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

/// Subject, predicate and object.
pub type Fact = [TermId; 3];

/// A fact in which [`ANY`] may stand for terms.
pub type Pattern = [TermId; 3];

/// Matches every term in a pattern, and is the value of an unbound variable.
pub const ANY: TermId = TermId(u32::MAX);

const KIND: u32 = 0b11 << 30;
const IRI: u32 = 0;
const BLANK: u32 = 0b01 << 30;
const LITERAL: u32 = 0b10 << 30;
const VARIABLE: u32 = 0b11 << 30;

impl TermId {
    pub(super) const fn variable(number: usize) -> Self {
        Self(VARIABLE | number as u32)
    }

    pub(super) fn as_variable(self) -> Option<usize> {
        self.is_variable().then(|| self.index())
    }

    pub(super) fn is_variable(self) -> bool {
        self.0 & KIND == VARIABLE
    }

    pub(super) fn is_iri(self) -> bool {
        self.0 & KIND == IRI
    }

    pub(super) fn is_blank(self) -> bool {
        self.0 & KIND == BLANK
    }

    pub(super) fn is_literal(self) -> bool {
        self.0 & KIND == LITERAL
    }

    pub(super) fn is_resource(self) -> bool {
        self.is_iri() || self.is_blank()
    }

    fn index(self) -> usize {
        (self.0 & !KIND) as usize
    }
}

/// Declares a constant for each term, and `VOCABULARY`, which interns the terms in the same order.
macro_rules! fixed_terms {
    ($($id:literal: $constant:ident = $name:literal,)*) => {
        $(pub const $constant: TermId = TermId($id);)*
        const VOCABULARY: &[&str] = &[$($name),*];
    };
}

fixed_terms! {
    0: TYPE = "rdf:type",
    1: FIRST = "rdf:first",
    2: REST = "rdf:rest",
    3: NIL = "rdf:nil",
    4: SUB_CLASS_OF = "rdfs:subClassOf",
    5: SUB_PROPERTY_OF = "rdfs:subPropertyOf",
    6: DOMAIN = "rdfs:domain",
    7: RANGE = "rdfs:range",
    8: SAME_AS = "owl:sameAs",
    9: THING = "owl:Thing",
    10: EQUIVALENT_CLASS = "owl:equivalentClass",
    11: EQUIVALENT_PROPERTY = "owl:equivalentProperty",
    12: INVERSE_OF = "owl:inverseOf",
}

const PREFIXES: [(&str, &str); 3] = [("rdf:", RDF), ("rdfs:", RDFS), ("owl:", OWL)];

/// The name of an RDF, RDFS or OWL term without its namespace.
pub fn built_in_name(iri: NamedNodeRef<'_>) -> Option<&str> {
    PREFIXES.iter().find_map(|(_, namespace)| iri.as_str().strip_prefix(namespace))
}

/// The dictionary between terms and their numbers.
pub struct Terms(IndexSet<Term, FxBuildHasher>);

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self(IndexSet::default());
        for name in VOCABULARY {
            terms.built_in(name);
        }
        terms
    }

    /// Interns a name such as `owl:hasKey`.
    pub fn built_in(&mut self, name: &str) -> TermId {
        let iri = PREFIXES
            .iter()
            .find_map(|(prefix, namespace)| Some([namespace, name.strip_prefix(prefix)?].concat()))
            .expect("built-in names have a built-in prefix");
        self.intern(NamedNode::new_unchecked(iri))
    }

    pub fn intern(&mut self, term: impl Into<Term>) -> TermId {
        let term = term.into();
        let kind = match term {
            Term::NamedNode(_) => IRI,
            Term::BlankNode(_) => BLANK,
            Term::Literal(_) => LITERAL,
        };
        let (index, _) = self.0.insert_full(term);
        assert!(index < !KIND as usize, "more than a billion terms in memory");
        TermId(kind | index as u32)
    }

    pub fn intern_triple(&mut self, triple: Triple) -> Fact {
        [self.intern(triple.subject), self.intern(triple.predicate), self.intern(triple.object)]
    }

    pub fn get(&self, id: TermId) -> TermRef<'_> {
        self.0[id.index()].as_ref()
    }

    pub fn iri(&self, id: TermId) -> Option<NamedNodeRef<'_>> {
        match id.is_iri().then(|| self.get(id))? {
            TermRef::NamedNode(iri) => Some(iri),
            _ => None,
        }
    }

    pub fn literal(&self, id: TermId) -> Option<LiteralRef<'_>> {
        match id.is_literal().then(|| self.get(id))? {
            TermRef::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn resource(&self, id: TermId) -> Option<NamedOrBlankNodeRef<'_>> {
        match self.get(id) {
            TermRef::NamedNode(iri) => Some(iri.into()),
            TermRef::BlankNode(node) => Some(node.into()),
            TermRef::Literal(_) => None,
        }
    }

    /// The term as an IRI, if it is a datatype whose values can be validated.
    pub fn datatype(&self, id: TermId) -> Option<NamedNodeRef<'_>> {
        self.iri(id).filter(|&iri| value::is_datatype(iri))
    }

    /// The fact as a triple, if RDF allows it.
    pub fn triple(&self, [subject, predicate, object]: Fact) -> Option<TripleRef<'_>> {
        Some(TripleRef::new(self.resource(subject)?, self.iri(predicate)?, self.get(object)))
    }

    /// The term in N-Triples, which orders terms the same way in every session.
    pub fn text(&self, id: TermId) -> String {
        self.get(id).to_string()
    }

    pub fn fact_text(&self, fact: Fact) -> [String; 3] {
        fact.map(|term| self.text(term))
    }
}
