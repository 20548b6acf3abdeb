//! The move and pick stages: from a record to the things that a value is read from.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;
use serde_json_path::JsonPath;

use super::digits::Digits;
use super::embedded;
use super::item::Item;
use super::layout::{self, ExtraRows, Labelled};
use super::notation::Notation;
use super::reading::{Place, Reading};
use super::{Form, Text, Trace, xml};
use crate::base::html::{self, Node, Selector};
use crate::extract::mapping::{Beside, Format, Move, Pick, Syntax};

impl<'a> Reading<'a, '_> {
    pub(super) fn moved(&mut self, moves: &[Move], scope: &Item<'a>) -> Vec<Item<'a>> {
        let mut items = vec![scope.clone()];
        for step in moves {
            items = self.narrow(items, |reading, item| match (step, item.nodes()) {
                (Move::Document, _) => vec![reading.document.clone()],
                (_, []) => reading.mismatch("a move", &item),
                (Move::Closest(selector), [first, ..]) => std::iter::once(*first)
                    .chain(first.ancestors())
                    .find(|&node| selector.matches(node))
                    .map(Item::Node)
                    .into_iter()
                    .collect(),
                (Move::Until(selector), [.., last]) => vec![Item::Run(layout::until(*last, selector))],
                (Move::Heading(names), nodes) => {
                    layout::section(nodes, names).into_iter().map(Item::Run).collect()
                }
            });
            items.retain(|item| !matches!(item, Item::Run(run) if run.is_empty()));
        }
        items
    }

    pub(super) fn pick(
        &mut self,
        pick: &Pick,
        mut items: Vec<Item<'a>>,
        gives_records: bool,
    ) -> Vec<Item<'a>> {
        if let Some(class) = &pick.embedded {
            items = self.embedded_items(class);
        }
        if let Some(beside) = &pick.beside {
            items = self.narrow(items, |reading, item| reading.beside(beside, &item));
        }
        if let Some(selector) = &pick.css {
            items = self.narrow(items, |reading, item| match &item {
                Item::Node(node) => selector.select(*node).into_iter().map(Item::Node).collect(),
                Item::Run(run) => selector.select_among(run).into_iter().map(Item::Node).collect(),
                _ => reading.mismatch(&format!("the selector `{}`", selector.source()), &item),
            });
        }
        if let Some(name) = &pick.attribute {
            items = self.narrow(items, |reading, item| match item.nodes() {
                [] => reading.mismatch("an attribute", &item),
                nodes => nodes.iter().filter_map(|&node| reading.attribute(node, name)).collect(),
            });
        }
        if let Some(path) = &pick.json {
            items = self.json(path, items, gives_records);
        } else if pick.wants_link && self.context.page.format == Format::Html {
            items = self.narrow(items, Self::links_of);
        }
        items
    }

    /// Applies a stage to each item. An element that two items lead to counts once.
    fn narrow(
        &mut self,
        mut items: Vec<Item<'a>>,
        mut stage: impl FnMut(&mut Self, Item<'a>) -> Vec<Item<'a>>,
    ) -> Vec<Item<'a>> {
        if let [_] = items[..] {
            return stage(self, items.remove(0));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let found = items.into_iter().flat_map(|item| stage(self, item));
        found.filter(|item| if let Item::Node(node) = item { seen.insert(node.id()) } else { true }).collect()
    }

    fn mismatch(&mut self, what: &str, item: &Item<'a>) -> Vec<Item<'a>> {
        if !self.is_at_root {
            self.refuse(format!("{what} does not fit: here the record is {}", item.kind()));
        }
        Vec::new()
    }

    fn beside(&mut self, beside: &Beside, item: &Item<'a>) -> Vec<Item<'a>> {
        match (beside, item) {
            (Beside::Column(names), Item::Row(row)) => {
                let place = || format!("line {}, column {names}", row.line());
                let cell = row.get(names).map(|cell| Text {
                    digits: Digits::of_text(cell),
                    ..self.traced(html::tidy(cell), Form::Page, place)
                });
                cell.map(Item::Text).into_iter().collect()
            }
            (_, Item::Row(_) | Item::Json(_) | Item::Text(_)) => self.mismatch("a column or label", item),
            (Beside::Column(names), _) => {
                let extra = self.extra_rows();
                let cells: Result<Vec<Node<'a>>, String> = item
                    .nodes()
                    .iter()
                    .map(|&node| self.tables.column(node, names, extra))
                    .flatten_ok()
                    .collect();
                cells.map_err(|cause| self.refuse(cause)).into_iter().flatten().map(Item::Node).collect()
            }
            (Beside::Label(names), _) => {
                let values =
                    layout::label(item.nodes(), names, &self.context.labels).into_iter().map(|value| {
                        match value {
                            Labelled::Run(run) => Item::Run(run),
                            Labelled::Text(text, line) => Item::Text(Text {
                                digits: Digits::of_markup(&line, None).1,
                                ..self.traced(text, Form::Page, || format!("the text after {names}"))
                            }),
                        }
                    });
                values.collect()
            }
        }
    }

    /// The footers and hidden rows that `each` names, here or in an entity around this one.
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

    pub(super) fn attribute(&self, node: Node<'a>, name: &str) -> Option<Item<'a>> {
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
        Some(Item::Text(self.traced(text, form, || format!("{} @{name}", html::path(node)))))
    }

    /// In `follow`, an element stands for its own link, or else for the links inside it.
    fn links_of(&mut self, item: Item<'a>) -> Vec<Item<'a>> {
        if item.nodes().is_empty() {
            return vec![item];
        }
        let link = |node| self.attribute(node, "href");
        let own: Vec<Item<'a>> = item
            .nodes()
            .iter()
            .filter_map(|&node| link(node).or_else(|| self.attribute(node, "src")))
            .collect();
        if own.is_empty() {
            item.nodes().iter().flat_map(Node::descendants).filter_map(link).collect()
        } else {
            own
        }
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

    fn json(&mut self, path: &JsonPath, items: Vec<Item<'a>>, gives_records: bool) -> Vec<Item<'a>> {
        let roots: Vec<&'a Json> = items.iter().filter_map(|item| self.as_json(item)).collect();
        match items.first() {
            Some(Item::Node(node)) if node.parent().is_none() => {}
            Some(row @ Item::Row(_)) => return self.mismatch("a JSONPath", row),
            Some(_) if roots.is_empty() => self.refuse("what was picked is not JSON".to_owned()),
            _ => {}
        }
        // `$.rows[*]` has already taken the items, and each may be an array that is one record.
        let keeps_arrays = gives_records && path.to_string().trim_end_matches(']').ends_with('*');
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

    /// The text of what was picked.
    pub(super) fn push_texts(&mut self, item: Item<'a>, without: Option<&Selector>, texts: &mut Vec<Text>) {
        let json = match item {
            Item::Text(text) => return texts.push(text),
            Item::Row(_) => return drop(self.mismatch("`.`", &item)),
            Item::Json(json) => json,
            Item::Node(_) | Item::Run(_) => {
                let element = item
                    .nodes()
                    .iter()
                    .find(|node| node.value().is_element())
                    .copied()
                    .or_else(|| item.nodes().first()?.parent());
                let (text, digits) = Digits::of_markup(item.nodes(), without);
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
                let keys = object.keys().take(8).join(", ");
                return self.refuse(format!(
                    "this is an object, not a value; pick one of its keys ({})",
                    crate::base::hint::quote(&keys)
                ));
            }
            Json::String(text) => (html::tidy(text), string_form),
            Json::Bool(_) | Json::Number(_) => (json.to_string(), Form::Exact),
        };
        let row = self.context.row;
        texts.push(self.traced(text, form, || {
            row.map_or_else(|| "JSON".to_owned(), |(_, line)| format!("line {line}"))
        }));
    }

    fn traced(&self, text: String, form: Form, element: impl FnOnce() -> String) -> Text {
        let trace = self.context.traces.then(|| Arc::new(Trace { element: element(), raw: text.clone() }));
        Text { trace, ..Text::new(text, form) }
    }
}

/// The JSON that a text is, or that a script assigns: `window.state = {…};`.
fn json_in(text: &str) -> Option<Json> {
    const TRIES: usize = 16;
    let assigned = text.match_indices(['=', '(']).map(|(at, _)| text[at + 1..].trim_start());
    let starts =
        std::iter::once(text.trim_start()).chain(assigned).filter(|rest| rest.starts_with(['{', '[']));
    let values = starts
        .take(TRIES)
        .filter_map(|rest| serde_json::Deserializer::from_str(rest).into_iter::<Json>().next()?.ok());
    // `var x = x || {}` comes before many an assignment.
    values.find_or_first(|json| {
        json.as_object().is_some_and(|object| !object.is_empty())
            || json.as_array().is_some_and(|array| !array.is_empty())
    })
}
