//! A query that asks too much is stopped, and its worker is free again.

use crate::server::{Answer, Server, eventually, golf};

fn repeated(times: usize, part: impl Fn(usize) -> String) -> String {
    (0..times).map(part).collect()
}

#[test]
fn an_endless_query_is_stopped_whatever_its_shape() {
    let sandbox = golf();
    // With one worker, the next answer shows that the query has really ended.
    let server = Server::start(&sandbox, "serve --timeout 1 --max-queries 1 --max-memory 300");
    let doubling = repeated(60, |n| format!("BIND(CONCAT(?t{n}, ?t{n}) AS ?t{})", n + 1));
    let squaring = repeated(9, |n| format!("BIND(REPLACE(?t{n}, '.', ?t{n}) AS ?t{})", n + 1));
    for pattern in [
        repeated(9, |n| format!("?s{n} ?p{n} ?o{n} .")),
        format!("GRAPH ?graph {{ {} }}", repeated(20, |n| format!("?s{n} ?p{n} ?o{n} ."))),
        repeated(40, |n| format!("VALUES (?key ?v{n}) {{ (1 1) (1 2) }}")),
        repeated(30, |n| format!("VALUES ?v{n} {{ 1 2 3 4 5 }}")),
        repeated(50, |_| "{ {} UNION {} }".to_owned()),
        repeated(12, |n| format!("{{ SELECT ?p{n} {{ ?s ?p{n} ?o }} GROUP BY ?p{n} }}")),
        format!("BIND('ab' AS ?t0) {doubling}"),
        format!("BIND('ab' AS ?t0) {squaring}"),
    ] {
        let answer = Answer::from(server.query(&format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}"), "*/*"));
        assert_eq!(answer.status, 422, "{pattern}: {}", answer.body);
        let next = || Answer::from(server.query("ASK { FILTER(RAND() < 2) }", "*/*"));
        eventually(&pattern, || (next().status == 200).then_some(()));
    }
}

#[test]
fn a_deep_query_overflows_no_stack() {
    let sandbox = golf();
    let (server, joins) = (Server::start(&sandbox, "serve"), "GRAPH ?g { ?s ?p ?o . ?s ?q ?r . ?s ?t ?u }");
    let list = repeated(30_000, |n| format!(", {n}"));
    for (pattern, status) in [
        (format!("{joins} FILTER(?o IN (0{list}))"), 200),
        (format!("{joins} FILTER(?o NOT IN (0{list}))"), 200),
        (format!("?s a ?o {}", repeated(80, |n| format!("OPTIONAL {{ ?s golf:score ?o{n} }}"))), 200),
        (format!("GRAPH ?g {{ {} }}", repeated(245, |n| format!("?s a ?o{n} ."))), 422),
    ] {
        Answer::from(server.query(&format!("ASK {{ {pattern} }}"), "*/*")).is(status);
    }
}

#[test]
fn a_long_answer_is_streamed_and_never_cut_off_quietly() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve --max-answer 2");
    let rows = |limit| format!("SELECT * {{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }} LIMIT {limit}");
    let answer = Answer::from(server.query(&rows(2000), "text/csv"));
    assert_eq!((answer.header("transfer-encoding"), answer.body.lines().count()), ("chunked", 2001));
    assert!(server.query(&rows(100_000), "text/csv").send().and_then(|response| response.text()).is_err());
}

#[test]
fn the_checks_change_no_answer() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    for query in [
        "SELECT * { VALUES ?score { 278 1 } OPTIONAL { ?who golf:score ?score } } ORDER BY ?score",
        "SELECT * { { SELECT DISTINCT ?class { [] a ?class } ORDER BY ?class LIMIT 3 } {} UNION {} } ORDER BY ?class",
        "SELECT (COUNT(DISTINCT *) AS ?n) { { VALUES ?n0 { 1 2 } } UNION { VALUES ?n0 { 2 3 } } }",
        "SELECT ?score { [] golf:score ?score MINUS { VALUES ?score { 279 } } } ORDER BY ?score",
        "SELECT (COUNT(*) AS ?n) { GRAPH ?graph {} }",
        "SELECT (LANG(CONCAT('a'@en, REPLACE('b'@en, 'b', 'c'))) AS ?tag) (CONCAT('a', 1) AS ?none) {}",
        "SELECT ?score { [] golf:score ?score FILTER NOT EXISTS { VALUES ?score { 279 } } } ORDER BY ?score",
    ] {
        let expected = sandbox.call(&["query", query, "--format", "csv"]).exits(0).out;
        assert_eq!(Answer::from(server.query(query, "text/csv")).body, expected, "{query}");
    }
}
