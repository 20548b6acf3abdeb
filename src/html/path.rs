//! A selector that leads a person to one element.

use super::element::descendants;
use super::{Node, attribute, name};

/// A short CSS path to the element, or to the one that holds a text node.
///
/// It starts at the nearest unique id. Sibling positions are right only in a whole tree.
pub fn path(node: Node) -> String {
    let mut steps = Vec::new();
    for element in std::iter::once(node).chain(node.ancestors()) {
        let Some(tag) = name(element) else { continue };
        let mut step = escaped(tag);
        if let Some(id) = unique_id(element) {
            steps.push(format!("{step}#{}", escaped(id)));
            break;
        }
        let is_namesake = |sibling: &Node| name(*sibling) == Some(tag);
        if element
            .prev_siblings()
            .chain(element.next_siblings())
            .any(|s| is_namesake(&s))
        {
            let before = element.prev_siblings().filter(|s| s.value().is_element());
            step += &format!(":nth-child({})", before.count() + 1);
        }
        steps.push(step);
    }
    steps.reverse();
    steps.join(" > ")
}

fn unique_id<'a>(element: Node<'a>) -> Option<&'a str> {
    let id = attribute(element, "id").filter(|id| !id.is_empty())?;
    descendants(element.tree().root(), usize::MAX)
        .all(|other| other == element || attribute(other, "id") != Some(id))
        .then_some(id)
}

fn escaped(identifier: &str) -> String {
    let mut css = String::new();
    // Writing to a string cannot fail.
    let _ = cssparser::serialize_identifier(identifier, &mut css);
    css
}
