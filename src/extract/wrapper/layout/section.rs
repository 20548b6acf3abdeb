//! Finds the nodes under a heading, the siblings before a selector, and the nearest match before a node.

use ego_tree::iter::Edge;
use rustc_hash::{FxHashMap, FxHashSet};

use super::caption::{caption, is_mark};
use super::{Bounds, Names, has_content, is_named};
use crate::base::html::{self, Node, Selector};

/// The siblings after `start`, up to but without the first that matches `stop`.
pub fn until<'a>(start: Node<'a>, stop: &Selector) -> Vec<Node<'a>> {
    let goes_on = |node: &Node| !(node.value().is_element() && stop.matches(*node));
    start.next_siblings().take_while(goes_on).collect()
}

/// For each selector and each node, the last match that ends before the node starts.
#[derive(Default)]
pub struct Preceding<'a>(FxHashMap<String, FxHashMap<usize, Option<Node<'a>>>>);

impl<'a> Preceding<'a> {
    pub fn find(&mut self, node: Node<'a>, selector: &Selector) -> Option<Node<'a>> {
        let known = self.0.entry(selector.source().to_owned()).or_default();
        if !known.contains_key(&html::key(node)) {
            let mut last = None;
            for edge in node.tree().root().traverse() {
                match edge {
                    Edge::Open(node) => _ = known.insert(html::key(node), last),
                    Edge::Close(node) if selector.matches(node) => last = Some(node),
                    Edge::Close(_) => {}
                }
            }
        }
        *known.get(&html::key(node))?
    }
}

/// For each heading in `scope` with one of the names, what follows it
/// up to the next heading of the same or a higher rank, or the end of its container.
pub fn section<'a>(scope: &[Node<'a>], names: &Names) -> Vec<Vec<Node<'a>>> {
    let bounds = Bounds::new(scope);
    let nodes = scope.iter().flat_map(Node::descendants);
    let headings: Vec<_> = nodes.filter_map(|node| Some((node, rank(node)?))).collect();
    let mut sections = Vec::new();
    for (index, &(heading, rank)) in headings.iter().enumerate() {
        if names.matches(&caption(heading)) || names.matches(&html::text(&[heading], None)) {
            let mut later = headings[index + 1..].iter();
            let stop = later.find(|next| next.1 <= rank).map(|next| next.0);
            sections.push(run(with_wrappers(heading, &bounds), stop, &bounds));
        }
    }
    sections
}

/// The text of every heading in `scope`.
pub fn headings(scope: &[Node]) -> Vec<String> {
    scope.iter().flat_map(Node::descendants).filter(|&node| rank(node).is_some()).map(caption).collect()
}

fn rank(node: Node) -> Option<u8> {
    match html::name(node)?.as_bytes() {
        [b'h', digit @ b'1'..=b'6'] => Some(digit - b'0'),
        _ if html::attribute(node, "role") == Some("heading") => {
            let level = html::attribute(node, "aria-level").and_then(|level| level.parse().ok());
            Some(level.unwrap_or(2).min(6))
        }
        _ => None,
    }
}

/// The outermost element that only wraps the heading.
fn with_wrappers<'a>(heading: Node<'a>, bounds: &Bounds) -> Node<'a> {
    let mut outer = heading;
    while let Some(parent) = bounds.parent(outer) {
        let is_last = || !outer.next_siblings().any(|node| has_content(node) && !is_mark(node));
        let is_container = is_named(parent, &["section", "article", "aside", "main", "nav", "body"]);
        if is_container || !(is_named(parent, &["header", "hgroup"]) || is_last()) {
            break;
        }
        outer = parent;
    }
    outer
}

/// The nodes after `start`. Of a node that contains `stop`, only the part before `stop` is taken.
fn run<'a>(start: Node<'a>, stop: Option<Node<'a>>, bounds: &Bounds) -> Vec<Node<'a>> {
    let around_stop = stop.iter().flat_map(Node::ancestors).map(|node| node.id());
    let around_stop: FxHashSet<_> = around_stop.collect();
    let mut run = Vec::new();
    let mut next = bounds.next_sibling(start).filter(|_| !around_stop.contains(&start.id()));
    while let Some(node) = next.filter(|&node| Some(node) != stop) {
        if around_stop.contains(&node.id()) {
            next = node.first_child();
        } else {
            run.push(node);
            next = bounds.next_sibling(node);
        }
    }
    run
}
