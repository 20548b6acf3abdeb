//! What a page used to say: its facts, turned back into records of field values.

use std::collections::BTreeMap;

use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, Term, Triple};
use rustc_hash::FxHashMap;

use crate::learn::goal::Goal;
use crate::mapping::{Argument, EntityId, FieldId, Mapping, Statement, Step, Typing};
use crate::verify::{Kind, Stating, statings};

/// The values of an old record, by field.
pub type OldRecord = BTreeMap<FieldId, Vec<String>>;

/// An entity that has records of its own, with the nested entities that share them.
pub struct Unit<'m> {
    mapping: &'m Mapping,
    pub entity: EntityId,
    /// The fields whose values can be told from the facts.
    pub fields: Vec<Stating<'m>>,
}

type Objects<'f> = FxHashMap<(Term, &'f NamedNode), Vec<&'f Term>>;

impl<'m> Unit<'m> {
    /// Parents come before their children.
    pub fn all(mapping: &'m Mapping) -> Vec<Self> {
        let shares =
            |&id: &EntityId| mapping.entities[id].parent.filter(|_| mapping.entities[id].each.is_none());
        let head = |id: EntityId| std::iter::successors(Some(id), shares).last();
        let unit = |entity| {
            let own = statings(mapping)
                .filter(|stating| head(mapping.fields[stating.field].entity) == Some(entity));
            Self { mapping, entity, fields: own.unique_by(|stating| stating.field).collect() }
        };
        (0..mapping.entities.len()).filter(|id| shares(id).is_none()).map(unit).collect()
    }

    /// The ways to learn a field again: with its own steps if it has any, and then without them.
    pub fn goals(&self, stating: &Stating) -> Vec<(Goal, bool)> {
        let [field, stated] = [stating.field, stating.stated].map(|id| &self.mapping.fields[id]);
        let later: &[Step] = if stating.field == stating.stated { &[] } else { &stated.value.steps };
        let typed = if matches!(stated.value.typing, Typing::Natural) { field } else { stated };
        let own = field.value.steps.iter().filter(|step| !matches!(step, Step::First)).cloned().collect_vec();
        let goal = |steps: &[Step]| Goal::new(&field.name, &typed.value, [steps, later].concat());
        let with_steps = (!own.is_empty()).then(|| (goal(&own), true));
        with_steps.into_iter().chain([(goal(&[]), false)]).collect()
    }

    pub fn old_records(&self, facts: &[Triple]) -> Vec<OldRecord> {
        let mut objects = Objects::default();
        for fact in facts {
            objects.entry((fact.subject.clone().into(), &fact.predicate)).or_default().push(&fact.object);
        }
        let entity = &self.mapping.entities[self.entity];
        let class = entity.atoms.iter().find(|atom| atom.statement == Statement::Class);
        let class = class.map(|atom| Term::from(atom.predicate.clone()));
        let is_member = |fact: &&Triple| {
            class.as_ref().is_none_or(|class| fact.predicate == rdf::TYPE && fact.object == *class)
        };
        let subjects = facts.iter().filter(is_member).map(|fact| &fact.subject).unique();
        let records = subjects.map(|subject| self.values(self.entity, subject.clone().into(), &objects));
        // The fullest first, which for a page-wide entity is its one record.
        let records = records.filter(|record| !record.is_empty()).sorted();
        records.sorted_by_key(|record| std::cmp::Reverse(record.len())).collect()
    }

    fn values(&self, entity: EntityId, subject: Term, objects: &Objects) -> OldRecord {
        let of = |predicate| objects.get(&(subject.clone(), predicate)).map_or(&[][..], Vec::as_slice);
        let text = |term: &&Term| match term {
            Term::Literal(literal) => Some(literal.value().to_owned()),
            Term::NamedNode(node) => Some(node.as_str().to_owned()),
            _ => None,
        };
        let own = self.fields.iter().filter(|stating| self.mapping.fields[stating.stated].entity == entity);
        let mut record: OldRecord = own
            .map(|stating| (stating.field, of(stating.predicate).iter().filter_map(text).sorted().collect()))
            .collect();
        record.retain(|_, values| !values.is_empty());
        for &id in &self.mapping.entities[entity].children {
            let child = &self.mapping.entities[id];
            let link = child
                .atoms
                .first()
                .filter(|atom| child.each.is_none() && matches!(atom.arguments[..], [_, Argument::Node(_)]));
            for &node in link.map_or(&[][..], |link| of(&link.predicate)) {
                record.extend(self.values(id, node.clone(), objects));
            }
        }
        record
    }

    /// The field that best tells the records apart: words before links and numbers.
    pub fn key(&self, records: &[OldRecord]) -> Option<&Stating<'m>> {
        self.fields.iter().max_by_key(|stating| {
            let values = records
                .iter()
                .filter_map(|record| record.get(&stating.field)?.first())
                .unique()
                .collect_vec();
            let is_words =
                values.first().is_some_and(|value| Kind::of(value) == Kind::Text && !value.contains("://"));
            (
                values.len() * 10 >= records.len() * 9,
                is_words,
                values.iter().map(|value| value.len()).sum::<usize>(),
            )
        })
    }
}
