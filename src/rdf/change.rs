//! Counts of the facts that a change added to and removed from a graph.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Counts of what entered and left the default graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// New facts that a page or a loaded file states.
    pub added: u64,
    /// New triples of the mappings' ontologies.
    pub axioms: u64,
    /// New facts that follow from others.
    pub inferred: u64,
    /// Facts that nothing states or implies any more.
    pub removed: u64,
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} added, {} inferred, {} removed", self.added, self.inferred, self.removed)?;
        if self.axioms > 0 { write!(out, "; {} from the ontology", self.axioms) } else { Ok(()) }
    }
}
