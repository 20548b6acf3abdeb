//! Finds the heading and the labelled values of a page that describes one thing.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::content::Content;
use super::outline::{Group, VALUES, value};
use super::tables;
use crate::base::html::{self, Node};
use crate::tools::inspect::dom::is_named;

/// A text with more words or characters is a sentence.
const LABEL_WORDS: usize = 5;
const LABEL_LENGTH: usize = 40;
const COLONS: [char; 2] = [':', '：'];

/// The labels that occur once, and so describe the page itself.
pub fn own(content: &Content) -> Vec<String> {
    let tables = content.named("table").filter(|&table| tables::is_headed(table));
    let listing: FxHashSet<_> = tables.flat_map(|table| table.descendants()).map(|node| node.id()).collect();
    let nodes = content.nodes().filter(|node| !listing.contains(&node.id()));
    let labels = nodes.flat_map(|node| match html::name(node) {
        Some("dt") => vec![html::text(&[node], None)],
        Some("table") => tables::labels(node),
        _ => before_colons(node),
    });
    let labels = labels.map(|label| label.trim_end_matches(COLONS).trim().to_owned());
    let labels = labels.filter(|label| is_label(label)).collect_vec();
    // A label with a colon in a cell or a `<dt>` is found twice. More frequent ones belong to list items.
    let counts = labels.iter().counts_by(|label| label.to_lowercase());
    let labels = labels.into_iter().unique_by(|label| label.to_lowercase());
    labels.filter(|label| counts[&label.to_lowercase()] <= 2).take(VALUES).collect()
}

/// The page as one record.
pub fn record(content: &Content, labels: &[String]) -> Group {
    let name = heading(content).map(|node| value("name", "css", &content.selector(node)));
    let values = labels.iter().map(|label| value(label, "label", label));
    Group { title: "item".to_owned(), each: None, values: name.into_iter().chain(values).collect() }
}

/// Whether a text has letters and is short enough to be a label.
pub fn is_label(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && text.chars().count() <= LABEL_LENGTH
        && text.split_whitespace().count() <= LABEL_WORDS
}

/// The labels before the colons of a text: its own first words, or the text of the node before it.
fn before_colons(node: Node) -> Vec<String> {
    let Some(text) = node.value().as_text().filter(|text| text.contains(COLONS)) else { return Vec::new() };
    let is_prose = |outer| is_named(outer, &["a", "h1", "pre", "code", "blockquote"]);
    if node.ancestors().take(3).any(is_prose) {
        return Vec::new();
    }
    let labels = text.split(['|', '•', '·']).filter_map(|part| {
        let (label, value) = part.split_once(COLONS)?;
        // The colon in `10:30` or `https://` does not end a label.
        let is_inside =
            part[label.len()..].starts_with(':') && value.starts_with(|next: char| !next.is_whitespace());
        let label = match html::tidy(label) {
            own if own.is_empty() => html::text(&[node.prev_sibling()?], None),
            own => own,
        };
        // Text that starts in lower case is the end of a sentence.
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
