//! What a mapping can read of a page.

use std::sync::Arc;

use super::Selector;
use super::prune::Plan;

/// The parts of a page that must be the same as in its whole tree. The default is nothing.
#[derive(Clone, Debug)]
pub struct Needs {
    plan: Option<Arc<Plan>>,
}

/// The matches of a selector in the document, and what is read from them.
#[derive(Clone, Debug)]
pub struct Region {
    /// Run with the document as its scope.
    pub selector: Selector,
    /// How much is read around each match.
    pub reach: Reach,
    /// The selectors that are run with a match, or an element in its reach or found by another
    /// of them, as their scope. The subtrees of what they find are kept, beside the match too.
    pub inner: Vec<Selector>,
}

/// How much is read around a match.
#[derive(Clone, Debug)]
pub enum Reach {
    /// The element and all that it holds.
    Subtree,
    /// The subtree, and those of all following siblings.
    Siblings,
    /// The subtree of the nearest ancestor that matches, which may be the element itself.
    Ancestor(Selector),
    /// Only the element's attributes, and what the inner selectors find.
    Attributes,
}

impl Needs {
    /// The whole page.
    pub fn whole() -> Self {
        Self { plan: None }
    }

    /// These regions, or the whole page if they cannot be told from the rest while it is read.
    pub fn new(regions: Vec<Region>) -> Self {
        Self { plan: Plan::new(&regions).map(Arc::new) }
    }

    /// Whether the whole tree is built.
    #[cfg(test)]
    pub fn is_whole(&self) -> bool {
        self.plan.is_none()
    }

    pub(super) fn plan(&self) -> Option<&Plan> {
        self.plan.as_deref()
    }
}

impl Default for Needs {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}
