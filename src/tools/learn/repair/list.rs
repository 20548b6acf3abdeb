//! An entity's old records beside the elements of the new page.

use itertools::Itertools;

use super::past::{OldRecord, Unit};
use super::resemble::{self, Column};
use crate::base::html::Node;
use crate::extract::mapping::{EntityId, FieldId, Mapping};
use crate::extract::wrapper::sheet::Sheet;
use crate::tools::learn::goal::spread;
use crate::tools::learn::records::{self, Clues};

/// How many old records of a page are looked for.
const SOUGHT: usize = 24;
/// A shorter key stands on any page by chance.
const KEY_BYTES: usize = 3;

pub struct List<'s, 'a> {
    pub sheet: &'s Sheet<'a>,
    pub old: Vec<OldRecord>,
    /// The elements that the mapping takes for records now.
    pub nodes: Vec<Node<'a>>,
    /// The old records whose key is still on the page, each with its position in `old`.
    present: Vec<(usize, Clues<'s, 'a>)>,
    /// How many of each one's clues are about its key. They come first.
    key_clues: usize,
}

/// The records of an entity, as the wrapper finds them.
fn nodes<'a>(mapping: &Mapping, entity: EntityId, sheet: &Sheet<'a>) -> Vec<Node<'a>> {
    let entity = &mapping.entities[entity];
    let scopes = entity.parent.map_or_else(|| vec![sheet.trial.root], |parent| nodes(mapping, parent, sheet));
    match &entity.each {
        Some(each) => scopes.into_iter().flat_map(|scope| sheet.trial.records(each, scope)).collect(),
        None => scopes,
    }
}

impl<'s, 'a> List<'s, 'a> {
    pub fn new(mapping: &Mapping, unit: &Unit, sheet: &'s Sheet<'a>, old: Vec<OldRecord>) -> Self {
        let mut list =
            Self { sheet, nodes: nodes(mapping, unit.entity, sheet), old, present: Vec::new(), key_clues: 0 };
        let Some(key) = unit.key(&list.old).filter(|_| mapping.entities[unit.entity].each.is_some()) else {
            return list;
        };
        let fields = unit.fields.iter().sorted_by_key(|recalled| recalled.field != key.field);
        let goals = fields
            .flat_map(|recalled| unit.goals(recalled).into_iter().map(|(goal, _)| (recalled.field, goal)));
        let goals = goals.collect_vec();
        list.key_clues = goals.iter().filter(|(field, _)| *field == key.field).count();
        let has_key =
            |at: &usize| list.old[*at].get(&key.field).is_some_and(|values| values[0].len() >= KEY_BYTES);
        let keyed = (0..list.old.len()).filter(has_key).collect_vec();
        let sought = spread(&keyed, SOUGHT).map(|&at| {
            let values = goals.iter().filter_map(|(field, goal)| Some((goal, &*list.old[at].get(field)?[0])));
            (at, Clues::new(sheet, values))
        });
        list.present =
            sought.filter(|(_, clues)| clues.holds_first(sheet.trial.root, list.key_clues)).collect();
        list
    }

    /// Each element that an old record was found in, with that record.
    pub fn pairs(&self) -> Vec<(Node<'a>, &OldRecord)> {
        if self.nodes == [self.sheet.trial.root] {
            return self.nodes.iter().copied().zip(&self.old).collect();
        }
        let found = self.present.iter().filter_map(|(at, clues)| {
            let (node, _) = clues.among(&self.nodes)?;
            clues.holds_first(node, self.key_clues).then_some((node, &self.old[*at]))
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

/// A new `each`, and what it rests on.
pub fn learn_each(unit: &Unit, lists: Vec<List>) -> Option<(String, String)> {
    let (sought, present) = lists.iter().fold((0, 0), |(sought, present), list| {
        (sought + list.old.len().min(SOUGHT), present + list.present.len())
    });
    if present >= sought.min(2) {
        let clues = lists.into_iter().flat_map(|list| list.present).map(|(_, clues)| clues).collect_vec();
        return Some((
            records::learn(&clues, &[])?,
            format!("{present} of {sought} old records were found again"),
        ));
    }
    let list = lists.iter().max_by_key(|list| list.old.len())?;
    let key = unit.key(&list.old)?.field;
    let fields = unit.fields.iter().sorted_by_key(|recalled| recalled.field != key);
    let goals =
        fields.map(|recalled| (unit.goals(recalled).remove(0).0, list.column(recalled.field))).collect_vec();
    let looks = goals.iter().map(|(goal, column)| (goal, column.looks())).collect_vec();
    let each = resemble::records(list.sheet, &looks, list.old.len())?;
    Some((each, "no old record is left, but these look like them".to_owned()))
}
