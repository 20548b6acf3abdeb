//! Reads a label's value from running text: up to a line break or the next label.

use ego_tree::NodeId;
use rustc_hash::FxHashSet;

use super::names::COLONS;
use super::{Bounds, Labelled, Names, has_content, is_named, words};
use crate::html::{self, Node};

/// What parts two labelled values in one text.
const SEPARATORS: [char; 5] = ['\n', '|', '•', '·', ';'];
/// Elements that make a label stand out even without a class or a colon.
const EMPHASES: [&str; 9] = ["b", "strong", "label", "h1", "h2", "h3", "h4", "h5", "h6"];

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
    pub labels: FxHashSet<NodeId>,
}

impl Line<'_> {
    /// The value that follows `outer`, an element that holds just `label`, or the label itself.
    pub fn after<'a>(&self, outer: Node<'a>, label: Node<'a>) -> Option<Labelled<'a>> {
        let mut run = self.run(outer, label, false);
        let first = *run.first()?;
        let Some(text) = first.value().as_text() else {
            return Some(Labelled::Run(run));
        };
        let value = text.trim_start().trim_start_matches(COLONS);
        if run.len() > 1 && value.len() == text.trim_start().len() && before_next_label(value).is_none() {
            return Some(Labelled::Run(run));
        }
        run.remove(0);
        from_text(first, text.len() - value.len(), run)
    }

    /// The value that starts at offset `start` of the text node `node`.
    pub fn after_colon<'a>(&self, node: Node<'a>, start: usize) -> Option<Labelled<'a>> {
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
        let first = words(node).next();
        first.is_some_and(|(text, _)| self.labels.contains(&text.id()))
    }

    /// The siblings after `outer` that make up one line, or else the one block that follows it.
    fn run<'a>(&self, outer: Node<'a>, label: Node<'a>, mut has_begun: bool) -> Vec<Node<'a>> {
        let mut run = Vec::new();
        let mut is_adjacent = !has_begun;
        let mut is_new_line = false;
        for node in self.bounds.following(outer) {
            let is_break = is_named(node, &["br", "hr"]);
            let is_block = !is_break && html::is_block(node);
            if html::is_hidden(node) {
                continue;
            } else if has_begun && (is_break || is_block) {
                break;
            } else if !has_content(node) {
                is_new_line |= is_break;
                is_adjacent &= !node.value().is_element();
                run.extend(has_begun.then_some(node));
                continue;
            }
            is_new_line |= is_named(node, &["li", "p"]) && html::name(node) == html::name(outer);
            if self.starts_with_found_label(node) || starts_with_label(node, label, is_adjacent, is_new_line)
            {
                break;
            }
            let is_colon = words(node).all(|(_, text)| text.trim_matches(COLONS).is_empty());
            if !has_begun && is_colon && words(node).next().is_some() {
                continue;
            }
            run.push(node);
            (has_begun, is_adjacent, is_new_line) = (true, false, false);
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
fn from_text<'a>(node: Node<'a>, start: usize, mut run: Vec<Node<'a>>) -> Option<Labelled<'a>> {
    let (label, rest) = node.value().as_text()?.split_at(start);
    let text = match before_next_label(rest) {
        Some(value) => html::tidy(value),
        None if run.is_empty() => html::tidy(rest),
        None => {
            run.insert(0, node);
            let line = html::text(&run, None);
            line.strip_prefix(&html::tidy(label))?.to_owned()
        }
    };
    let text = text.trim().trim_end_matches(is_separator);
    (!text.is_empty()).then(|| Labelled::Text(text.to_owned()))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || SEPARATORS.contains(&c)
}

fn is_filler(node: Node) -> bool {
    let text = node.value().as_text();
    text.is_some_and(|text| text.chars().all(is_separator))
}

/// Whether `node` begins with some other label, to judge by a colon or by the look of `label`.
fn starts_with_label(node: Node, label: Node, is_adjacent: bool, is_new_line: bool) -> bool {
    let mut texts = words(node);
    let Some((first, text)) = texts.next() else {
        return false;
    };
    let second = texts.next();
    let next = second.or_else(|| words(node.next_sibling()?).next());
    let is_worded = text.contains(char::is_alphabetic);
    let has_colon = text.ends_with(COLONS) && !text.contains(SEPARATORS)
        || next.is_some_and(|(_, text)| text.starts_with(COLONS))
        || is_new_line && text.contains(": ");
    // A value right beside its label may be dressed just like it.
    let may_be_value = is_adjacent && second.is_none();
    let looks_alike =
        look(first).is_some() && look(first) == words(label).next().and_then(|(text, _)| look(text));
    is_worded && (has_colon || looks_alike && !may_be_value && first != node)
}

/// The name and class of the element around a text, if they set it apart.
fn look(text: Node<'_>) -> Option<(&str, Option<&str>)> {
    let element = text.parent()?;
    let (name, class) = (html::name(element)?, html::attribute(element, "class"));
    (class.is_some() || EMPHASES.contains(&name)).then_some((name, class))
}
