//! The W3C's Microdata to RDF and RDFa suites, and real recipe pages.

use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::graph::CanonicalizationAlgorithm;
use oxigraph::model::{BlankNode, Graph, Literal, NamedNode, NamedOrBlankNode, Term, Triple};

use super::{MINTED, PAGE, ranges, translate};
use crate::base::schema_org::{RANGES, SCHEMA};
use crate::base::{corpus, html, iri, value};
use crate::extract::mapping::Syntax;

const SUITE: &str = "http://w3c.github.io/microdata-rdf/tests/";

const REGISTRY: &str = "needs the suite's own registry of made-up vocabularies";
const SLASH: &str = "a link to a bare host gets its final slash, as in a browser";
const URL_TEXT: &str = "a schema:url that is written as text becomes an IRI";
const KNOWN_FAILURES: [(&str, &str); 7] = [
    ("0073", REGISTRY),
    ("0074", REGISTRY),
    ("0085", "an itemref cycle gives a cyclic graph instead of an error"),
    ("sdo_eg_md_1", SLASH),
    ("sdo_eg_md_13", URL_TEXT),
    ("sdo_eg_md_25", URL_TEXT),
    ("sdo_eg_md_3", SLASH),
];

const RDFA_SUITE: &str = "http://rdfa.info/test-suite/test-cases/rdfa1.1/html5/";
const BASE: &str =
    "what a page says of itself is about its own address, since many pages can share one <base>";
const ILL_TYPED: &str = "an ill-typed literal is refused";
const RDFA_FAILURES: [(&str, &str); 12] = [
    ("0073", BASE),
    ("0074", BASE),
    ("0075", BASE),
    ("0117", BASE),
    ("0197", BASE),
    ("0254", BASE),
    ("0255", BASE),
    ("0257", "empty text is dropped"),
    ("0279", ILL_TYPED),
    ("0283", "the space around a date is dropped, so that it is typed"),
    ("0284", ILL_TYPED),
    ("0296", "a link's letters outside ASCII are percent-encoded, as in a browser"),
];

/// The pages in a folder of the corpus, with their names.
fn pages(folder: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let files = fs::read_dir(corpus::path(folder)).unwrap();
    let paths = files.map(|file| file.unwrap().path()).sorted();
    paths.filter_map(|path| Some((path.file_name()?.to_str()?.strip_suffix(".html")?.to_owned(), path)))
}

/// The graph with minted ids blank again, and literals in the form that is stored.
fn comparable(triples: impl Iterator<Item = Triple>) -> Graph {
    let term = |term: Term| match term {
        Term::NamedNode(node) if node.as_str().starts_with(MINTED) => {
            BlankNode::new_unchecked(iri::local_name(node.as_str())).into()
        }
        Term::Literal(literal) => {
            let text = html::tidy(literal.value());
            Term::from(match literal.language() {
                Some(tag) => Literal::new_language_tagged_literal_unchecked(text, tag),
                None => value::canonical(Literal::new_typed_literal(text, literal.datatype())),
            })
        }
        other => other,
    };
    let mut graph = Graph::from_iter(triples.map(|triple| {
        let subject = NamedOrBlankNode::try_from(term(triple.subject.into())).unwrap();
        Triple::new(subject, triple.predicate, term(triple.object))
    }));
    graph.canonicalize(CanonicalizationAlgorithm::Unstable);
    graph
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_microdata_suite_passes() {
    assert_eq!(failures("rdf/microdata", SUITE, Syntax::Microdata), KNOWN_FAILURES.map(|(name, _)| name));
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_rdfa_suite_passes() {
    assert_eq!(failures("rdf/rdfa", RDFA_SUITE, Syntax::Rdfa), RDFA_FAILURES.map(|(name, _)| name));
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_datatypes_of_properties_are_those_of_schema_org() {
    let turtle = fs::read(corpus::path("rdf/ontologies/schemaorg-current-https.ttl")).unwrap();
    let ontology: Graph = RdfParser::from_format(RdfFormat::Turtle)
        .for_slice(&turtle)
        .map(|it| Triple::from(it.unwrap()))
        .collect();
    let term = |name: &str| NamedNode::new_unchecked(format!("{SCHEMA}{name}"));
    let classes = ["Number", "Number Integer", "Date DateTime", "Time", "Duration", "Boolean"];
    for ((properties, _), classes) in RANGES.into_iter().zip(classes) {
        for property in properties.split(' ') {
            let is_range =
                |class| ontology.contains(&Triple::new(term(property), term("rangeIncludes"), term(class)));
            assert!(classes.split(' ').any(is_range), "{property}");
        }
    }
}

/// The names of the cases of a suite that do not give their expected graph.
fn failures(folder: &str, suite: &str, syntax: Syntax) -> Vec<String> {
    let (mut passed, mut failed) = (0, Vec::new());
    for (name, path) in pages(folder).filter(|(name, _)| name != "index") {
        let address = format!("{suite}{name}.html");
        let markup = fs::read_to_string(&path).unwrap();
        let (found, ..) = translate(&markup, &address, &[syntax], true, &[]);
        // A case with no result must give no graph.
        let turtle = fs::read(path.with_extension("ttl")).unwrap_or_default();
        let parser = RdfParser::from_format(RdfFormat::Turtle).with_base_iri(&address).unwrap();
        let mut expected = parser.for_slice(&turtle).map(|quad| Triple::from(quad.unwrap())).collect_vec();
        // That a page uses a vocabulary says nothing about its subject.
        expected.retain(|triple| !triple.predicate.as_str().ends_with("rdfa#usesVocabulary"));
        ranges::apply(&mut expected, None);
        let (found, expected) = (comparable(found.into_iter()), comparable(expected.into_iter()));
        if found == expected {
            passed += 1;
        } else {
            let only = |one: &Graph, other: &Graph| {
                one.iter().filter(|it| !other.contains(*it)).take(3).join("\n  ")
            };
            println!(
                "{name} gives\n  {}\nin place of\n  {}",
                only(&found, &expected),
                only(&expected, &found)
            );
            failed.push(name);
        }
    }
    println!("{passed} cases pass");
    failed
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn recipe_pages_state_their_ingredients_the_same_way_twice() {
    let mut with_ingredients = 0;
    for (name, path) in pages("pages/recipes") {
        let markup = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        let run = || translate(&markup, PAGE, &Syntax::ALL, false, &[]);
        let (triples, problems, _) = run();
        assert!(triples == run().0, "{name}");
        let is_ingredient = |triple: &Triple| {
            matches!(
                triple.predicate.as_str(),
                "http://schema.org/recipeIngredient" | "http://schema.org/ingredients"
            )
        };
        with_ingredients += usize::from(triples.iter().any(is_ingredient));
        assert!(problems.iter().all(|problem| problem.contains("not fetched")), "{name}: {problems:?}");
    }
    assert_eq!(with_ingredients, 89);
}
