//! Builds a CSS path to an element, to show the user where a value came from.

use std::sync::LazyLock;

use itertools::Itertools;

use super::memo::{Key, Memo};
use crate::base::html::element::descendants;
use crate::base::html::{Node, attribute, name};
use crate::base::limits;

/// Whether an element's id is unique. An entry for the document node means that all ids are cached.
static HAS_UNIQUE_ID: LazyLock<Key> = LazyLock::new(|| Key::new(false));
/// An element's position among its siblings, or zero if its name is enough.
static POSITION: LazyLock<Key> = LazyLock::new(|| Key::new(false));

/// A short CSS path to the element, or to the one that holds a text node.
///
/// It starts at the nearest unique id, or as far up as a selector may reach.
/// Sibling positions are right only in a whole tree.
pub fn path(node: Node) -> String {
    let memo = Memo::new(node);
    let mut steps = Vec::new();
    for element in std::iter::once(node).chain(node.ancestors()) {
        let Some(tag) = name(element).map(escaped) else {
            continue;
        };
        if let Some(id) = id(element).filter(|_| has_unique_id(element, &memo)) {
            steps.push(format!("{tag}#{}", escaped(id)));
            break;
        }
        steps.push(match position(element, &memo) {
            0 => tag,
            position => format!("{tag}:nth-child({position})"),
        });
    }
    steps.iter().take(limits::SELECTOR_STEPS).rev().join(" > ")
}

fn id<'a>(element: Node<'a>) -> Option<&'a str> {
    attribute(element, "id").filter(|id| !id.is_empty())
}

fn has_unique_id(element: Node, memo: &Memo) -> bool {
    let document = element.tree().root();
    if memo.get(*HAS_UNIQUE_ID, document).is_none() {
        let ids = descendants(document, usize::MAX).filter_map(|node| Some((id(node)?, node)));
        for elements in ids.into_group_map().values() {
            memo.insert(*HAS_UNIQUE_ID, elements[0], (elements.len() == 1).into());
        }
        memo.insert(*HAS_UNIQUE_ID, document, 0);
    }
    memo.get(*HAS_UNIQUE_ID, element) == Some(1)
}

fn position(element: Node, memo: &Memo) -> u32 {
    if let (None, Some(parent)) = (memo.get(*POSITION, element), element.parent()) {
        let name_counts = parent.children().filter_map(name).counts();
        let siblings = parent.children().filter_map(|node| Some((node, name(node)?)));
        for ((sibling, name), position) in siblings.zip(1..) {
            memo.insert(*POSITION, sibling, if name_counts[name] > 1 { position } else { 0 });
        }
    }
    memo.get(*POSITION, element).unwrap_or(0)
}

/// Escapes a name as a CSS identifier.
pub fn escaped(identifier: &str) -> String {
    let mut css = String::new();
    // Writing to a string cannot fail.
    let _ = cssparser::serialize_identifier(identifier, &mut css);
    css
}
