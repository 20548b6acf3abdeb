//! Selects the parts of a document that a value is read from. Moves such as `closest` change the scope.
//! Then `embedded`, `column` or `label`, `css`, the attribute, the JSONPath and `as` narrow it, in that order.

use std::sync::Arc;

use itertools::Itertools;
use oxilangtag::LanguageTag;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::digits::DigitGroups;
use super::layout::{self, ExtraRows, LabelValue};
use super::reader::{DocumentReader, Item, Place};
use super::{Form, Language, Text, Trace, embedded, strikethrough, xml};
use crate::base::html::{self, Node, Selector};
use crate::base::value::Locale;
use crate::base::{hint, limits};
use crate::extract::mapping::{Beside, Format, Move, Pick, Syntax};

impl<'a> DocumentReader<'a, '_> {
    pub(super) fn apply_moves(&mut self, moves: &[Move], scope: &Item<'a>) -> Vec<Item<'a>> {
        let mut items = vec![scope.clone()];
        for step in moves {
            items = self.narrow(items, |reader, item| match (step, item.nodes()) {
                (Move::In(outer), _) => reader.items(outer, &item),
                (Move::Document, _) => vec![reader.document.clone()],
                (_, []) => reader.mismatch("a move", &item),
                (Move::Closest(selector), [first, ..]) => {
                    Vec::from_iter(html::lineage(*first).find(|&node| selector.matches(node)).map(Item::Node))
                }
                (Move::Preceding(selector), [first, ..]) => {
                    Vec::from_iter(reader.preceding.find(*first, selector).map(Item::Node))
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
            items = self.narrow(items, |reader, item| reader.beside(beside, &item, pick.view.is_some()));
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
            items = self.json(path, &pick.variables, items, for_each);
        }
        if let Some(view) = pick.view {
            items = self.narrow(items, |reader, item| reader.view(view, item));
        }
        if pick.wants_link {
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
        found
            .filter(|item| if let Item::Node(node) = item { seen.insert(html::key(*node)) } else { true })
            .collect()
    }

    pub(super) fn mismatch(&mut self, what: &str, item: &Item<'a>) -> Vec<Item<'a>> {
        if !self.is_at_root {
            self.refuse(format!("{what} cannot be used here: the record is {}", item.description()));
        }
        Vec::new()
    }

    /// With `is_raw`, the text of a cell keeps its line breaks.
    fn beside(&mut self, beside: &Beside, item: &Item<'a>, is_raw: bool) -> Vec<Item<'a>> {
        match (beside, item) {
            (Beside::Column(names), Item::Row(row)) => {
                let place = || format!("line {}, column {names}", row.line());
                let cell = row.get(names).map(|(cell, is_typed)| {
                    let text = if is_raw { cell.to_owned() } else { html::tidy(cell) };
                    let text = self.traced(text, if is_typed { Form::Exact } else { Form::Page }, place);
                    Text { digits: DigitGroups::of_text(cell), ..text }
                });
                cell.map(Item::Text).into_iter().collect()
            }
            (Beside::Column(names), Item::Tuple(cells)) => cells
                .iter()
                .filter(|(name, _)| names.keys().contains(name))
                .map(|(_, cell)| cell.clone())
                .collect(),
            (_, Item::Row(_) | Item::Tuple(_) | Item::Json(_) | Item::Text(_)) => {
                self.mismatch("a column or label", item)
            }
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
                let beside = layout::label(item.nodes(), names, &self.context.labels)
                    .into_iter()
                    .map(to_item)
                    .collect_vec();
                // Where the records are a table's columns, the label heads a row, and the value is in the record's column.
                let cell = self.record.filter(|cell| match item.nodes() {
                    [scope] if scope == cell => beside.is_empty(),
                    scopes => cell.ancestors().any(|it| scopes.contains(&it)),
                });
                cell.and_then(|cell| self.tables.across(cell, names))
                    .map_or(beside, |cell| vec![Item::Node(cell)])
            }
        }
    }

    /// The footers and hidden rows that the `each` of this entity or of its parents names.
    pub(super) fn extra_rows(&self) -> ExtraRows {
        let mapping = self.context.mapping;
        let entity = match self.place {
            Place::Field(field) => Some(mapping.fields[field].entity),
            Place::Each(entity) => Some(entity),
            Place::Follow(_) => None,
        };
        let entities = std::iter::successors(entity, |&entity| mapping.entities[entity].parent);
        let selectors =
            entities.filter_map(|entity| mapping.entities[entity].each.as_ref()?.pick()?.css.as_ref());
        selectors.fold(ExtraRows::new(mapping.keeps_totals), ExtraRows::with)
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
        let mut text = self.traced(text, form, || format!("{} @{name}", html::path(node)));
        // A bare number in an attribute that nobody sees is for a program, in any language.
        let is_shown = matches!(name, "title" | "alt" | "aria-label");
        if !is_shown
            && text.text.bytes().all(|byte| b"0123456789.-".contains(&byte))
            && text.text.matches('.').count() == 1
        {
            text.language = Language::Own(None);
        } else {
            self.inherit(node, &mut text);
        }
        Some(text)
    }

    /// In `follow`, an element gives its own link, or else the links inside it.
    fn links_of(&mut self, item: Item<'a>) -> Vec<Item<'a>> {
        if item.nodes().iter().all(|&node| html::is_xml_element(node))
            || self.context.page.format == Format::ICalendar
        {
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
        self.keep_json(items).iter().map(Item::Json).collect()
    }

    /// Adds the text of a selected item to `texts`.
    pub(super) fn push_texts(&mut self, item: Item<'a>, without: Option<&Selector>, texts: &mut Vec<Text>) {
        let json = match item {
            Item::Text(text) => return texts.push(text),
            Item::Row(_) | Item::Tuple(_) => return drop(self.mismatch("`.`", &item)),
            Item::Json(json) => json,
            Item::Node(_) | Item::Nodes(_) => {
                let element = item.nodes().iter().copied().find(|node| node.value().is_element());
                let element = element.or_else(|| item.nodes().first()?.parent());
                let (text, digits) = DigitGroups::of_markup(item.nodes(), without);
                let mut text = self.traced(text, Form::Page, || element.map(html::path).unwrap_or_default());
                if let [only] = item.nodes() {
                    text.is_crossed_out = strikethrough::is_old_number(*only, &text.text);
                }
                if let Some(element) = element {
                    self.inherit(element, &mut text);
                    if html::is_xml_element(element) {
                        as_xml_means_it(element, &mut text);
                    }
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

    /// Gives a text the language of its part of the page, if that may not be the page's.
    fn inherit(&self, node: Node<'a>, text: &mut Text) {
        if self.context.has_languages
            && text.text.len() <= limits::TYPED_TEXT_BYTES
            && let Some(tag) = html::language(node)
        {
            text.language = Language::Own(Locale::of_page(tag));
        }
    }

    fn traced(&self, text: String, form: Form, element: impl FnOnce() -> String) -> Text {
        let trace = self
            .context
            .traces
            .then(|| Arc::new(Trace { element: element(), raw: text.clone(), reading: None }));
        Text { trace, ..Text::new(text, form) }
    }
}

/// Applies the `xml:lang` and `xml:space` that hold at an element.
fn as_xml_means_it(element: Node, text: &mut Text) {
    let inherited = |name| html::lineage(element).find_map(|node| html::attribute(node, name));
    let tag = inherited("xml:lang")
        .and_then(|tag| LanguageTag::parse(tag.trim().replace('_', "-").to_ascii_lowercase()).ok());
    text.tag = tag.map(|tag| tag.as_str().into());
    if inherited("xml:space") == Some("preserve") && element.children().all(|child| child.value().is_text()) {
        (text.text, text.form) = (html::raw_text(element), Form::Preserved);
    }
}
