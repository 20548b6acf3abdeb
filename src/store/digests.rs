//! A digest of what each graph says about each subject, so that a refresh reads back only what differs.
//!
//! It is a cache: a graph that has no digests is read back whole.

use std::collections::HashMap;
use std::fmt::Write;

use itertools::Itertools;
use oxigraph::model::{NamedOrBlankNode, NamedOrBlankNodeRef, TermRef};
use rustc_hash::FxHashMap;

use crate::rdf::reason::{Fact, Reasoner};

pub const DIGESTS: &str = "digests.zst";
/// Reading back a graph with fewer facts is cheaper than keeping its digests.
const FEW: usize = 32;

/// For each graph, its subjects and their digests, with spaces between.
#[derive(Default)]
pub struct Digests(HashMap<String, String>);

/// A graph's new content against its old digests.
pub struct Comparison {
    pub digests: Option<String>,
    /// The subjects whose old facts may differ; none if that is unknown, or true of most.
    pub changed: Option<Vec<NamedOrBlankNode>>,
}

impl Digests {
    pub fn parse(text: &str) -> Self {
        let lines = text.lines().filter_map(|line| line.split_once(' '));
        Self(lines.map(|(graph, digests)| (graph.to_owned(), digests.to_owned())).collect())
    }

    pub fn to_text(&self) -> String {
        self.0.iter().flat_map(|(graph, digests)| [graph, " ", digests, "\n"]).collect()
    }

    pub fn set(&mut self, graph: String, digests: Option<String>) {
        match digests {
            Some(digests) => self.0.insert(graph, digests),
            None => self.0.remove(&graph),
        };
    }

    /// Compares sorted facts. Where it names the changed subjects, it drops the facts of all others.
    pub fn compare(&self, graph: &str, facts: &mut Vec<Fact>, reasoner: &Reasoner) -> Comparison {
        if facts.len() < FEW {
            return Comparison { digests: None, changed: None };
        }
        let known = self.0.get(graph);
        let mut old: FxHashMap<&str, &str> =
            known.into_iter().flat_map(|digests| digests.split(' ').tuples()).collect();
        let (count, mut digests, mut buffer) = (old.len(), String::new(), Vec::new());
        let (mut changed, mut differing) = (Vec::new(), Vec::new());
        for group in facts.chunk_by(|one, other| one[0] == other[0]) {
            let start = digests.len();
            match reasoner.triple_ref(group[0]).subject {
                NamedOrBlankNodeRef::NamedNode(node) => digests.extend(["<", node.as_str(), ">"]),
                NamedOrBlankNodeRef::BlankNode(node) => digests.extend(["_:", node.as_str()]),
            }
            let end = digests.len();
            let digest =
                group.iter().fold(0u64, |sum, &fact| sum.wrapping_add(hash(reasoner, fact, &mut buffer)));
            let _ = write!(digests, " {digest:x} ");
            let before = old.remove(&digests[start..end]);
            if known.is_some() && before != Some(digests[end..].trim()) {
                changed.extend(before.map(|_| reasoner.triple_ref(group[0]).subject.into_owned()));
                differing.extend_from_slice(group);
            }
        }
        let is_worthwhile = known.is_some() && (changed.len() + old.len()) * 2 <= count;
        let gone: Option<Vec<NamedOrBlankNode>> = old
            .into_keys()
            .map(|subject| subject.parse::<oxigraph::model::Term>().ok()?.try_into().ok())
            .collect();
        let changed = gone.filter(|_| is_worthwhile).map(|gone| {
            *facts = differing;
            [changed, gone].concat()
        });
        Comparison { digests: Some(digests), changed }
    }
}

fn hash(reasoner: &Reasoner, fact: Fact, buffer: &mut Vec<u8>) -> u64 {
    let triple = reasoner.triple_ref(fact);
    let object = match triple.object {
        TermRef::NamedNode(node) => ["<", node.as_str()],
        TermRef::BlankNode(node) => ["_", node.as_str()],
        TermRef::Literal(literal) => {
            [literal.language().unwrap_or(literal.datatype().as_str()), literal.value()]
        }
    };
    buffer.clear();
    for part in [triple.predicate.as_str(), " ", object[0], " ", object[1]] {
        buffer.extend_from_slice(part.as_bytes());
    }
    xxhash_rust::xxh3::xxh3_64(buffer)
}
