//! Aligns an entity's old records with the elements of the new page, and learns a new `each` if needed.

use std::iter::repeat;

use itertools::Itertools;

use super::similarity::{self, Column};
use crate::base::html::Node;
use crate::extract::mapping::{EntityId, FieldId, Mapping};
use crate::extract::verify::{Group, Row};
use crate::extract::wrapper::indexed::IndexedPage;
use crate::tools::learn::records::{self, Evidence};
use crate::tools::learn::spec::spread;

/// How many old records of a page are looked for.
const SOUGHT: usize = 24;
/// A shorter key occurs on any page by chance.
const KEY_BYTES: usize = 3;

pub struct List<'s, 'a> {
    pub indexed: &'s IndexedPage<'a>,
    pub old: Vec<Row>,
    /// The elements that the mapping's `each` selects now.
    pub nodes: Vec<Node<'a>>,
    /// The old records whose key is still on the page, each with its position in `old`.
    present: Vec<(usize, Evidence<'s, 'a>)>,
    /// How many of each record's values belong to its key. They come first.
    key_count: usize,
}

/// The records of an entity, as the wrapper finds them.
fn nodes<'a>(mapping: &Mapping, entity: EntityId, indexed: &IndexedPage<'a>) -> Vec<Node<'a>> {
    let entity = &mapping.entities[entity];
    let scopes =
        entity.parent.map_or_else(|| vec![indexed.evaluator.root], |parent| nodes(mapping, parent, indexed));
    match &entity.each {
        Some(each) => scopes.into_iter().flat_map(|scope| indexed.evaluator.records(each, scope)).collect(),
        None => scopes,
    }
}

impl<'s, 'a> List<'s, 'a> {
    pub fn new(mapping: &Mapping, group: &Group, indexed: &'s IndexedPage<'a>, old: Vec<Row>) -> Self {
        let nodes = nodes(mapping, group.entity, indexed);
        let mut list = Self { indexed, nodes, old, present: Vec::new(), key_count: 0 };
        let Some(key) = group.key(&list.old).filter(|_| mapping.entities[group.entity].each.is_some()) else {
            return list;
        };
        let specs = group.key_first(key).flat_map(|one| repeat(one.field).zip(group.specs(one)));
        let specs = specs.map(|(field, (spec, _))| (field, spec)).collect_vec();
        list.key_count = specs.iter().filter(|(field, _)| *field == key.field).count();
        let has_key =
            |at: &usize| list.old[*at].get(&key.field).is_some_and(|values| values[0].len() >= KEY_BYTES);
        let keyed = (0..list.old.len()).filter(has_key).collect_vec();
        let sought = spread(&keyed, SOUGHT).map(|&at| {
            let values = specs.iter().filter_map(|(field, spec)| Some((spec, &*list.old[at].get(field)?[0])));
            (at, Evidence::new(indexed, values))
        });
        list.present = sought
            .filter(|(_, evidence)| evidence.holds_first(indexed.evaluator.root, list.key_count))
            .collect();
        list
    }

    /// Each element that an old record was found in, with that record.
    pub fn pairs(&self) -> Vec<(Node<'a>, &Row)> {
        if self.nodes == [self.indexed.evaluator.root] {
            return self.nodes.iter().copied().zip(&self.old).collect();
        }
        let found = self.present.iter().filter_map(|(at, evidence)| {
            let (node, _) = evidence.among(&self.nodes)?;
            evidence.holds_first(node, self.key_count).then_some((node, &self.old[*at]))
        });
        found.unique_by(|(node, _)| node.id()).collect()
    }

    /// Whether the mapping's `each` misses records that are there.
    pub fn is_broken(&self) -> bool {
        !self.old.is_empty() && (self.nodes.is_empty() || self.pairs().len() * 10 < self.present.len() * 9)
    }

    pub fn column(&self, field: FieldId) -> Column {
        Column(self.old.iter().map(|record| record.get(&field).cloned().unwrap_or_default()).collect())
    }
}

/// A new `each`, and the evidence for it.
pub fn learn_each(group: &Group, lists: Vec<List>) -> Option<(String, String)> {
    let sought: usize = lists.iter().map(|list| list.old.len().min(SOUGHT)).sum();
    let present: usize = lists.iter().map(|list| list.present.len()).sum();
    if present >= sought.min(2) {
        let evidence =
            lists.into_iter().flat_map(|list| list.present).map(|(_, evidence)| evidence).collect_vec();
        let each = records::learn(&evidence, &[])?;
        return Some((each, format!("{present} of {sought} old records were found again")));
    }
    let list = lists.iter().max_by_key(|list| list.old.len())?;
    let fields = group.key_first(group.key(&list.old)?);
    let specs = fields.map(|one| (group.specs(one).remove(0).0, list.column(one.field))).collect_vec();
    let looks = specs.iter().map(|(spec, column)| (spec, column.looks())).collect_vec();
    let each = similarity::records(list.indexed, &looks, list.old.len())?;
    Some((each, "no old record is left, but these look like them".to_owned()))
}
