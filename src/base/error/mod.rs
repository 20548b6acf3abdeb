//! What stops a command, split by what the caller does next.
//!
//! Every layer returns this one [`Error`], so a caller needs one `match`. A bad page or value is not
//! an error: it goes into the report, and the command goes on.

mod damage;
mod mistake;
mod query;
mod reason;
mod violation;

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

pub use self::damage::Damage;
pub use self::mistake::{Mistake, Mistakes};
pub use self::query::QueryError;
pub use self::reason::ReasonError;
pub use self::violation::{Claim, Violation};

/// The result of anything that can stop a command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops a command. After any error, the knowledge base is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants")]
pub enum Error {
    /// A mapping, a linkage or a file of examples has mistakes. Each has its line.
    #[error(transparent)]
    Mapping(#[from] Mistakes),
    /// The query is wrong, or could not be answered.
    #[error(transparent)]
    Query(QueryError),
    /// The mapping uses an environment variable that is unset or empty.
    #[error("the mapping needs the environment variable {name}, which is not set")]
    MissingVariable { name: String },
    /// Another mistake in the arguments.
    #[error("{0}")]
    Usage(String),

    /// Another process is writing to the knowledge base. Try again later.
    #[error("another process is writing to {store}; try again when it has finished")]
    Locked { store: PathBuf },
    /// Nothing has been published in this folder yet.
    #[error("there is no knowledge base in {store}; `run` or `load` makes one, and `--store` names another")]
    NoKnowledgeBase { store: PathBuf },
    /// The folder holds other files, so nothing is written to it.
    #[error(
        "{folder} holds other files and is not a knowledge base; name an empty or new folder with `--store`"
    )]
    NotAKnowledgeBase { folder: PathBuf },
    /// A newer release wrote the knowledge base.
    #[error("{store} has format version {format}, and ontoscrape {} reads up to version {supported}; upgrade ontoscrape", env!("CARGO_PKG_VERSION"))]
    NewerFormat { store: PathBuf, format: u32, supported: u32 },
    /// The generation never existed, or has been pruned.
    #[error("there is no generation {number}; those kept are {kept:?}")]
    NoGeneration { number: u64, kept: Vec<u64> },
    /// There is nothing to roll back to, or to compare with.
    #[error("no earlier generation is kept")]
    NoEarlierGeneration,
    /// A file of the knowledge base is missing, or is not as it was written.
    #[error(
        "{path} is damaged: {cause}; if that is in the current generation, `ontoscrape rollback` goes back to a sound one"
    )]
    Damaged { path: PathBuf, cause: String },
    /// Oxigraph could not read or write the store.
    #[error("the store failed: {0}")]
    Store(#[from] oxigraph::store::StorageError),

    /// A path or glob that was given as input leads to no page.
    #[error("{path}: {cause}")]
    NoInput { path: PathBuf, cause: String },
    /// A page that the command cannot do without could not be fetched or parsed.
    #[error("{address}: {cause}")]
    Page { address: String, cause: String },
    /// None of the start pages could be read. Each pair is a mapping's name and the cause.
    #[error("{}", .0.iter().map(|(mapping, cause)| format!("no start page of `{mapping}` could be read: {cause}")).join("\n"))]
    NoStartPage(Vec<(String, String)>),
    /// The mapping found no record on any page. `report` says what happened to the pages.
    #[error("`{mapping}` found no record on any page; `ontoscrape check` can tell why\n{report}")]
    NoRecords { mapping: String, report: String },
    /// A file of RDF or rules could not be parsed.
    #[error("{path}: {cause}")]
    Rdf { path: PathBuf, cause: String },
    /// The change would make the knowledge base inconsistent.
    #[error("{context}:{}", violation::list(.violations))]
    Contradiction { context: &'static str, violations: Vec<Violation> },
    /// Reasoning could not finish.
    #[error(transparent)]
    Reason(ReasonError),
    /// No mapping was found that fits the examples.
    #[error("{0}")]
    NotLearned(String),
    /// No change to the mapping was found that fits the held pages.
    #[error("{0}")]
    NoRepair(String),
    /// The server that `push` writes to failed, or gave an unexpected answer.
    #[error("{0}")]
    Remote(String),
    /// A bundle is incomplete, has been changed, or does not give the facts that it claims.
    #[error("{0}")]
    Bundle(String),

    /// A file or folder could not be read or written.
    #[error("{path}: {source}")]
    File { path: String, source: io::Error },
    /// The results could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[source] io::Error),
    /// The operating system refused something else, such as a thread or a port.
    #[error("cannot {action}: {source}")]
    System { action: String, source: io::Error },
    /// Another failure.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    pub(crate) fn page(address: &str, cause: impl Display) -> Self {
        Self::Page { address: address.to_owned(), cause: cause.to_string() }
    }

    /// For `map_err`: `action` completes "cannot …".
    pub(crate) fn system(action: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action: action.to_string(), source }
    }

    /// Whether the user has something to fix in the arguments, the mapping or the query.
    pub fn is_mistake(&self) -> bool {
        match self {
            Self::Mapping(_)
            | Self::MissingVariable { .. }
            | Self::Usage(_)
            | Self::NotAKnowledgeBase { .. }
            | Self::NoGeneration { .. } => true,
            Self::Query(error) => error.is_mistake(),
            _ => false,
        }
    }

    /// The message without the mapping's own lines, which may hold secrets.
    pub(crate) fn without_source(&self) -> String {
        let Self::Mapping(mistakes) = self else { return self.to_string() };
        let errors = mistakes.iter().filter(|(_, mistake)| !mistake.is_warning);
        errors.map(|(line, mistake)| format!("line {line}: {}", mistake.message)).join("\n")
    }

    /// Whether the reader of our output has gone away, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) | Self::Query(QueryError::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// Names the file in an I/O error.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::File { path: path.display().to_string(), source: error.into() })
    }
}
