//! Turns a page's facts back into records of field values, for verification and for repair.

use std::collections::BTreeMap;

use itertools::Itertools;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{NamedNode, Term, Triple};
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::extract::mapping::{Argument, EntityId, FieldId, Mapping, Origin, Part, Presence, Statement};

/// The values of a record, by field.
pub type Row = BTreeMap<FieldId, Vec<String>>;

/// A field whose values can be recovered from the facts.
pub struct StoredField<'m> {
    pub field: FieldId,
    /// The field that produced the facts: the same one, or one that uses its values.
    pub stated: FieldId,
    trace: Trace<'m>,
}

/// Where a value is in the facts.
enum Trace<'m> {
    Object(&'m NamedNode),
    /// The part of its record's IRI between these two texts.
    Id(&'m str, &'m str),
}

/// The field that an entity's id is made of, if there is only one.
fn in_id(mapping: &Mapping, entity: EntityId) -> Option<StoredField<'_>> {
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
    is_own.then_some(StoredField { field, stated: field, trace: Trace::Id(before, after) })
}

/// An entity that has records of its own, with the nested entities that share them.
pub struct Group<'m> {
    pub mapping: &'m Mapping,
    pub entity: EntityId,
    pub fields: Vec<StoredField<'m>>,
}

type Objects<'f> = FxHashMap<(Term, &'f NamedNode), Vec<&'f Term>>;

impl<'m> Group<'m> {
    /// Parents come before their children.
    pub fn all(mapping: &'m Mapping) -> Vec<Self> {
        let shares =
            |&id: &EntityId| mapping.entities[id].parent.filter(|_| mapping.entities[id].each.is_none());
        let head = |id: EntityId| std::iter::successors(Some(id), shares).last();
        let group = |entity| {
            let stated = stated_fields(mapping).map(|one| StoredField {
                field: one.field,
                stated: one.stated,
                trace: Trace::Object(one.predicate),
            });
            let all = stated.chain((0..mapping.entities.len()).filter_map(|id| in_id(mapping, id)));
            let own = all.filter(|one| head(mapping.fields[one.field].entity) == Some(entity));
            Self { mapping, entity, fields: own.unique_by(|stored| stored.field).collect() }
        };
        (0..mapping.entities.len()).filter(|id| shares(id).is_none()).map(group).collect()
    }

    /// The field under which a row has its IRI, if that stays the same from one version to the next.
    pub fn id(&self) -> Option<FieldId> {
        let is_stable =
            |&id: &FieldId| !self.mapping.fields[id].is_volatile && !self.mapping.fields[id].is_timestamp;
        self.mapping.entities[self.entity].id.filter(is_stable)
    }

    /// Each field that a property states, with the field that it is picked by first.
    pub fn properties(&self) -> impl Iterator<Item = (FieldId, FieldId)> {
        self.fields.iter().filter(|it| matches!(it.trace, Trace::Object(_))).map(|it| (it.field, it.stated))
    }

    pub fn rows(&self, facts: &[Triple]) -> Vec<Row> {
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
        let records = subjects.map(|subject| {
            let mut row = self.values(self.entity, subject.clone().into(), &objects);
            row.extend(self.id().filter(|_| !row.is_empty()).map(|id| (id, vec![subject.to_string()])));
            row
        });
        // The record with the most fields comes first. For a page-wide entity, that is its only record.
        let records = records.filter(|record| !record.is_empty()).sorted();
        records.sorted_by_key(|record| std::cmp::Reverse(record.len())).collect()
    }

    fn values<'f>(&self, entity: EntityId, subject: Term, objects: &Objects<'f>) -> Row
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
        let own = self.fields.iter().filter(|stored| self.mapping.fields[stored.stated].entity == entity);
        let mut record: Row = own.map(|stored| (stored.field, recover(&stored.trace))).collect();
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
}

/// A field that is picked from the page, and a property that states its values.
pub struct StatedField<'m> {
    pub field: FieldId,
    /// The field that the property takes: the same one, or one that takes its values.
    pub stated: FieldId,
    pub predicate: &'m NamedNode,
}

pub fn stated_fields(mapping: &Mapping) -> impl Iterator<Item = StatedField<'_>> {
    let atoms = mapping.entities.iter().flat_map(|entity| &entity.atoms);
    atoms.filter(|atom| atom.statement == Statement::Property).filter_map(|atom| {
        let Argument::Field(stated) = *atom.arguments.get(1)? else { return None };
        let source = |&field: &FieldId| match mapping.fields[field].value.origin {
            Origin::Field(source) => Some(source),
            _ => None,
        };
        let field = std::iter::successors(Some(stated), source).last()?;
        let is_read = mapping.fields[field].value.presence() == Presence::Read;
        is_read.then_some(StatedField { field, stated, predicate: &atom.predicate })
    })
}
