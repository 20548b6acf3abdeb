//! Small queries on a document tree, for the code that generates selectors.

use crate::base::html::{self, Node};

pub const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

pub fn is_element(node: &Node) -> bool {
    node.value().is_element()
}

pub fn is_named(node: Node, tags: &[&str]) -> bool {
    html::name(node).is_some_and(|name| tags.contains(&name))
}

pub fn classes<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    html::attribute(node, "class").unwrap_or_default().split_whitespace()
}

pub fn inner_elements<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    node.descendants().skip(1).filter(is_element)
}
