//! Extracts the visible text of nodes, with normalized white space.

use std::borrow::Cow;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use icu_normalizer::ComposingNormalizerBorrowed;
use rustc_hash::FxHashSet;

use super::element::is_xml;
use super::{Node, Selector, TooDeep, fragment, is_block, is_hidden, name, parse_fragment};

/// The normalized visible text of the nodes, without the descendants that `without` selects.
///
/// A hidden element, such as a script, gives its text when it is the only node.
pub fn text(nodes: &[Node], without: Option<&Selector>) -> String {
    read(nodes, without).buffer.finish()
}

/// Like [`text`], but also returns each number whose digits come from several elements.
///
/// `<s>20</s><b>15</b>` gives `2015`, although the page shows two numbers.
pub fn text_and_joined_numbers(nodes: &[Node], without: Option<&Selector>) -> (String, Vec<String>) {
    let Collector { buffer, boundaries, .. } = read(nodes, without);
    let digits = |bytes: &mut dyn Iterator<Item = u8>| bytes.take_while(u8::is_ascii_digit).count();
    let mut end = 0;
    let numbers = boundaries.into_iter().filter_map(|boundary| {
        if boundary < end {
            return None;
        }
        let (before, after) = buffer.text.split_at(boundary);
        let space = usize::from(after.starts_with(' '));
        let length = digits(&mut after.bytes().skip(space));
        // After a space, only a group of three digits continues a number.
        let continues = if space == 0 { length > 0 } else { length == 3 };
        continues.then(|| {
            end = boundary + space + length;
            buffer.text[boundary - digits(&mut before.bytes().rev())..end].to_owned()
        })
    });
    let numbers = numbers.collect();
    (buffer.finish(), numbers)
}

fn read(nodes: &[Node], without: Option<&Selector>) -> Collector {
    let excluded = match (without, nodes) {
        (None, _) => Vec::new(),
        (Some(selector), [only]) => selector.select(*only),
        (Some(selector), run) => selector.select_among(run),
    };
    let mut collector = Collector {
        excluded: excluded.iter().map(Node::id).collect(),
        requested: if let [only] = nodes { Some(only.id()) } else { None },
        holds_fields: vec![holds_fields(nodes.iter().copied())],
        ..Collector::default()
    };
    for node in nodes {
        collector.read(*node);
    }
    collector
}

/// All the text in a node, unchanged.
pub fn raw_text(node: Node) -> String {
    node.descendants().filter_map(|node| node.value().as_text()).map(|text| &**text).collect()
}

/// Collapses white space, removes invisible characters, and normalizes to NFC.
pub fn tidy(text: &str) -> String {
    let mut buffer = TextBuffer::default();
    buffer.push(text);
    buffer.finish()
}

/// The visible text of a piece of HTML.
pub fn markup_to_text(markup: &str) -> Result<String, TooDeep> {
    if !markup.contains(['<', '&']) {
        return Ok(tidy(markup));
    }
    let html = parse_fragment(markup)?;
    Ok(text(&[fragment(&html), html.tree.root()], None))
}

#[derive(Default)]
struct Collector {
    buffer: TextBuffer,
    excluded: FxHashSet<NodeId>,
    requested: Option<NodeId>,
    /// For each open XML element, whether its children are separate values.
    holds_fields: Vec<bool>,
    /// The parent of the last digit, unless a block boundary has followed it.
    digit_parent: Option<NodeId>,
    /// The offsets at which a digit is followed by another element's text.
    boundaries: Vec<usize>,
}

impl Collector {
    fn read(&mut self, root: Node) {
        let mut skipping = None;
        for edge in root.traverse() {
            match edge {
                Edge::Close(node) if skipping == Some(node) => skipping = None,
                _ if skipping.is_some() => {}
                Edge::Open(node) => skipping = (!self.open(node)).then_some(node),
                Edge::Close(node) => self.close(node),
            }
        }
    }

    /// Returns whether the node's contents are read.
    fn open(&mut self, node: Node) -> bool {
        match node.value() {
            scraper::Node::Text(text) => self.push(node, text),
            scraper::Node::Element(element) => {
                if self.requested != Some(node.id()) && is_hidden(node) {
                    return false;
                }
                self.mark_edge(node);
                if self.excluded.contains(&node.id()) {
                    return false;
                }
                if is_xml(element) {
                    self.holds_fields.push(holds_fields(node.children()));
                }
            }
            _ => {}
        }
        true
    }

    fn push(&mut self, node: Node, text: &str) {
        let start = self.buffer.text.len();
        self.buffer.push(text);
        let (before, added) = self.buffer.text.split_at(start);
        let is_digit = |character: char| character.is_ascii_digit();
        // `<mark>` highlights search hits, which can be any part of a number, so it does not split one.
        let parent = || node.ancestors().find(|&outer| name(outer) != Some("mark")).map(|outer| outer.id());
        if before.ends_with(is_digit) && !added.is_empty() && self.digit_parent != parent() {
            self.boundaries.push(start);
        }
        if added.ends_with(is_digit) {
            self.digit_parent = parent();
        }
    }

    fn close(&mut self, node: Node) {
        if let Some(element) = node.value().as_element() {
            if is_xml(element) {
                self.holds_fields.pop();
            }
            self.mark_edge(node);
        }
    }

    fn mark_edge(&mut self, node: Node) {
        let is_field =
            self.holds_fields.last() == Some(&true) && node.value().as_element().is_some_and(is_xml);
        if is_field || is_block(node) {
            (self.buffer.gap, self.digit_parent) = (Gap::Space, None);
        } else if matches!(name(node), Some("sup" | "sub")) {
            self.buffer.gap = self.buffer.gap.max(Gap::BetweenDigits);
        }
    }
}

/// XML elements with no text between them are separate fields, and not inline markup.
fn holds_fields<'a>(siblings: impl Iterator<Item = Node<'a>>) -> bool {
    siblings.filter_map(|node| node.value().as_text()).all(|text| text.trim().is_empty())
}

/// What separates the next character from the last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    BetweenDigits,
    Space,
}

/// Text that is normalized while it is appended.
#[derive(Default)]
struct TextBuffer {
    text: String,
    gap: Gap,
}

impl TextBuffer {
    fn push(&mut self, mut rest: &str) {
        self.text.reserve(rest.len());
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            if first.is_whitespace() {
                self.gap = Gap::Space;
            } else if !is_invisible(first) {
                length += rest[length..].bytes().take_while(u8::is_ascii_graphic).count();
                self.close_gap(first);
                self.text.push_str(&rest[..length]);
            }
            rest = &rest[length..];
        }
    }

    fn close_gap(&mut self, next: char) {
        let needs_space = match std::mem::take(&mut self.gap) {
            Gap::None => false,
            Gap::BetweenDigits => next.is_numeric() && self.text.ends_with(char::is_numeric),
            Gap::Space => !self.text.is_empty(),
        };
        if needs_space {
            self.text.push(' ');
        }
    }

    fn finish(self) -> String {
        if !self.text.is_ascii()
            && let Cow::Owned(composed) = ComposingNormalizerBorrowed::new_nfc().normalize(&self.text)
        {
            return composed;
        }
        self.text
    }
}

/// Control characters, soft hyphens, zero-width spaces and direction marks. Joiners affect spelling, and
/// stay.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}
