//! What follows from one fact and the ontology, with no store.
//!
//! The reasoner is asked once about each kind of fact, with placeholders for the terms that the
//! ontology does not mention. So memory is bounded by the ontology, and no rule is written twice.

use oxigraph::model::{Literal, NamedNode, NamedOrBlankNode, Term, Triple};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::rdf::ontology::Ontology;
use crate::rdf::reason::Reasoner;

pub struct StreamReasoner {
    reasoner: Reasoner,
    mentioned: FxHashSet<Term>,
    /// Each kind of fact, with what follows from it.
    known: FxHashMap<Triple, Vec<Triple>>,
}

impl StreamReasoner {
    pub fn new(ontology: &Ontology) -> Result<Self> {
        // Users' rules are left out: they may look at values, for which a placeholder will not do.
        let mut reasoner = ontology.reasoner(&[])?;
        reasoner.take_changes();
        let mentioned = ontology
            .axioms()
            .flat_map(|axiom| [axiom.subject.clone().into(), axiom.object.clone()])
            .collect();
        Ok(Self { reasoner, mentioned, known: FxHashMap::default() })
    }

    pub fn of(&mut self, fact: &Triple) -> Result<impl Iterator<Item = Triple>> {
        let subject = Term::from(fact.subject.clone());
        let placeholder = |term: &Term, name: &str| match term {
            _ if self.mentioned.contains(term) => term.clone(),
            Term::Literal(literal) if literal.language().is_none() => {
                Literal::new_typed_literal(format!("urn:ontoscrape:{name}"), literal.datatype()).into()
            }
            Term::Literal(_) => Literal::from(format!("urn:ontoscrape:{name}")).into(),
            _ => NamedNode::new_unchecked(format!("urn:ontoscrape:{name}")).into(),
        };
        let placeholders = [
            placeholder(&subject, "subject"),
            placeholder(&fact.object, if fact.object == subject { "subject" } else { "object" }),
        ];
        let kind = Triple::new(
            resource(placeholders[0].clone()).unwrap_or(fact.subject.clone()),
            fact.predicate.clone(),
            placeholders[1].clone(),
        );
        if !self.known.contains_key(&kind) {
            let follows = self.ask(kind.clone())?;
            self.known.insert(kind.clone(), follows);
        }
        let actual = move |term: Term| match placeholders.iter().position(|placeholder| *placeholder == term)
        {
            Some(0) => subject.clone(),
            Some(_) => fact.object.clone(),
            None => term,
        };
        let follows = self.known[&kind].iter().cloned();
        Ok(follows.filter_map(move |triple| {
            Some(Triple::new(
                resource(actual(triple.subject.into()))?,
                triple.predicate,
                actual(triple.object),
            ))
        }))
    }

    fn ask(&mut self, kind: Triple) -> Result<Vec<Triple>> {
        let fact = self.reasoner.intern(kind.as_ref());
        self.reasoner.assert(&[fact])?;
        let added = self.reasoner.take_changes().added;
        if added.contains(&fact) {
            self.reasoner.retract(&[fact])?;
            self.reasoner.take_changes();
        }
        // A blank node of the ontology means nothing outside its file.
        let follows = added.into_iter().map(|fact| self.reasoner.triple(fact));
        let mut follows: Vec<Triple> = follows
            .filter(|triple| !triple.subject.is_blank_node() && !triple.object.is_blank_node())
            .collect();
        follows.sort_by_cached_key(Triple::to_string);
        Ok(follows)
    }
}

fn resource(term: Term) -> Option<NamedOrBlankNode> {
    term.try_into().ok()
}
