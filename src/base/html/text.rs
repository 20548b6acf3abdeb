//! The text that a reader sees.

use std::borrow::Cow;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use icu_normalizer::ComposingNormalizerBorrowed;
use rustc_hash::FxHashSet;

use super::element::is_xml;
use super::{Node, Selector, TooDeep, is_block, is_hidden, name, tree};

/// The visible text of a run of nodes, tidied, less the descendants that `without` selects.
///
/// A hidden element, such as a script, gives its text when it is the only node.
pub fn text(nodes: &[Node], without: Option<&Selector>) -> String {
    read(nodes, without).words.finish()
}

/// As [`text`], with each figure in it that is pieced together from several elements.
///
/// `<s>20</s><b>15</b>` reads `2015`, though its styles show two numbers.
pub fn text_and_pieced_figures(nodes: &[Node], without: Option<&Selector>) -> (String, Vec<String>) {
    let Reader { words, seams, .. } = read(nodes, without);
    let digits = |bytes: &mut dyn Iterator<Item = u8>| bytes.take_while(u8::is_ascii_digit).count();
    let mut end = 0;
    let figures = seams.into_iter().filter_map(|seam| {
        if seam < end {
            return None;
        }
        let (before, after) = words.text.split_at(seam);
        let space = usize::from(after.starts_with(' '));
        let length = digits(&mut after.bytes().skip(space));
        // After a space, only a group of three digits continues a number.
        let continues = if space == 0 { length > 0 } else { length == 3 };
        continues.then(|| {
            end = seam + space + length;
            words.text[seam - digits(&mut before.bytes().rev())..end].to_owned()
        })
    });
    let figures = figures.collect();
    (words.finish(), figures)
}

fn read(nodes: &[Node], without: Option<&Selector>) -> Reader {
    let left_out = match (without, nodes) {
        (None, _) => Vec::new(),
        (Some(selector), [only]) => selector.select(*only),
        (Some(selector), run) => selector.select_among(run),
    };
    let mut reader = Reader {
        left_out: left_out.iter().map(Node::id).collect(),
        asked_for: if let [only] = nodes { Some(only.id()) } else { None },
        holds_fields: vec![holds_fields(nodes.iter().copied())],
        ..Reader::default()
    };
    for node in nodes {
        reader.read(*node);
    }
    reader
}

/// All the text in a node, as it stands.
pub fn raw_text(node: Node) -> String {
    node.descendants().filter_map(|node| node.value().as_text()).map(|text| &**text).collect()
}

/// Collapses white space, drops what has no appearance, and normalises to NFC.
pub fn tidy(text: &str) -> String {
    let mut words = Words::default();
    words.push(text);
    words.finish()
}

/// The visible text of a piece of HTML.
pub fn markup_to_text(markup: &str) -> Result<String, TooDeep> {
    if !markup.contains(['<', '&']) {
        return Ok(tidy(markup));
    }
    // Only in a template do rows and cells keep their edges without a table around them.
    let html = tree::parse_whole(&format!("<template>{markup}"))?;
    let root = html.tree.root();
    let contents = root.descendants().find(|node| node.value().is_fragment());
    Ok(text(&[contents.unwrap_or(root), root], None))
}

#[derive(Default)]
struct Reader {
    words: Words,
    left_out: FxHashSet<NodeId>,
    asked_for: Option<NodeId>,
    /// For each open XML element, whether its children are separate values.
    holds_fields: Vec<bool>,
    /// The element that holds the last digit, if the text ends with one and its line goes on.
    holder: Option<NodeId>,
    /// The offsets at which another element goes on after a digit.
    seams: Vec<usize>,
}

impl Reader {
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
                if self.asked_for != Some(node.id()) && is_hidden(node) {
                    return false;
                }
                self.mark_edge(node);
                if self.left_out.contains(&node.id()) {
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
        let start = self.words.text.len();
        self.words.push(text);
        let (before, added) = self.words.text.split_at(start);
        let is_digit = |character: char| character.is_ascii_digit();
        // A search marks any part of a number.
        let holder = || node.ancestors().find(|&outer| name(outer) != Some("mark")).map(|outer| outer.id());
        if before.ends_with(is_digit) && !added.is_empty() && self.holder != holder() {
            self.seams.push(start);
        }
        if added.ends_with(is_digit) {
            self.holder = holder();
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
            (self.words.gap, self.holder) = (Gap::Space, None);
        } else if matches!(name(node), Some("sup" | "sub")) {
            self.words.gap = self.words.gap.max(Gap::BetweenDigits);
        }
    }
}

/// XML elements with no prose between them are fields of a record, not marked-up words.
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

/// Text that is tidied as it grows.
#[derive(Default)]
struct Words {
    text: String,
    gap: Gap,
}

impl Words {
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

/// Controls, the soft hyphen, zero-width spaces and direction marks. Joiners shape words, and stay.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}
