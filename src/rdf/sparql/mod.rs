//! Answers SPARQL 1.1 queries over an index.
//!
//! [`Query::parse`] checks the size limits and parses. `plan` turns the algebra into a pipeline, which `execute`
//! runs over batches of ids. The meaning of each function stays with Oxigraph's evaluator; `arithmetic` and
//! `xpath` correct its decimals and regexes. `solutions` and `results` turn the ids into an answer.

mod algebra;
mod arithmetic;
mod cancel;
mod execute;
mod parse;
mod plan;
mod results;
mod size;
mod solutions;
mod sort_key;
mod spelling;
mod status;
#[cfg(test)]
mod tests;
mod tokens;
mod xpath;

use std::io::Write;
use std::time::Instant;

use oxigraph::model::NamedNode;
use oxigraph::sparql::QueryResults;
use spargebra::Query::{Ask, Construct, Describe, Select};
use spargebra::algebra::QueryDataset;

pub use self::algebra::Node;
pub use self::arithmetic::{EVALUATOR, executable};
pub use self::cancel::Cancellation;
use self::execute::{Flow, Halt};
pub use self::results::Format;
use self::solutions::Prepared;
pub use self::spelling::misspellings;
pub use self::status::StatusGraph;
pub use self::tokens::{Token, TokenKind, tokens};
pub use crate::base::error::QueryError as Error;
use crate::base::prefixes::Prefixes;
use crate::rdf::index::Index;

/// What a query runs on.
#[derive(Clone, Copy)]
pub struct Dataset<'a> {
    pub index: &'a Index,
    pub status: Option<&'a dyn StatusGraph>,
}

impl<'a> From<&'a Index> for Dataset<'a> {
    fn from(index: &'a Index) -> Self {
        Self { index, status: None }
    }
}

/// A parsed query, which can be run any number of times.
#[derive(Clone, Debug)]
pub struct Query {
    algebra: spargebra::Query,
    /// The prefixes that the query declares itself.
    declared: Prefixes,
    is_repeatable: bool,
}

impl Query {
    /// Parses a query, in which `prefixes` need no declaration.
    pub fn parse(text: &str, prefixes: &Prefixes) -> Result<Self, Error> {
        let started = Instant::now();
        parse::parse(text, prefixes)
            .inspect(|_| tracing::debug!(elapsed = ?started.elapsed(), "parsed query"))
    }

    pub fn into_algebra(self) -> spargebra::Query {
        self.algebra
    }

    /// The names of the answer's columns, if it is a `SELECT`.
    pub fn columns(&self) -> Option<Vec<String>> {
        let Select { pattern, .. } = &self.algebra else { return None };
        let mut columns = Vec::new();
        pattern.on_in_scope_variable(|variable| columns.push(variable.as_str().to_owned()));
        Some(columns)
    }

    /// Whether the answer is a graph, as that of `CONSTRUCT` and `DESCRIBE` is.
    pub fn gives_graph(&self) -> bool {
        matches!(self.algebra, Construct { .. } | Describe { .. })
    }

    /// Puts these graphs in place of the query's own `FROM` and `FROM NAMED`.
    #[must_use]
    pub fn with_dataset(mut self, default: Vec<NamedNode>, named: Vec<NamedNode>) -> Self {
        let (Select { dataset, .. }
        | Construct { dataset, .. }
        | Describe { dataset, .. }
        | Ask { dataset, .. }) = &mut self.algebra;
        *dataset = Some(QueryDataset { default, named: Some(named) });
        self
    }

    /// Whether the same facts always give the same answer, as they do not with `NOW` or `RAND`.
    pub fn is_repeatable(&self) -> bool {
        self.is_repeatable
    }

    /// Runs the query. Solutions and triples are found as they are read.
    pub fn execute(&self, dataset: Dataset<'_>) -> Result<QueryResults<'static>, Error> {
        self.execute_until(dataset, &Cancellation::default())
    }

    /// Like [`Self::execute`], but another thread can stop it.
    pub fn execute_until(
        &self,
        dataset: Dataset<'_>,
        cancellation: &Cancellation,
    ) -> Result<QueryResults<'static>, Error> {
        solutions::iterate(self.planner(dataset, cancellation)?)
    }

    /// Runs the query and writes its answer: without a format, as a table, or Turtle for a graph.
    pub fn answer(
        &self,
        dataset: Dataset<'_>,
        format: Option<Format>,
        prefixes: &Prefixes,
        cancellation: &Cancellation,
        out: impl Write,
    ) -> Result<(), Error> {
        let (format, plan) =
            (Format::choose(format, self.gives_graph())?, self.planner(dataset, cancellation)?);
        let all_prefixes = || {
            let mut all = prefixes.clone();
            all.extend(&self.declared);
            all
        };
        plan().and_then(|query| results::write(&query, format, all_prefixes, out)).map_err(Halt::into_error)
    }

    /// A function that plans the query. A plan cannot move between threads, and this can.
    fn planner(
        &self,
        dataset: Dataset<'_>,
        cancellation: &Cancellation,
    ) -> Result<impl FnOnce() -> Flow<Prepared> + Send + use<>, Error> {
        let (mut query, index, cancellation) =
            (self.algebra.clone(), dataset.index.clone(), cancellation.clone());
        if let Some(status) = dataset.status {
            status::rewrite(algebra::pattern_of(&mut query), status, &cancellation)?;
        }
        Ok(move || {
            let started = Instant::now();
            Prepared::new(query, index, cancellation)
                .inspect(|_| tracing::debug!(elapsed = ?started.elapsed(), "planned query"))
        })
    }
}
