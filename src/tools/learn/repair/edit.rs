//! Replaces values in the text of a mapping, and leaves every other byte as it is.

use std::ops::Range;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::extract::mapping::yaml::{self, Node, NodeKind};
use crate::extract::mapping::{EntityId, FieldId, Mapping, is_entity};
use crate::tools::learn::flow;

#[derive(Clone, Copy)]
pub enum Target {
    Each(EntityId),
    Field(FieldId),
    Follow(usize),
}

pub struct Edit {
    pub target: Target,
    pub value: Json,
    /// The evidence for the new value.
    pub evidence: String,
}

/// What happens to the old rule. Pages that were not redesigned may still need it.
#[derive(Clone, Copy)]
pub enum OldRule {
    Dropped,
    TriedFirst,
    TriedLast,
}

pub struct Source<'t> {
    text: &'t str,
    root: Node,
}

impl Target {
    pub fn name(self, mapping: &Mapping) -> String {
        match self {
            Self::Each(entity) => format!("{} each", mapping.entities[entity].label),
            Self::Field(field) => mapping.label(field),
            Self::Follow(_) => "follow".to_owned(),
        }
    }
}

impl<'t> Source<'t> {
    pub fn new(text: &'t str) -> Option<Self> {
        Some(Self { text, root: yaml::parse(text, &mut Vec::new()).ok()? })
    }

    pub fn value(&self, mapping: &Mapping, target: Target) -> Option<Json> {
        self.entry(mapping, target).map(|(_, value)| flow::read(value))
    }

    fn entity(&self, mapping: &Mapping, id: EntityId) -> Option<&Node> {
        let entity = &mapping.entities[id];
        let Some(parent) = entity.parent else { return self.root.get("entities")?.get(&entity.name) };
        let properties = self.entity(mapping, parent)?.get("properties")?.entries()?;
        let values = properties.iter().flat_map(|(_, value)| value.items());
        let position = mapping.entities[parent].children.iter().position(|&child| child == id)?;
        values.filter(|value| is_entity(value)).nth(position)
    }

    /// The target's value, and its key unless it is an item of a list.
    fn entry(&self, mapping: &Mapping, target: Target) -> Option<(Option<&Node>, &Node)> {
        let (map, name) = match target {
            Target::Each(entity) => (self.entity(mapping, entity)?, "each"),
            Target::Follow(_) => (self.root.get("source")?, "follow"),
            Target::Field(field) => {
                let field = &mapping.fields[field];
                let section = if field.predicate.is_some() { "properties" } else { "fields" };
                (self.entity(mapping, field.entity)?.get(section)?, &*field.name)
            }
        };
        let (key, value) = map.entries()?.iter().find(|(key, _)| key.text() == Some(name))?;
        match (target, &value.kind) {
            (Target::Follow(index), NodeKind::List(items)) => Some((None, items.get(index)?)),
            _ => (!value.items().iter().any(is_entity)).then_some((Some(key), value)),
        }
    }

    /// The text with the edits made. A mapping that is JSON stays JSON.
    pub fn edited(&self, mapping: &Mapping, edits: &[Edit], old: OldRule) -> Option<String> {
        let is_json = serde_json::from_str::<Json>(self.text).is_ok();
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut changes: Vec<(Range<usize>, String)> = Vec::new();
        for Edit { target, value, .. } in edits {
            let (key, node) = self.entry(mapping, *target)?;
            let value = match old {
                OldRule::Dropped => value.clone(),
                OldRule::TriedFirst => either(flow::read(node), value.clone()),
                OldRule::TriedLast => either(value.clone(), flow::read(node)),
            };
            let written = if is_json { value.to_string() } else { flow::write(&value) };
            let range = self.range(key, node)?;
            let is_below = key.is_some() && self.text[range.clone()].starts_with(char::is_whitespace);
            let line = self.text[..range.start].rfind('\n').map_or(0, |end| end + 1);
            let indent: String = self.text[line..].chars().take_while(|&c| c == ' ').collect();
            let comments =
                self.comments(node, &range).into_iter().map(|text| format!("{indent}{text}{newline}"));
            changes.push((line..line, comments.collect()));
            changes.push((range, format!("{}{written}", if is_below { " " } else { "" })));
        }
        let mut text = self.text.to_owned();
        for (range, new) in changes.into_iter().unique().sorted_by_key(|(range, _)| range.start).rev() {
            text.get(range.clone())?;
            text.replace_range(range, &new);
        }
        Some(text)
    }

    /// The byte range of a value. A block value starts after its key's colon. An alias is only its name.
    fn range(&self, key: Option<&Node>, value: &Node) -> Option<Range<usize>> {
        let end = self.text.get(..value.end)?.trim_end().len();
        let Some(key) = key else { return Some(value.span.start..end) };
        let colon = key.span.end + self.text.get(key.span.end..)?.find(':')? + 1;
        if value.span.start < colon {
            let star = colon + self.text[colon..].find('*')?;
            let name = self.text[star..].split([' ', '\r', '\n', ',', '}']).next()?;
            return Some(star..star + name.len());
        }
        Some(if self.text[colon..value.span.start].contains('\n') { colon } else { value.span.start }..end)
    }

    /// The comments inside a value, which are moved above the new value.
    fn comments(&self, value: &Node, range: &Range<usize>) -> Vec<&'t str> {
        let (mut pending, mut scalars) = (vec![value], Vec::new());
        while let Some(node) = pending.pop() {
            match &node.kind {
                NodeKind::Scalar { .. } => scalars.push(node.span.clone()),
                NodeKind::List(items) => pending.extend(items),
                NodeKind::Map(entries) => {
                    pending.extend(entries.iter().flat_map(|(key, value)| [key, value]))
                }
            }
        }
        let inside = scalars.iter().filter(|span| range.contains(&span.start));
        let edges = inside.sorted_by_key(|span| span.start).flat_map(|span| [span.start, span.end]);
        let gaps = std::iter::once(range.start).chain(edges).chain([range.end]).tuples();
        let lines = gaps.filter_map(|(start, end)| self.text.get(start..end)).flat_map(str::lines);
        lines.filter_map(|line| Some(&line[line.find('#')?..])).collect()
    }
}

/// Combines two values with `any`. Keys that apply to the whole value move out of the alternatives.
fn either(mut first: Json, mut second: Json) -> Json {
    let mut whole = json!({"any": []});
    for key in ["required", "pages"] {
        let found = [&mut first, &mut second].map(|value| value.as_object_mut()?.shift_remove(key));
        if let Some(found) = found.into_iter().flatten().next() {
            whole[key] = found;
        }
    }
    whole["any"] = json!([first, second]);
    whole
}
