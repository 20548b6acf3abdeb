//! The Linked Data document for an IRI: the facts about the entity, and those that point to it.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{GraphNameRef, NamedOrBlankNode, Term, Triple};

use super::{RequestError, Snapshot};
use crate::base::error::{Error, Result};
use crate::base::prefixes::Prefixes;
use crate::rdf::export::{Format, Writer};

/// The limit on facts that point to one entity. A class may have millions.
const MAX_INCOMING: usize = 500;

/// Some entities, with the blank nodes and fragments that are parts of them.
pub struct Document {
    pub entities: Vec<Entity>,
}

pub struct Entity {
    pub node: NamedOrBlankNode,
    /// Its types first, and then by property.
    pub facts: Vec<Triple>,
    pub incoming: Vec<Triple>,
    /// Whether `incoming` leaves some out.
    pub has_more_incoming: bool,
}

impl Document {
    /// `None` if no fact mentions any of the nodes.
    pub fn of(
        snapshot: &Snapshot,
        nodes: impl IntoIterator<Item = NamedOrBlankNode>,
    ) -> Result<Option<Self>> {
        let mut nodes: IndexSet<NamedOrBlankNode> = nodes.into_iter().collect();
        let (asked, mut entities) = (nodes.len(), Vec::new());
        while let Some(node) = nodes.get_index(entities.len()).cloned() {
            // Membership of an anonymous class, such as a restriction, matters only to the reasoner.
            let is_shown = |fact: &Triple| fact.predicate != rdf::TYPE || !fact.object.is_blank_node();
            let facts = sorted(snapshot.facts(Some(node.as_ref()), None, None)?.filter_ok(is_shown))?;
            let wanted = if entities.len() < asked { MAX_INCOMING + 1 } else { 0 };
            let mut incoming = sorted(snapshot.facts(None, None, Some(node.as_ref().into()))?.take(wanted))?;
            let has_more_incoming = incoming.len() > MAX_INCOMING;
            incoming.truncate(MAX_INCOMING);
            nodes.extend(facts.iter().filter_map(part));
            entities.push(Entity { node, facts, incoming, has_more_incoming });
        }
        entities.retain(|entity| !entity.facts.is_empty() || !entity.incoming.is_empty());
        Ok((!entities.is_empty()).then_some(Self { entities }))
    }

    /// The entity that an IRI, a prefixed name or a blank node's label names.
    pub fn named(snapshot: &Snapshot, name: &str) -> Result<Self, RequestError> {
        let node = snapshot
            .prefixes()
            .resource(name)
            .ok_or_else(|| Error::Usage(format!("`{name}` is neither an IRI nor a prefixed name")))?;
        Self::of(snapshot, [node])?.ok_or_else(|| RequestError::NotFound(format!("no fact mentions {name}")))
    }

    fn triples(&self) -> impl Iterator<Item = &Triple> {
        let described: HashSet<_> = self.entities.iter().map(|entity| &entity.node).collect();
        let incoming = self.entities.iter().flat_map(|entity| &entity.incoming);
        let own = self.entities.iter().flat_map(|entity| &entity.facts);
        own.chain(incoming.filter(move |fact| !described.contains(&fact.subject)))
    }

    pub fn to_rdf(&self, snapshot: &Snapshot, format: Format) -> Result<Vec<u8>> {
        serialize(self.triples(), format, snapshot.prefixes())
    }

    /// One line for each of the first `limit` facts. Inferred facts are marked.
    pub fn to_text(&self, snapshot: &Snapshot, limit: usize) -> Result<String> {
        let mut text = String::new();
        for fact in self.triples().take(limit) {
            let mark = if snapshot.is_inferred(fact)? { "  # inferred" } else { "" };
            text += &format!("{} .{mark}\n", snapshot.prefixes().show_triple(fact.as_ref()));
        }
        if self.triples().nth(limit).is_some() {
            text += &format!("# There are more than these {limit} facts; a query gives the rest.\n");
        }
        Ok(text)
    }
}

/// Writes triples in an RDF format.
pub fn serialize<'a>(
    triples: impl IntoIterator<Item = &'a Triple>,
    format: Format,
    prefixes: &Prefixes,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(format, prefixes, &mut bytes);
    for triple in triples {
        writer.write(triple.as_ref().in_graph(GraphNameRef::DefaultGraph)).map_err(Error::Output)?;
    }
    writer.finish().map_err(Error::Output)?;
    Ok(bytes)
}

/// The object of a fact, if it has no document of its own.
fn part(fact: &Triple) -> Option<NamedOrBlankNode> {
    match (&fact.subject, &fact.object) {
        (_, Term::BlankNode(node)) => Some(node.clone().into()),
        (NamedOrBlankNode::NamedNode(whole), Term::NamedNode(node)) => {
            node.as_str().strip_prefix(whole.as_str())?.starts_with('#').then(|| node.clone().into())
        }
        _ => None,
    }
}

fn sorted(facts: impl Iterator<Item = Result<Triple>>) -> Result<Vec<Triple>> {
    let mut facts: Vec<Triple> = facts.try_collect()?;
    facts.sort_by_cached_key(|fact| (fact.predicate != rdf::TYPE, fact.predicate.clone(), fact.to_string()));
    Ok(facts)
}
