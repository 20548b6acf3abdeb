//! Errors that stop the reasoner.

use oxigraph::store::StorageError;

use crate::base::limits;

/// Why reasoning stopped. The reasoner is then half-way through a change and must be dropped.
#[derive(Debug, thiserror::Error)]
pub enum ReasonError {
    /// The store could not be read.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// Too many resources are equal (`owl:sameAs`) to this one.
    #[error(
        "{0} would be the same thing as more than {most} others; look for a placeholder \
         value in a key or an inverse functional property",
        most = limits::EQUAL_NAMES
    )]
    TooManyNames(String),
    /// The intersection, key or property chain of this term is too long.
    #[error("the intersection, key or property chain of {0} has more than {most} members", most = limits::AXIOM_MEMBERS)]
    TooManyConditions(String),
    /// The values that this rule computes can become its input, so it may never terminate.
    #[error("{0} could create new terms for ever: the result of its BIND can become its input")]
    EndlessRule(String),
    /// This rule computed a value that exceeds the size limit.
    #[error("{0} computed a value of more than {most} bytes", most = limits::COMPUTED_BYTES)]
    HugeValue(String),
    /// Inferred facts keep changing the RDF lists that define the axioms.
    #[error("the axioms never become stable: their inferences change their own rdf:first or rdf:rest")]
    UnsettledAxioms,
}
