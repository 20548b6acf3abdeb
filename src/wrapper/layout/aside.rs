//! What stands beside the main content of a page.

use crate::html::{self, Node};

/// Parts of the names that pages give to such boxes.
const BOXES: [&str; 7] = ["sidebar", "related", "recommend", "popular", "trending", "most-read", "recently"];

/// Whether an element is in a menu, a sidebar or a box that points to other pages.
pub fn is_aside(node: Node) -> bool {
    let is_box = |node: Node| {
        let names = ["class", "id"].into_iter().filter_map(|name| html::attribute(node, name));
        // `has-sidebar` is said of the content.
        let mut names = names.flat_map(str::split_whitespace);
        names.any(|name| BOXES.iter().any(|start| name.starts_with(start)))
    };
    let around = std::iter::once(node).chain(node.ancestors());
    let mut around = around.take_while(|&outer| !matches!(html::name(outer), Some("main" | "body")));
    around.any(|outer| matches!(html::name(outer), Some("aside" | "nav")) || is_box(outer))
}
