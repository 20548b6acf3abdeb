//! Generated queries, over generated histories of changes, have the solutions that Oxigraph finds without its
//! optimiser. [`oracle`] and the generators avoid its faults, which `departures` lists.

use itertools::Itertools;
use oxigraph::model::GraphName;
use proptest::prelude::*;
use regex::Regex;

use super::*;
use crate::rdf::fixed_seed;
use crate::rdf::index::{Terms, Toggles};

const VARIABLES: &str = "?a ?b ?c ?d";
const VALUES: &str =
    r#"[0-2]|1\.5|0\.125|300000000|1e0|true|'[ab]'|'a'@en|'2031-03-0[12]'\^\^xsd:date|'x'\^\^:t"#;

fn text(pattern: &str) -> BoxedStrategy<String> {
    prop::string::string_regex(pattern).unwrap().boxed()
}

fn triple_patterns(has_paths: bool) -> impl Strategy<Value = String> {
    let paths = r"\?[a-c] (:p\+|:q\*|:q\?|:p/:q|\^:p|:p\|:q|!:p|\(:p/\^:q\)\+|\(:p\|:q\)\*) (\?[a-d]|:n0)";
    let triple = prop_oneof![
        8 => r"\?[a-c] :[pq] \?[a-d]",
        3 => r"(\?[a-c]|:n[0-3]|\[\]) (:[pq]|a|\?d) (\?[a-d]|:n[0-3]|1|\[\])",
        2 => if has_paths { paths } else { r"\?[a-c] :p \?[a-d]" },
        1 => r"VALUES \?[a-c] \{ :n0 :n[01] (:n2|UNDEF) \}",
    ];
    prop::collection::vec(triple, 1..4).prop_map(|triples| triples.join(" . "))
}

fn expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![4 => text(r"\?[a-d]"), 2 => text(VALUES), 1 => text(r":n1|BOUND\(\?[a-d]\)")];
    leaf.prop_recursive(3, 8, 3, |inner| {
        let two = (inner.clone(), inner.clone());
        prop_oneof![
            6 => (two.clone(), r"=|!=|<|<=|>|>=|\+|-|\*|&&|\|\|").prop_map(|((a, b), op)| format!("({a} {op} {b})")),
            2 => (two.clone(), "COALESCE|sameTerm|CONTAINS|CONCAT").prop_map(|((a, b), name)| format!("{name}({a}, {b})")),
            2 => (inner.clone(), "STR|isIRI|DATATYPE|ABS|!").prop_map(|(a, name)| format!("({name}({a}))")),
            1 => (two.clone(), inner).prop_map(|((a, b), c)| format!("IF({a}, {b}, {c})")),
            1 => (two, "IN|NOT IN").prop_map(|((a, b), op)| format!("({a} {op} (:n1, 'a', 'a'@en, 1.0, {b}))")),
        ]
    })
}

/// Inside `EXISTS`, Oxigraph takes outer variables for shared ones in `MINUS`, and lets them into subqueries.
fn simple_group(has_paths: bool) -> impl Strategy<Value = String> {
    triple_patterns(has_paths).prop_recursive(2, 4, 2, |inner| {
        let operator = "OPTIONAL|FILTER NOT EXISTS|FILTER EXISTS|";
        prop_oneof![
            5 => (inner.clone(), operator, inner.clone()).prop_map(|(a, op, b)| format!("{a} {op} {{ {b} }}")),
            2 => (inner.clone(), r"\?[a-d] (=|!=) (\?[a-d]|:n1)|!?BOUND\(\?[a-d]\)").prop_map(|(a, test)| format!("{a} FILTER({test})")),
            1 => (inner.clone(), inner).prop_map(|(a, b)| format!("{{ {a} }} UNION {{ {b} }}")),
        ]
    })
}

fn group() -> impl Strategy<Value = String> {
    let in_graph =
        (r":[gh]|\?[cd]", triple_patterns(false).prop_filter("no VALUES", |it| !it.contains("VALUES")));
    let leaf = prop_oneof![
        4 => triple_patterns(true),
        2 => simple_group(true),
        1 => in_graph.prop_map(|(name, a)| format!("GRAPH {name} {{ {a} }}")),
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        let aggregate = r"COUNT\((DISTINCT )?(\*|\?[cd])\)|(SUM|AVG)\((DISTINCT )?IF\(isNumeric\(\?b\) && DATATYPE\(\?b\) != xsd:double, \?b, 1\)\)";
        prop_oneof![
            5 => (inner.clone(), "OPTIONAL|MINUS|", inner.clone()).prop_map(|(a, op, b)| format!("{a} {op} {{ {b} }}")),
            2 => (inner.clone(), expression()).prop_map(|(a, test)| format!("{a} FILTER({test})")),
            1 => (inner.clone(), r"\?[a-d] = \?[a-d]").prop_map(|(a, test)| format!("{a} FILTER({test})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{{ {a} }} UNION {{ {b} }}")),
            1 => (inner.clone(), expression()).prop_map(|(a, it)| format!("{{ SELECT ?a ?b ({it} AS ?c) {{ SELECT ?a ?b ?d {{ {a} }} }} }}")),
            1 => (inner.clone(), aggregate).prop_map(|(a, it)| format!("{{ SELECT ?a ({it} AS ?e) {{ SELECT {VARIABLES} {{ {a} }} }} GROUP BY ?a }}")),
            1 => inner.prop_map(|a| format!("{{ SELECT DISTINCT ?a ?b {{ {a} }} }}")),
        ]
    })
}

fn graph() -> impl Strategy<Value = String> {
    let triple = text(&format!(r":n[0-3] (:[pq]|:[pq]|a) (:n[0-3]|:n[0-3]|({VALUES})) \."));
    prop::collection::vec(triple, 8..20).prop_map(|triples| triples.join(" ") + " :n0 :r :n1 . :n2 :r :n3 .")
}

/// Each state is a default graph and two named ones.
fn history() -> impl Strategy<Value = Vec<String>> {
    let state = (graph(), graph(), graph())
        .prop_map(|(default, g, h)| format!("{default} :g {{ {g} }} :h {{ {h} }}"));
    prop::collection::vec(state, 1..4)
}

/// The last state, and an index that has been through all. A large first segment keeps later ones apart from it.
fn replay(history: &[String]) -> (Store, Index) {
    let (mut old, mut index) = (store(""), Index::default());
    for state in history {
        let (new, mut terms, mut toggles) = (store(state), Terms::new(index.clone()), Toggles::default());
        for number in (0..1000).filter(|_| index.term_count() == 0) {
            terms.intern(NamedNode::new_unchecked(format!("urn:{number}")).as_ref().into()).unwrap();
        }
        for quad in old.iter().chain(new.iter()).map(Result::unwrap) {
            let fact @ [s, p, o] = terms.intern_triple(quad.as_ref().into()).unwrap();
            match &quad.graph_name {
                GraphName::NamedNode(name) => {
                    toggles.named.push([s, p, o, terms.intern(name.into()).unwrap()])
                }
                _ => toggles.default.push(fact),
            }
        }
        (old, index) = (new, index.toggled(&terms, &toggles, None).unwrap());
    }
    (old, index)
}

/// Oxigraph counts the solutions of `|` and `!` wrongly, so it gets those paths spelt out.
fn oracle(store: &Store, query: &str) -> Vec<String> {
    thread_local!(static PATHS: Regex = Regex::new(r"(\?[a-c]) (:p\|:q|!:p) (\?[a-d]|:n0)").unwrap());
    let spelt_out = |found: &regex::Captures| {
        let (_, [a, path, b]) = found.extract();
        let variables = [a, b].into_iter().filter(|it| it.starts_with('?')).unique().join(" ");
        match path {
            "!:p" => format!("{{ SELECT DISTINCT {variables} {{ {a} ?other {b} FILTER(?other != :p) }} }}"),
            _ => format!("{{ {a} :p {b} }} UNION {{ {a} :q {b} }}"),
        }
    };
    let query = prologue() + &PATHS.with(|paths| paths.replace_all(query, spelt_out));
    let query = SparqlEvaluator::new().without_optimizations().parse_query(&query).unwrap();
    sorted(rows(solutions(query.on_store(store).execute().unwrap())))
}

fn sorted(rows: Vec<String>) -> Vec<String> {
    rows.into_iter().sorted().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_500, ..fixed_seed() })]

    #[test]
    fn every_pattern_has_the_same_solutions(history in history(), pattern in group()) {
        let ((store, index), query) = (replay(&history), format!("SELECT {VARIABLES} ?e {{ {pattern} }}"));
        prop_assert_eq!(sorted(select(&index, &query)), oracle(&store, &query));
    }

    #[test]
    fn every_expression_has_the_same_values(data in graph(), expression in expression()) {
        let (store, query) = (store(&data), format!("SELECT * {{ ?a :p ?b OPTIONAL {{ ?a :q ?c }} BIND({expression} AS ?x) }}"));
        prop_assert_eq!(sorted(run(&store, &query)), oracle(&store, &query));
    }

    #[test]
    fn a_limit_takes_the_first_of_the_whole_order(data in graph(), pattern in triple_patterns(true), limit in 0..9_usize) {
        let (store, query) = (store(&data), format!("SELECT {VARIABLES} {{ {pattern} }} ORDER BY DESC(?b) ?a ?d ?c"));
        let mut all = run(&store, &query);
        prop_assert_eq!(sorted(all.clone()), oracle(&store, &query.replace("ORDER", "#")));
        all.truncate(limit);
        prop_assert_eq!(run(&store, &format!("{query} LIMIT {limit}")), all);
    }

    #[test]
    fn several_from_graphs_act_as_their_merge(g in graph(), h in graph(), pattern in simple_group(true)) {
        let apart = store(&format!(":g {{ {g} }} :h {{ {h} }} {g}"));
        let found = run(&apart, &format!("SELECT {VARIABLES} FROM :g FROM :h FROM :g {{ {pattern} }}"));
        prop_assert_eq!(sorted(found), oracle(&store(&(g + &h)), &format!("SELECT {VARIABLES} {{ {pattern} }}")));
    }

    #[test]
    fn a_graph_variable_ranges_over_the_graphs(g in graph(), h in graph(), pattern in simple_group(true)) {
        let apart = store(&format!(":g {{ {g} }} :h {{ {h} }}"));
        let found = run(&apart, &format!("SELECT ?g {VARIABLES} {{ GRAPH ?g {{ {pattern} }} }}"));
        let each = [(":g", g), (":h", h)].map(|(name, data)| oracle(&store(&data), &format!("SELECT ({name} AS ?g) {VARIABLES} {{ {pattern} }}")));
        prop_assert_eq!(sorted(found), sorted(each.concat()));
    }
}
