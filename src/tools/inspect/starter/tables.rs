//! Classifies HTML tables as lists of records, as labelled values, or as page layout.

use std::cmp::Reverse;

use itertools::Itertools;

use super::content::Content;
use super::labels::is_label;
use super::outline::{Group, VALUES, positions, value};
use super::plan::NAME_WORDS;
use crate::base::html::{self, Node, lineage};
use crate::extract::mapping::{Names, names};
use crate::extract::wrapper::layout::{self, ExtraRows, Tables};
use crate::tools::inspect::dom::is_named;
use crate::tools::inspect::quote::yaml;

/// The most tables that are taken from a page: its largest.
const TABLES: usize = 5;
const FOOTNOTE: &str = "sup:contains(\"[\")";

/// The tables with column headers, the largest first.
pub fn headed(content: &Content) -> Vec<Group> {
    let mut tables = Tables::default();
    let headed = largest_first(content).filter(|&table| is_headed(table)).filter_map(|table| {
        let headers = tables.headers(table);
        let named = headers.iter().filter(|header| names::position(header).is_none()).count();
        (named > 1).then(|| group(content, table, &headers, &mut tables))
    });
    headed.take(TABLES).collect()
}

/// A table of records with no headers, if its rows have equal length and it is the page's main content.
pub fn headless(content: &Content) -> Option<Group> {
    let table = largest_first(content).next().filter(|&table| content.is_main(content.length(table)))?;
    let width = rows(table).map(|row| row.len()).all_equal_value().ok()?;
    (width > 1 && labels(table).is_empty())
        .then(|| group(content, table, &positions(width), &mut Tables::default()))
}

/// The texts of the first column, if the table has two and the first says what the second is.
pub fn labels(table: Node) -> Vec<String> {
    if !is_innermost(table) || has_header(table) {
        return Vec::new();
    }
    let rows = filled_rows(table).collect_vec();
    let pairs = rows.iter().filter(|row| row.len() == 2);
    let labels = pairs.map(|row| text(row[0])).filter(|text| is_label(text)).collect_vec();
    if labels.len() * 2 > rows.len() { labels } else { Vec::new() }
}

fn largest_first<'a>(content: &Content<'a>) -> impl Iterator<Item = Node<'a>> {
    let count = |table: Node| table.descendants().filter(|&node| is_named(node, &["td"])).count();
    let tables = content.named("table").filter(|&table| is_innermost(table) && count(table) > 1);
    tables.sorted_by_cached_key(|&table| Reverse(count(table)))
}

fn is_innermost(table: Node) -> bool {
    !table.descendants().skip(1).any(|node| is_named(node, &["table"]))
}

/// The cells of each row.
fn rows(table: Node<'_>) -> impl Iterator<Item = Vec<Node<'_>>> {
    let rows = table.descendants().filter(|&node| is_named(node, &["tr"]));
    rows.map(|row| row.children().filter(|&cell| is_named(cell, &["td", "th"])).collect())
}

fn text(node: Node) -> String {
    html::text(&[node], None)
}

/// Whether a table lists records under column headers.
pub fn is_headed(table: Node) -> bool {
    is_innermost(table) && has_header(table)
}

/// The rows with text in several cells, without their empty spacer cells.
fn filled_rows(table: Node<'_>) -> impl Iterator<Item = Vec<Node<'_>>> {
    let filled = rows(table).update(|row| row.retain(|&cell| !text(cell).is_empty()));
    filled.filter(|row| row.len() > 1)
}

/// Whether the first row with several cells is a header. Without `<th>` or `<thead>`, its text decides.
fn has_header(table: Node) -> bool {
    let mut rows = filled_rows(table);
    let Some(first) = rows.next() else { return false };
    let has = |cell: Node, tags| cell.descendants().any(|node| is_named(node, tags));
    let is_marked = |&cell: &Node| {
        is_named(cell, &["th"]) || cell.ancestors().take(2).any(|outer| is_named(outer, &["thead"]))
    };
    let is_name = |&cell: &Node| is_label(&text(cell)) && !text(cell).ends_with(':') && !has(cell, &["a"]);
    if first.iter().all(is_marked) {
        return true;
    }
    // Two plain cells are a label and its value, unless the second is above a column of numbers.
    let is_figure = |row: Vec<Node>| {
        text(row[1]).contains(char::is_numeric) && !text(row[1]).contains(char::is_alphabetic)
    };
    first.iter().all(is_name)
        && (first.len() > 2
            || first.iter().all(|&cell| has(cell, &["b", "strong"]))
            || rows.all(is_figure) && !is_marked(&first[0]))
}

fn group<'a>(content: &Content, table: Node<'a>, headers: &[String], tables: &mut Tables<'a>) -> Group {
    let mut values = Vec::new();
    for header in headers.iter().take(VALUES) {
        let names = Names::new(std::slice::from_ref(header));
        let cells = tables.column(table, &names, ExtraRows::default()).unwrap_or_default();
        let (title, pick) = value(header, "column", header);
        let is_footnote = |node: Node| is_named(node, &["sup"]) && text(node).contains('[');
        let has_footnote = cells.iter().flat_map(Node::descendants).any(is_footnote);
        let without = if has_footnote { format!(", without: {}", yaml(FOOTNOTE)) } else { String::new() };
        values.push((title.clone(), format!("{pick}{without}")));
        if cells.iter().filter(|&&cell| starts_link(cell)).count() * 2 > cells.len() {
            let title = title.split_whitespace().take(NAME_WORDS - 1).join(" ");
            values.push((format!("{title} link"), format!("{pick}, css: a @href, first: true")));
        }
    }
    let title = title(table).unwrap_or_else(|| "row".to_owned());
    Group { title, each: Some(yaml(&format!("{} tr", content.selector(table)))), values }
}

/// Whether the first link in a cell leads to another page.
fn starts_link(cell: Node) -> bool {
    let first = cell.descendants().find_map(|node| html::attribute(node, "href"));
    first.is_some_and(|href| !href.starts_with('#'))
}

/// Its caption, or else the heading above it.
fn title(table: Node) -> Option<String> {
    let caption = table.children().find(|&node| is_named(node, &["caption"]));
    let before = lineage(table).flat_map(|node| node.prev_siblings());
    let mut headings = before.filter_map(|node| layout::headings(&[node]).pop());
    caption.map(text).or_else(|| headings.next())
}
