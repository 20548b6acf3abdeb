//! Rewritten queries have the solutions that Oxigraph finds without any planner.

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::rdf::fixed_seed;

const VARIABLES: &str = "?a ?b ?c ?d";

fn triple_patterns() -> impl Strategy<Value = String> {
    let triple = prop_oneof![
        8 => r"\?[a-c] :[pq] \?[a-d]",
        3 => r"(\?[a-c]|:n[0-3]|\[\]) (:[pq]|a|\?d) (\?[a-d]|:n[0-3]|1|\[\])",
        2 => r"\?[a-c] (:p\+|:q\*|:p/:q|\^:p|:p\|:q|!\(:p\|a\)) (\?[a-d]|:n0)",
        1 => r"VALUES \?[a-c] \{ :n0 :n[01] (:n2|UNDEF) \}",
    ];
    prop::collection::vec(triple, 1..4).prop_map(|triples| triples.join(" . "))
}

fn group() -> impl Strategy<Value = String> {
    triple_patterns().prop_recursive(3, 8, 2, |inner| {
        let operator = "OPTIONAL|MINUS|FILTER NOT EXISTS|FILTER NOT EXISTS|FILTER EXISTS|";
        let condition = r"\?[a-d] (=|!=) (\?[a-d]|:n1)|!?BOUND\(\?[a-d]\)";
        prop_oneof![
            5 => (inner.clone(), operator, inner.clone()).prop_map(|(a, op, b)| format!("{a} {op} {{ {b} }}")),
            2 => (inner.clone(), condition).prop_map(|(a, test)| format!("{a} FILTER({test})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{{ {a} }} UNION {{ {b} }}")),
            1 => inner.prop_map(|a| format!("{{ SELECT DISTINCT ?a ?b {{ {a} }} }}")),
        ]
    })
}

fn graph() -> impl Strategy<Value = String> {
    prop::collection::vec(r":n[0-3] (:[pq]|:[pq]|a) (:n[0-3]|:n[0-3]|1) \.", 8..20).prop_map(|t| t.join(" "))
}

fn plain(store: &Store, query: &str) -> Vec<String> {
    let evaluator = SparqlEvaluator::new().without_optimizations();
    let query = evaluator.parse_query(&(prologue() + query)).unwrap();
    sorted(rows(solutions(query.on_store(store).execute().unwrap())))
}

fn sorted(rows: Vec<String>) -> Vec<String> {
    rows.into_iter().sorted().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_500, ..fixed_seed() })]

    #[test]
    fn every_plan_gives_the_same_solutions(data in graph(), pattern in group()) {
        let store = store(&data);
        let query = format!("SELECT {VARIABLES} {{ {pattern} }}");
        let expected = plain(&store, &query);
        for weight in [0, 1, 100] {
            let found = select(&store, &statistics(&store, weight), &query);
            prop_assert_eq!(&sorted(found), &expected);
        }
    }

    #[test]
    fn a_limit_takes_the_first_of_the_whole_order(data in graph(), pattern in triple_patterns(), limit in 0..9_usize) {
        let store = store(&data);
        let query = format!("SELECT {VARIABLES} {{ {pattern} }} ORDER BY DESC(?b) ?a ?d ?c");
        let statistics = statistics(&store, 1);
        let mut all = select(&store, &statistics, &query);
        prop_assert_eq!(sorted(all.clone()), plain(&store, &query));
        all.truncate(limit);
        prop_assert_eq!(select(&store, &statistics, &format!("{query} LIMIT {limit}")), all);
    }

    #[test]
    fn several_from_graphs_act_as_their_merge(g in graph(), h in graph(), pattern in group()) {
        let apart = store(&format!(":g {{ {g} }} :h {{ {h} }} {g}"));
        let query = format!("SELECT {VARIABLES} FROM :g FROM :h FROM :g {{ {pattern} }}");
        let found = select(&apart, &statistics(&apart, 10), &query);
        let query = format!("SELECT {VARIABLES} {{ {pattern} }}");
        prop_assert_eq!(sorted(found), plain(&store(&(g + &h)), &query));
    }
}

#[test]
fn memory_takes_literals_as_the_store_does() {
    let store =
        store(":a :n 1, 1.50, 1e0, true, '2020-01-01T00:00:00Z'^^xsd:dateTime, 'a'@en, 'x'^^xsd:integer .");
    let statistics = statistics(&store, 1);
    for term in ["01", "'1'^^xsd:int", "1.5", "10e-1", "'1'^^xsd:boolean", "'a'@EN", "'x'^^xsd:integer"]
        .into_iter()
        .chain(["'2020-01-01T00:00:00+00:00'^^xsd:dateTimeStamp"])
    {
        assert_eq!(select(&store, &statistics, &format!("SELECT ?s {{ ?s :n {term} }}")), [":a"], "{term}");
    }
    assert_eq!(select(&store, &statistics, "SELECT ?s { BIND(3 - 2 AS ?n) ?s :n ?n }"), [":a"]);
    assert_eq!(select(&store, &statistics, "SELECT DISTINCT ?n { VALUES ?n { 07 7 } }"), ["7"]);
}

#[test]
fn describe_and_from_named_repeat_nothing() {
    let store = store(":g { :a :p 1 } :h { :a :p 1 }");
    let triples =
        answer(&store, "DESCRIBE :a FROM :g FROM :h", Some(Format::Graph(export::Format::NTriples))).unwrap();
    assert_eq!(triples.lines().count(), 1);
    let query = "SELECT ?g FROM NAMED :g FROM NAMED :g { GRAPH ?g { ?s ?p ?o } }";
    assert_eq!(select(&store, &Statistics::default(), query), [":g"]);
}

#[test]
fn the_plan_follows_the_statistics() {
    let items = (0..500).map(|n| format!(":i{n} a :Item ; :price {n} ; :maker :m{} .", n % 50));
    let store = store(&(items.collect::<String>() + ":i1 a :Rare . :i2 :recalled true ."));
    let planned = |query: &str| {
        let mut query = Query::parse(query, &prefixes()).unwrap().algebra;
        plan::plan(&mut query, Dataset::new(&store, &statistics(&store, 1)));
        query.to_sse()
    };
    let rare_first = planned("SELECT * { ?i a :Item ; :price ?p ; a :Rare }");
    assert!(rare_first.find("Rare") < rare_first.find("Item") && !rare_first.contains("(join"));
    assert!(planned("SELECT * { ?i :maker ?m ; :price ?p }").contains("(join"));
    assert!(!planned("SELECT * { ?i :maker ?m ; :price ?p } LIMIT 5").contains("(join"));
    assert!(planned("SELECT * { ?i a :Item FILTER NOT EXISTS { ?i :recalled ?r } }").contains("(minus"));
    assert!(!planned("SELECT * { ?i a :Rare FILTER NOT EXISTS { ?i :price ?p } }").contains("(minus"));
}

#[test]
fn products_and_quotients_of_decimals_have_a_value() {
    let store = store("");
    for (expression, value) in [
        ("0 / 1.2", r#""0"^^xsd:decimal"#),
        ("1 / 3 * 1.5", "0.499999999999999999"),
        ("-10 / 1.2 * 1.17", "-9.749999999999999999"),
        ("1000 / (1 / 3)", "3000.000000000000003"),
        ("(1 + 1) * 3", "6"),
        ("(1 + 1) * 2.25", "4.5"),
        ("(1 + 1) * 1.25e0 = 2.5e0", "true"),
        ("DATATYPE((1 + 1) / '4'^^xsd:float)", "xsd:float"),
        ("(1 + 1) / 0", "-"),
        ("(1 + 1) * 'a'", "-"),
        ("(1 + 1) * 9223372036854775807", "-"),
        ("(1 + 99999999999.5) * 99999999999.5", "-"),
    ] {
        let query = format!("SELECT ({expression} AS ?x) {{}}");
        assert_eq!(select(&store, &Statistics::default(), &query), [value], "{expression}");
    }
}
