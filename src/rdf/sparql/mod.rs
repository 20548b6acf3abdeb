//! Answers SPARQL 1.1 queries. They are rewritten here and then evaluated by Oxigraph.
//!
//! [`Query::parse`] checks the size limits and parses. Each execution then rewrites the algebra: `plan`
//! orders the joins, `merge` merges several `FROM` graphs, `order` and `arithmetic` replace Oxigraph's
//! sorting and decimal operators, `xpath` corrects its regexes, and `cancel` adds cancellation checks. `results` writes the answer.

mod algebra;
mod arithmetic;
mod cancel;
mod dataset;
mod memory;
mod merge;
mod order;
mod parse;
mod plan;
mod results;
mod size;
mod sort_key;
mod spelling;
mod statistics;
mod status;
#[cfg(test)]
mod tests;
mod tokens;
mod value_kind;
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
pub use self::dataset::Dataset;
pub use self::memory::Memory;
pub use self::results::Format;
pub use self::spelling::misspellings;
pub use self::statistics::Statistics;
pub use self::status::StatusGraph;
pub use self::tokens::{Token, TokenKind, tokens};
pub use crate::base::error::QueryError as Error;
use crate::base::prefixes::Prefixes;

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
        self.execute_until(dataset, None)
    }

    /// Like [`Self::execute`], but another thread can stop it.
    pub fn execute_until(
        &self,
        dataset: Dataset<'_>,
        cancellation: Option<&Cancellation>,
    ) -> Result<QueryResults<'static>, Error> {
        let started = Instant::now();
        let mut query = self.algebra.clone();
        if let Some(status) = dataset.status {
            status::rewrite(algebra::pattern_of(&mut query), status, cancellation)?;
        }
        let dataset = dataset.for_query(&mut query);
        let merges_graphs = merge::prepare(&mut query);
        let is_describe = matches!(query, Describe { .. });
        plan::plan(&mut query, dataset);
        let of_default_graph = query.dataset().is_none().then_some(dataset.statistics);
        let pattern = algebra::pattern_of(&mut query);
        if merges_graphs {
            merge::rewrite(pattern);
        }
        let mut evaluator = order::rewrite(pattern, of_default_graph);
        arithmetic::rewrite(Node::Pattern(pattern));
        for (name, operator) in arithmetic::OPERATORS {
            evaluator = evaluator.with_custom_function(name.into(), operator);
        }
        if let Some(cancellation) = cancellation {
            evaluator = cancellation.install(pattern, evaluator);
        }
        tracing::debug!(elapsed = ?started.elapsed(), "planned query");
        Ok(match dataset.evaluate(evaluator, query)? {
            QueryResults::Graph(triples) if merges_graphs && is_describe => merge::distinct(triples).into(),
            results => results,
        })
    }

    /// Runs the query and writes its answer: without a format, as a table, or Turtle for a graph.
    pub fn answer(
        &self,
        dataset: Dataset<'_>,
        format: Option<Format>,
        prefixes: &Prefixes,
        out: impl Write,
    ) -> Result<(), Error> {
        let format = Format::choose(format, self.gives_graph())?;
        self.write(self.execute(dataset)?, format, prefixes, out)
    }

    /// Writes this query's results.
    pub fn write(
        &self,
        results: QueryResults<'_>,
        format: Format,
        prefixes: &Prefixes,
        out: impl Write,
    ) -> Result<(), Error> {
        let all_prefixes = || {
            let mut all = prefixes.clone();
            all.extend(&self.declared);
            all
        };
        results::write(results, format, all_prefixes, out)
    }
}
