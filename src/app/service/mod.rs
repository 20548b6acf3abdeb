//! What people and agents ask of a live knowledge base, whatever carries the question.

mod document;
mod labels;
mod schema;
mod snapshot;
mod workers;

pub use self::document::{Document, Entity, Fact};
pub use self::labels::label;
pub use self::snapshot::{Latest, Snapshot};
pub use self::workers::{Limits, Workers};
use crate::base::error::Error;
use crate::rdf::sparql;

/// The checks that can stop a query make it three times as deep. Only the part in use takes memory.
const STACK_BYTES: usize = 128 << 20;

/// Why a question gets no answer.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("there is no knowledge base yet; the first run has not published one")]
    Empty,
    #[error("too many queries are waiting; try again later")]
    Busy,
    /// It went past a limit.
    #[error("the query was stopped: {0}")]
    Stopped(String),
    #[error("{0}")]
    NotFound(String),
    /// It asks about a generation that is no longer kept.
    #[error("{0}")]
    Gone(String),
    /// The answer has no format that the asker takes.
    #[error("the answer can be given as: {0}")]
    Unacceptable(String),
    #[error(transparent)]
    Error(#[from] Error),
}

impl From<sparql::Error> for Refusal {
    fn from(error: sparql::Error) -> Self {
        Self::Error(error.into())
    }
}

/// A runtime whose threads have stack enough for any query that the limits allow.
pub fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .map_err(Error::system("start threads"))
}
