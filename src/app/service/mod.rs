//! Read access to a live knowledge base, shared by the HTTP server, the MCP server and the command line.
//!
//! [`LatestSnapshot`] gives each request a [`Snapshot`] of the newest generation. [`Workers`] run the
//! request on a blocking thread, within limits of time, memory and concurrency.

pub mod history;

mod document;
mod labels;
mod schema;
mod snapshot;
mod workers;

pub use self::document::{Document, Entity, serialize};
pub use self::labels::label;
pub use self::snapshot::{LatestSnapshot, Snapshot};
pub use self::workers::{Limits, Workers};
use crate::base::error::Error;
use crate::rdf::sparql;

/// Why a request gets no answer. The HTTP server maps each variant to a status code.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("there is no knowledge base yet; the first run has not published one")]
    Empty,
    #[error("too many queries are waiting; try again later")]
    Busy,
    /// The query exceeded a limit.
    #[error("the query was stopped: {0}")]
    Stopped(String),
    #[error("{0}")]
    NotFound(String),
    /// The request names a generation that is no longer kept.
    #[error("{0}")]
    Gone(String),
    /// The client accepts none of these formats.
    #[error("the answer is only available as: {0}")]
    NotAcceptable(String),
    #[error(transparent)]
    Error(#[from] Error),
}

impl From<sparql::Error> for RequestError {
    fn from(error: sparql::Error) -> Self {
        Self::Error(error.into())
    }
}

/// A runtime whose threads have enough stack for any query that the limits allow.
pub fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(crate::base::limits::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(Error::system("start threads"))
}
