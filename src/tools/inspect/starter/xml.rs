//! Finds the records of an XML document.

use indexmap::IndexMap;
use itertools::Itertools;

use super::outline::{Group, RECORDS, VALUES, value};
use crate::base::html::{self, Node};
use crate::tools::inspect::dom::is_element;
use crate::tools::inspect::quote::yaml;

/// How deep values are looked for in a record.
const DEPTH: usize = 3;

/// The outermost repeated elements that have children or attributes, or else the root element.
pub fn records(root: Node) -> Option<Group> {
    let mut level = elements(root).collect_vec();
    let mut records = level.clone();
    while !level.is_empty() {
        let has_parts = |node: Node| elements(node).next().is_some() || attributes(node).count() > 1;
        let mut by_tag: IndexMap<String, Vec<Node>> = IndexMap::new();
        for &node in level.iter().filter(|&&node| has_parts(node)) {
            by_tag.entry(step(node)).or_default().push(node);
        }
        let size = |nodes: &Vec<Node>| nodes.iter().flat_map(Node::descendants).count();
        if let Some(repeated) = by_tag.into_values().filter(|nodes| nodes.len() > 1).max_by_key(size) {
            records = repeated;
            break;
        }
        level = level.into_iter().flat_map(elements).collect();
    }
    let first = *records.first()?;
    let mut values = IndexMap::new();
    for &record in records.iter().take(RECORDS) {
        add_values(record, &[], &mut values);
    }
    let values = values.into_iter().take(VALUES).map(|(css, title)| value(&title, "css", &css));
    let each = first.parent().filter(is_element).into_iter().chain([first]).map(step).join(" > ");
    Some(Group { title: html::name(first)?.to_owned(), each: Some(yaml(&each)), values: values.collect() })
}

/// Adds the selector and title of each attribute and text. `steps` lead from the record to `node`.
fn add_values(node: Node, steps: &[Node], values: &mut IndexMap<String, String>) {
    let path = steps.iter().map(|&node| format!("> {} ", step(node))).join("");
    let title = steps.iter().filter_map(|&node| html::name(node)).join(" ");
    if elements(node).next().is_none() {
        let own = if steps.is_empty() { (".", "text") } else { (path.trim_end(), &*title) };
        values.insert(own.0.to_owned(), own.1.to_owned());
    }
    for attribute in attributes(node) {
        values.insert(format!("{path}@{attribute}"), format!("{title} {attribute}"));
    }
    for child in elements(node).filter(|_| steps.len() < DEPTH) {
        add_values(child, &[steps, &[child]].concat(), values);
    }
}

fn elements<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(is_element)
}

fn attributes<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    node.value().as_element().into_iter().flat_map(|element| element.attrs()).map(|(name, _)| name)
}

/// An element's name as a selector, with the prefix that it was written with.
fn step(node: Node) -> String {
    let name = html::escaped(html::name(node).and_then(|name| name.rsplit(':').next()).unwrap_or_default());
    match node.value().as_element().filter(|_| html::is_xml_element(node)).map(|element| &*element.name.ns) {
        None | Some("") => name,
        Some(prefix) => format!("{}|{name}", html::escaped(prefix)),
    }
}
