//! Why reasoning stops.

use oxigraph::store::StorageError;

use crate::base::limits;

/// Why reasoning stopped. The reasoner is then half-way through a change and must be dropped.
#[derive(Debug, thiserror::Error)]
pub enum ReasonError {
    /// The store could not be read.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// Equality has made one thing of too many, this one among them.
    #[error(
        "{0} would be the same thing as more than {most} others; look for a placeholder \
         value in a key or an inverse functional property",
        most = limits::EQUAL_NAMES
    )]
    TooManyNames(String),
    /// The intersection, key or property chain of this term is too long.
    #[error("the intersection, key or property chain of {0} has more than {most} members", most = limits::AXIOM_MEMBERS)]
    TooManyConditions(String),
    /// The values that this rule computes can come back to it.
    #[error("{0} could invent terms for ever: what its BIND computes can come back as its input")]
    EndlessRule(String),
    /// This rule computed a huge value.
    #[error("{0} computed a value of more than {most} bytes", most = limits::COMPUTED_BYTES)]
    HugeValue(String),
    /// Inferences keep changing the lists that the axioms are made of.
    #[error("the axioms do not settle: what they imply rewrites their own rdf:first or rdf:rest")]
    UnsettledAxioms,
}
