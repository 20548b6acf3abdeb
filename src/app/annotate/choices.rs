//! The values that a click on an element may mean, as a mapping would read them.

use itertools::Itertools;
use serde::Serialize;

use crate::base::html::{self, Node};

/// The attributes that hold values, each with its name in the user interface.
const ATTRIBUTES: [(&str, &str); 7] = [
    ("href", "link"),
    ("src", "source"),
    ("title", "title"),
    ("alt", "alt text"),
    ("datetime", "date"),
    ("content", "content"),
    ("value", "value"),
];

#[derive(Serialize)]
pub struct Choice {
    kind: &'static str,
    value: String,
}

/// The likeliest comes first.
pub fn of(element: Node) -> Vec<Choice> {
    let own = element.children().filter(|child| child.value().is_text()).collect_vec();
    let texts = [("text", html::text(&[element], None)), ("own text", html::text(&own, None))];
    let link = element.ancestors().find(|outer| html::name(*outer) == Some("a"));
    let attributes = std::iter::once(element).chain(link).cartesian_product(ATTRIBUTES);
    let attributes =
        attributes.filter_map(|(node, (name, kind))| Some((kind, html::tidy(html::attribute(node, name)?))));
    let values = texts.into_iter().chain(attributes).filter(|(_, value)| !value.is_empty());
    values.unique_by(|(_, value)| value.clone()).map(|(kind, value)| Choice { kind, value }).collect()
}
