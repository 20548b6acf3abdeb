//! Turns a page's stored facts back into records of field values.

use std::collections::BTreeMap;

use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, Term, Triple};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::extract::mapping::{Argument, EntityId, FieldId, Mapping, Origin, Part, Statement, Step, Typing};
use crate::extract::verify::{TextClass, stated_fields};
use crate::tools::learn::spec::FieldSpec;

/// The values of an old record, by field.
pub type OldRecord = BTreeMap<FieldId, Vec<String>>;

/// A field whose old values can be recovered from the facts.
pub struct OldField<'m> {
    pub field: FieldId,
    /// The field that produced the facts: the same one, or one that uses its values.
    stated: FieldId,
    trace: Trace<'m>,
}

/// Where a value is in the facts.
enum Trace<'m> {
    Object(&'m NamedNode),
    /// The part of its record's IRI between these two texts.
    Id(&'m str, &'m str),
}

/// The field that an entity's id is made of, if there is only one.
fn in_id(mapping: &Mapping, entity: EntityId) -> Option<OldField<'_>> {
    let Origin::Iri { template, .. } = &mapping.fields[mapping.entities[entity].id?].value.origin else {
        return None;
    };
    let (before, field, after) = match &template.parts[..] {
        [Part::Field(field)] => (&*mapping.base, *field, ""),
        [Part::Text(before), Part::Field(field)] => (&**before, *field, ""),
        [Part::Text(before), Part::Field(field), Part::Text(after)] => (&**before, *field, &**after),
        _ => return None,
    };
    let is_own = mapping.fields[field].entity == entity && mapping.fields[field].value.pick().is_some();
    is_own.then_some(OldField { field, stated: field, trace: Trace::Id(before, after) })
}

/// An entity that has records of its own, with the nested entities that share them.
pub struct Group<'m> {
    mapping: &'m Mapping,
    pub entity: EntityId,
    pub fields: Vec<OldField<'m>>,
}

type Objects<'f> = FxHashMap<(Term, &'f NamedNode), Vec<&'f Term>>;

impl<'m> Group<'m> {
    /// Parents come before their children.
    pub fn all(mapping: &'m Mapping) -> Vec<Self> {
        let shares =
            |&id: &EntityId| mapping.entities[id].parent.filter(|_| mapping.entities[id].each.is_none());
        let head = |id: EntityId| std::iter::successors(Some(id), shares).last();
        let group = |entity| {
            let stated = stated_fields(mapping).map(|one| OldField {
                field: one.field,
                stated: one.stated,
                trace: Trace::Object(one.predicate),
            });
            let all = stated.chain((0..mapping.entities.len()).filter_map(|id| in_id(mapping, id)));
            let own = all.filter(|one| head(mapping.fields[one.field].entity) == Some(entity));
            Self { mapping, entity, fields: own.unique_by(|old_field| old_field.field).collect() }
        };
        (0..mapping.entities.len()).filter(|id| shares(id).is_none()).map(group).collect()
    }

    /// The specs to relearn a field with: with its own steps if it has any (`true`), and then without them.
    pub fn specs(&self, old_field: &OldField) -> Vec<(FieldSpec, bool)> {
        let [field, stated] = [old_field.field, old_field.stated].map(|id| &self.mapping.fields[id]);
        let later: &[Step] = if old_field.field == old_field.stated { &[] } else { &stated.value.steps };
        let typed = if matches!(stated.value.typing, Typing::Natural) { field } else { stated };
        let own = field.value.steps.iter().filter(|step| !matches!(step, Step::First)).cloned().collect_vec();
        let spec = |steps: &[Step]| FieldSpec {
            skips_struck: true,
            ..FieldSpec::new(&field.name, &typed.value, [steps, later].concat())
        };
        let with_steps = (!own.is_empty()).then(|| (spec(&own), true));
        with_steps.into_iter().chain([(spec(&[]), false)]).collect()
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
        // The record with the most fields comes first. For a page-wide entity, that is its only record.
        let records = records.filter(|record| !record.is_empty()).sorted();
        records.sorted_by_key(|record| std::cmp::Reverse(record.len())).collect()
    }

    fn values<'f>(&self, entity: EntityId, subject: Term, objects: &Objects<'f>) -> OldRecord
    where
        'm: 'f,
    {
        let of = |predicate| objects.get(&(subject.clone(), predicate)).map_or(&[][..], Vec::as_slice);
        let text = |term: &&Term| match term {
            Term::Literal(literal) => Some(literal.value().to_owned()),
            Term::NamedNode(node) => Some(node.as_str().to_owned()),
            _ => None,
        };
        let recover = |trace: &Trace<'m>| match *trace {
            Trace::Object(predicate) => of(predicate).iter().filter_map(text).sorted().collect(),
            Trace::Id(before, after) => Vec::from_iter(text(&&subject).map(|iri| {
                // An id that is one whole link stays that link.
                let part = iri.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
                part.map_or(iri.clone(), |part| percent_decode_str(part).decode_utf8_lossy().into_owned())
            })),
        };
        let own =
            self.fields.iter().filter(|old_field| self.mapping.fields[old_field.stated].entity == entity);
        let mut record: OldRecord =
            own.map(|old_field| (old_field.field, recover(&old_field.trace))).collect();
        record.retain(|_, values| !values.is_empty());
        for &id in &self.mapping.entities[entity].children {
            let child = &self.mapping.entities[id];
            let link =
                child.atoms.first().filter(|atom| matches!(atom.arguments[..], [_, Argument::Node(_)]));
            for &node in link.iter().filter(|_| child.each.is_none()).flat_map(|link| of(&link.predicate)) {
                record.extend(self.values(id, node.clone(), objects));
            }
        }
        record
    }

    /// The field that best identifies the records. Text is preferred to links and numbers.
    pub fn key(&self, records: &[OldRecord]) -> Option<&OldField<'m>> {
        self.fields.iter().max_by_key(|old_field| {
            let values = records.iter().filter_map(|record| record.get(&old_field.field)?.first());
            let values = values.unique().collect_vec();
            let is_words = values
                .first()
                .is_some_and(|one| TextClass::of(one) == TextClass::Text && !one.contains("://"));
            let bytes: usize = values.iter().map(|value| value.len()).sum();
            (values.len() * 10 >= records.len() * 9, is_words, bytes)
        })
    }

    pub fn key_first(&self, key: &OldField) -> impl Iterator<Item = &OldField<'m>> {
        self.fields.iter().sorted_by_key(|one| one.field != key.field)
    }
}
