//! Formats the answer to a query for an agent: with prefixed names, and cut off at a limit.

use itertools::Itertools;
use oxigraph::sparql::{QueryEvaluationError, QueryResults};

use crate::app::service::{RequestError, Snapshot};
use crate::base::limits;
use crate::rdf::sparql::{self, Cancellation, Query};

pub fn answer(
    snapshot: &Snapshot,
    text: &str,
    limit: usize,
    cancellation: &Cancellation,
) -> Result<String, RequestError> {
    let prefixes = snapshot.prefixes();
    let answer = match snapshot.execute(&Query::parse(text, prefixes)?, cancellation)? {
        QueryResults::Boolean(value) => value.to_string(),
        QueryResults::Graph(triples) => {
            first(triples.map_ok(|triple| format!("{} .", prefixes.show_triple(triple.as_ref()))), limit)?
        }
        QueryResults::Solutions(solutions) => {
            let head = solutions.variables().iter().join("\t");
            let rows = solutions.map_ok(|solution| {
                let terms = solution.values().iter();
                terms
                    .map(|term| term.as_ref().map(|term| prefixes.show(term.as_ref())).unwrap_or_default())
                    .join("\t")
            });
            format!("{head}\n{}", first(rows, limit)?)
        }
    };
    let hints = snapshot.generation.misspellings(text)?;
    Ok(hints.iter().fold(answer, |answer, hint| format!("{answer}\n# {hint}")))
}

fn first(
    lines: impl Iterator<Item = Result<String, QueryEvaluationError>>,
    limit: usize,
) -> Result<String, sparql::Error> {
    let mut text = String::new();
    for (count, line) in lines.enumerate() {
        if count == limit || text.len() > limits::MCP_ANSWER_BYTES {
            return Ok(text + &format!("# There are more than these {count}; use `limit`, or OFFSET.\n"));
        }
        text += &(line? + "\n");
    }
    Ok(if text.is_empty() { "# Nothing matches.\n".to_owned() } else { text })
}
