//! The reasoner's view of the dictionary, in which reading a term cannot fail.

use oxigraph::model::{NamedNode, NamedNodeRef, Term, TermRef, Triple, TripleRef};

use super::Result;
use crate::base::value;
use crate::base::vocab::{OWL, RDF, RDFS};
pub use crate::rdf::index::fixed::*;
use crate::rdf::index::{self, Decoded, Dictionary, Index};
pub use crate::rdf::index::{ANY, Fact, TermId};

/// A fact in which [`ANY`] may stand for terms.
pub type Pattern = [TermId; 3];

const CHECKED: &str = "the terms were checked at the start";

const PREFIXES: [(&str, &str); 3] = [("rdf:", RDF), ("rdfs:", RDFS), ("owl:", OWL)];

/// The name of an RDF, RDFS or OWL term without its namespace.
pub fn built_in_name(iri: NamedNodeRef<'_>) -> Option<&str> {
    PREFIXES.iter().find_map(|(_, namespace)| iri.as_str().strip_prefix(namespace))
}

pub struct Terms(pub index::Terms);

impl Default for Terms {
    fn default() -> Self {
        Self(index::Terms::new(Index::default()))
    }
}

impl Terms {
    pub fn new(index: &Index) -> Result<Self> {
        index.check_terms()?;
        Ok(Self(index::Terms::new(index.clone())))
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
        self.0.intern_value(term.into()).expect(CHECKED)
    }

    pub fn intern_triple(&mut self, triple: TripleRef<'_>) -> Fact {
        self.0.intern_triple(triple).and_then(|fact| self.0.in_base_type(fact)).expect(CHECKED)
    }

    pub fn get(&self, id: TermId) -> Decoded<'_> {
        self.0.get(id).expect(CHECKED)
    }

    pub fn iri(&self, id: TermId) -> Option<NamedNodeRef<'_>> {
        match id.is_iri().then(|| self.get(id))? {
            Decoded::Stored(TermRef::NamedNode(iri)) => Some(iri),
            _ => None,
        }
    }

    pub fn literal(&self, id: TermId) -> Option<Decoded<'_>> {
        id.is_literal().then(|| self.get(id))
    }

    /// The term, and the other literals that have its value.
    pub fn with_equal_values(&self, id: TermId) -> impl Iterator<Item = TermId> + use<> {
        let others = if id.is_literal() { self.0.equal_values(id).expect(CHECKED) } else { Vec::new() };
        std::iter::once(id).chain(others.into_iter().filter(|other| !other.is_subtyped()))
    }

    /// The term as an IRI, if it is a datatype whose values can be validated.
    pub fn datatype(&self, id: TermId) -> Option<NamedNodeRef<'_>> {
        self.iri(id).filter(|&iri| value::is_datatype(iri))
    }

    /// The fact as a triple, if RDF allows it.
    pub fn triple(&self, fact: Fact) -> Option<Triple> {
        self.0.triple(fact).expect(CHECKED)
    }

    /// The term in N-Triples, which orders terms the same way in every session.
    pub fn text(&self, id: TermId) -> String {
        self.get(id).as_ref().to_string()
    }

    pub fn fact_text(&self, fact: Fact) -> [String; 3] {
        fact.map(|term| self.text(term))
    }
}
