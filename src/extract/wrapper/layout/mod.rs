//! Finds values by the visible layout of a page: the `column`, `label`, `heading` and `until` keys.
//!
//! For `column`, `grid` lays a table out as browsers do, `table` classifies its rows, `headers` maps names
//! to columns, and `tables` runs the search. For `label`, `label` finds the label, and `line` reads the text
//! after it, up to where `next_label` sees another. `section` handles `heading`, `until` and `preceding`.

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

pub use headers::Headers;
pub use label::{LabelValue, label};
pub use section::{Preceding, headings, section, until};
pub use tables::{ExtraRows, Tables};

use rustc_hash::FxHashSet;

use crate::base::html::{self, Node, lineage};
use crate::extract::mapping::Names;

/// The scope of a search. Its methods move through the tree without leaving that scope.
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
fn is_code_or_control(node: Node) -> bool {
    is_named(node, &["script", "style", "template", "select", "svg"])
}

/// The text nodes in `node` that hold more than white space.
fn text_nodes(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, &str)> {
    node.descendants().filter_map(|node| {
        let text = node.value().as_text()?.trim();
        (!text.is_empty() && !node.parent().is_some_and(is_code_or_control)).then_some((node, text))
    })
}

fn has_text(node: Node) -> bool {
    text_nodes(node).next().is_some()
}

/// Whether there is anything to read in `node`: text, or an element such as an image.
fn has_content(node: Node) -> bool {
    let is_media = |node| is_named(node, &["img", "input", "meter", "video", "iframe"]);
    has_text(node) || node.descendants().any(is_media)
}
