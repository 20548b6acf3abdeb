//! What a mapping can read of a page.

use super::Selector;

/// The parts of a page that must be the same as in its whole tree. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    whole: bool,
}

/// The matches of a selector in the document, and what is read from them.
#[derive(Clone, Debug)]
pub struct Region {
    /// Run with the document as its scope.
    pub selector: Selector,
    /// How much is read around each match.
    pub reach: Reach,
    /// The selectors that are run with a match, or something within its reach, as their scope.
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
    /// Only the element's attributes.
    Attributes,
}

impl Needs {
    /// The whole page.
    pub fn whole() -> Self {
        Self { whole: true }
    }

    /// These regions, or the whole page if they cannot be told from the rest while it is read.
    pub fn new(_regions: Vec<Region>) -> Self {
        Self::whole()
    }

    /// Whether the whole tree is built.
    pub fn is_whole(&self) -> bool {
        self.whole
    }
}
