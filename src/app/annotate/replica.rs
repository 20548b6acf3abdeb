//! A page's tree without anything that runs, loads or leads away.
//!
//! The browser builds it node by node, so no second parser can read the page differently. Every element
//! keeps its name and its place, so that the paths of matches lead to the same elements there.

use ego_tree::NodeId;
use html5ever::tree_builder::QuirksMode;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::html::{self, Html, Node};

/// The attributes that only say how an element looks, in HTML and in SVG.
const LOOKS: &str = "align alt bgcolor border cellpadding cellspacing checked class color cols colspan dir face \
    height hidden id lang media nowrap open placeholder reversed role rows rowspan selected size span start style \
    title type valign value width \
    cx cy d fill fill-rule opacity points r rx ry stroke stroke-width transform viewBox x x1 x2 y y1 y2";
/// Their text is a program or markup, and no part of the page.
const EMPTIED: [&str; 5] = ["script", "template", "iframe", "noembed", "noframes"];

#[derive(Serialize)]
pub struct Replica<'a> {
    is_quirky: bool,
    /// In document order. A node's position here is its number.
    nodes: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Part<'a> {
    Element { parent: Option<usize>, namespace: &'a str, name: &'a str, attributes: Vec<(&'a str, &'a str)> },
    Text { parent: Option<usize>, text: &'a str },
}

/// The nodes that a replica has, in its order.
pub fn nodes(page: &Html) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![*page.root_element()];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if html::name(node).is_some_and(|name| !EMPTIED.contains(&name)) {
            let children = node.children().rev();
            pending.extend(children.filter(|child| child.value().is_element() || child.value().is_text()));
        }
        Some(node)
    })
}

impl<'a> Replica<'a> {
    pub fn of(page: &'a Html) -> Self {
        let mut numbers: FxHashMap<NodeId, usize> = FxHashMap::default();
        let nodes = nodes(page).enumerate().map(|(number, node)| {
            numbers.insert(node.id(), number);
            let parent = node.parent().and_then(|parent| numbers.get(&parent.id()).copied());
            match node.value().as_element() {
                Some(element) => Part::Element {
                    parent,
                    namespace: &element.name.ns,
                    name: element.name(),
                    attributes: element.attrs().filter_map(|pair| harmless(element.name(), pair)).collect(),
                },
                None => Part::Text { parent, text: node.value().as_text().map_or("", |text| text) },
            }
        });
        Self { is_quirky: page.quirks_mode == QuirksMode::Quirks, nodes: nodes.collect() }
    }
}

/// What is left of an attribute. Addresses in styles stay, and the frame's policy keeps them from loading.
fn harmless<'a>(element: &str, (name, value): (&'a str, &'a str)) -> Option<(&'a str, &'a str)> {
    match (element, name) {
        ("a", "href") => Some(("data-ontoscrape-link", "")),
        ("img", "src") if value.starts_with("data:image/") => Some((name, value)),
        _ if name.starts_with("data-ontoscrape") => None,
        _ if name.starts_with("data-") || name.starts_with("aria-") => Some((name, value)),
        _ => LOOKS.split(' ').any(|known| known == name).then_some((name, value)),
    }
}
