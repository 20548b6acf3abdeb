//! Tests of queries on small stores, and their shared helpers.

mod agreement;
mod corpus;
mod errors;
mod formats;
mod order;

use oxigraph::io::RdfFormat;
use oxigraph::model::GraphNameRef;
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

/// Statistics that count each triple `weight` times, so that a small store gets a large one's plans.
fn statistics(store: &Store, weight: usize) -> Statistics {
    let mut statistics = Statistics::default();
    for quad in store.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)) {
        let quad = quad.unwrap();
        (0..weight).for_each(|_| statistics.add(quad.as_ref().into()));
    }
    statistics
}

fn answer(store: &Store, query: &str, format: Option<Format>) -> Result<String, Error> {
    let mut out = Vec::new();
    Query::parse(query, &prefixes())?.answer(
        Dataset::new(store, &statistics(store, 1)),
        format,
        &prefixes(),
        &mut out,
    )?;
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

fn select(store: &Store, statistics: &Statistics, query: &str) -> Vec<String> {
    let query = Query::parse(query, &prefixes()).unwrap_or_else(|error| panic!("{error}: {query}"));
    let dataset = Dataset::new(store, statistics);
    let free = rows(solutions(query.execute(dataset).unwrap()));
    for memory in [None, Some(&Memory::read(store).unwrap())] {
        let dataset = Dataset { memory, ..dataset };
        let stoppable = crate::base::sync::on_deep_stack(|| {
            rows(solutions(query.execute_until(dataset, Some(&Cancellation::default())).unwrap()))
        });
        let [one, other] = [&free, &stoppable].map(itertools::sorted);
        assert!(one.eq(other), "{free:?} became {stoppable:?}; in memory: {}", memory.is_some());
    }
    free
}
