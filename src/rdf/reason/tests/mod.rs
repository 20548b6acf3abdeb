//! Tests of the reasoner over a real store, which is written the way a knowledge base writes it.

mod checks;
mod corpus;
mod incremental;
mod inference;
mod rules;

use std::collections::BTreeSet;

use itertools::Itertools;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::{GraphName, GraphNameRef, NamedNode, Term, Triple};
use oxigraph::store::Store;

use super::{Fact, Reasoner, Result, Rules};
use crate::base::vocab::PROVENANCE;
use crate::rdf::index::Index;

const PREFIXES: [(&str, &str); 5] = [
    ("", "http://e.test/"),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
];

/// The text after the usual prefixes, which share its first line.
fn with_prefixes(text: &str) -> String {
    PREFIXES.iter().map(|(prefix, iri)| format!("PREFIX {prefix}: <{iri}> ")).join("") + text
}

fn parse(bytes: &[u8], format: RdfFormat) -> Vec<Triple> {
    let parser = RdfParser::from_format(format).with_base_iri("http://e.test/").unwrap();
    let triples = parser.for_slice(bytes).map(|quad| {
        let mut triple = Triple::from(quad.unwrap());
        if let Term::Literal(literal) = triple.object {
            triple.object = crate::base::value::canonical(literal).into();
        }
        triple
    });
    triples.collect()
}

fn turtle(text: &str) -> Vec<Triple> {
    parse(with_prefixes(text).as_bytes(), RdfFormat::Turtle)
}

fn rules(text: &str) -> std::result::Result<Rules, String> {
    Rules::parse(&with_prefixes(text), "test.rq", "http://e.test/")
}

/// The text with IRIs abbreviated.
fn short(text: impl ToString) -> String {
    let abbreviate =
        |text: String, (prefix, iri): &(&str, &str)| text.replace(&format!("<{iri}"), &format!("{prefix}:"));
    PREFIXES.iter().fold(text.to_string(), abbreviate).replace('>', "")
}

/// A store, and a session of the reasoner over it.
struct Fixture {
    store: Store,
    reasoner: Reasoner,
    rules: Vec<Rules>,
}

impl Fixture {
    fn new() -> Self {
        let (store, reasoner) = (Store::new().unwrap(), Reasoner::new(&Index::default(), &[]).unwrap());
        Self { store, reasoner, rules: Vec::new() }
    }

    fn of(text: &str) -> Self {
        let mut kb = Self::new();
        kb.state("main", &turtle(text)).unwrap();
        kb
    }

    /// Replaces what a named graph states.
    fn state(&mut self, graph: &str, triples: &[Triple]) -> Result<()> {
        let graph = NamedNode::new_unchecked(format!("urn:{graph}"));
        let old = self.triples(graph.as_ref().into());
        self.store.clear_graph(&graph)?;
        self.store.extend(triples.iter().map(|triple| triple.clone().in_graph(graph.clone())))?;
        let is_stated = |it: &Triple| {
            let mut quads = self.store.quads_for_pattern(
                Some(it.subject.as_ref()),
                Some(it.predicate.as_ref()),
                Some(it.object.as_ref()),
                None,
            );
            quads.any(
                |quad| matches!(quad.unwrap().graph_name, GraphName::NamedNode(name) if name != PROVENANCE),
            )
        };
        let gone = old.into_iter().filter(|triple| !is_stated(triple)).collect_vec();
        let gone = self.intern(gone);
        let new = self.intern(triples.iter().cloned());
        self.reasoner.retract(&gone)?;
        self.reasoner.assert(&new)
    }

    fn set_rules(&mut self, rules: Vec<Rules>) -> Result<()> {
        self.rules = rules;
        self.reasoner.set_rules(&self.rules)
    }

    /// Writes the changes, and asserts that each really changes the store.
    fn write(&mut self) {
        let changes = self.reasoner.take_changes();
        for (facts, added) in [(changes.added, true), (changes.removed, false)] {
            for fact in facts {
                let quad = &self.reasoner.triple(fact).in_graph(GraphNameRef::DefaultGraph);
                assert_ne!(self.store.contains(quad).unwrap(), added, "{quad}");
                if added { self.store.insert(quad) } else { self.store.remove(quad) }.unwrap();
            }
        }
    }

    fn restart(&mut self) {
        self.write();
        let index = Index::of(self.store.iter().map(|quad| Ok(quad?))).unwrap();
        self.reasoner = Reasoner::new(&index, &self.rules).unwrap();
    }

    fn closure(&mut self) -> Vec<Triple> {
        self.write();
        self.triples(GraphNameRef::DefaultGraph)
    }

    fn closure_text(&mut self) -> BTreeSet<String> {
        self.closure().iter().map(short).collect()
    }

    fn holds(&mut self, text: &str) -> bool {
        let closure = self.closure();
        turtle(text).iter().all(|triple| closure.contains(triple))
    }

    fn triples(&self, graph: GraphNameRef<'_>) -> Vec<Triple> {
        let quads = self.store.quads_for_pattern(None, None, None, Some(graph));
        quads.map(|quad| quad.unwrap().into()).collect()
    }

    fn intern(&mut self, triples: impl IntoIterator<Item = Triple>) -> Vec<Fact> {
        triples.into_iter().map(|triple| self.reasoner.intern(triple.as_ref())).collect()
    }

    fn texts(&self, facts: &[Fact]) -> Vec<String> {
        facts.iter().map(|&fact| short(self.reasoner.triple(fact))).collect()
    }
}
