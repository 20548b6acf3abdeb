//! Compiles fields, templates and the references between them. A field is compiled on first use, after the
//! fields that it depends on.

use std::sync::LazyLock;

use itertools::Itertools;
use oxigraph::model::NamedNode;
use regex::Regex;

use super::nodes::unknown;
use super::typing::{Hints, Target};
use super::{Compiler, Scope};
use crate::base::value::Reader;
use crate::base::{hint, iri, limits};
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{
    Argument, EntityId, Field, FieldId, Origin, Part, Presence, Template, Typing, Value,
};

static CURRENCY_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)currency(?:_?code)?$").expect("a valid regex"));
static UNIT_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?-u)(?:(?:^|_|-)u|U)nit(?i:s|_?(?:code|text|name|of_?measure\\w*))?$")
        .expect("a valid regex")
});

#[derive(Clone, PartialEq)]
pub enum Role {
    Field,
    Property(NamedNode),
    Id,
    /// An argument of an atom under `facts`.
    Argument,
}

pub struct Declaration<'a> {
    role: Role,
    nodes: Vec<&'a Node>,
    is_defined: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn declare_field(
        &mut self,
        entity: EntityId,
        name: &str,
        key: &Node,
        nodes: Vec<&'a Node>,
        role: Role,
    ) -> FieldId {
        if nodes.is_empty() && role != Role::Argument {
            self.error(key, format!("`{name}` has an empty list of values"));
        }
        let required = nodes.iter().any(|node| self.flag(node.get("required")) == Some(true));
        let is_carried = nodes.iter().any(|node| self.flag(node.get("carry")) == Some(true));
        let predicate = match &role {
            Role::Property(predicate) => Some(predicate.clone()),
            _ => None,
        };
        self.fields.push(Field {
            name: name.to_owned(),
            line: key.line,
            entity,
            predicate,
            required,
            is_carried,
            is_written: role != Role::Argument,
            ..Field::default()
        });
        self.declarations.push(Declaration { role, nodes, is_defined: false });
        self.fields.len() - 1
    }

    pub(super) fn define_field(&mut self, field: FieldId) {
        let Declaration { role, nodes, is_defined } = &self.declarations[field];
        if *is_defined {
            return;
        }
        let (role, nodes, entity) = (role.clone(), nodes.clone(), Some(self.fields[field].entity));
        self.in_progress.push(field);
        let value = match role {
            Role::Id => {
                let template = self.iri_template(nodes[0], entity, false).unwrap_or_default();
                Value { origin: Origin::Iri { template, is_id: true }, ..Value::default() }
            }
            Role::Property(predicate) => self.values(nodes, entity, &Target::Object(predicate)),
            Role::Field | Role::Argument => self.values(nodes, entity, &Target::Field),
        };
        self.in_progress.pop();
        self.set_value(field, value);
    }

    pub(super) fn set_value(&mut self, field: FieldId, value: Value) {
        let keep = self.entities[self.fields[field].entity].keep;
        let is_volatile_part =
            |part: &Part| *part.plain() == Part::Index || (*part.plain() == Part::Fetched && !keep);
        let templates = value.with_alternatives().into_iter().flat_map(Value::templates);
        let is_volatile = templates.flat_map(|template| &template.parts).any(is_volatile_part)
            || value.uses().iter().any(|&used| self.fields[used].is_volatile);
        let mut parts =
            value.with_alternatives().into_iter().flat_map(Value::templates).flat_map(|it| &it.parts);
        self.fields[field].is_timestamp = parts.any(|part| *part.plain() == Part::Fetched)
            || value.uses().iter().any(|&used| self.fields[used].is_timestamp);
        self.entities[self.fields[field].entity].is_positional |= value.is_positional();
        drop(parts);
        let field_ref = &mut self.fields[field];
        (field_ref.presence, field_ref.is_volatile, field_ref.value) = (value.presence(), is_volatile, value);
        self.declarations[field].is_defined = true;
        self.order.push(field);
    }

    /// The type hints of a named field. Without any, the predicate that uses the field decides its type.
    pub(super) fn reading_hints(&self, field: FieldId) -> Hints<'a> {
        match self.declarations[field].nodes[..] {
            [node] => Hints::of(node).reading_only(),
            _ => Hints::default(),
        }
    }

    /// Finds `field`, `entity.field` or `a:property`, as seen from an entity.
    pub(super) fn field_named(&mut self, name: &str, from: Scope) -> Result<FieldId, String> {
        let (entities, name): (Vec<EntityId>, _) =
            match name.split_once('.').filter(|(entity, _)| !entity.contains(':')) {
                Some((entity, name)) => (vec![self.visible_entity(entity, from)?], name),
                None => (self.ancestors(from).collect(), name),
            };
        let predicate = self.expand(name).ok();
        let candidates: Vec<FieldId> = entities
            .iter()
            .flat_map(|&entity| self.fields.iter().positions(move |field| field.entity == entity))
            .filter(|&field| matches!(self.declarations[field].role, Role::Field | Role::Property(_)))
            .collect();
        let is_named = |field: &Field| {
            field.name == name
                || field.predicate.as_ref().is_some_and(|own| Some(own.as_str()) == predicate.as_deref())
        };
        // A nested field may take its parent's field of the same name.
        let mut named = candidates.iter().copied().filter(|&field| is_named(&self.fields[field])).peekable();
        let own = named.next_if(|field| self.in_progress.last() == Some(field));
        let Some(field) = named.next().or(own) else {
            let page_wide = self
                .visible_entities(None)
                .find(|&entity| self.fields.iter().any(|field| field.entity == entity && is_named(field)));
            let help = match page_wide {
                Some(entity) => format!("did you mean `{}.{name}`?", self.entities[entity].name),
                None => hint::choices(name, candidates.iter().map(|&field| &*self.fields[field].name)),
            };
            return Err(format!("unknown field `{name}`; {help}"));
        };
        if self.in_progress.contains(&field) {
            return Err(format!("`{name}` depends on itself"));
        }
        if self.in_progress.len() > limits::MAPPING_DEPTH {
            return Err(format!("a chain of fields is longer than the limit of {}", limits::MAPPING_DEPTH));
        }
        self.define_field(field);
        Ok(field)
    }

    /// A template over fields. `{}` is allowed only if `has_value`.
    pub(super) fn template(&mut self, node: &'a Node, scope: Scope, has_value: bool) -> Option<Template> {
        let template =
            Template::parse(self.text(node)?, false, |name| self.placeholder(name, scope, has_value));
        self.or_report(node, template)
    }

    pub(super) fn placeholder(&mut self, name: &str, scope: Scope, has_value: bool) -> Result<Part, String> {
        match name {
            "" if has_value => Ok(Part::Value),
            "" => Err("there is no value for `{}` here; write a field's name in it".to_owned()),
            "$url" => Ok(Part::Url),
            "$stem" => Ok(Part::Stem),
            "$index" => Ok(Part::Index),
            "$fetched" => Ok(Part::Fetched),
            _ if name.starts_with('$') => {
                Err(unknown("variable", name, ["$url", "$stem", "$index", "$fetched"]))
            }
            _ if name.starts_with('?') => self.column(&name[1..]),
            _ => self.field_named(name, scope).map(Part::Field),
        }
    }

    /// A column of the `source.query` row that the page was requested for.
    fn column(&mut self, name: &str) -> Result<Part, String> {
        if !self.columns.iter().any(|column| column == name) {
            let choices = hint::choices(name, self.columns.iter().map(String::as_str));
            return Err(format!("`?{name}` is not a column of `source.query`; {choices}"));
        }
        self.used_columns.push(name.to_owned());
        Ok(Part::Variable(name.to_owned()))
    }

    /// A template whose leading text is made absolute here, once.
    pub(super) fn iri_template(&mut self, node: &'a Node, scope: Scope, has_value: bool) -> Option<Template> {
        let mut template = self.template(node, scope, has_value)?;
        if let [Part::Text(first), .., Part::Text(last)] = &mut template.parts[..]
            && first.starts_with('<')
            && last.ends_with('>')
        {
            last.pop();
        }
        for (position, part) in template.parts.iter_mut().enumerate() {
            let Part::Text(text) = part else { continue };
            if position == 0 {
                *text = self.or_report(node, iri::of_constant(text, &self.base, &self.prefixes))?;
            } else {
                let written = std::mem::take(text);
                iri::push_escaped(text, &written);
            }
        }
        Some(template)
    }

    /// Gives each field its place in its record, and lists those of page-wide entities.
    pub(super) fn lay_out_fields(&mut self) -> Vec<FieldId> {
        for &field in &self.order {
            let fields = &mut self.entities[self.fields[field].entity].fields;
            self.fields[field].slot = fields.len();
            fields.push(field);
        }
        let is_page_wide = |field: &FieldId| self.entities[self.fields[*field].entity].is_page_wide();
        self.order.iter().copied().filter(is_page_wide).collect()
    }

    /// Notes which fields become facts, and which have their currency or unit stated beside them.
    pub(super) fn mark_measures(&mut self) {
        let entities_with = |name: &Regex, reads: fn(&Reader) -> bool| {
            let tells = |field: &&Field| {
                let is_typed =
                    field.value.with_alternatives().into_iter().filter_map(Value::reader).any(reads);
                let is_number = field.value.datatype().is_some_and(|it| it.is_numeric());
                field.presence != Presence::Constant
                    && !is_number
                    && (is_typed || name.is_match(field.local_name()))
            };
            self.fields.iter().filter(tells).map(|field| field.entity).unique().collect_vec()
        };
        let currencies = entities_with(&CURRENCY_NAME, Reader::reads_currency);
        let units = entities_with(&UNIT_NAME, Reader::reads_unit);
        for id in 0..self.fields.len() {
            let sees = |entities: &[_]| {
                self.visible_entities(Some(self.fields[id].entity)).any(|it| entities.contains(&it))
            };
            let found = (sees(&currencies), sees(&units));
            let field = &mut self.fields[id];
            (field.has_currency_field, field.has_unit_field) = found;
        }
        for argument in self.entities.iter().flat_map(|entity| &entity.atoms).flat_map(|atom| &atom.arguments)
        {
            if let Argument::Field(field) = *argument {
                self.fields[field].is_stated = true;
            }
        }
    }

    /// Whether the field gives IRIs, whichever predicate uses it.
    pub(super) fn gives_iris(&self, field: FieldId) -> bool {
        let value = &self.fields[field].value;
        matches!(value.typing, Typing::Iri(_) | Typing::Link) || matches!(value.origin, Origin::Iri { .. })
    }
}
