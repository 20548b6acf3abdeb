//! Finds labels, and the value beside each in a table, a list or a line.

use ego_tree::iter::Edge;
use itertools::Itertools;

use super::grid::MAX_COLSPAN;
use super::line::{Line, label_ends};
use super::{
    Bounds, Names, has_content, has_text, is_cell, is_code_or_control, is_named, lineage, text_nodes,
};
use crate::base::html::{self, Node};
use crate::extract::mapping::names::COLONS;

/// The value of a label.
#[derive(Debug)]
pub enum LabelValue<'a> {
    /// Whole nodes.
    Nodes(Vec<Node<'a>>),
    /// Text that shares a node with a label, as in `ISBN: 123`, and the nodes of the line that it ends, if any.
    Text(String, Vec<Node<'a>>),
}

/// Where a label's text is.
struct Label<'a> {
    node: Node<'a>,
    /// For a label inside a longer text, the offset after its colon.
    end: Option<usize>,
}

/// The values beside every label in `scope` that has one of the names.
///
/// If some are explicit labels (with a colon, or in a `<dt>` or `<th>`), the same words in a menu
/// or a sentence are ignored. `known` are the mapping's other labels, which are not taken as values.
pub fn label<'a>(scope: &[Node<'a>], names: &Names, known: &[&Names]) -> Vec<LabelValue<'a>> {
    let mut labels = Vec::new();
    for &root in scope {
        find(root, names, &mut labels);
    }
    if labels.iter().any(Label::is_explicit) {
        labels.retain(Label::is_explicit);
    }
    let bounds = Bounds::new(scope);
    let starts = labels.iter().filter_map(|label| text_nodes(label.node).next());
    let line = Line { bounds: &bounds, known, labels: starts.map(|(text, _)| text.id()).collect() };
    labels.iter().flat_map(|label| label.values(&line)).collect()
}

/// The number of characters that count towards a name, which is cheaper to compare than the text.
fn length(text: &str, limit: usize) -> usize {
    let counts = |c: &char| !c.is_whitespace() && !COLONS.contains(c) && !is_zero_width(*c);
    text.chars().filter(counts).take(limit).count()
}

/// Combining accents and invisible marks, which tidying merges or drops.
fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
}

/// Collects the innermost nodes whose text is a name, in one pass that sums lengths upwards.
fn find<'a>(root: Node<'a>, names: &Names, labels: &mut Vec<Label<'a>>) {
    let lengths = names.keys().iter().map(|key| length(key, usize::MAX));
    let lengths = lengths.filter(|&length| length > 0).collect_vec();
    let limit = lengths.iter().max().map_or(0, |longest| longest + 1);
    // For each open node: its length so far, and that of its longest child.
    let mut open = vec![(0, 0)];
    let mut skipped = None;
    for edge in root.traverse() {
        match edge {
            Edge::Close(node) if skipped == Some(node) => skipped = None,
            _ if skipped.is_some() => {}
            Edge::Open(node) if is_code_or_control(node) || is_named(node, &["title"]) => {
                skipped = Some(node)
            }
            Edge::Open(_) => open.push((0, 0)),
            Edge::Close(node) => {
                let (mut total, longest) = open.pop().unwrap_or_default();
                let text = node.value().as_text();
                total += text.map_or(0, |text| length(text, limit));
                if total > longest && lengths.contains(&total) && names.matches(&html::text(&[node], None)) {
                    labels.push(Label { node, end: None });
                } else if let Some(text) = text {
                    let ends = label_ends(text, names);
                    labels.extend(ends.map(|end| Label { node, end: Some(end) }));
                }
                if let Some(parent) = open.last_mut().filter(|_| !html::is_hidden(node)) {
                    *parent = (parent.0 + total, parent.1.max(total));
                }
            }
        }
    }
}

impl<'a> Label<'a> {
    fn is_explicit(&self) -> bool {
        let outward = || lineage(self.node).take(3);
        let next = outward().flat_map(|node| node.next_sibling()).flat_map(text_nodes).next();
        self.end.is_some()
            || text_nodes(self.node).last().is_some_and(|(_, text)| text.ends_with(COLONS))
            || next.is_some_and(|(_, text)| text.starts_with(COLONS))
            || outward().any(|node| is_named(node, &["dt", "th"]))
    }

    /// Looks beside the label, then beside each element that holds nothing but the label.
    fn values(&self, line: &Line) -> Vec<LabelValue<'a>> {
        if let Some(end) = self.end {
            return Vec::from_iter(line.after_colon(self.node, end));
        }
        let whole = |node| LabelValue::Nodes(vec![node]);
        let mut is_link = false;
        for outer in std::iter::successors(Some(self.node), |&node| line.bounds.parent(node)) {
            is_link |= is_named(outer, &["a", "button"]);
            if is_cell(outer) {
                return Vec::from_iter(cell_value(outer, line.bounds).map(whole));
            } else if is_named(outer, &["dt"]) {
                return definitions(outer, line).map(whole).collect();
            } else if is_link && is_named(outer, &["li"]) && !self.is_explicit() {
                break; // An entry of a menu.
            } else if line.bounds.following(outer).any(is_value) {
                return Vec::from_iter(line.after(outer, self.node));
            } else if outer.prev_siblings().any(has_text) {
                break;
            }
        }
        Vec::new()
    }
}

/// Whether `node` holds more than the colon of a label.
fn is_value(node: Node) -> bool {
    let mut texts = text_nodes(node).map(|(_, text)| text.trim_matches(COLONS)).peekable();
    match texts.peek() {
        Some(_) => texts.any(|text| !text.is_empty()),
        None => has_content(node),
    }
}

fn definitions<'a>(term: Node<'a>, line: &Line) -> impl Iterator<Item = Node<'a>> {
    let elements = line.bounds.following(term).filter(|node| node.value().is_element());
    // Terms in a row share their definitions, which the last matching term reports.
    elements
        .skip_while(|&node| is_named(node, &["dt"]) && !line.starts_with_found_label(node))
        .take_while(|&node| is_named(node, &["dd"]))
}

fn cell_value<'a>(cell: Node<'a>, bounds: &Bounds) -> Option<Node<'a>> {
    let is_colon = |&node: &Node| has_text(node) && !is_value(node);
    let mut cells = bounds.following(cell).filter(|&node| is_cell(node)).skip_while(is_colon);
    let Some(next) = cells.next() else { return cell_below(cell, bounds) };
    if is_named(next, &["th"]) {
        return cell_below(cell, bounds).or(Some(next));
    }
    if has_content(next) {
        return Some(next);
    }
    // An empty cell is a spacer if a single value follows, and otherwise the missing value.
    let only = cells.filter(|&node| has_content(node)).exactly_one();
    only.ok().filter(|&node| !is_named(node, &["th"])).or(Some(next))
}

/// The cell under `cell`, where a row of `<th>` is above a matching row of values.
fn cell_below<'a>(cell: Node<'a>, bounds: &Bounds) -> Option<Node<'a>> {
    let cells = |row: Node<'a>| row.children().filter(|&node| is_cell(node)).take(MAX_COLSPAN);
    let row = bounds.parent(cell)?;
    let next_row = |row| bounds.following(row).find(|&node| is_named(node, &["tr"]));
    let next_group = || {
        let mut groups = bounds.following(bounds.parent(row)?);
        groups.find_map(|group| group.children().find(|&node| is_named(node, &["tr"])))
    };
    let below = next_row(row).or_else(next_group)?;
    let is_header = cells(row).all(|node| is_named(node, &["th"]));
    let lines_up = cells(row).count() == cells(below).count();
    let (_, value) = cells(row).zip(cells(below)).find(|pair| pair.0 == cell)?;
    (is_header && lines_up && cells(below).any(|node| is_named(node, &["td"]))).then_some(value)
}
