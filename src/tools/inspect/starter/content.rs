//! The main content of a page: its visible nodes without boilerplate such as menus and footers.

use ego_tree::NodeId;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::base::html::Boilerplate::{Controls, Dropdown, Footer, Head, Menu, Sidebar};
use crate::base::html::{self, Node, Selector};
use crate::tools::inspect::dom;

pub struct Content<'a> {
    root: Node<'a>,
    /// In document order.
    nodes: Vec<Node<'a>>,
    /// For each of them, the bytes of its text.
    lengths: FxHashMap<NodeId, usize>,
}

impl<'a> Content<'a> {
    pub fn of(root: Node<'a>) -> Self {
        let (mut nodes, mut lengths) = (vec![root], FxHashMap::from_iter([(root.id(), 0)]));
        for node in root.descendants().skip(1) {
            let is_inside = node.parent().is_some_and(|parent| lengths.contains_key(&parent.id()));
            if is_inside && !is_boilerplate(node) {
                lengths.insert(node.id(), node.value().as_text().map_or(0, |text| text.trim().len()));
                nodes.push(node);
            }
        }
        for node in nodes.iter().rev() {
            let length = lengths[&node.id()];
            if let Some(parent) = node.parent() {
                *lengths.entry(parent.id()).or_default() += length;
            }
        }
        Self { root, nodes, lengths }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.nodes.iter().copied()
    }

    /// The elements with this name.
    pub fn named(&self, tag: &str) -> impl Iterator<Item = Node<'a>> {
        self.nodes().filter(move |&node| html::name(node) == Some(tag))
    }

    /// The bytes of text in a node; none in boilerplate.
    pub fn length(&self, node: Node) -> usize {
        self.lengths.get(&node.id()).copied().unwrap_or(0)
    }

    /// Whether this many bytes are at least a third of the page's text.
    pub fn is_main(&self, length: usize) -> bool {
        length * 3 >= self.length(self.root)
    }

    /// Whether the selector finds just these elements on the whole page.
    pub fn selects(&self, source: &str, nodes: &[Node]) -> bool {
        Selector::parse(source).is_ok_and(|selector| selector.select(self.root) == nodes)
    }

    /// A selector for the node: by tag, id or class if possible, which survives other changes to the page.
    pub fn selector(&self, node: Node) -> String {
        let tag = html::name(node).unwrap_or_default();
        let classed = |node| classes(node).map(|class| format!(".{}", html::escaped(class)));
        let own = classed(node).map(|class| format!("{tag}{class}")).collect_vec();
        let around = node.ancestors().take(3).flat_map(|outer| {
            let id = html::attribute(outer, "id").map(|id| format!("#{}", html::escaped(id)));
            let landmark = html::name(outer).filter(|name| matches!(*name, "main" | "article"));
            landmark.map(str::to_owned).into_iter().chain(id).chain(classed(outer))
        });
        let mut short =
            own.into_iter().chain([tag.to_owned()]).chain(around.map(|outer| format!("{outer} {tag}")));
        short.find(|source| self.selects(source, &[node])).unwrap_or_else(|| html::path(node))
    }
}

fn is_boilerplate(node: Node) -> bool {
    html::is_hidden(node) || html::is_boilerplate(node, &[Menu, Sidebar, Footer, Dropdown, Controls, Head])
}

/// An element's first few classes. The later ones are usually for styling.
pub fn classes<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    dom::classes(node).take(4)
}
