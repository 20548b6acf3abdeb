//! Whether the page crosses a number out, as it does an old price. The facts do not show it, so the verifier
//! and the learner need to be told.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::html::{self, Node, lineage};

/// Longer text is not a number.
const NUMBER_BYTES: usize = 40;
/// How many ancestors of a text are checked for a strikethrough.
const LEVELS: usize = 4;

/// The classes by which stylesheets cross a price out.
static CROSSED_OUT_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    let past = "(?:was|old|previous|original|compare|compare-at)";
    let line = r"line-?through|\b(?:strike|strikethrough|struck|crossed)\b|(?:^| )was(?: |$)";
    Regex::new(&format!(r"(?i-u){line}|(?:\b|_){past}[-_ ]*price|price[-_ ]*{past}(?:\b|_)"))
        .expect("a valid regex")
});

/// Whether an element's text is a number that is crossed out.
pub(super) fn is_old_number(node: Node, text: &str) -> bool {
    text.len() <= NUMBER_BYTES && text.bytes().any(|byte| byte.is_ascii_digit()) && is_crossed_out(node)
}

/// Whether the page shows an element crossed out, or at least all of its digits.
pub fn is_crossed_out(node: Node) -> bool {
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let mut digits =
        node.descendants().filter(|node| node.value().as_text().is_some_and(|text| has_digit(text)));
    has_line_through(digits.next().unwrap_or(node)) && digits.all(has_line_through)
}

fn has_line_through(node: Node) -> bool {
    let around = lineage(node).take(LEVELS + 1);
    let mut nearest = around.filter(|&outer| crosses_out(outer) || html::is_block(outer));
    nearest.next().is_some_and(crosses_out)
}

/// Whether an element crosses out what it holds.
pub fn crosses_out(node: Node) -> bool {
    matches!(html::name(node), Some("del" | "s" | "strike"))
        || html::attribute(node, "style").is_some_and(|style| style.contains("line-through"))
        || html::attribute(node, "class").is_some_and(|classes| CROSSED_OUT_CLASS.is_match(classes))
}
