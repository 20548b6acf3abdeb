//! A page's tree without scripts, links or external resources. The browser builds it node by node, so there
//! is no second parser that could read the page differently. Every element keeps its name and position,
//! so the paths of matches select the same elements there.

use ego_tree::NodeId;
use html5ever::tree_builder::QuirksMode;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::html::{self, Html, Node};

/// The attributes that only say how an element looks, in HTML and in SVG.
const VISUAL: &str = "align alt bgcolor border cellpadding cellspacing checked class color cols colspan dir face \
    height hidden id lang media nowrap open placeholder reversed role rows rowspan selected size span start style \
    title type valign value width \
    cx cy d fill fill-rule opacity points r rx ry stroke stroke-width transform viewBox x x1 x2 y y1 y2";
/// These elements lose their content, which is code or markup and not text of the page.
const EMPTIED: [&str; 5] = ["script", "template", "iframe", "noembed", "noframes"];

#[derive(Serialize)]
pub struct SanitizedPage<'a> {
    is_quirky: bool,
    /// In document order. A node's position here is its number.
    nodes: Vec<FlatNode<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FlatNode<'a> {
    Element { parent: Option<usize>, namespace: &'a str, name: &'a str, attributes: Vec<(&'a str, &'a str)> },
    Text { parent: Option<usize>, text: &'a str },
}

/// The nodes of the sanitized page, in document order.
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

impl<'a> SanitizedPage<'a> {
    pub fn of(page: &'a Html) -> Self {
        let mut numbers: FxHashMap<NodeId, usize> = FxHashMap::default();
        let nodes = nodes(page).enumerate().map(|(number, node)| {
            numbers.insert(node.id(), number);
            let parent = node.parent().and_then(|parent| numbers.get(&parent.id()).copied());
            match node.value().as_element() {
                Some(element) => FlatNode::Element {
                    parent,
                    namespace: &element.name.ns,
                    name: element.name(),
                    attributes: element
                        .attrs()
                        .filter_map(|pair| safe_attribute(element.name(), pair))
                        .collect(),
                },
                None => FlatNode::Text { parent, text: node.value().as_text().map_or("", |text| text) },
            }
        });
        Self { is_quirky: page.quirks_mode == QuirksMode::Quirks, nodes: nodes.collect() }
    }
}

/// Keeps, replaces or drops an attribute. URLs in styles stay, because the frame's policy blocks them.
fn safe_attribute<'a>(element: &str, (name, value): (&'a str, &'a str)) -> Option<(&'a str, &'a str)> {
    match (element, name) {
        ("a", "href") => Some(("data-ontoscrape-link", "")),
        ("img", "src") if value.starts_with("data:image/") => Some((name, value)),
        _ if name.starts_with("data-ontoscrape") => None,
        _ if name.starts_with("data-") || name.starts_with("aria-") => Some((name, value)),
        _ => VISUAL.split(' ').any(|known| known == name).then_some((name, value)),
    }
}
