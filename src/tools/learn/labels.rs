//! Finds the texts near a value that may be its label or its heading.

use crate::base::html::{self, Node};
use crate::extract::wrapper::indexed::key;
use crate::extract::wrapper::layout;
use crate::tools::inspect::dom::{HEADINGS, is_named};

/// How many nodes before a value are searched for its label or heading.
const LOOK_BACK: usize = 600;
/// Longer text is a sentence.
pub const LABEL_BYTES: usize = 40;

pub struct Label {
    pub text: String,
    /// Whether a colon or its element says that it is a label.
    is_marked: bool,
    is_heading: bool,
}

impl Label {
    fn new(text: &str, is_marked: bool, is_heading: bool) -> Option<Self> {
        let name = text.trim().trim_end_matches([':', '：']);
        let is_marked = is_marked || name.len() < text.trim().len();
        let name = name.rsplit(['|', '•', '·', ';']).next()?.trim();
        let is_label = name.len() < LABEL_BYTES && name.contains(char::is_alphabetic);
        is_label.then(|| Self { text: name.to_owned(), is_marked, is_heading })
    }

    fn of(node: Node) -> Option<Self> {
        let text = node.value().as_text()?;
        let parent = node.parent().filter(|&parent| !html::is_hidden(parent))?;
        let is_term = node.ancestors().take(2).any(|outer| is_named(outer, &["th", "dt", "label"]));
        Self::new(&html::tidy(text), is_term, is_named(parent, &HEADINGS))
    }

    /// With several example records (`has_several`), an unmarked label is less of a risk.
    pub fn cost(&self, has_several: bool) -> f64 {
        // The longer a text is, the more likely it is specific to this page.
        let length = 0.8 * self.text.matches(' ').skip(1).count() as f64;
        match (self.is_marked, has_several && !self.is_heading) {
            (true, _) => 1.2,
            (false, true) => 1.8 + length,
            (false, false) => 3.5 + length,
        }
    }

    /// The label, and for an English noun also its plural or singular: "Director" and "Directors".
    pub fn with_plural(&self) -> Vec<String> {
        let other = self.text.strip_suffix('s').map_or_else(|| format!("{}s", self.text), str::to_owned);
        let is_noun = self.text.len() > 3 && self.text.bytes().all(|byte| byte.is_ascii_alphabetic());
        std::iter::once(self.text.clone()).chain(is_noun.then_some(other)).collect()
    }
}

/// The nodes before this one in its record, the nearest first.
fn earlier<'a>(node: Node<'a>, record: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let previous = |node: &Node<'a>| match node.prev_sibling() {
        Some(sibling) => std::iter::successors(Some(sibling), Node::last_child).last(),
        None => node.parent(),
    };
    let nodes = std::iter::successors(Some(node), previous).take_while(move |&node| node != record);
    nodes.skip(1).take(LOOK_BACK)
}

/// The few texts before an element, the nearest first.
pub fn before<'a>(node: Node<'a>, record: Node<'a>) -> Vec<Label> {
    earlier(node, record).filter_map(Label::of).take(3).collect()
}

/// The labels inside the element, just before the value whose key is `part`.
pub fn inside(element: Node, part: &str) -> Vec<Label> {
    let texts = element.descendants().filter_map(|node| Some((node, html::tidy(node.value().as_text()?))));
    let holders = texts.filter(|(_, text)| {
        let key = key(text);
        !key.is_empty() && (key.contains(part) || part.starts_with(&key))
    });
    let mut labels = Vec::new();
    for (node, text) in holders.take(2) {
        labels.extend(earlier(node, element).find_map(Label::of));
        let pieces = text.split_inclusive(':').filter(|piece| piece.ends_with(':'));
        labels.extend(pieces.filter_map(|piece| Label::new(piece, true, false)).take(4));
    }
    labels
}

/// The two headings before an element.
pub fn headings<'a>(node: Node<'a>, record: Node<'a>) -> Vec<String> {
    let is_above = |&other: &Node| is_named(other, &HEADINGS) && node.ancestors().all(|outer| outer != other);
    let texts = earlier(node, record).filter(is_above).take(2).flat_map(|node| layout::headings(&[node]));
    texts.filter(|text| (1..LABEL_BYTES).contains(&text.len())).collect()
}
