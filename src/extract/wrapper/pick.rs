//! Selects the parts of a document that a value is read from. Moves such as `closest` change the scope.
//! Then `embedded`, `column` or `label`, `css`, the attribute and the JSONPath narrow it, in that order.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;
use serde_json_path::JsonPath;

use super::digits::DigitGroups;
use super::layout::{self, ExtraRows, LabelValue};
use super::notation::Notation;
use super::reader::{DocumentReader, Item, Place};
use super::{Form, Text, Trace, embedded, xml};
use crate::base::hint;
use crate::base::html::{self, Node, Selector};
use crate::extract::mapping::{Beside, Format, Move, Pick, Syntax};

impl<'a> DocumentReader<'a, '_> {
    pub(super) fn apply_moves(&mut self, moves: &[Move], scope: &Item<'a>) -> Vec<Item<'a>> {
        let mut items = vec![scope.clone()];
        for step in moves {
            items = self.narrow(items, |reader, item| match (step, item.nodes()) {
                (Move::Document, _) => vec![reader.document.clone()],
                (_, []) => reader.mismatch("a move", &item),
                (Move::Closest(selector), [first, ..]) => {
                    Vec::from_iter(html::lineage(*first).find(|&node| selector.matches(node)).map(Item::Node))
                }
                (Move::Until(selector), [.., last]) => vec![Item::Nodes(layout::until(*last, selector))],
                (Move::Heading(names), nodes) => {
                    layout::section(nodes, names).into_iter().map(Item::Nodes).collect()
                }
            });
            items.retain(|item| !matches!(item, Item::Nodes(run) if run.is_empty()));
        }
        items
    }

    pub(super) fn pick(&mut self, pick: &Pick, mut items: Vec<Item<'a>>, for_each: bool) -> Vec<Item<'a>> {
        if let Some(class) = &pick.embedded {
            items = self.embedded_items(class);
        }
        if let Some(beside) = &pick.beside {
            items = self.narrow(items, |reader, item| reader.beside(beside, &item));
        }
        if let Some(selector) = &pick.css {
            items = self.narrow(items, |reader, item| match &item {
                Item::Node(node) => selector.select(*node).into_iter().map(Item::Node).collect(),
                Item::Nodes(run) => selector.select_among(run).into_iter().map(Item::Node).collect(),
                _ => reader.mismatch(&format!("the selector `{}`", selector.source()), &item),
            });
        }
        if let Some(name) = &pick.attribute {
            items = self.narrow(items, |reader, item| match item.nodes() {
                [] => reader.mismatch("an attribute", &item),
                nodes => nodes.iter().flat_map(|&n| reader.attribute(n, name)).map(Item::Text).collect(),
            });
        }
        if let Some(path) = &pick.json {
            items = self.json(path, items, for_each);
        } else if pick.wants_link && self.context.page.format == Format::Html {
            items = self.narrow(items, Self::links_of);
        }
        items
    }

    /// Applies a stage to each item. An element that is reached twice is kept once.
    fn narrow(
        &mut self,
        mut items: Vec<Item<'a>>,
        mut stage: impl FnMut(&mut Self, Item<'a>) -> Vec<Item<'a>>,
    ) -> Vec<Item<'a>> {
        if let [_] = items[..] {
            return stage(self, items.remove(0));
        }
        let mut seen = FxHashSet::default();
        let found = items.into_iter().flat_map(|item| stage(self, item));
        found.filter(|item| if let Item::Node(node) = item { seen.insert(node.id()) } else { true }).collect()
    }

    fn mismatch(&mut self, what: &str, item: &Item<'a>) -> Vec<Item<'a>> {
        if !self.is_at_root {
            self.refuse(format!("{what} cannot be used here: the record is {}", item.description()));
        }
        Vec::new()
    }

    fn beside(&mut self, beside: &Beside, item: &Item<'a>) -> Vec<Item<'a>> {
        match (beside, item) {
            (Beside::Column(names), Item::Row(row)) => {
                let place = || format!("line {}, column {names}", row.line());
                let cell = row.get(names).map(|cell| Text {
                    digits: DigitGroups::of_text(cell),
                    ..self.traced(html::tidy(cell), Form::Page, place)
                });
                cell.map(Item::Text).into_iter().collect()
            }
            (_, Item::Row(_) | Item::Json(_) | Item::Text(_)) => self.mismatch("a column or label", item),
            (Beside::Column(names), _) => {
                let extra = self.extra_rows();
                let cells = item.nodes().iter().map(|&node| self.tables.column(node, names, extra));
                let cells: Result<Vec<Node<'a>>, String> = cells.flatten_ok().collect();
                cells.map_err(|cause| self.refuse(cause)).into_iter().flatten().map(Item::Node).collect()
            }
            (Beside::Label(names), _) => {
                let to_item = |value| match value {
                    LabelValue::Nodes(run) => Item::Nodes(run),
                    LabelValue::Text(text, line) => Item::Text(Text {
                        digits: DigitGroups::of_markup(&line, None).1,
                        ..self.traced(text, Form::Page, || format!("the text after {names}"))
                    }),
                };
                layout::label(item.nodes(), names, &self.context.labels).into_iter().map(to_item).collect()
            }
        }
    }

    /// The footers and hidden rows that the `each` of this entity or of its parents names.
    fn extra_rows(&self) -> ExtraRows {
        let mapping = self.context.mapping;
        let entity = match self.place {
            Place::Field(field) => Some(mapping.fields[field].entity),
            Place::Each(entity) => Some(entity),
            Place::Follow(_) => None,
        };
        let entities = std::iter::successors(entity, |&entity| mapping.entities[entity].parent);
        let selectors =
            entities.filter_map(|entity| mapping.entities[entity].each.as_ref()?.pick()?.css.as_ref());
        selectors.fold(ExtraRows::default(), ExtraRows::with)
    }

    pub(super) fn attribute(&self, node: Node<'a>, name: &str) -> Option<Text> {
        let value = html::attribute(node, name)?;
        let (text, form) = match name {
            "href" | "src" | "action" | "poster" | "data-src" | "data-href" => {
                let page = self.context.page;
                let base = (page.format == Format::Xml).then(|| xml::base_at(node, &page.base)).flatten();
                let link = base.and_then(|base| base.join(value).ok()).filter(|_| !value.trim().is_empty());
                (link.map_or_else(|| value.trim().to_owned(), String::from), Form::Href)
            }
            // HTML defines these as machine-readable, whatever the page's language.
            "content" | "datetime" => (html::tidy(value), Form::Written),
            _ => (html::tidy(value), Form::Page),
        };
        Some(self.traced(text, form, || format!("{} @{name}", html::path(node))))
    }

    /// In `follow`, an element gives its own link, or else the links inside it.
    fn links_of(&mut self, item: Item<'a>) -> Vec<Item<'a>> {
        if item.nodes().is_empty() {
            return vec![item];
        }
        let link = |node, name| self.attribute(node, name).map(Item::Text);
        let own = item.nodes().iter().filter_map(|&node| link(node, "href").or_else(|| link(node, "src")));
        let own = own.collect_vec();
        let inner = item.nodes().iter().flat_map(Node::descendants).filter_map(|node| link(node, "href"));
        if own.is_empty() { inner.collect() } else { own }
    }

    fn embedded_items(&mut self, class: &str) -> Vec<Item<'a>> {
        let Some(&root) = self.document.nodes().first() else { return Vec::new() };
        let embedded =
            self.embedded.get_or_insert_with(|| embedded::read(root, &self.context.base, &Syntax::ALL));
        let items = embedded.items(class);
        // A broken block matters only if it may be the one that was wanted.
        if items.is_empty() && self.context.mapping.embedded.is_none() {
            for problem in std::mem::take(&mut embedded.problems) {
                self.refuse(problem);
            }
        }
        self.arena.alloc_extend(items).iter().map(Item::Json).collect()
    }

    fn json(&mut self, path: &JsonPath, items: Vec<Item<'a>>, for_each: bool) -> Vec<Item<'a>> {
        let roots: Vec<&'a Json> = items.iter().filter_map(|item| self.as_json(item)).collect();
        match items.first() {
            Some(Item::Node(node)) if node.parent().is_none() => {}
            Some(row @ Item::Row(_)) => return self.mismatch("a JSONPath", row),
            Some(_) if roots.is_empty() => self.refuse("the selected text is not JSON".to_owned()),
            _ => {}
        }
        // `$.rows[*]` has already taken the items, and each may be an array that is one record.
        let keeps_arrays = for_each && path.to_string().trim_end_matches(']').ends_with('*');
        let found = roots.into_iter().flat_map(|root| path.query(root).all());
        let spread = found.flat_map(|json| match json {
            Json::Array(items) if !keeps_arrays => items,
            _ => std::slice::from_ref(json),
        });
        spread.filter(|json| !json.is_null()).map(Item::Json).collect()
    }

    pub(super) fn as_json(&mut self, item: &Item<'a>) -> Option<&'a Json> {
        let arena = self.arena;
        let parse = |text: &str| json_in(text).map(|json| &*arena.alloc(json));
        match item {
            Item::Json(json) => Some(json),
            Item::Text(text) => parse(&text.text),
            Item::Node(node) if node.parent().is_some() => {
                *self.scripts.entry(node.id()).or_insert_with(|| parse(&html::raw_text(*node)))
            }
            _ => None,
        }
    }

    /// Adds the text of a selected item to `texts`.
    pub(super) fn push_texts(&mut self, item: Item<'a>, without: Option<&Selector>, texts: &mut Vec<Text>) {
        let json = match item {
            Item::Text(text) => return texts.push(text),
            Item::Row(_) => return drop(self.mismatch("`.`", &item)),
            Item::Json(json) => json,
            Item::Node(_) | Item::Nodes(_) => {
                let element = item.nodes().iter().copied().find(|node| node.value().is_element());
                let element = element.or_else(|| item.nodes().first()?.parent());
                let (text, digits) = DigitGroups::of_markup(item.nodes(), without);
                let mut text = self.traced(text, Form::Page, || element.map(html::path).unwrap_or_default());
                if let [only] = item.nodes() {
                    text.notation = Notation::of_element(*only, &text.text);
                }
                return texts.push(Text { digits, ..text });
            }
        };
        // Inside a web page, JSON is written by programs.
        let string_form = if self.context.page.format == Format::Html { Form::Written } else { Form::Page };
        let (text, form) = match json {
            Json::Null => return,
            Json::Array(items) => {
                return items.iter().for_each(|item| self.push_texts(Item::Json(item), None, texts));
            }
            Json::Object(object) => {
                let keys = hint::quote(&object.keys().take(8).join(", "));
                return self.refuse(format!("this is an object, not a value; pick one of its keys ({keys})"));
            }
            Json::String(text) => (html::tidy(text), string_form),
            Json::Bool(_) | Json::Number(_) => (json.to_string(), Form::Exact),
        };
        let row = self.context.row;
        let location = || row.map_or_else(|| "JSON".to_owned(), |(_, line)| format!("line {line}"));
        texts.push(self.traced(text, form, location));
    }

    fn traced(&self, text: String, form: Form, element: impl FnOnce() -> String) -> Text {
        let trace = self.context.traces.then(|| Arc::new(Trace { element: element(), raw: text.clone() }));
        Text { trace, ..Text::new(text, form) }
    }
}

/// Parses a text as JSON, or finds the JSON that a script assigns, as in `window.state = {…};`.
fn json_in(text: &str) -> Option<Json> {
    const TRIES: usize = 16;
    let assigned = text.match_indices(['=', '(']).map(|(at, _)| text[at + 1..].trim_start());
    let starts =
        std::iter::once(text.trim_start()).chain(assigned).filter(|rest| rest.starts_with(['{', '[']));
    let values = starts
        .take(TRIES)
        .filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter::<Json>().next()?.ok());
    // Prefer a non-empty value, because `var x = x || {}` often comes before the real assignment.
    values.find_or_first(|json| {
        json.as_object().is_some_and(|object| !object.is_empty())
            || json.as_array().is_some_and(|array| !array.is_empty())
    })
}
