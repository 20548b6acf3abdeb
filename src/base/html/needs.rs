//! Describes the parts of a page that a mapping reads, so that the parser can skip the rest.

use std::sync::Arc;

use super::Selector;
use super::prune::Plan;

/// The parts of a page that must be parsed exactly as in the full tree. By default there are none.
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
    /// Selectors whose scope is a match, an element in its reach, or a match of another inner selector. The
    /// subtrees of their matches are kept, even those that are siblings of the scope.
    pub inner: Vec<Selector>,
}

/// How much is read around a match.
#[derive(Clone, Debug)]
pub enum Reach {
    /// The element and its descendants.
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

    /// These regions, or the whole page if start tags alone cannot identify them.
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
