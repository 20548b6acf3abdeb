//! Errors, split by what the caller does next.

use std::io;
use std::path::Path;

use itertools::Itertools;

use crate::mapping::Mistakes;
use crate::{reason, sparql};

/// The result of anything that can stop a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops a command. A bad page or value does not: it goes into the report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The mapping has mistakes.
    #[error(transparent)]
    Mapping(#[from] Mistakes),
    /// A mistake in the arguments.
    #[error("{0}")]
    Usage(String),
    /// The query is wrong, or could not be answered.
    #[error(transparent)]
    Query(#[from] sparql::Error),
    /// The work failed, and the knowledge base is as it was.
    #[error("{0}")]
    Failed(String),
    /// A file could not be read or written.
    #[error("{path}: {source}")]
    File {
        /// The file or folder.
        path: String,
        /// The cause.
        source: io::Error,
    },
    /// The results could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
    /// The store could not be read or written.
    #[error("the store failed: {0}")]
    Store(#[from] oxigraph::store::StorageError),
    /// Reasoning could not finish.
    #[error(transparent)]
    Reason(#[from] reason::Error),
}

impl Error {
    /// Whether the user has something to mend in the arguments, the mapping or the query.
    pub fn is_mistake(&self) -> bool {
        match self {
            Self::Mapping(_) | Self::Usage(_) => true,
            Self::Query(error) => error.is_mistake(),
            _ => false,
        }
    }

    /// The message, for anyone to read. A mapping's own lines may hold secrets, so they are not quoted.
    pub(crate) fn without_source(&self) -> String {
        let Self::Mapping(mistakes) = self else { return self.to_string() };
        let errors = mistakes.iter().filter(|(_, mistake)| !mistake.is_warning);
        errors.map(|(line, mistake)| format!("line {line}: {}", mistake.message)).join("\n")
    }

    /// Whether the reader of our output has gone away, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) | Self::Query(sparql::Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::File { path: path.display().to_string(), source: error.into() })
    }
}
