//! A page about one thing: its heading, and the values that it labels.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::content::{Content, is_named};
use super::outline::{Group, VALUES};
use super::tables;
use crate::base::html::{self, Node};
use crate::tools::inspect::quote::yaml;

/// A text with more words or characters is a sentence.
const LABEL_WORDS: usize = 5;
const LABEL_LENGTH: usize = 40;
const COLONS: [char; 2] = [':', '：'];

/// The labels that the page has once, and so says of itself.
pub fn own(content: &Content) -> Vec<String> {
    let listing: FxHashSet<_> = content
        .named("table")
        .filter(|&table| tables::is_headed(table))
        .flat_map(|table| table.descendants())
        .map(|node| node.id())
        .collect();
    let labels =
        content.nodes().filter(|node| !listing.contains(&node.id())).flat_map(|node| {
            match html::name(node) {
                Some("dt") => vec![html::text(&[node], None)],
                Some("table") => tables::labels(node),
                _ => before_colons(node),
            }
        });
    let labels = labels.map(|label| label.trim_end_matches(COLONS).trim().to_owned());
    let labels = labels.filter(|label| is_label(label)).collect_vec();
    // A colon in a cell or a `<dt>` is met twice. What comes more often belongs to the items of a list.
    let counts = labels.iter().counts_by(|label| label.to_lowercase());
    let labels = labels.into_iter().unique_by(|label| label.to_lowercase());
    labels.filter(|label| counts[&label.to_lowercase()] <= 2).take(VALUES).collect()
}

/// The page as one record.
pub fn record(content: &Content, labels: &[String]) -> Group {
    let name =
        heading(content).map(|node| ("name".to_owned(), format!("css: {}", yaml(&content.selector(node)))));
    let values = labels.iter().map(|label| (label.clone(), format!("label: {}", yaml(label))));
    Group { title: "item".to_owned(), each: None, values: name.into_iter().chain(values).collect() }
}

/// Whether a text is short and worded enough to say what a value is.
pub fn is_label(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && text.chars().count() <= LABEL_LENGTH
        && text.split_whitespace().count() <= LABEL_WORDS
}

/// The labels that a text ends with a colon: its own first words, or those of the element before it.
fn before_colons(node: Node) -> Vec<String> {
    let Some(text) = node.value().as_text().filter(|text| text.contains(COLONS)) else { return Vec::new() };
    let is_prose = |outer| is_named(outer, &["a", "h1", "pre", "code", "blockquote"]);
    if node.ancestors().take(3).any(is_prose) {
        return Vec::new();
    }
    let labels = text.split(['|', '•', '·']).filter_map(|part| {
        let (label, value) = part.split_once(COLONS)?;
        // The colon of `10:30` or `https://` ends no label.
        let is_inside =
            part[label.len()..].starts_with(':') && value.starts_with(|next: char| !next.is_whitespace());
        let label = match html::tidy(label) {
            own if own.is_empty() => html::text(&[node.prev_sibling()?], None),
            own => own,
        };
        // Words that go on from earlier ones are the end of a sentence.
        (!is_inside && label.starts_with(|first: char| first.is_alphanumeric() && !first.is_lowercase()))
            .then_some(label)
    });
    labels.collect()
}

/// The first `<h1>` that is not the site's name, which is a link to its front page.
fn heading<'a>(content: &Content<'a>) -> Option<Node<'a>> {
    let is_link = |node: &Node| node.descendants().chain(node.parent()).any(|node| is_named(node, &["a"]));
    content.named("h1").filter(|&node| content.length(node) > 0).min_by_key(is_link)
}
