//! Compiles the atoms under `facts`, such as `golf:score(player, total)`.

use super::Compiler;
use super::fields::Role;
use super::typing::Target;
use crate::extract::mapping::atom::split;
use crate::extract::mapping::yaml::Node;
use crate::extract::mapping::{Argument, Atom, EntityId, Origin, Statement, Typing, Value};

impl<'a> Compiler<'a> {
    pub(super) fn facts(&mut self, entity: EntityId, nodes: &'a [Node]) {
        let atoms: Vec<_> = nodes.iter().filter_map(|node| Some((node, self.parsed(node, split)?))).collect();
        let subjects: Vec<&str> = atoms.iter().map(|(_, (_, arguments))| arguments[0]).collect();
        for (node, (name, names)) in atoms {
            let predicate = match names.len() {
                1 => self.class_named(node, name),
                2 => self.property(node, name),
                _ => self.term(node, name),
            };
            let Some(predicate) = predicate else { continue };
            let statement = match names.len() {
                1 => Statement::Class,
                2 => Statement::Property,
                _ => Statement::Relation { is_class: self.vocabulary.is_class(predicate.as_str()) },
            };
            if statement == (Statement::Relation { is_class: false }) {
                self.check_takes_nodes(node, &predicate);
            }
            let mut arguments = Vec::new();
            for (position, name) in names.into_iter().enumerate() {
                let target = if statement == Statement::Property && position == 1 {
                    Target::Object(predicate.clone())
                } else {
                    Target::Field
                };
                arguments.extend(self.argument(node, entity, name, &target, subjects.contains(&name)));
            }
            if statement == Statement::Property && matches!(arguments[..], [_, Argument::Node(_)]) {
                self.check_takes_nodes(node, &predicate);
            }
            self.entities[entity].atoms.push(Atom { predicate, statement, arguments, line: node.line });
        }
    }

    /// An entity's node, or a hidden field that types a named one for its place in the atom.
    fn argument(
        &mut self,
        node: &'a Node,
        entity: EntityId,
        name: &str,
        target: &Target,
        is_subject: bool,
    ) -> Option<Argument> {
        let source = match (self.field_named(name, Some(entity)), self.visible_entity(name, Some(entity))) {
            (Err(_), Ok(entity)) => return Some(Argument::Node(entity)),
            (source, _) => self.or_report(node, source)?,
        };
        let mut typing =
            self.typing(node, self.reading_hints(source), Some(entity), target, self.gives_iris(source));
        // A field that is the subject of any atom must give the same IRI in all of them.
        if is_subject && matches!(typing, Typing::Natural | Typing::Link) {
            typing = Typing::Name;
        }
        let field = self.declare_field(entity, name, node, Vec::new(), Role::Argument);
        self.set_value(field, Value { origin: Origin::Field(source), typing, ..Value::default() });
        Some(Argument::Field(field))
    }
}
