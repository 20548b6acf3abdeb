//! Tests of queries on small stores, and their shared helpers.

mod agreement;
mod corpus;
mod departures;
mod errors;
mod formats;
mod large;
mod order;

use oxigraph::io::RdfFormat;
use oxigraph::sparql::{QuerySolutionIter, SparqlEvaluator};
use oxigraph::store::Store;

use super::*;
use crate::rdf::export;

fn prefixes() -> Prefixes {
    let mut prefixes = Prefixes::well_known();
    prefixes.insert("", "http://shop.test/");
    prefixes
}

fn prologue() -> String {
    let declare = |(prefix, namespace)| format!("PREFIX {prefix}: <{namespace}>\n");
    prefixes().iter().map(declare).collect()
}

fn store(trig: &str) -> Store {
    let store = Store::new().unwrap();
    store.load_from_slice(RdfFormat::TriG, &(prologue() + trig)).unwrap();
    store
}

fn index(store: &Store) -> Index {
    Index::of(store.iter().map(|quad| Ok(quad?))).unwrap()
}

fn answer(store: &Store, query: &str, format: Option<Format>) -> Result<String, Error> {
    let (mut out, query) = (Vec::new(), Query::parse(query, &prefixes())?);
    query.answer((&index(store)).into(), format, &prefixes(), &Cancellation::default(), &mut out)?;
    Ok(String::from_utf8(out).unwrap())
}

/// Each solution as its terms, with spaces between them and `-` for no value.
fn rows(solutions: QuerySolutionIter<'_>) -> Vec<String> {
    let prefixes = prefixes();
    let row = |solution: oxigraph::sparql::QuerySolution| {
        let values = solution.values().iter();
        let shown = values.map(|v| v.as_ref().map_or("-".into(), |term| prefixes.turtle(term.as_ref())));
        shown.collect::<Vec<_>>().join(" ")
    };
    solutions.map(|solution| row(solution.unwrap())).collect()
}

fn solutions(results: QueryResults<'_>) -> QuerySolutionIter<'_> {
    match results {
        QueryResults::Solutions(solutions) => solutions,
        _ => panic!("the query is not a SELECT"),
    }
}

fn select(index: &Index, query: &str) -> Vec<String> {
    let query = Query::parse(query, &prefixes()).unwrap_or_else(|error| panic!("{error}: {query}"));
    let cancellation = Cancellation::with_memory_limit(1 << 30);
    rows(solutions(query.execute_until(index.into(), &cancellation).unwrap()))
}

fn run(store: &Store, query: &str) -> Vec<String> {
    select(&index(store), query)
}
