//! The entities on one side of a linkage. Names that are `owl:sameAs` each other share one row.

use std::cmp::Reverse;

use itertools::Itertools;
use oxigraph::model::NamedOrBlankNode;
use rustc_hash::FxHashMap;

use crate::base::iri;

/// The other names of each entity that has several.
pub type Aliases = FxHashMap<NamedOrBlankNode, Vec<NamedOrBlankNode>>;

pub struct EntitySet {
    /// The name that represents each row.
    pub names: Vec<NamedOrBlankNode>,
    rows: FxHashMap<NamedOrBlankNode, usize>,
}

impl EntitySet {
    /// Of an entity's names, a row uses the one whose namespace is most common in the set.
    pub fn new(members: Vec<NamedOrBlankNode>, aliases: &Aliases) -> Self {
        let namespace = |name| iri::namespace(text(name));
        let counts = members.iter().map(namespace).counts();
        let mut set = Self { names: Vec::new(), rows: FxHashMap::default() };
        let preference = |name| (Reverse(counts[namespace(name)]), text(name));
        for name in members.iter().sorted_by_cached_key(|&name| preference(name)) {
            if !set.rows.contains_key(name) {
                let all = aliases.get(name).into_iter().flatten().chain([name]);
                set.rows.extend(all.map(|name| (name.clone(), set.names.len())));
                set.names.push(name.clone());
            }
        }
        set
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn row(&self, name: &NamedOrBlankNode) -> Option<usize> {
        self.rows.get(name).copied()
    }
}

fn text(name: &NamedOrBlankNode) -> &str {
    match name {
        NamedOrBlankNode::NamedNode(node) => node.as_str(),
        NamedOrBlankNode::BlankNode(node) => node.as_str(),
    }
}
