//! A file of the knowledge base that is not as it was written.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use oxigraph::sparql::QueryEvaluationError;
use oxigraph::store::StorageError;

use super::{Error, QueryError, ReasonError};

/// The only way in which reading an index fails. It is small, since every read returns it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} is damaged: {}", .0.0.display(), .0.1)]
pub struct Damage(Box<(PathBuf, String)>);

impl Damage {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self(Box::new((path.to_owned(), cause.to_string())))
    }

    /// The damage that an error tells of. If it names no file, the damage is to this one.
    pub fn of(error: Error, path: &Path) -> Self {
        match error {
            Error::Damaged { path, cause } => Self::new(&path, cause),
            other => Self::new(path, other),
        }
    }
}

impl From<Damage> for Error {
    fn from(Damage(damage): Damage) -> Self {
        Self::Damaged { path: damage.0, cause: damage.1 }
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
