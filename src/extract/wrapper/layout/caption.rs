//! The wording of a header cell or a heading, without footnote marks, sort buttons and edit links.

use std::sync::LazyLock;

use regex::Regex;

use super::is_named;
use crate::base::html::{self, Node, Selector};

const MARKS: &str = "sup:has(a), sup:contains(\"[\"), .reference, .footnote, .mw-editsection, \
    .editsection, .navbar, .headerlink, .sr-only, .visually-hidden, .material-icons, \
    [aria-hidden=true], [role=tooltip], select, svg";

/// What to leave out, tried in order. A button is usually a sort control, but may also hold the name.
static LEFT_OUT: LazyLock<[Selector; 3]> = LazyLock::new(|| {
    [&format!("{MARKS}, button"), MARKS, "select"]
        .map(|list| Selector::parse(list).expect("a valid selector"))
});

static FINAL_MARKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:[\s*†‡¶▲▼△▽▴▾↑↓↕⇅]|\[\s*(?:\d+|edit)\s*\])+$").expect("a valid regex")
});

/// The name of a header or a heading. For an icon, this is its `alt`, `aria-label` or `title`.
pub(super) fn caption(node: Node) -> String {
    let mut texts = LEFT_OUT.iter().map(|marks| html::text(&[node], Some(marks)));
    let Some(text) = texts.find(|text| !text.is_empty()) else {
        return description(node).map(html::tidy).unwrap_or_default();
    };
    let bare = FINAL_MARKS.replace(without_anchor_sign(&text, node), "");
    if bare.is_empty() { text } else { bare.into() }
}

/// Whether `node` holds nothing but marks, as the edit link beside a heading does.
pub(super) fn is_mark(node: Node) -> bool {
    let marks = &LEFT_OUT[0];
    let is_sign = || !html::text(&[node], Some(marks)).contains(char::is_alphanumeric);
    node.value().is_element() && (marks.matches(node) || is_named(node, &["a"]) && is_sign())
}

/// Removes the `#` of a permalink. Only the markup distinguishes it from the `#` of `C#`.
fn without_anchor_sign<'t>(text: &'t str, node: Node) -> &'t str {
    node.descendants()
        .filter(|&link| is_named(link, &["a"]))
        .map(|link| html::text(&[link], Some(&LEFT_OUT[1])))
        .filter(|sign| !sign.contains(char::is_alphanumeric))
        .fold(text, |text, sign| {
            let rest = text.strip_suffix(&sign).or(text.strip_prefix(&sign));
            rest.unwrap_or(text).trim()
        })
}

fn description(node: Node<'_>) -> Option<&str> {
    node.descendants()
        .flat_map(|node| ["alt", "aria-label", "title"].map(|name| html::attribute(node, name)))
        .flatten()
        .find(|text| !text.trim().is_empty())
}
