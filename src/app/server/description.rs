//! The SPARQL service description of the server, with a VoID description of its data.

use axum::http::{HeaderMap, header};
use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{BlankNode, Literal, NamedNode, NamedOrBlankNode, Term, Triple};

use super::negotiate::{Accept, GRAPHS};
use super::reply::{Parameters, Reply, header_text, tagged};
use super::{App, State};
use crate::app::service::{Snapshot, serialize};
use crate::rdf::index::Statistics;

const SD: &str = "http://www.w3.org/ns/sparql-service-description#";
const VOID: &str = "http://rdfs.org/ns/void#";
const FORMATS: [&str; 10] = [
    "SPARQL_Results_JSON",
    "SPARQL_Results_XML",
    "SPARQL_Results_CSV",
    "SPARQL_Results_TSV",
    "Turtle",
    "N-Triples",
    "JSON-LD",
    "RDF_XML",
    "N-Quads",
    "TriG",
];

pub async fn get(app: State, parameters: Parameters, headers: HeaderMap) -> Reply {
    respond(&app, &headers, &Accept::of(&headers, parameters.get("format")))
}

pub fn respond(app: &App, headers: &HeaderMap, accept: &Accept) -> Reply {
    let ((media_type, format), snapshot) = (accept.choose(GRAPHS)?, app.latest.get()?);
    let direct = || format!("http://{}/", header_text(headers, header::HOST));
    let root = app.options.public_url.as_ref().map_or_else(direct, ToString::to_string);
    let mut prefixes = snapshot.prefixes().clone();
    prefixes.insert("sd", SD);
    let statistics = snapshot.statistics()?;
    Ok(tagged(headers, media_type, serialize(&describe(&snapshot, statistics, &root), format, &prefixes)?))
}

fn describe(snapshot: &Snapshot, statistics: &Statistics, root: &str) -> Vec<Triple> {
    let iri = |namespace: &str, name: &str| NamedNode::new_unchecked(format!("{namespace}{name}"));
    let (sd, void, own) = (|name| iri(SD, name), |name| iri(VOID, name), |path| iri(root, path));
    let mut triples = Vec::new();
    let mut add = |subject: &NamedOrBlankNode, predicate: NamedNode, object: Term| {
        triples.push(Triple::new(subject.clone(), predicate, object));
    };
    let [service, dataset, graph] = ["sparql#service", "sparql#dataset", ".well-known/void#facts"]
        .map(|path| NamedOrBlankNode::from(own(path)));
    add(&service, rdf::TYPE.into(), sd("Service").into());
    add(&service, sd("endpoint"), own("sparql").into());
    add(&service, sd("supportedLanguage"), sd("SPARQL11Query").into());
    for format in FORMATS {
        add(&service, sd("resultFormat"), iri("http://www.w3.org/ns/formats/", format).into());
    }
    add(&service, sd("defaultDataset"), dataset.clone().into());
    add(&dataset, rdf::TYPE.into(), sd("Dataset").into());
    add(&dataset, sd("defaultGraph"), graph.clone().into());

    let manifest = snapshot.generation.manifest();
    add(&graph, rdf::TYPE.into(), sd("Graph").into());
    add(&graph, rdf::TYPE.into(), void("Dataset").into());
    add(&graph, void("sparqlEndpoint"), own("sparql").into());
    add(&graph, void("dataDump"), own("dump?format=ntriples").into());
    add(&graph, void("uriLookupEndpoint"), own("resource?iri=").into());
    add(&graph, void("triples"), Literal::from(manifest.facts).into());
    let modified = Literal::new_typed_literal(manifest.created.to_string(), xsd::DATE_TIME);
    add(&graph, iri("http://purl.org/dc/terms/", "modified"), modified.into());
    snapshot.bases().for_each(|base| add(&graph, void("uriSpace"), Literal::from(base).into()));

    let classes = statistics.classes().map(|count| (["classPartition", "class", "entities"], count));
    let properties =
        statistics.predicates().map(|count| (["propertyPartition", "property", "triples"], count));
    for (number, ([partition, of, size], (term, count))) in classes.chain(properties).enumerate() {
        let part = NamedOrBlankNode::from(BlankNode::new_unchecked(format!("part{number}")));
        add(&graph, void(partition), part.clone().into());
        add(&part, void(of), iri(term, "").into());
        add(&part, void(size), Literal::from(count).into());
    }
    triples
}
