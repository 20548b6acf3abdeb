//! All that is known of an entity: what Linked Data gives for its IRI.

use std::collections::HashSet;
use std::fmt;
use std::io::Write;

use indexmap::IndexSet;
use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{GraphNameRef, NamedOrBlankNode, Term, Triple};

use super::Snapshot;
use crate::base::error::{Error, Result};
use crate::rdf::export::{Format, Writer};
use crate::store::graphs_stating;

/// So many of the facts that point to an entity are given. A class may have millions.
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

/// A fact, and whether it only follows from others.
pub struct Fact<'a> {
    pub triple: &'a Triple,
    pub is_inferred: bool,
}

impl<'a> Fact<'a> {
    pub fn of(snapshot: &Snapshot, triple: &'a Triple) -> Result<Self> {
        Ok(Self {
            triple,
            is_inferred: graphs_stating(snapshot.generation.store()?, triple.as_ref())?.is_empty(),
        })
    }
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
            // Membership of a class with no name, such as a restriction, is the reasoner's own affair.
            let is_telling = |fact: &Triple| fact.predicate != rdf::TYPE || !fact.object.is_blank_node();
            let facts = sorted(snapshot.facts(Some(node.as_ref()), None, None)?.filter_ok(is_telling))?;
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
    pub fn named(snapshot: &Snapshot, name: &str) -> Result<Self, super::Refusal> {
        let node = snapshot
            .prefixes
            .resource(name)
            .ok_or_else(|| Error::Usage(format!("`{name}` is neither an IRI nor a prefixed name")))?;
        Self::of(snapshot, [node])?
            .ok_or_else(|| super::Refusal::NotFound(format!("no fact mentions {name}")))
    }

    fn triples(&self) -> impl Iterator<Item = &Triple> {
        let described: HashSet<_> = self.entities.iter().map(|entity| &entity.node).collect();
        let incoming = self.entities.iter().flat_map(|entity| &entity.incoming);
        let own = self.entities.iter().flat_map(|entity| &entity.facts);
        own.chain(incoming.filter(move |fact| !described.contains(&fact.subject)))
    }

    pub fn write(&self, snapshot: &Snapshot, format: Format, out: impl Write) -> Result<()> {
        let mut writer = Writer::new(format, &snapshot.prefixes, out);
        self.triples()
            .try_for_each(|fact| writer.write(fact.as_ref().in_graph(GraphNameRef::DefaultGraph)))
            .and_then(|()| writer.finish())
            .map_err(Error::Output)
    }

    /// A line for each of the first facts, which says if it is inferred.
    pub fn to_text(&self, snapshot: &Snapshot, limit: usize) -> Result<String> {
        let facts: Vec<Fact<'_>> =
            self.triples().take(limit).map(|fact| Fact::of(snapshot, fact)).try_collect()?;
        let text = fmt::from_fn(|out| {
            for Fact { triple, is_inferred } in &facts {
                let mark = if *is_inferred { "  # inferred" } else { "" };
                writeln!(out, "{} .{mark}", snapshot.prefixes.show_triple(triple.as_ref()))?;
            }
            if self.triples().nth(limit).is_some() {
                writeln!(out, "# There are more than these {limit} facts; a query gives the rest.")?;
            }
            Ok(())
        });
        Ok(text.to_string())
    }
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
