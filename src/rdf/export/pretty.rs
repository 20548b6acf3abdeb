//! Turtle and TriG with nested blank nodes and lists, through Sophia.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::io::{self, Write};
use std::iter::successors;

use oxigraph::model::vocab::rdf;
use oxigraph::model::{Quad, Term, TermRef};
use sophia_api::prefix::Prefix;
use sophia_api::serializer::QuadSerializer;
use sophia_api::source::StreamError;
use sophia_api::term::{BnodeId, IriRef, LanguageTag, SimpleTerm};
use sophia_iri::Iri;
use sophia_turtle::serializer::trig::{TriGConfig, TriGSerializer};

use super::graph_term;
use crate::base::prefixes::Prefixes;

/// The longest chain of blank nodes that is nested. Readers recurse once for each.
const MAX_CHAIN: usize = 64;

/// The most escapes in one literal. Sophia recurses once for each.
const MAX_ESCAPES: usize = 1_000;

/// Whether Sophia prints these quads correctly. It can lose a cycle of blank nodes, and keeps only one
/// `rdf:rest` of a node that has several.
pub fn is_supported(quads: &[Quad]) -> bool {
    // A blank node that several quads point to is labelled, so it ends a chain: it has no parent.
    let mut parents: HashMap<TermRef<'_>, Option<TermRef<'_>>> = HashMap::new();
    let mut list_cells = HashSet::new();
    for quad in quads.iter().collect::<HashSet<_>>() {
        if quad.predicate == rdf::REST && !list_cells.insert((&quad.subject, &quad.graph_name)) {
            return false;
        }
        match &quad.object {
            Term::BlankNode(node) => {
                parents
                    .entry(node.into())
                    .and_modify(|parent| *parent = None)
                    .or_insert(Some(quad.subject.as_ref().into()));
            }
            Term::Literal(literal) => {
                let escapes = literal.value().matches(|c: char| c.is_control() || "\"\\".contains(c));
                if escapes.count() > MAX_ESCAPES {
                    return false;
                }
            }
            Term::NamedNode(_) => {}
        }
    }
    parents.keys().all(|&node| {
        let mut chain = successors(Some(node), |node| *parents.get(node)?);
        chain.nth(MAX_CHAIN).is_none()
    })
}

/// Writes TriG, which is Turtle when every quad is in the default graph.
pub fn write(quads: &[Quad], prefixes: &Prefixes, out: impl Write) -> io::Result<()> {
    let prefixes =
        prefixes.iter().map(|(p, n)| (Prefix::new_unchecked(p.into()), Iri::new_unchecked(n.into())));
    let config = TriGConfig::new().with_pretty(true).with_own_prefix_map(prefixes.collect());
    let source = quads.iter().map(Quad::as_ref).map(|quad| {
        let triple = [quad.subject.into(), quad.predicate.into(), quad.object];
        Ok::<_, Infallible>((triple.map(term), graph_term(quad.graph_name).map(term)))
    });
    match TriGSerializer::new_with_config(out, config).serialize_quads(source) {
        Ok(_) => Ok(()),
        Err(StreamError::SinkError(error)) => Err(error),
    }
}

pub fn term(term: TermRef<'_>) -> SimpleTerm<'_> {
    match term {
        TermRef::NamedNode(node) => SimpleTerm::Iri(IriRef::new_unchecked(node.as_str().into())),
        TermRef::BlankNode(node) => SimpleTerm::BlankNode(BnodeId::new_unchecked(node.as_str().into())),
        TermRef::Literal(literal) => match literal.language() {
            Some(tag) => SimpleTerm::LiteralLanguage(
                literal.value().into(),
                LanguageTag::new_unchecked(tag.into()),
                None,
            ),
            None => SimpleTerm::LiteralDatatype(
                literal.value().into(),
                IriRef::new_unchecked(literal.datatype().as_str().into()),
            ),
        },
    }
}
