//! Tests of `ORDER BY`, `MIN` and `MAX`.

use itertools::Itertools;

use super::*;

/// Terms in their order. Oxigraph's own sort can panic on such a mixture.
const ASCENDING: &[&str] = &[
    ":a",
    ":b",
    r#""-INF"^^xsd:double"#,
    "-7",
    "0.1",
    "0.100000000000000001",
    r#""2.5"^^xsd:float"#,
    "9",
    "10",
    "9007199254740992",
    "9007199254740993",
    "123456789012345678901234567890",
    r#""NaN"^^xsd:double"#,
    r#""1987"^^xsd:gYear"#,
    r#""1987-10"^^xsd:gYearMonth"#,
    r#""1987-10-02T01:00:00+05:00"^^xsd:dateTime"#,
    r#""1987-10-01T21:00:00"^^xsd:dateTime"#,
    r#""1987-10-02"^^xsd:date"#,
    r#""09:00:00+02:00"^^xsd:time"#,
    r#""08:00:00"^^xsd:time"#,
    r#""-P1Y"^^xsd:duration"#,
    r#""PT50M"^^xsd:duration"#,
    r#""PT2H"^^xsd:dayTimeDuration"#,
    r#""P1M"^^xsd:yearMonthDuration"#,
    "false",
    "true",
    r#""10""#,
    r#""9""#,
    r#""9"@en"#,
    r#""a""#,
    r#""x"^^:type"#,
    r#""1,5"^^xsd:decimal"#,
];

fn mixed_store() -> Store {
    let statement = |(n, term)| format!(":s{} :p {term} .", n * 7 % 11);
    store(&ASCENDING.iter().enumerate().map(statement).join("\n"))
}

#[test]
fn mixed_values_have_one_order_in_every_slice() {
    let store = mixed_store();
    let descending: Vec<_> = ASCENDING.iter().copied().rev().collect();
    for (keys, expected) in [("?o", ASCENDING), ("DESC(?o) ?s", &descending), ("?none ?o", ASCENDING)] {
        let query = format!("SELECT ?o {{ ?s :p ?o }} ORDER BY {keys}");
        assert_eq!(run(&store, &query), expected);
        for (offset, limit) in [(0, 0), (0, 1), (0, 10), (7, 5), (30, 10)] {
            let slice: Vec<_> = expected.iter().copied().skip(offset).take(limit).collect();
            assert_eq!(run(&store, &format!("{query} OFFSET {offset} LIMIT {limit}")), slice);
        }
    }
}

#[test]
fn min_and_max_follow_the_order() {
    let query = "SELECT (MIN(?o) AS ?min) (MAX(?o) AS ?max) { ?s :p ?o FILTER isLiteral(?o) }";
    assert_eq!(run(&mixed_store(), query), [r#""-INF"^^xsd:double "1,5"^^xsd:decimal"#]);
    assert_eq!(run(&store(""), query), ["- -"]);
}

#[test]
fn every_pair_keeps_its_order_whether_or_not_it_is_of_one_kind() {
    for [low, high] in ASCENDING.iter().array_combinations() {
        let store = store(&format!(":a :p {high}, {low} ."));
        assert_eq!(run(&store, "SELECT ?o { ?s :p ?o } ORDER BY ?o"), [*low, *high]);
        let extremes = run(&store, "SELECT (MIN(?o) AS ?min) (MAX(?o) AS ?max) { ?s :p ?o }");
        assert_eq!(extremes, [format!("{low} {high}")]);
    }
}

#[test]
fn order_holds_wherever_it_is_written() {
    let store = store(":a :p 1, 5 . :b :p 1.0, 7 . :c :p 1e0 ; :q 2 . :g { :a :p 3, 4 }");
    for (query, expected) in [
        ("SELECT ?s { ?s :p ?o } ORDER BY ?o DESC(?s) LIMIT 3", ":c,:b,:a"),
        ("SELECT DISTINCT ?s { ?s :p ?o } ORDER BY ?s LIMIT 2", ":a,:b"),
        ("SELECT ?q { ?s :p 1e0, ?o } ORDER BY (1/0)", "-"),
        ("SELECT DISTINCT ?q { ?s :p ?o OPTIONAL { ?s :q ?q } } ORDER BY ?q", "-,2"),
        ("SELECT ?s { ?s :p ?o } GROUP BY ?s ORDER BY DESC(MAX(?o)) LIMIT 2", ":b,:a"),
        ("SELECT ?o { { SELECT ?o { ?s :p ?o } ORDER BY DESC(?o) LIMIT 2 } FILTER(?o < 7) }", "5"),
        ("SELECT ?o { GRAPH :g { SELECT ?o { ?s :p ?o } ORDER BY (-?o) LIMIT 1 } }", "4"),
        (
            "SELECT ?o { VALUES ?s { :a :b } LATERAL { SELECT ?s ?o { ?s :p ?o } ORDER BY DESC(?o) LIMIT 1 } }",
            "5,7",
        ),
        (
            "SELECT (GROUP_CONCAT(STR(?o)) AS ?all) { SELECT ?o { ?s :p ?o FILTER(?o > 1) } ORDER BY DESC(?o) }",
            r#""7 5""#,
        ),
    ] {
        assert_eq!(run(&store, query).join(","), expected, "{query}");
    }
}
