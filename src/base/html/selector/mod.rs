//! CSS selectors, with two extensions: a leading combinator is relative to the record, and `:contains`
//! tests text.
//!
//! `parser` builds the syntax tree of `ast`. `matcher` matches it from right to left, as browsers do, and
//! memoizes expensive results in `memo`, so that `:nth-child`, `~` and `:has` take linear time on long
//! lists.

pub(super) mod ast;
mod matcher;
mod memo;
mod parser;
mod path;

use std::sync::Arc;

use self::ast::Complex;
use self::matcher::Matcher;
pub use self::memo::new_document;
pub use self::path::{escaped, path};
use super::Node;
use super::element::descendants;

/// A list of CSS selectors, each of which may start with a combinator.
#[derive(Clone, Debug)]
pub struct Selector {
    source: Arc<str>,
    alternatives: Arc<[Complex]>,
}

/// What is wrong with a selector.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SelectorError {
    /// The message for the user.
    pub message: String,
    /// Where it is, in bytes from the selector's start.
    pub offset: usize,
}

impl Selector {
    /// Parses a selector. Unknown syntax is always an error, even inside `:is`.
    pub fn parse(source: &str) -> Result<Self, SelectorError> {
        Ok(Self { alternatives: parser::parse(source)?.into(), source: source.into() })
    }

    /// The selector as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub(super) fn alternatives(&self) -> &[Complex] {
        &self.alternatives
    }

    /// Whether the node is a matching element. It is its own `:scope`.
    pub fn matches(&self, node: Node) -> bool {
        Matcher::new(node).matches_any(self.alternatives(), node)
    }

    /// The matches below `scope` in document order, or beside it after a leading `+` or `~`.
    ///
    /// The scope itself is found only by `:scope`.
    pub fn select<'a>(&self, scope: Node<'a>) -> Vec<Node<'a>> {
        let matcher = Matcher::new(scope);
        let all = self.alternatives();
        let mut found = Vec::new();
        if matcher.matches_any(all.iter().filter(|one| one.subject().is_scope()), scope) {
            found.push(scope);
        }
        let levels = all.iter().map(Complex::levels_below).max().unwrap_or(0);
        found.extend(descendants(scope, levels).filter(|node| matcher.matches_any(all, *node)));

        let sibling_selectors = all.iter().filter(|one| one.siblings_after() > 0);
        let count = sibling_selectors.clone().map(Complex::siblings_after).max().unwrap_or(0);
        let siblings = scope.next_siblings().filter(|node| node.value().is_element());
        let beside = siblings.take(count).flat_map(subtree);
        found.extend(beside.filter(|node| matcher.matches_any(sibling_selectors.clone(), *node)));
        found
    }

    /// The matches among a run of siblings and their descendants. A leading `>` means the run itself.
    pub fn select_among<'a>(&self, run: &[Node<'a>]) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        for siblings in run.chunk_by(|left, right| left.parent() == right.parent()) {
            let matcher = Matcher::new(siblings[0].parent().unwrap_or(siblings[0]));
            let nodes = siblings.iter().copied().flat_map(subtree);
            found.extend(nodes.filter(|node| matcher.matches_any(self.alternatives(), *node)));
        }
        found
    }
}

fn subtree<'a>(root: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    std::iter::once(root).chain(descendants(root, usize::MAX))
}
