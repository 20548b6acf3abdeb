//! Users' own rules, written as SPARQL `CONSTRUCT` queries.
//!
//! `split` divides a file into queries, and `translate` turns each query into a Datalog rule.

mod split;
mod translate;

use std::sync::Arc;

use spargebra::{Query, SparqlParser};

use super::rule::Rule;
use super::termination;
use super::terms::Terms;

/// The rules of one file, checked.
#[derive(Clone, Debug)]
pub struct Rules {
    /// Each query, with its label for proofs and errors.
    queries: Vec<(Arc<str>, Query)>,
}

impl Rules {
    /// Reads one or more `CONSTRUCT` rules, which share the `PREFIX` and `BASE` lines above them.
    ///
    /// `name` names the file in proofs and errors, and relative IRIs resolve against `base`.
    pub fn parse(text: &str, name: &str, base: &str) -> Result<Self, String> {
        let parser = (SparqlParser::new().with_base_iri(base))
            .map_err(|error| format!("{name}: {base} cannot be a base IRI: {error}"))?;
        let mut queries = Vec::new();
        for rule in split::split(text).map_err(|problem| format!("{name}: {problem}"))? {
            let label = format!("the rule on line {} of {name}", rule.line);
            let query = (parser.clone().parse_query(&rule.query))
                .map_err(|error| format!("{label} is not valid SPARQL: {error}"))?;
            queries.push((label.into(), query));
        }
        let rules = Self { queries };
        let compiled = rules.try_compile(&mut Terms::default())?;
        termination::check(&compiled.into_iter().collect()).map_err(|error| error.to_string())?;
        Ok(rules)
    }

    /// How many rules the file has.
    pub fn count(&self) -> usize {
        self.queries.len()
    }

    pub(super) fn compile(&self, terms: &mut Terms) -> Vec<Arc<Rule>> {
        self.try_compile(terms).expect("the rules were compiled once when they were parsed")
    }

    fn try_compile(&self, terms: &mut Terms) -> Result<Vec<Arc<Rule>>, String> {
        (self.queries.iter())
            .map(|(label, query)| match translate::translate(label, query, terms) {
                Ok(rule) => Ok(Arc::new(rule)),
                Err(problem) => Err(format!("{label} {problem}")),
            })
            .collect()
    }
}
