//! Suggests the nearest column, label, heading or attribute that a record has.

use itertools::Itertools;

use super::probe::Hint;
use crate::base::hint::{self, quote};
use crate::base::html::{self, Node};
use crate::extract::mapping::Names;
use crate::extract::wrapper::layout::{self, Tables};
use crate::extract::wrapper::reader::Item;

/// How many choices a hint lists.
const LISTED: usize = 12;
/// Longer text is not a label.
const LABEL_BYTES: usize = 80;

/// The name in `present` that is nearest to a wanted one, or else a list of them all.
pub fn among(wanted: &[String], present: &[String], what: &str) -> Hint {
    let nearest = wanted.iter().find_map(|name| hint::nearest(name, present.iter().map(String::as_str)));
    let more = if present.len() > LISTED { ", …" } else { "" };
    let listed = present.iter().take(LISTED).map(|name| quote(name)).join(", ");
    let detail = (nearest.is_none() && !present.is_empty()).then(|| format!("the {what} are {listed}{more}"));
    (nearest.map(str::to_owned), detail)
}

/// The headers of the tables around or inside the items.
pub fn headers<'a>(items: &[Item<'a>], tables: &mut Tables<'a>) -> Vec<String> {
    if let Some(Item::Row(row)) = items.first() {
        return row.headers().to_vec();
    }
    let near = items.iter().flat_map(Item::nodes).flat_map(|node| node.ancestors().chain(node.descendants()));
    let near = near.filter(|&node| html::name(node) == Some("table")).unique_by(Node::id);
    near.flat_map(|table| tables.headers(table)).unique().collect()
}

pub fn heading(wanted: &Names, scope: &[Node]) -> Hint {
    among(wanted.written(), &layout::headings(scope), "headings")
}

pub fn label(wanted: &Names, scope: &[Node]) -> Hint {
    let (mut explicit, mut others) = (Vec::new(), Vec::new());
    for node in scope.iter().flat_map(Node::descendants) {
        let (Some(text), Some(parent)) = (node.value().as_text(), node.parent()) else { continue };
        let name = text.split(':').next().unwrap_or_default().trim();
        if !name.is_empty() && name.len() <= LABEL_BYTES && !html::is_hidden(parent) {
            let is_explicit = text.contains(':') || matches!(html::name(parent), Some("dt" | "th"));
            if is_explicit { &mut explicit } else { &mut others }.push(html::tidy(name));
        }
    }
    let has_value =
        |name: &String| !layout::label(scope, &Names::new(std::slice::from_ref(name)), &[]).is_empty();
    let (nearest, listed) = among(wanted.written(), &explicit.into_iter().unique().collect_vec(), "labels");
    match nearest.or_else(|| among(wanted.written(), &others, "labels").0).filter(has_value) {
        None => (None, listed),
        nearest => (nearest, None),
    }
}

pub fn attribute(wanted: &str, nodes: &[Node]) -> Hint {
    let holder =
        nodes.iter().flat_map(Node::descendants).find(|&node| html::attribute(node, wanted).is_some());
    match (holder.and_then(html::name), among(&[wanted.to_owned()], &attribute_names(nodes), "attributes")) {
        (Some(tag), _) => (Some(format!("{tag} @{wanted}")), Some("an element inside it has one".to_owned())),
        (None, (nearest, detail)) => (nearest.map(|name| format!("@{name}")), detail),
    }
}

/// Lists the attributes of elements that have no text.
pub fn attributes(nodes: &[Node]) -> Hint {
    among(&[], &attribute_names(nodes), "attributes")
}

fn attribute_names(nodes: &[Node]) -> Vec<String> {
    let elements = nodes.iter().filter_map(|node| node.value().as_element());
    elements.flat_map(|element| element.attrs()).map(|(name, _)| name.to_owned()).unique().collect()
}
