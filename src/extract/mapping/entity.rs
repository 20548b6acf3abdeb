//! Compiled entities: their fields, and the atoms that turn fields into facts.

use std::borrow::Cow;

use oxigraph::model::NamedNode;
use regex::Regex;

use super::{Compute, Mapping, Value, row};
use crate::base::iri;
use crate::base::value::Measure;

/// A position in the mapping's list of entities.
pub type EntityId = usize;
/// A position in the mapping's list of fields.
pub type FieldId = usize;

#[derive(Debug, Default)]
pub struct Entity {
    /// The name that the user gave, or the local name of the property that holds it.
    pub name: String,
    /// The name with those of its ancestors; unique in the mapping.
    pub label: String,
    pub line: usize,
    pub parent: Option<EntityId>,
    pub children: Vec<EntityId>,
    pub each: Option<Value>,
    pub pages: Option<Regex>,
    /// The `where` condition.
    pub filter: Option<Compute>,
    /// The `single` key: several matches give no record.
    pub is_single: bool,
    /// Whether one of its fields is picked by position.
    pub is_positional: bool,
    /// The field that holds its IRI.
    pub id: Option<FieldId>,
    /// In dependency order, which is also the order of a record's values.
    pub fields: Vec<FieldId>,
    pub atoms: Vec<Atom>,
    pub keep: bool,
    pub incremental: Option<Incremental>,
    pub presence: Presence,
}

/// The records come as changes: the newest one for an id replaces the others, whatever page it is on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Incremental {
    /// The field that says when the record was changed.
    pub modified: Option<FieldId>,
    /// The field that has a value in a tombstone.
    pub deleted: Option<FieldId>,
}

impl Entity {
    /// Whether it has one record for the whole page, which every other entity can see.
    pub fn is_page_wide(&self) -> bool {
        self.parent.is_none() && self.each.is_none()
    }

    /// A constant record appears on every page, so it does not show that the mapping fits.
    pub fn counts_as_record(&self) -> bool {
        self.each.is_some() || self.presence == Presence::Read
    }

    /// Whether one of its own fields is picked from the page.
    pub fn reads_page(&self, mapping: &Mapping) -> bool {
        self.fields.iter().any(|&field| mapping.fields[field].presence == Presence::Read)
    }

    pub fn applies_to(&self, address: &str) -> bool {
        self.pages.as_ref().is_none_or(|pages| pages.is_match(row::split(address).0))
    }
}

/// Where a value comes from. A record exists if it has a value of the highest kind that its entity has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The mapping itself, so it is present on every page.
    #[default]
    Constant,
    /// Other fields.
    Derived,
    /// The page.
    Read,
}

#[derive(Debug, Default)]
pub struct Field {
    /// As the user wrote it: a field's name, a predicate, or `id`.
    pub name: String,
    pub line: usize,
    pub entity: EntityId,
    /// Its position among the values of a record.
    pub slot: usize,
    pub value: Value,
    pub presence: Presence,
    /// The predicate, if the field is a property.
    pub predicate: Option<NamedNode>,
    pub required: bool,
    /// Whether the user declared it. Hidden fields hold the arguments of `facts`.
    pub is_written: bool,
    /// Whether its value can change while the record stays the same, as `{$index}` does.
    pub is_volatile: bool,
    /// Whether its value is made from `{$fetched}`.
    pub is_timestamp: bool,
    /// The `carry` key: a record without a value takes that of the record before it.
    pub is_carried: bool,
    /// Whether facts state its values.
    pub is_stated: bool,
    /// Whether another field gives each record's currency, and whether one gives its unit.
    pub has_currency_field: bool,
    pub has_unit_field: bool,
}

impl Field {
    /// The part of a value's measure that the facts do not state, and that all values must therefore share.
    pub fn unstated(&self, measure: &Measure) -> Option<Measure> {
        let kept =
            |part: &Cow<'static, str>, is_stated| if is_stated { Cow::default() } else { part.clone() };
        let (currency, unit) =
            (kept(&measure.currency, self.has_currency_field), kept(&measure.unit, self.has_unit_field));
        Some(Measure { currency, unit }).filter(|it| self.is_stated && *it != Measure::default())
    }

    /// Its name without a prefix or namespace.
    pub fn local_name(&self) -> &str {
        self.predicate.as_ref().map_or(&self.name, |predicate| iri::local_name(predicate.as_str()))
    }

    /// Whether it says what the record is called.
    pub fn is_name(&self) -> bool {
        ["name", "title", "label", "prefLabel", "headline"]
            .iter()
            .any(|name| self.local_name().eq_ignore_ascii_case(name))
    }
}

/// One statement about a record, for each combination of its arguments' values.
#[derive(Debug)]
pub struct Atom {
    pub predicate: NamedNode,
    pub statement: Statement,
    pub arguments: Vec<Argument>,
    pub line: usize,
}

impl Atom {
    pub fn class(class: NamedNode, subject: EntityId, line: usize) -> Self {
        Self { predicate: class, statement: Statement::Class, arguments: vec![Argument::Node(subject)], line }
    }

    pub fn property(predicate: NamedNode, subject: EntityId, object: Argument, line: usize) -> Self {
        let arguments = vec![Argument::Node(subject), object];
        Self { predicate, statement: Statement::Property, arguments, line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    Class,
    Property,
    /// Three or more arguments. The predicate types the relation node, or else links the first argument to it.
    Relation {
        is_class: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// The current record of an entity.
    Node(EntityId),
    /// A field of the atom's own entity.
    Field(FieldId),
}
