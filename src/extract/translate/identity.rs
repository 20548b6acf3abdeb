//! Mints IRIs for records. One without an `id` gets a hash of its parent and its values, so its IRI does
//! not depend on its position on the page.

use oxigraph::model::{NamedNode, Term};
use rustc_hash::FxHashMap;

use crate::base::iri;
use crate::extract::mapping::Mapping;
use crate::extract::wrapper::Record;

pub struct Minter<'a> {
    mapping: &'a Mapping,
    page: &'a str,
    /// How often each hash has been given out, so that identical siblings can be numbered.
    given: FxHashMap<[u8; 16], u32>,
    /// How many names have depended on that.
    pub numbered: usize,
}

impl<'a> Minter<'a> {
    pub fn new(mapping: &'a Mapping, page: &'a str) -> Self {
        Self { mapping, page, given: FxHashMap::default(), numbered: 0 }
    }

    pub fn node(&mut self, record: &Record, parent: Option<&NamedNode>, is_row: bool) -> NamedNode {
        let entity = &self.mapping.entities[record.entity];
        if let Some(id) = entity.id.and_then(|id| record.values[self.mapping.fields[id].slot].first()) {
            return NamedNode::new_unchecked(id.text.clone());
        }
        let mut hasher = blake3::Hasher::new();
        for part in [&*self.mapping.name, &entity.label, parent.map_or(self.page, NamedNode::as_str)] {
            add(&mut hasher, part);
        }
        let is_one_of_many =
            entity.each.is_some() || (is_row && entity.parent.is_none() && entity.reads_page(self.mapping));
        if is_one_of_many || entity.keep {
            self.add_values(&mut hasher, record);
        }
        let mut node = self.named(&entity.name, &hasher);
        if is_one_of_many {
            self.numbered += 1;
            let mut key = [0; 16];
            hasher.finalize_xof().fill(&mut key);
            let count = self.given.entry(key).and_modify(|count| *count += 1).or_insert(1);
            if *count > 1 {
                node = format!("{node}-{count}");
            }
        }
        NamedNode::new_unchecked(node)
    }

    /// The node that stands for an atom of three or more arguments.
    pub fn relation<'t>(
        &self,
        predicate: &NamedNode,
        arguments: impl Iterator<Item = &'t Term>,
    ) -> NamedNode {
        let mut hasher = blake3::Hasher::new();
        add(&mut hasher, predicate.as_str());
        arguments.for_each(|argument| add(&mut hasher, &argument.to_string()));
        NamedNode::new_unchecked(self.named(iri::local_name(predicate.as_str()), &hasher))
    }

    fn add_values(&self, hasher: &mut blake3::Hasher, record: &Record) {
        let entities = &self.mapping.entities;
        let entity = &entities[record.entity];
        let fields = entity.fields.iter().map(|&field| &self.mapping.fields[field]).zip(&record.values);
        for (field, values) in fields.filter(|(field, _)| field.is_written && !field.is_volatile) {
            for value in values {
                add(hasher, &field.name);
                add(hasher, &value.text);
            }
        }
        // A `keep` child records its parent's history, so a new one must not change the parent's IRI.
        for child in record.children.iter().filter(|child| entity.keep || !entities[child.entity].keep) {
            add(hasher, &entities[child.entity].label);
            self.add_values(hasher, child);
        }
    }

    fn named(&self, kind: &str, hasher: &blake3::Hasher) -> String {
        let mut node = self.mapping.base.clone();
        iri::push_part(&mut node, kind);
        format!("{node}/{}", iri::short_hash(hasher.finalize()))
    }
}

fn add(hasher: &mut blake3::Hasher, part: &str) {
    hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
}
