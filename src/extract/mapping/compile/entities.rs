//! Compiles entities in two passes, so that all names are declared before any value refers to one.

use oxigraph::model::NamedNode;

use super::fields::Role;
use super::nodes::unknown;
use super::typing::Target;
use super::{Compiler, Scope};
use crate::base::iri;
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{Argument, Atom, Entity, EntityId, Incremental, Presence, Value, keys};
use crate::rdf::ontology::Range;

/// What the second pass needs of an entity.
pub struct Declared<'a> {
    id: EntityId,
    node: &'a Node,
    classes: Vec<NamedNode>,
    /// Properties whose value is `{entity: name}`, each with that name.
    references: Vec<(NamedNode, &'a Node)>,
}

/// Whether the value of a property is a nested entity.
pub fn is_entity(value: &Node) -> bool {
    keys::ENTITY_KEYS.iter().any(|key| value.get(key.name).is_some())
}

impl<'a> Compiler<'a> {
    pub(super) fn declare_entities(&mut self, root: &'a Node, has_embedded: bool) -> Vec<Declared<'a>> {
        let mut declared = Vec::new();
        let entities = root.get("entities");
        if !has_embedded && entities.is_none_or(|node| node.entries().is_some_and(<[_]>::is_empty)) {
            self.error(entities.unwrap_or(root), "the mapping has no `entities`");
        }
        for (name, key, node) in self.entries_under(root, "entities") {
            self.declare_entity(name, key, node, None, &mut declared);
        }
        declared
    }

    fn declare_entity(
        &mut self,
        name: &str,
        key: &Node,
        node: &'a Node,
        parent: Option<EntityId>,
        declared: &mut Vec<Declared<'a>>,
    ) -> (EntityId, Vec<NamedNode>) {
        self.section(node, &keys::ENTITY);
        let id = self.entities.len();
        let mut label = parent
            .map_or_else(|| name.to_owned(), |parent| format!("{}.{name}", self.entities[parent].label));
        while self.entities.iter().any(|entity| entity.label == label) {
            label.push('\'');
        }
        let keep = self
            .flag(node.get("keep"))
            .unwrap_or_else(|| parent.is_some_and(|parent| self.entities[parent].keep));
        let pages = node.get("pages").and_then(|node| self.regex(node));
        // `each` is compiled later, but whether there is one decides who can see this entity.
        let each = node.get("each").map(|_| Value::default());
        self.entities.push(Entity {
            name: name.to_owned(),
            label,
            line: key.line,
            parent,
            each,
            pages,
            keep,
            ..Entity::default()
        });

        let mut classes = Vec::new();
        for item in node.list("a") {
            if let Some(class) = self.class(item) {
                self.entities[id].atoms.push(Atom::class(class.clone(), id, item.line));
                classes.push(class);
            }
        }
        for (name, key, value) in self.entries_under(node, "fields") {
            let is_allowed = |character: char| character.is_alphanumeric() || "_-".contains(character);
            if name.is_empty() || !name.chars().all(is_allowed) {
                self.error(key, format!("invalid field name `{name}`"))
                    .help("use letters, digits, `_` and `-`");
            }
            self.declare_field(id, name, key, value.items().iter().collect(), Role::Field);
        }
        if let Some(template) = node.get("id") {
            self.entities[id].id = Some(self.declare_field(id, "id", template, vec![template], Role::Id));
        }
        self.entities[id].incremental =
            node.get("incremental").and_then(|key| self.incremental(id, node, key));
        let mut entity = Declared { id, node, classes: classes.clone(), references: Vec::new() };
        let position = declared.len();
        for (name, key, value) in self.entries_under(node, "properties") {
            self.declare_property(&mut entity, name, key, value, declared);
        }
        declared.insert(position, entity);
        (id, classes)
    }

    fn incremental(&mut self, id: EntityId, entity: &'a Node, node: &'a Node) -> Option<Incremental> {
        if node.entries().is_none() && !self.flag(Some(node))? {
            return None;
        } else if entity.get("id").is_none() || self.entities[id].parent.is_some() || self.entities[id].keep {
            self.error(node, "`incremental` needs an outermost entity with an `id` and without `keep`");
        }
        let is_map = node.entries().is_some() && self.section(node, &keys::INCREMENTAL);
        let mut declare = |name| {
            let value = node.get(name).filter(|_| is_map)?;
            Some(self.declare_field(id, name, value, value.items().iter().collect(), Role::Argument))
        };
        Some(Incremental { modified: declare("modified"), deleted: declare("deleted") })
    }

    fn declare_property(
        &mut self,
        entity: &mut Declared<'a>,
        name: &'a str,
        key: &Node,
        value: &'a Node,
        declared: &mut Vec<Declared<'a>>,
    ) {
        // Go on with a placeholder, so that the value's own mistakes are reported too.
        let predicate = self
            .property(key, name)
            .unwrap_or_else(|| NamedNode::new_unchecked(format!("urn:unknown:{name}")));
        self.check_classes(key, &predicate, "domain", &entity.classes);
        let link = |object, line| Atom::property(predicate.clone(), entity.id, object, line);
        let mut plain = Vec::new();
        for item in value.items() {
            if is_entity(item) {
                self.check_takes_nodes(key, &predicate);
                let (child, classes) =
                    self.declare_entity(iri::local_name(name), key, item, Some(entity.id), declared);
                self.check_classes(key, &predicate, "range", &classes);
                self.entities[entity.id].children.push(child);
                self.entities[child].atoms.insert(0, link(Argument::Node(child), key.line));
            } else if let Some(target) = item.get("entity") {
                self.check_takes_nodes(key, &predicate);
                if item.entries().is_some_and(|entries| entries.len() > 1) {
                    self.error(item, "`entity` cannot be combined with other keys");
                }
                entity.references.push((predicate.clone(), target));
            } else {
                plain.push(item);
            }
        }
        if !plain.is_empty() || value.items().is_empty() {
            let field = self.declare_field(entity.id, name, key, plain, Role::Property(predicate.clone()));
            self.entities[entity.id].atoms.push(link(Argument::Field(field), key.line));
        }
    }

    pub(super) fn check_takes_nodes(&mut self, node: &Node, predicate: &NamedNode) {
        let (ranges, is_binding) = self.vocabulary.ranges(predicate.as_str());
        if is_binding && !ranges.contains(&Range::Iri) {
            let name = self.short(predicate.as_str());
            self.error(node, format!("`{name}` takes a literal, but is given an entity"));
        }
    }

    pub(super) fn define_entities(&mut self, declared: &[Declared<'a>]) {
        for field in 0..self.fields.len() {
            self.define_field(field);
        }
        for entity in declared {
            let id = entity.id;
            if let Some(each) = entity.node.get("each") {
                let scope = self.entities[id].parent;
                self.entities[id].each = Some(self.values(each.items(), scope, &Target::Record));
            }
            self.entities[id].is_single = self.flag(entity.node.get("single")).unwrap_or(false);
            self.entities[id].filter = entity.node.get("where").and_then(|node| {
                let condition = format!("IF({}\n, true, false)", self.text(node)?);
                self.expression(node, &condition, Some(id))
            });
            for (predicate, node) in &entity.references {
                let Some(name) = self.text(node) else { continue };
                if let Some(target) = self.or_report(node, self.visible_entity(name, Some(id))) {
                    let atom = Atom::property(predicate.clone(), id, Argument::Node(target), node.line);
                    self.entities[id].atoms.push(atom);
                    let target = declared.iter().find(|other| other.id == target);
                    self.check_classes(node, predicate, "range", target.map_or(&[], |other| &other.classes));
                }
            }
            self.facts(id, entity.node.list("facts"));
            if entity.node.entries().is_some()
                && ["a", "properties", "facts", "fields"].iter().all(|key| entity.node.get(key).is_none())
                && self.entities[id].parent.is_none()
            {
                self.error(entity.node, "this entity produces no facts")
                    .help("give it `a`, `properties` or `facts`");
            }
        }
        // Children come after their parent, so the reverse order handles them first.
        for id in (0..self.entities.len()).rev() {
            let own = self.fields.iter().filter(|field| field.entity == id && field.is_written);
            let own = own.map(|field| field.presence);
            let nested = self.entities[id].children.iter().map(|&child| &self.entities[child]);
            let nested = nested.map(|child| {
                child.each.as_ref().map_or(child.presence, |each| each.presence().max(child.presence))
            });
            self.entities[id].presence =
                own.chain(nested.filter(|&presence| presence == Presence::Read)).max().unwrap_or_default();
        }
    }

    /// The entity itself, its ancestors, and then the page-wide entities.
    pub(super) fn visible_entities(&self, from: Scope) -> impl Iterator<Item = EntityId> {
        self.ancestors(from).chain((0..self.entities.len()).filter(|&id| self.entities[id].is_page_wide()))
    }

    pub(super) fn ancestors(&self, from: Scope) -> impl Iterator<Item = EntityId> {
        std::iter::successors(from, |&id| self.entities[id].parent)
    }

    /// The entity that the node names, which must be directly under `entities`.
    pub(super) fn top_level_entity(&mut self, node: &'a Node) -> Option<EntityId> {
        let name = self.text(node)?;
        let top_level = || self.entities.iter().enumerate().filter(|(_, entity)| entity.parent.is_none());
        let found = top_level().find(|(_, entity)| entity.name == name).map(|(id, _)| id);
        let names = top_level().map(|(_, entity)| &*entity.name);
        self.or_report(node, found.ok_or_else(|| unknown("entity", name, names)))
    }

    pub(super) fn visible_entity(&self, name: &str, from: Scope) -> Result<EntityId, String> {
        if let Some(found) = self.visible_entities(from).find(|&id| self.entities[id].name == name) {
            Ok(found)
        } else if self.entities.iter().any(|entity| entity.name == name) {
            Err(format!(
                "`{name}` is not visible here, because it does not enclose this entity and is not page-wide; nest one in the other, or link them with `iri`"
            ))
        } else {
            Err(unknown("entity", name, self.visible_entities(from).map(|id| &*self.entities[id].name)))
        }
    }
}
