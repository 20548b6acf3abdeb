//! Reads a label's value from running text: up to a line break or the next label.

use ego_tree::NodeId;
use rustc_hash::FxHashSet;

use super::next_label::{Between, NextLabel, is_slot};
use super::{Bounds, LabelValue, Names, has_content, is_named, text_nodes};
use crate::base::html::{self, Node};
use crate::extract::mapping::names::COLONS;

/// What separates two labelled values in one text.
pub(super) const SEPARATORS: [char; 5] = ['\n', '|', '•', '·', ';'];

/// The offsets after each colon in `text` that follows one of the names.
pub(super) fn label_ends(text: &str, names: &Names) -> impl Iterator<Item = usize> {
    let mut end = 0;
    text.split_inclusive(COLONS).filter_map(move |piece| {
        let is_first = end == 0;
        end += piece.len();
        let name = piece.strip_suffix(COLONS)?.trim_end();
        let after_separator = name.rsplit_once(SEPARATORS).map(|(_, name)| name);
        let name = after_separator.or(is_first.then_some(name))?;
        names.matches(name).then_some(end)
    })
}

/// The part of `text` before a separator that another label follows.
fn before_next_label(text: &str) -> Option<&str> {
    let mut start = 0;
    for piece in text.split_inclusive(COLONS) {
        let end = start + piece.len();
        // The colon of `10:30` or `https://` ends no label.
        let is_label = piece.ends_with(COLONS)
            && !(piece.ends_with(':') && text[end..].starts_with(|c: char| !c.is_whitespace()));
        let separator = piece.rfind(SEPARATORS).map(|at| start + at);
        if let Some(at) = separator.filter(|&at| is_label && !is_bare_break(text, at)) {
            return Some(&text[..at]);
        }
        start = end;
    }
    None
}

/// A line break before any text is only the layout of the source.
fn is_bare_break(text: &str, at: usize) -> bool {
    text[at..].starts_with('\n') && text[..at].trim().is_empty()
}

/// Reads values within a scope, knowing where the labels that were found begin.
pub(super) struct Line<'b> {
    pub bounds: &'b Bounds,
    pub known: &'b [&'b Names],
    pub labels: FxHashSet<NodeId>,
}

impl Line<'_> {
    /// The value that follows `outer`, an element that holds just `label`, or the label itself.
    pub fn after<'a>(&self, outer: Node<'a>, label: Node<'a>) -> Option<LabelValue<'a>> {
        let mut run = self.run(outer, label, false);
        let first = *run.first()?;
        let Some(text) = first.value().as_text() else { return Some(LabelValue::Nodes(run)) };
        let value = text.trim_start().trim_start_matches(COLONS);
        if run.len() > 1 && value.len() == text.trim_start().len() && before_next_label(value).is_none() {
            return Some(LabelValue::Nodes(run));
        }
        run.remove(0);
        from_text(first, text.len() - value.len(), run)
    }

    /// The value that starts at offset `start` of the text node `node`.
    pub fn after_colon<'a>(&self, node: Node<'a>, start: usize) -> Option<LabelValue<'a>> {
        let rest = &node.value().as_text()?[start..];
        if rest.trim().is_empty() {
            return self.after(node, node);
        }
        let run = match before_next_label(rest) {
            Some(_) => Vec::new(),
            None => self.run(node, node, true),
        };
        from_text(node, start, run)
    }

    pub fn starts_with_found_label(&self, node: Node) -> bool {
        text_nodes(node).next().is_some_and(|(text, _)| self.labels.contains(&text.id()))
    }

    /// The siblings after `outer` that make up one line, or else the one block that follows it.
    fn run<'a>(&self, outer: Node<'a>, label: Node<'a>, has_begun: bool) -> Vec<Node<'a>> {
        let mut run = Vec::new();
        let next_label = NextLabel::new(outer, label, self.known);
        let mut between = Between { has_value: has_begun, ..Between::default() };
        for node in self.bounds.following(outer) {
            let is_break = is_named(node, &["br", "hr"]);
            let is_block = !is_break && html::is_block(node);
            if html::is_hidden(node) {
                continue;
            } else if between.has_value && (is_break || is_block) {
                break;
            } else if !has_content(node) {
                between.has_break |= is_break;
                between.has_gap |= node.value().is_element();
                between.has_slot |= is_slot(node);
                run.extend(between.has_value.then_some(node));
                continue;
            }
            between.has_break |= is_named(node, &["li", "p"]) && html::name(node) == html::name(outer);
            if self.starts_with_found_label(node) || next_label.starts(node, between) {
                break;
            }
            let is_colon = text_nodes(node).all(|(_, text)| text.trim_matches(COLONS).is_empty());
            if !between.has_value && is_colon && text_nodes(node).next().is_some() {
                continue;
            }
            run.push(node);
            between = Between { has_value: true, ..Between::default() };
            if is_block {
                break;
            }
        }
        while run.last().is_some_and(|&node| is_filler(node)) {
            run.pop();
        }
        run
    }
}

/// The value made of `node`'s text from offset `start`, and then of `run`.
fn from_text<'a>(node: Node<'a>, start: usize, mut run: Vec<Node<'a>>) -> Option<LabelValue<'a>> {
    let (label, rest) = node.value().as_text()?.split_at(start);
    run.insert(0, node);
    let text = match before_next_label(rest) {
        Some(value) => {
            run.clear();
            html::tidy(value)
        }
        None if run.len() == 1 => html::tidy(rest),
        None => html::text(&run, None).strip_prefix(&html::tidy(label))?.to_owned(),
    };
    let text = text.trim().trim_end_matches(is_separator);
    (!text.is_empty()).then(|| LabelValue::Text(text.to_owned(), run))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}

fn is_filler(node: Node) -> bool {
    node.value().as_text().is_some_and(|text| text.chars().all(is_separator))
}
