//! Public benchmarks, conformance cases and ontologies.

use std::fs;
use std::path::{Path, PathBuf};

use oxigraph::sparql::{QueryResults, SparqlEvaluator};

use super::*;
use crate::base::corpus;

/// Name suffixes of the cases whose conclusion is a tautology, which the closure omits.
const TAUTOLOGIES: &[&str] = &[
    "class-literal-type",
    "class-nothing-term",
    "class-nothing-type",
    "class-thing-term",
    "class-thing-type",
    "eqclass-rflxv",
    "eqprop-rflxv",
    "sameas-rflxv",
    "reflection-selfsame",
    "xmlliteral-axiom-type",
    "-type-annot",
    "prop-comment-type",
    "prop-deprecated-type",
    "prop-isdefinedby-type",
    "prop-label-type",
    "prop-seealso-type",
    "prop-versioninfo-type",
];

fn read(path: &Path) -> Vec<Triple> {
    let is_turtle = path.extension().is_some_and(|extension| extension == "ttl");
    parse(&fs::read(path).unwrap(), if is_turtle { RdfFormat::Turtle } else { RdfFormat::RdfXml })
}

fn entries(folder: &str) -> Vec<PathBuf> {
    fs::read_dir(corpus::path(folder)).unwrap().map(|entry| entry.unwrap().path()).sorted().collect()
}

fn answers(kb: &Fixture, query: &str) -> usize {
    match SparqlEvaluator::new().parse_query(query).unwrap().on_store(&kb.store).execute().unwrap() {
        QueryResults::Solutions(solutions) => solutions.count(),
        _ => panic!("not a SELECT: {query}"),
    }
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn lubm_has_its_reference_answers() {
    let mut kb = Fixture::new();
    kb.state("ontology", &read(&corpus::path("rdf/lubm/ontology/univ-bench.owl"))).unwrap();
    for (number, path) in entries("rdf/lubm/data").iter().enumerate() {
        kb.state(&number.to_string(), &read(path)).unwrap();
        if number % 5 == 0 {
            kb.restart();
        }
    }
    kb.write();
    let query = |number| fs::read_to_string(corpus::path(&format!("rdf/lubm/queries/q{number}.rq"))).unwrap();
    let counts = (1..=14).map(|number| answers(&kb, &query(number))).collect_vec();
    assert_eq!(counts, [4, 0, 6, 34, 719, 7790, 67, 7790, 208, 4, 224, 15, 1, 5916]);
}

/// Whether the case's premise has its conclusion, or is contradictory if it has none.
fn passes(folder: &Path, name: &str) -> bool {
    let file = |part| folder.join(format!("{name}.{part}.ttl"));
    let entails = file("premisegraph").exists();
    let mut kb = Fixture::new();
    kb.state("premise", &read(&file(if entails { "premisegraph" } else { "graph" }))).unwrap();
    let consistent = kb.reasoner.contradictions().unwrap().is_empty();
    if !entails {
        return !consistent;
    }
    kb.write();
    // As a query, the conclusion's blank nodes stand for anything.
    let conclusion = read(&file("conclusiongraph")).iter().map(|triple| format!("{triple} .")).join("\n");
    consistent && answers(&kb, &format!("SELECT * {{ {conclusion} }}")) > 0
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_owl2rl_suite_passes_except_for_tautologies() {
    let mut surprises = Vec::new();
    let mut cases = 0;
    for folder in entries("rdf/owl2rl") {
        let name = folder.file_name().unwrap().to_str().unwrap();
        // The datatype cases reason about literals as subjects, which the closure never holds.
        if !folder.is_dir() || name.starts_with("rdfbased-dat-") {
            continue;
        }
        cases += 1;
        if passes(&folder, name) == TAUTOLOGIES.iter().any(|end| name.ends_with(end)) {
            surprises.push(name.to_owned());
        }
    }
    assert_eq!((cases, surprises), (117, Vec::new()));
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn public_ontologies_take_instance_data() {
    let cases = [
        ("schemaorg-current-https.ttl", "https://schema.org/", ":a a o:Recipe .", ":a a o:CreativeWork ."),
        ("dbpedia.ttl", "http://dbpedia.org/ontology/", ":a a o:GolfPlayer .", ":a a o:Person ."),
        ("gr.ttl", "http://purl.org/goodrelations/v1#", ":a o:offers :b .", ":b a o:Offering ."),
        ("foaf.ttl", "http://xmlns.com/foaf/0.1/", ":a o:mbox :m . :b o:mbox :m .", ":a owl:sameAs :b ."),
        ("prov.ttl", "http://www.w3.org/ns/prov#", ":a o:wasGeneratedBy :b .", ":b a o:Activity ."),
        ("skos.ttl", "http://www.w3.org/2004/02/skos/core#", ":a o:broader :b .", ":b o:narrower :a ."),
        (
            "pizza.owl",
            "https://raw.githubusercontent.com/owlcs/pizza-ontology/refs/heads/master/pizza.owl#",
            ":a a o:Margherita .",
            ":a a o:CheeseyPizza .",
        ),
    ];
    for (file, namespace, data, expected) in cases {
        let mut kb = Fixture::new();
        kb.state("ontology", &read(&corpus::path(&format!("rdf/ontologies/{file}")))).unwrap();
        let found = kb.reasoner.contradictions().unwrap();
        assert_eq!(found.iter().map(|it| kb.texts(&it.facts)).collect_vec(), [[""; 0]; 0], "{file}");
        kb.restart();
        kb.state("page", &turtle(&format!("PREFIX o: <{namespace}> {data}"))).unwrap();
        assert!(kb.holds(&format!("PREFIX o: <{namespace}> {expected}")), "{file}");
        assert_eq!(kb.reasoner.all_contradictions().unwrap(), [], "{file}");
        kb.state("ontology", &[]).unwrap();
        assert_eq!(kb.closure().len(), turtle(&format!("PREFIX o: <{namespace}> {data}")).len(), "{file}");
    }
}
