//! The W3C SPARQL 1.1 query suite: we pass whatever Oxigraph passes on its own.

use std::fs;

use itertools::Itertools;
use oxigraph::io::RdfParser;
use oxigraph::model::dataset::CanonicalizationAlgorithm;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{BlankNode, Graph, GraphName, Literal, NamedNode, Term, Triple};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsParser};

use super::*;

const BASE: &str = "http://suite.test/";

const CASES: &str = "
    PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
    PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
    SELECT ?query ?result (GROUP_CONCAT(DISTINCT COALESCE(STR(?data), '')) AS ?default)
        (GROUP_CONCAT(DISTINCT COALESCE(STR(?graph), '')) AS ?named) {
      { ?case a mf:QueryEvaluationTest ; mf:action ?action ; mf:result ?result .
        ?action qt:query ?query
        OPTIONAL { ?action qt:data ?data } OPTIONAL { ?action qt:graphData ?graph } }
      UNION { ?case a mf:PositiveSyntaxTest11 ; mf:action ?query BIND('valid' AS ?result) }
      UNION { ?case a mf:NegativeSyntaxTest11 ; mf:action ?query BIND('invalid' AS ?result) }
    } GROUP BY ?case ?query ?result";

const FOLDERS: &str = "aggregates bind bindings cast construct exists functions grouping json-res \
    negation project-expression property-path subquery syntax-query";

fn read(iri: &str) -> String {
    let path = crate::base::corpus::path("rdf/w3c/sparql11").join(&iri[BASE.len()..]);
    fs::read_to_string(path).unwrap()
}

fn extension(iri: &str) -> &str {
    iri.rsplit('.').next().unwrap()
}

fn load(store: &Store, iri: &str, graph: GraphName) {
    let parser = RdfParser::from_format(RdfFormat::from_extension(extension(iri)).unwrap());
    let parser = parser.with_base_iri(iri).unwrap().with_default_graph(graph);
    store.load_from_slice(parser, &read(iri)).unwrap();
}

/// Results as a graph, so that they compare whatever their blank nodes are called.
fn as_graph(results: QueryResults<'_>, is_ordered: bool) -> Option<Graph> {
    let mut triples = Vec::new();
    match results {
        QueryResults::Graph(graph) => triples = graph.collect::<Result<_, _>>().ok()?,
        QueryResults::Boolean(value) => triples.push(Triple::new(rdf::NIL, rdf::VALUE, Literal::from(value))),
        QueryResults::Solutions(solutions) => {
            for (index, solution) in (0_i64..).zip(solutions) {
                let row = BlankNode::default();
                let place = Literal::from(if is_ordered { index } else { 0 });
                triples.push(Triple::new(row.clone(), rdf::VALUE, place));
                for (variable, term) in &solution.ok()? {
                    let column = NamedNode::new_unchecked(format!("urn:{}", variable.as_str()));
                    triples.push(Triple::new(row.clone(), column, term.clone()));
                }
            }
        }
    }
    // A store gives each literal its canonical form.
    let store = Store::new().unwrap();
    store.extend(triples.into_iter().map(|t| t.in_graph(GraphName::DefaultGraph))).unwrap();
    let mut graph: Graph = store.iter().map(|quad| Triple::from(quad.unwrap())).collect();
    graph.canonicalize(CanonicalizationAlgorithm::Unstable);
    Some(graph)
}

fn expected(iri: &str, is_ordered: bool) -> Option<Graph> {
    let text = read(iri);
    if let Some(format) = QueryResultsFormat::from_extension(extension(iri)) {
        let results = QueryResultsParser::from_format(format).for_slice(&text).unwrap();
        return as_graph(results.into(), is_ordered);
    }
    let store = Store::new().unwrap();
    load(&store, iri, GraphName::DefaultGraph);
    let all = SparqlEvaluator::new().parse_query("CONSTRUCT WHERE { ?s ?p ?o }").unwrap();
    as_graph(all.on_store(&store).execute().unwrap(), is_ordered)
}

/// Whether Oxigraph passes the case, and whether we do.
fn passes([query, result, default, named]: [&str; 4]) -> (bool, bool) {
    let text = format!("BASE <{query}>\n{}", read(query));
    let theirs = SparqlEvaluator::new().parse_query(&text);
    let ours = Query::parse(&text, &Prefixes::default());
    if !result.starts_with(BASE) {
        let is_valid = result == "valid";
        return (theirs.is_ok() == is_valid, ours.is_ok() == is_valid);
    }
    let store = Store::new().unwrap();
    default.split_whitespace().for_each(|iri| load(&store, iri, GraphName::DefaultGraph));
    named.split_whitespace().for_each(|iri| load(&store, iri, NamedNode::new_unchecked(iri).into()));
    let outer = text.rsplit('}').next().unwrap();
    let is_ordered = outer.to_uppercase().contains("ORDER BY");
    let expected = expected(result, is_ordered);
    let is_right = |results: Option<_>| results.is_some_and(|r| as_graph(r, is_ordered) == expected);
    let theirs = is_right(theirs.ok().and_then(|query| query.on_store(&store).execute().ok()));
    let ours = ours.is_ok_and(|query| is_right(query.execute((&index(&store)).into()).ok()));
    (theirs, ours)
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_w3c_suite_passes_wherever_it_does_on_oxigraph() {
    let manifests = Store::new().unwrap();
    for folder in FOLDERS.split(' ') {
        load(&manifests, &format!("{BASE}{folder}/manifest.ttl"), GraphName::DefaultGraph);
    }
    let cases = SparqlEvaluator::new().parse_query(CASES).unwrap();
    let mut outcomes = Vec::new();
    for case in solutions(cases.on_store(&manifests).execute().unwrap()) {
        let case = case.unwrap();
        let fields = [0, 1, 2, 3].map(|index| match &case[index] {
            Term::Literal(text) => text.value(),
            Term::NamedNode(iri) => iri.as_str(),
            Term::BlankNode(node) => panic!("{node} is not a file"),
        });
        outcomes.push((fields[0].to_owned(), passes(fields)));
    }
    let lost = outcomes.iter().filter(|(_, (theirs, ours))| *theirs && !ours).collect_vec();
    let passed = outcomes.iter().filter(|(_, (_, ours))| *ours).count();
    println!("{passed} of {} cases pass", outcomes.len());
    assert!(lost.is_empty(), "{lost:#?}");
    assert!(passed > 300, "only {passed} cases pass");
}
