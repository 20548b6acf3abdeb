//! Data inside data: reads what has been picked as JSON, as markup, as lines, or as keys with values.

use itertools::Itertools;
use serde_json::{Value as Json, json};
use serde_json_path::JsonPath;
use typed_arena::Arena;

use super::reader::{DocumentReader, Item};
use super::script::{self, Data};
use super::{Form, Text, xml};
use crate::base::hint::quote;
use crate::base::html::{self, Node};
use crate::extract::mapping::View;

impl<'a> DocumentReader<'a, '_> {
    pub(super) fn view(&mut self, view: View, item: Item<'a>) -> Vec<Item<'a>> {
        match (view, &item) {
            (View::Html | View::Xml, Item::Node(node)) if node.children().any(|it| !it.value().is_text()) => {
                self.hidden_markup(view, *node)
            }
            (View::Html | View::Xml, _) => {
                source(&item).and_then(|text| self.markup(view, &text)).into_iter().collect()
            }
            (View::Lines, Item::Node(_) | Item::Nodes(_))
                if !item.nodes().iter().any(|&it| is_plain_text(it)) =>
            {
                lines(item.nodes()).into_iter().map(Item::Nodes).collect()
            }
            (View::Lines, _) => {
                let line = |line| Item::Text(Text::new(html::tidy(line), Form::Page));
                source(&item).unwrap_or_default().lines().map(line).collect()
            }
            (View::Json, Item::Json(Json::String(text))) => {
                self.view(view, Item::Text(Text::new(text, Form::Written)))
            }
            (View::Json, _) => self.json(&JsonPath::default(), &[], vec![item], false),
            (View::Entries, _) => {
                let objects = self.json(&JsonPath::default(), &[], vec![item], false);
                let objects = objects
                    .iter()
                    .filter_map(|it| if let Item::Json(json) = it { json.as_object() } else { None });
                let entries = objects.flatten().map(|(key, value)| json!({"key": key, "value": value}));
                self.keep_json(entries.collect()).iter().map(Item::Json).collect()
            }
        }
    }

    fn markup(&mut self, view: View, text: &str) -> Option<Item<'a>> {
        let tree = match view {
            View::Xml => xml::parse_with(text, &self.context.mapping.prefixes).map(|(tree, _)| tree),
            _ => html::parse_fragment(text).map_err(|cause| cause.to_string()),
        };
        let tree =
            tree.map_err(|cause| self.refuse(format!("{} cannot be read: {cause}", quote(text)))).ok()?;
        Some(Item::Node(html::fragment(self.arenas.trees.get_or_init(Arena::new).alloc(tree))))
    }

    /// The markup in an element's comments and templates. In XML, an element may hold its markup as it is.
    fn hidden_markup(&mut self, view: View, node: Node<'a>) -> Vec<Item<'a>> {
        if html::is_xml_element(node) {
            return vec![Item::Node(node)];
        }
        let inner = |it: Node<'a>| match it.value().as_comment() {
            Some(comment) if comment.contains('<') => self.markup(view, comment),
            _ => it.value().is_fragment().then_some(Item::Node(it)),
        };
        node.descendants().filter_map(inner).collect()
    }

    /// Applies a JSONPath to JSON, or to the data in scripts.
    pub(super) fn json(
        &mut self,
        path: &JsonPath,
        variables: &[String],
        items: Vec<Item<'a>>,
        for_each: bool,
    ) -> Vec<Item<'a>> {
        let mentions = |item: &&Item| {
            let is_in = |name: &String| {
                source(item).is_some_and(|it| it.contains(name.rsplit('.').next().unwrap_or(name)))
            };
            variables.is_empty() || variables.iter().any(is_in)
        };
        let all = items.iter().filter(mentions).flat_map(|item| self.data_in(item)).collect_vec();
        match items.first() {
            Some(Item::Node(node)) if node.parent().is_none() => {}
            Some(row @ (Item::Row(_) | Item::Tuple(_))) => return self.mismatch("a JSONPath", row),
            Some(_) if all.is_empty() && variables.is_empty() => {
                self.refuse("the selected text is not JSON".to_owned())
            }
            _ => {}
        }
        let found = all
            .iter()
            .filter(|data| data.is_among(variables))
            .map(|data| (data.name, path.query(data.json).all()));
        let mut found = found.filter(|(_, values)| !values.is_empty()).collect_vec();
        let names =
            found.iter().map(|(name, _)| *name).filter(|name| !name.is_empty()).unique().collect_vec();
        if variables.is_empty() && names.len() > 1 {
            if !found.iter().map(|(_, values)| values).all_equal() {
                let names = names.iter().take(5).map(|name| format!("`{name}`")).join(", ");
                self.refuse(format!("`{path}` finds different data in {names}; say which with `variable`"));
                return Vec::new();
            }
            found.truncate(1);
        }
        // `$.rows[*]` has already taken the items, and each may be an array that is one record.
        let keeps_arrays = for_each && path.to_string().trim_end_matches(']').ends_with('*');
        let spread = found.into_iter().flat_map(|(_, values)| values).flat_map(|json| match json {
            Json::Array(items) if !keeps_arrays => items,
            _ => std::slice::from_ref(json),
        });
        let gap = || self.keeps_gaps.then(|| Item::Text(Text::new("", Form::Page)));
        spread.filter_map(|json| if json.is_null() { gap() } else { Some(Item::Json(json)) }).collect()
    }

    /// The JSON that an item is, or the data that its text holds.
    pub(super) fn data_in(&mut self, item: &Item<'a>) -> Vec<Data<'a>> {
        match item {
            Item::Json(json) => vec![Data { name: "", json }],
            Item::Text(text) => self.literals(&text.text),
            Item::Node(node) if node.parent().is_some() => {
                let known = self.scripts.get(&html::key(*node)).cloned();
                let data = known.unwrap_or_else(|| self.literals(&html::raw_text(*node)));
                self.scripts.entry(html::key(*node)).or_insert(data).clone()
            }
            _ => Vec::new(),
        }
    }

    fn literals(&mut self, text: &str) -> Vec<Data<'a>> {
        let found = script::literals(text).map_err(|cause| self.refuse(cause)).unwrap_or_default();
        let (names, values): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let names = self.arenas.names.get_or_init(Arena::new).alloc_extend(names);
        names.iter().zip(self.keep_json(values)).map(|(name, json)| Data { name, json }).collect()
    }

    pub(super) fn keep_json(&self, values: Vec<Json>) -> &'a [Json] {
        self.arenas.json.get_or_init(Arena::new).alloc_extend(values)
    }
}

/// An item's text as it is written, with its line breaks.
fn source(item: &Item) -> Option<String> {
    match item {
        Item::Text(text) => Some(text.text.clone()),
        Item::Json(json) => json.as_str().map(str::to_owned),
        Item::Node(_) | Item::Nodes(_) => Some(item.nodes().iter().copied().map(html::raw_text).collect()),
        Item::Row(_) | Item::Tuple(_) => None,
    }
}

/// Whether the line breaks in the element's text are meant as such.
fn is_plain_text(node: Node) -> bool {
    !has_break(node)
        && (html::is_xml_element(node)
            || matches!(html::name(node), Some("pre" | "textarea" | "description")))
}

fn has_break(node: Node) -> bool {
    node.descendants().any(|it| html::name(it) == Some("br"))
}

/// The runs of nodes between the `<br>` elements, at any depth.
fn lines<'a>(nodes: &[Node<'a>]) -> Vec<Vec<Node<'a>>> {
    let breaks = nodes.iter().flat_map(Node::descendants).filter(|&it| html::name(it) == Some("br"));
    let mut around = rustc_hash::FxHashSet::default();
    for found in breaks {
        html::lineage(found).take_while(|it| around.insert(it.id())).for_each(drop);
    }
    let (mut lines, mut pending) = (vec![Vec::new()], nodes.iter().rev().map(|&it| Some(it)).collect_vec());
    // `None` ends a line.
    while let Some(next) = pending.pop() {
        match next {
            Some(node)
                if around.contains(&node.id())
                    || matches!(nodes, [only] if *only == node && node.has_children()) =>
            {
                let end = html::is_block(node).then_some(None);
                pending.extend(end.into_iter().chain(node.children().rev().map(Some)).chain(end));
            }
            Some(node) => lines.last_mut().into_iter().for_each(|line| line.push(node)),
            None => lines.push(Vec::new()),
        }
    }
    lines
        .retain(|line| line.iter().any(|it| it.value().as_text().is_none_or(|text| !text.trim().is_empty())));
    lines
}
