//! Link sets. A set's graph holds its links; the provenance graph holds each one's score and reasons.

use oxigraph::model::vocab::rdf;
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term, Triple};

use super::{Generation, LinkSetEntry, Manifest};
use crate::base::error::Result;
use crate::base::vocab::{ONTOSCRAPE, PROVENANCE, about, own, prov};
use crate::base::{iri, value};

/// Why a link was made.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Grounds {
    /// The chance that it is right.
    pub score: f64,
    /// The values that were compared, one comparison to a line.
    pub compared: Vec<String>,
}

/// The name of a link set's graph.
pub fn link_graph(name: &str) -> String {
    format!("{ONTOSCRAPE}links:{name}")
}

/// The node that stands for a link in the provenance graph.
fn node(graph: &str, link: &Triple) -> NamedNode {
    let digest = iri::digest(link.to_string());
    NamedNode::new_unchecked(format!("{graph}/{digest}"))
}

impl Grounds {
    /// The triples that describe a link as a member of its graph.
    pub(crate) fn describe(&self, graph: &str, link: &Triple) -> Vec<Triple> {
        let node = node(graph, link);
        let properties = vec![
            (rdf::SUBJECT.into(), link.subject.clone().into()),
            (rdf::OBJECT.into(), link.object.clone()),
            (own("score"), value::canonical(self.score.into()).into()),
            (own("compared"), Literal::from(self.compared.join("\n")).into()),
        ];
        let mut triples = about(&node, properties);
        triples.push(Triple::new(NamedNode::new_unchecked(graph), prov("hadMember"), node));
        triples
    }
}

impl Manifest {
    /// The link set whose graph this is.
    pub(crate) fn link_set(&self, graph: &str) -> Option<&LinkSetEntry> {
        self.links.get(graph.strip_prefix(&link_graph(""))?)
    }
}

/// The reasons for a link in a link set's graph.
pub fn grounds(generation: &Generation, graph: &str, link: &Triple) -> Result<Option<Grounds>> {
    let (index, node) = (generation.index()?, node(graph, link));
    let read = |property: NamedNodeRef<'_>| -> Result<Option<String>> {
        let mut quads =
            index.quads_for_pattern(Some((&node).into()), Some(property), None, Some(PROVENANCE.into()));
        Ok(match quads.next().transpose()?.map(|quad| quad.object) {
            Some(Term::Literal(literal)) => Some(literal.value().to_owned()),
            _ => None,
        })
    };
    let score = read(own("score").as_ref())?.and_then(|score| score.parse().ok());
    let compared = read(own("compared").as_ref())?.unwrap_or_default();
    Ok(score.map(|score| Grounds { score, compared: compared.lines().map(str::to_owned).collect() }))
}
