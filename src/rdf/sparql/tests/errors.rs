//! Tests of error messages and size limits.

use itertools::Itertools;

use super::*;
use crate::base::limits;

#[test]
fn a_mistake_is_named_with_its_place() {
    let mut wrong = Vec::new();
    for (query, part) in [
        ("SELECT * {\n  ?s golf:name ?o }", "line 2, column 6: unknown prefix `golf:`"),
        ("SELECT * { ?s shema:name ?o }", "did you mean `schema:`?"),
        ("SELEKT * { ?s ?p ?o }", "line 1, column 1: not valid SPARQL near `SELEKT`"),
        ("SELECT * {\n ?s ?p ?o\n ?x ?y ?z .\n ?a ?b ?c }", "line 3, column 2"),
        ("SELECT * { ?s ?p 'é' } LIMT 5", "column 24: not valid SPARQL near `LIMT`"),
        ("SELECT * { ?s ?p ?o", "ends too early"),
        ("SELECT * { ?s ?p ?o FILTER(?o = ')' }", "column 27: this `(` is closed by `}`"),
        ("", "ends too early"),
        ("SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o }", "neither in GROUP BY"),
        ("SELECT ?o { ?s ?p ?o } GROUP BY ?s\n\n# Some remark that follows the query", "neither in GROUP BY"),
        ("SELECT * { <mug> ?p ?o . ?a ?b ?c . ?d ?e ?f }", "no BASE"),
        ("PREFIX a: <urn:a> INSERT DATA { a:a a:a a:a }", "is a SPARQL update"),
        ("ASK { FILTER EXISTS { SERVICE SILENT :x { ?s ?p ?o } } }", "SERVICE is off"),
        ("SELECT (:f(1) AS ?x) {}", "shop.test/f"),
    ] {
        let error = answer(&store(""), query, None).unwrap_err();
        if !error.is_mistake() || !error.to_string().contains(part) {
            wrong.push(format!("{query}: {error}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

/// Patterns that grow in each way that makes the parser or the evaluator recurse.
fn chains(length: usize) -> Vec<String> {
    let chain = |item: &str, between| (0..length).map(|n| item.replace('#', &n.to_string())).join(between);
    vec![
        format!("FILTER({})", chain("#", "+")),
        format!("FILTER(?a<{}&&?b>1)", chain("#", "-")),
        format!("?s ?p ?o FILTER({})", chain("?o = #", " || ")),
        format!("?s {} ?o", chain(":p", "/")),
        format!("?s {} ?o", chain(":p", "|")),
        chain("?s :p ?o#", " . "),
        chain("{ ?s :p # }", " UNION "),
        chain("OPTIONAL { ?s :p ?o# }", " "),
        chain("BIND(# AS ?v#)", " "),
        format!("?s :p ({})", chain("#", " ")),
    ]
}

fn nests(depth: usize) -> Vec<String> {
    vec![
        nest("{", "?s ?p ?o", "}", depth),
        nest("?s :p ?o FILTER NOT EXISTS {", "?s ?p ?o", "}", depth),
        nest("{ SELECT * {", "?s ?p ?o", "} ORDER BY ?o }", depth / 2),
        format!("FILTER({})", nest("STR(", "1", ")", depth)),
        format!("?s :p {}", nest("[ :p ", "1", "]", depth)),
        format!("?s :p {}", nest("(", "1", ")", depth)),
        format!("?s {} ?o", nest("(", ":p", ")", depth)),
    ]
}

fn ask(pattern: &str) -> Result<String, Error> {
    crate::base::sync::on_deep_stack(|| answer(&store(":a :p :a ."), &format!("ASK {{ {pattern} }}"), None))
}

#[test]
fn a_query_within_the_limits_is_answered() {
    let values = format!("VALUES (?s ?o) {{ {} }}", "(<http://shop.test/a-b#c> -1)".repeat(20_000));
    let list = format!(
        "?s ?p ?o FILTER(?o IN ({}))",
        (0..5_000).map(|n| format!("<http://shop.test/{n}>")).join(",")
    );
    let replaced = format!("FILTER({})", nest("REPLACE(", "'a'", ", 'a', 'b')", 12));
    let mut patterns = chains(limits::QUERY_CHAIN - 8);
    // Each item of a collection is two triples.
    patterns.pop();
    for pattern in patterns.into_iter().chain(nests(limits::QUERY_DEPTH - 2)).chain([values, list, replaced])
    {
        assert!(ask(&pattern).is_ok(), "{pattern}");
    }
}

#[test]
fn a_query_past_a_limit_is_refused() {
    let exponential = [
        format!("FILTER({})", nest("REPLACE(", "'a'", ", 'a', 'b')", 40)),
        format!("FILTER({})", nest("!(", "true", ")", 40)),
        format!("FILTER({})", nest("(", "1", " IN (1, 2))", 40)),
        format!("FILTER(?a<{}&&?b>1)", nest("(", "1", ")", 5_000)),
        " ".repeat(limits::QUERY_BYTES),
        format!("FILTER(1<'>'&&{}1{})", "(".repeat(100_000), ")".repeat(100_000)),
        format!("FILTER(1<2#>\"\n&&{}1{})", "(".repeat(100_000), ")".repeat(100_000)),
    ];
    let patterns =
        [limits::QUERY_CHAIN + 1, limits::QUERY_OPERATORS - 10, 100_000].into_iter().flat_map(chains);
    for pattern in patterns.chain(nests(limits::QUERY_DEPTH + 2)).chain(nests(5_000)).chain(exponential) {
        assert!(matches!(ask(&pattern), Err(Error::TooLarge(_))), "{}", &pattern[..40]);
    }
}
