//! Decides whether a node is the next label or a part of the value, by its colon, style and position.

use super::line::SEPARATORS;
use super::{Names, has_content, is_named, lineage, text_nodes};
use crate::base::html::{self, Node};
use crate::extract::mapping::names::COLONS;

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
/// With headings, the elements that make a label stand out even without a class or a colon.
const EMPHASES: [&str; 3] = ["b", "strong", "label"];

/// What lies between a label and a node that follows it.
#[derive(Clone, Copy, Default)]
pub(super) struct Between {
    /// The start of the value.
    pub has_value: bool,
    pub has_break: bool,
    /// Any element with nothing in it.
    pub has_gap: bool,
    /// An empty element that could have held the value.
    pub has_slot: bool,
}

/// The features of a label, which the next label probably shares.
pub(super) struct NextLabel<'a> {
    /// The label, or an element that holds no other text.
    outer: Node<'a>,
    /// The label's first text.
    first: Option<(Node<'a>, &'a str)>,
    has_colon: bool,
    /// Whether `outer` also holds the empty place of the value.
    holds_slot: bool,
    known: &'a [&'a Names],
}

impl<'a> NextLabel<'a> {
    pub fn new(outer: Node<'a>, label: Node<'a>, known: &'a [&'a Names]) -> Self {
        let outward = lineage(label).take_while(|&node| node != outer);
        let holds_slot = outward.flat_map(|node| node.next_siblings()).any(is_slot);
        let after = || text_nodes(outer.next_sibling()?).next();
        let has_colon = text_nodes(outer).any(|(_, text)| text.contains(COLONS))
            || after().is_some_and(|(_, text)| text.starts_with(COLONS));
        Self { outer, first: text_nodes(label).next(), has_colon, holds_slot, known }
    }

    /// Whether `node` begins with some other label.
    pub fn starts(&self, node: Node, between: Between) -> bool {
        let mut texts = text_nodes(node);
        let Some((first, text)) = texts.next().filter(|(_, text)| text.contains(char::is_alphabetic)) else {
            return false;
        };
        let second = texts.next();
        let next = second.or_else(|| text_nodes(node.next_sibling()?).next());
        if text.ends_with(COLONS) && !text.contains(SEPARATORS)
            || next.is_some_and(|(_, text)| text.starts_with(COLONS))
            || between.has_break && text.contains(": ")
        {
            return true;
        }
        let Some((own, name)) = self.first else { return false };
        if first == node || first.parent().map(style) != own.parent().map(style) {
            return false;
        }
        // From here on it has the same style as the label, and has no colon.
        if !self.has_colon && self.known.iter().any(|names| names.matches(text)) {
            return true;
        }
        let stands_out = own.parent().is_some_and(stands_out);
        if between.has_value {
            // Otherwise it is an emphasised word in the value.
            let differs_in_case =
                name.starts_with(char::is_uppercase) && text.starts_with(char::is_lowercase);
            return stands_out && !self.has_colon && !differs_in_case;
        }
        let following = node.next_siblings().find(|node| node.value().is_element());
        let has_same_style = style(node) == style(self.outer) && !self.has_colon;
        let follows_slot = (between.has_slot || self.holds_slot) && (second.is_some() || following.is_some());
        let heads_something =
            is_named(node, &HEADINGS) && following.is_some_and(|next| style(next) != style(node));
        // A value right beside its label may have the same style.
        let may_be_value = !between.has_gap && second.is_none();
        has_same_style && (follows_slot || heads_something) || stands_out && !may_be_value
    }
}

/// Whether `node` is an empty element that could have held a value.
pub(super) fn is_slot(node: Node) -> bool {
    is_named(node, &["div", "span", "p"]) && !has_content(node)
}

fn style(element: Node<'_>) -> (Option<&str>, Option<&str>) {
    (html::name(element), html::attribute(element, "class"))
}

fn stands_out(element: Node) -> bool {
    html::attribute(element, "class").is_some()
        || is_named(element, &EMPHASES)
        || is_named(element, &HEADINGS)
}
