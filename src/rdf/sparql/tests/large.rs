//! Queries whose rows fill many batches, and the limits that stop them.

use itertools::Itertools;

use super::*;

const ITEMS: usize = 40_000;

fn shop() -> Store {
    let item = |n: usize| {
        let review =
            if n.is_multiple_of(3) { format!(":r{n} :about :i{} .", n * n % 997) } else { String::new() };
        format!(
            ":i{n} :price {}.5 ; :name 'item {}' ; :maker :m{} ; :in :c{} . {review}",
            n % 900,
            n * 7919 % ITEMS,
            n % 2,
            n % 300
        )
    };
    store(&(0..ITEMS).map(item).chain((1..300).map(|n| format!(":c{n} :in :c{} .", n / 3))).join("\n"))
}

#[test]
fn large_answers_are_those_of_oxigraph() {
    let (store, evaluator) = (shop(), SparqlEvaluator::new());
    let index = index(&store);
    for query in [
        "SELECT ?i ?p ?n { ?i :price ?p ; :name ?n FILTER(?p > 20 && CONTAINS(UCASE(?n), 'M 1')) }",
        "SELECT ?i ?r { ?i :maker :m1 OPTIONAL { ?r :about ?i } }",
        "SELECT ?i { ?i :price ?p FILTER NOT EXISTS { ?r :about ?i } }",
        "SELECT ?c (COUNT(DISTINCT ?p) AS ?n) (SUM(?p) AS ?s) (MAX(?t) AS ?m) { ?i :in ?c ; :price ?p ; :name ?t } GROUP BY ?c",
        "SELECT ?c (COUNT(*) AS ?n) { ?i :in+ ?c } GROUP BY ?c",
        "SELECT DISTINCT ?p ?c ?m { ?i :price ?p ; :in ?c ; :maker ?m }",
        "SELECT ?n { ?i :price ?p ; :name ?n ; :maker ?a . ?b :in :c0 } ORDER BY DESC(?p) ?n OFFSET 90 LIMIT 50",
        "SELECT ?i { { SELECT ?c (MIN(?p) AS ?x) { ?i :in ?c ; :price ?p } GROUP BY ?c } ?i :in ?c ; :price ?x }",
    ] {
        let theirs = evaluator.clone().parse_query(&(prologue() + query)).unwrap().on_store(&store).execute();
        let [ours, theirs] = [select(&index, query), rows(solutions(theirs.unwrap()))]
            .map(|it| it.into_iter().sorted().collect_vec());
        assert!(!ours.is_empty() && ours == theirs, "{query}: {} rows, and not {}", ours.len(), theirs.len());
    }
}

/// Each of these has billions of solutions or more, so it ends only if the work stops at the first ones.
#[test]
fn work_ends_when_the_answer_is_known() {
    let index = index(&shop());
    let count = |query: &str| select(&index, query).len();
    assert_eq!(count("SELECT * { ?a :price ?b . ?c :price ?d . ?e :price ?f } LIMIT 7"), 7);
    assert_eq!(
        count(
            "SELECT ?i { ?i :maker ?m FILTER EXISTS { ?j :maker ?m . ?k :maker ?m FILTER(?k != ?i) } } LIMIT 300"
        ),
        300
    );
}

#[test]
fn memory_is_counted_for_each_query() {
    let index = index(&shop());
    let doubling = (0..30).map(|n| format!("BIND(CONCAT(?t{n}, ?t{n}) AS ?t{})", n + 1)).join(" ");
    for pattern in [
        "SELECT * { ?a :price ?b . ?c :price ?d } ORDER BY ?b",
        "SELECT DISTINCT ?a ?c { ?a :price ?b . ?c :price ?d }",
        "SELECT (COUNT(*) AS ?n) { ?a :price ?b . ?c :price ?d } GROUP BY ?a ?c",
        "SELECT (GROUP_CONCAT(?b) AS ?all) { ?a :name ?b . ?c :price ?d }",
        "SELECT * { ?a :in ?e OPTIONAL { SELECT ?a ?c { ?a :price ?b . ?c :price ?d } } }",
        &format!("SELECT * {{ BIND('text' AS ?t0) {doubling} }}"),
    ] {
        let (query, limit) = (
            format!("ASK {{ {{ SELECT (COUNT(*) AS ?rows) {{ {pattern} }} }} }}"),
            Cancellation::with_memory_limit(8 << 20),
        );
        let query = Query::parse(&query, &prefixes()).unwrap();
        assert!(query.execute_until((&index).into(), &limit).is_err(), "{pattern}");
        assert_eq!(limit.reason(), Some("it needs more than 8 MB of memory"), "{pattern}");
    }
}

#[test]
fn a_random_order_draws_from_all_rows() {
    let sample = select(&index(&shop()), "SELECT ?p { ?s ?p ?o } ORDER BY RAND() LIMIT 200");
    assert!(
        [":price", ":name", ":maker", ":in"].iter().all(|it| sample.iter().any(|row| row == it)),
        "{sample:?}"
    );
}

/// As cross products, these would have billions of rows.
#[test]
fn equalities_and_partly_bound_tables_are_joined_by_value() {
    let index = index(&shop());
    for (pattern, count) in [
        ("?a :name ?x . ?b :name ?y FILTER(?x = ?y)", "40000"),
        ("?a :price ?p FILTER EXISTS { ?b :name ?n FILTER(?b = ?a) }", "40000"),
        ("?a :price ?p MINUS { { ?a :maker :m0 } UNION { ?b :name ?n } }", "20000"),
        ("?a :maker :m1 ; ?p ?o", "80000"),
        (
            &format!("?a :price ?p FILTER(?p IN ({}))", (0..9000).map(|n| format!("{n}.5")).join(", ")),
            "40000",
        ),
    ] {
        assert_eq!(
            select(&index, &format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}")),
            [count],
            "{pattern:.80}"
        );
    }
}
