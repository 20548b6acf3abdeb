//! Errors from parsing or evaluating a SPARQL query.

use std::io;

use oxigraph::sparql::QueryEvaluationError;

/// A mistake in a query, or a failure to answer it.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// The text is not a query.
    #[error("the query has a mistake at line {line}, column {column}: {message}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// What is wrong there.
        message: String,
    },
    /// The text is an update.
    #[error("this is a SPARQL update; only SELECT, ASK, CONSTRUCT and DESCRIBE are answered")]
    Update,
    /// The query calls another endpoint.
    #[error("SERVICE is off: a query reads only this knowledge base")]
    Service,
    /// The query exceeds a limit.
    #[error("the query is too large: {0}")]
    TooLarge(String),
    /// The output format does not support this kind of answer.
    #[error("the answer is {answer}, so its format must be one of: {formats}")]
    Format {
        /// The kind of answer that the query gives.
        answer: &'static str,
        /// The formats that support it.
        formats: String,
    },
    /// The query calls an unknown function, or the store cannot be read.
    #[error(transparent)]
    Evaluation(#[from] QueryEvaluationError),
    /// The answer cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl QueryError {
    /// Whether the user's request is wrong, and not the store or the output.
    pub fn is_mistake(&self) -> bool {
        match self {
            Self::Evaluation(error) => matches!(
                error,
                QueryEvaluationError::UnsupportedCustomFunction(_)
                    | QueryEvaluationError::UnsupportedCustomFunctionArity { .. }
            ),
            Self::Io(_) => false,
            _ => true,
        }
    }
}
