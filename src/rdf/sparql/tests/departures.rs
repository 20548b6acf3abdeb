//! Where Oxigraph departs from the specification, or from other engines, and we do not.

use super::*;

#[test]
fn aggregates_skip_what_is_unbound_and_take_any_text() {
    let store = store(":a :name 'A' ; :price 5 . :b :name 'B' ; :price 7.5 . :c :name 'C' .");
    for (aggregate, value) in [
        ("MAX(?p)", "7.5"),
        ("MIN(?p)", "5"),
        ("COUNT(?p)", "2"),
        ("SAMPLE(?p) > 0", "true"),
        ("STRLEN(GROUP_CONCAT(?p; separator='|'))", "5"),
        ("STRLEN(GROUP_CONCAT(?s))", "56"),
        ("MAX(?missing)", "-"),
        // As the specification has it, an unbound value makes a sum an error.
        ("SUM(?p)", "-"),
        ("SUM(COALESCE(?p, 0))", "12.5"),
    ] {
        let query = format!("SELECT ({aggregate} AS ?x) {{ ?s :name ?n OPTIONAL {{ ?s :price ?p }} }}");
        assert_eq!(run(&store, &query), [value], "{aggregate}");
    }
}

#[test]
fn paths_count_as_the_specification_says() {
    let store = store(":order :net 10 ; :tax 10 ; :next :order2 .");
    for (pattern, count) in [
        (":order :net|:tax ?v", "2"),
        ("?s :net|:tax 10", "2"),
        (":order (:net|:tax)+ ?v", "1"),
        ("?s !:next ?v", "1"),
        (":unused :next* ?v", "1"),
        ("?s :next? :unused", "1"),
        (":unused :next* :unused", "1"),
        (":unused (:next*)+ ?v", "1"),
        (":unused :next+ ?v", "0"),
        ("VALUES ?s { :unused :order2 } ?s :next* ?v", "1"),
        ("?s :next* ?v", "4"),
    ] {
        assert_eq!(run(&store, &format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}")), [count], "{pattern}");
    }
}

#[test]
fn a_subquery_in_a_graph_variable_runs_for_each_graph() {
    let store = store(":g { :a :p 1, 2 } :h { :a :p 3 }");
    let query = "SELECT ?g ?n { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } } ORDER BY ?g";
    assert_eq!(run(&store, query), [":g 2", ":h 1"]);
}

#[test]
fn a_literal_in_a_query_matches_in_any_spelling() {
    let store =
        store(":a :n 1, 1.50, 1e0, true, '2020-01-01T00:00:00Z'^^xsd:dateTime, 'a'@en, 'x'^^xsd:integer .");
    for term in ["01", "'1'^^xsd:int", "1.5", "10e-1", "'1'^^xsd:boolean", "'a'@EN", "'x'^^xsd:integer"]
        .into_iter()
        .chain(["'2020-01-01T00:00:00+00:00'^^xsd:dateTimeStamp"])
    {
        assert_eq!(run(&store, &format!("SELECT ?s {{ ?s :n {term} }}")), [":a"], "{term}");
    }
    assert_eq!(run(&store, "SELECT ?s { BIND(3 - 2 AS ?n) ?s :n ?n }"), [":a"]);
    assert_eq!(run(&store, "SELECT DISTINCT ?n { VALUES ?n { 07 7 } }"), ["7"]);
}

#[test]
fn describe_and_from_named_repeat_nothing() {
    let store = store(":g { :a :p 1 } :h { :a :p 1 }");
    let triples =
        answer(&store, "DESCRIBE :a FROM :g FROM :h", Some(Format::Graph(export::Format::NTriples))).unwrap();
    assert_eq!(triples.lines().count(), 1);
    let query = "SELECT ?g FROM NAMED :g FROM NAMED :g { GRAPH ?g { ?s ?p ?o } }";
    assert_eq!(run(&store, query), [":g"]);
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
        assert_eq!(run(&store, &query), [value], "{expression}");
    }
}

#[test]
fn scopes_hold_however_joins_are_ordered() {
    let store =
        store(":a a :C ; :p 1, 2, 3 ; :q :b . :b a :C ; :p 4 . :g { :a :p 1, 2 ; :r 1 } :h { :a :p 3 }");
    for (query, rows) in [
        (
            "SELECT (COUNT(DISTINCT ?b) AS ?n) { ?s a ?c BIND(BNODE() AS ?b) ?s :p ?o VALUES ?o { 1 2 } }",
            &["1"][..],
        ),
        ("SELECT (COUNT(*) AS ?n) { ?s a :C LATERAL { SELECT ?s ?o { SELECT ?o { ?s :p ?o } } } }", &["8"]),
        (
            "SELECT ?s ?o { ?s a :C LATERAL { SELECT ?s ?o { ?s :p ?o } ORDER BY DESC(?o) LIMIT 1 } } ORDER BY ?s",
            &[":a 3", ":b 4"],
        ),
        (
            "SELECT ?g ?e { GRAPH ?g { SELECT (EXISTS { ?s :r ?x } AS ?e) { ?s :p ?o } GROUP BY ?s } } ORDER BY ?g",
            &[":g true", ":h false"],
        ),
        ("SELECT ?y { VALUES ?x { :unused } ?x (:q*)+ ?y }", &[]),
        (
            &format!("SELECT ?x {{ :a {}:q{} ?x }} ORDER BY ?x", "(".repeat(14), ")*".repeat(14)),
            &[":a", ":b"],
        ),
    ] {
        assert_eq!(run(&store, query), rows, "{query}");
    }
}
