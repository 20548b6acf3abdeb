//! Finds values as a reader does: under a column header, beside a label, below a heading.

mod caption;
mod grid;
mod headers;
mod label;
mod line;
mod next_label;
mod section;
mod table;
mod tables;
#[cfg(test)]
mod tests;

use crate::extract::mapping::Names;
pub use headers::Headers;
pub use label::{Labelled, label};
pub use section::{headings, section, until};
pub use tables::{ExtraRows, Tables};

use rustc_hash::FxHashSet;

use crate::base::html::{self, Node};

/// The nodes that a search was given. What it finds never reaches outside them.
struct Bounds(FxHashSet<ego_tree::NodeId>);

impl Bounds {
    fn new(scope: &[Node]) -> Self {
        Self(scope.iter().map(Node::id).collect())
    }

    fn parent<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        node.parent().filter(|_| !self.0.contains(&node.id()))
    }

    fn next_sibling<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        node.next_sibling().filter(|next| !self.0.contains(&node.id()) || self.0.contains(&next.id()))
    }

    fn following<'a>(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        std::iter::successors(self.next_sibling(node), |&node| self.next_sibling(node))
    }
}

fn is_named(node: Node, names: &[&str]) -> bool {
    html::name(node).is_some_and(|name| names.contains(&name))
}

fn is_cell(node: Node) -> bool {
    is_named(node, &["td", "th"])
}

/// Whether an element's text is code, or belongs to a control, rather than to the page.
fn is_opaque(node: Node) -> bool {
    is_named(node, &["script", "style", "template", "select", "svg"])
}

/// The text nodes in `node` that hold more than white space.
fn words(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    node.descendants().filter_map(|node| {
        let text = node.value().as_text()?.trim();
        (!text.is_empty() && !node.parent().is_some_and(is_opaque)).then_some((node, text))
    })
}

fn has_text(node: Node) -> bool {
    words(node).next().is_some()
}

/// Whether there is anything to read in `node`: text, or an element that stands for a value.
fn has_content(node: Node) -> bool {
    let stands_for_value = |node| is_named(node, &["img", "input", "meter", "video", "iframe"]);
    has_text(node) || node.descendants().any(stands_for_value)
}
