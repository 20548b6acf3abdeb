//! A file of the knowledge base that is not as it was written.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use oxigraph::sparql::QueryEvaluationError;
use oxigraph::store::StorageError;

use super::{Error, QueryError, ReasonError};

/// The only way in which reading an index fails. It is small, since every read returns it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} {}: {}", .0.path.display(), if .0.is_certain { "is damaged" } else { "cannot be read" }, .0.cause)]
pub struct Damage(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    path: PathBuf,
    cause: String,
    /// False if the process only lacks the permission or the resources to read the file.
    is_certain: bool,
}

impl Damage {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self(Box::new(Details { path: path.to_owned(), cause: cause.to_string(), is_certain: true }))
    }

    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        const EIO: i32 = 5;
        let is_certain =
            cause.kind() == io::ErrorKind::NotFound || cause.raw_os_error().is_none_or(|code| code == EIO);
        Self(Box::new(Details { is_certain, ..*Self::new(path, cause).0 }))
    }

    /// The damage that an error tells of, or else the failure to read this file.
    pub fn of(error: Error, path: &Path) -> Self {
        match error {
            Error::Damaged { path, cause } => Self::new(&path, cause),
            other => Self(Box::new(Details { is_certain: false, ..*Self::new(path, other).0 })),
        }
    }
}

impl From<Damage> for Error {
    fn from(Damage(damage): Damage) -> Self {
        match *damage {
            Details { path, cause, is_certain: true } => Self::Damaged { path, cause },
            Details { path, cause, .. } => {
                Self::File { path: path.display().to_string(), source: io::Error::other(cause) }
            }
        }
    }
}

impl From<Damage> for QueryError {
    fn from(damage: Damage) -> Self {
        QueryEvaluationError::Dataset(damage.into()).into()
    }
}

impl From<Damage> for ReasonError {
    fn from(damage: Damage) -> Self {
        StorageError::Other(damage.into()).into()
    }
}

impl From<QueryError> for Error {
    fn from(error: QueryError) -> Self {
        let QueryError::Evaluation(QueryEvaluationError::Dataset(cause)) = &error else {
            return Self::Query(error);
        };
        cause.downcast_ref::<Damage>().cloned().map_or(Self::Query(error), Self::from)
    }
}

impl From<ReasonError> for Error {
    fn from(error: ReasonError) -> Self {
        let ReasonError::Storage(StorageError::Other(cause)) = &error else { return Self::Reason(error) };
        cause.downcast_ref::<Damage>().cloned().map_or(Self::Reason(error), Self::from)
    }
}
