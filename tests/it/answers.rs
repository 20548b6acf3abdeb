//! Queries and exports.

use std::collections::BTreeSet;
use std::process::Stdio;

use oxigraph::io::{RdfFormat, RdfParser};

use crate::sandbox::{PROGRAM, Ran, Sandbox};

const FORMATS: [(&str, &str, &str); 6] = [
    ("turtle", "ttl", "turtle"),
    ("ntriples", "nt", "nt"),
    ("nquads", "nq", "nquads"),
    ("trig", "trig", "trig"),
    ("rdfxml", "rdf", "xml"),
    ("jsonld", "jsonld", "json-ld"),
];

fn awkward_store() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ontology(r#"ex:lat rdfs:domain ex:Place . <http://shop.test/id/Co.> ex:lat 48.123456789e0 ; ex:note "a \"b\"\n<c> & ü"@de-AT , 1.50 , "x"^^ex:own ."#);
    sandbox.write("page.html", "<a href='http://shop.test/find?tag[]=x|y&off=5%'>=1+1</a>");
    sandbox.mapping("ontology: o.ttl\nentities: {e: {id: 'Pâté 50%/{rdfs:label}', properties: {rdfs:label: a, rdfs:seeAlso: a @href}}}");
    sandbox.run("run m.yaml --input page.html").exits(0);
    sandbox
}

#[test]
fn every_export_format_loads_back_to_the_same_graph() {
    let sandbox = awkward_store();
    let graphs = FORMATS.map(|(format, extension, _)| {
        let text = sandbox.run(&format!("export --format {format}")).exits(0).out;
        let quads = RdfParser::from_format(RdfFormat::from_extension(extension).unwrap())
            .for_slice(&text)
            .map(Result::unwrap);
        quads
            .filter(|quad| quad.graph_name.is_default_graph())
            .map(|quad| quad.to_string())
            .collect::<BTreeSet<_>>()
    });
    assert_eq!(graphs[0].len(), 8);
    assert!(graphs.iter().all(|graph| *graph == graphs[0]), "{graphs:#?}");
}

#[test]
#[ignore = "needs Python with rdflib and pyoxigraph"]
fn other_tools_read_the_exports_and_the_store() {
    let script = "import sys, rdflib, rdflib.compare, pyoxigraph
def read(name):
    dataset = rdflib.Dataset()
    dataset.parse(name, format=name)
    return dataset.default_graph
graphs = [read(name) for name in sys.argv[1:]]
assert all(rdflib.compare.isomorphic(graphs[0], graph) for graph in graphs)
print(len(graphs[0]), len(list(pyoxigraph.Store.read_only('kb/generations/000001').query('SELECT * { ?s ?p ?o }'))))";
    let sandbox = awkward_store();
    for (format, _, name) in FORMATS {
        sandbox.write(name, sandbox.run(&format!("export --format {format}")).out);
    }
    let ran = Ran::from(
        sandbox
            .command("python3")
            .args(["-c", script])
            .args(FORMATS.map(|(.., name)| name))
            .output()
            .unwrap(),
    );
    assert_eq!(ran.exits(0).out, "8 8\n");
}

#[test]
fn the_three_parts_make_up_the_whole() {
    let sandbox = awkward_store();
    let parts = ["ontology", "asserted", "inferred"]
        .map(|part| sandbox.run(&format!("export --format ntriples --only {part}")).facts());
    assert_eq!(parts.each_ref().map(Vec::len), [1, 6, 1]);
    assert_eq!(parts.concat().into_iter().collect::<BTreeSet<_>>(), sandbox.facts().into_iter().collect());
}

#[test]
fn a_fact_on_two_pages_counts_once_and_each_page_has_its_provenance() {
    let sandbox = Sandbox::new();
    sandbox.write("a/list.html", "<p>7").write("a/detail.html", "<p>07");
    sandbox
        .mapping(
            "source: {start: a}\nentities: {e: {id: cup, properties: {ex:stock: {css: p, type: integer}}}}",
        )
        .run("run m.yaml")
        .exits(0)
        .says("1 added");
    assert_eq!(sandbox.rows("SELECT (COUNT(*) AS ?n) (SUM(?stock) AS ?sum) { [] ex:stock ?stock }"), ["1,7"]);
    let pages = "SELECT ?page { GRAPH ?g { [] ex:stock 7 } GRAPH ontoscrape:provenance {
        ?g prov:wasDerivedFrom ?page ; prov:generatedAtTime [] ; ontoscrape:contentHash [] ; prov:wasGeneratedBy/ontoscrape:mappingHash [] } } ORDER BY ?page";
    assert_eq!(sandbox.rows(pages), ["file://project/a/detail.html", "file://project/a/list.html"]);
    sandbox.run("run m.yaml").exits(0).says("nothing has changed");
    assert_eq!(sandbox.generation(), 1);
}

#[test]
fn a_query_comes_as_text_or_as_a_file_and_a_bad_one_is_a_mistake() {
    let sandbox = awkward_store();
    sandbox.write("q.rq", "ASK { [] a ex:Place }");
    for format in ["table", "csv", "tsv", "json", "xml"] {
        sandbox.run(&format!("query q.rq --format {format}")).exits(0).says("true");
    }
    sandbox.call(&["query", "CONSTRUCT WHERE { ?s a ex:Place }"]).exits(0).says("a ex:Place");
    sandbox.call(&["query", "SELECT ?s { ?s a }"]).exits(2);
    sandbox.call(&["query", "DELETE WHERE { ?s ?p ?o }"]).exits(2);
    sandbox.run("query absent.rq").exits(2).says("neither a file nor a query");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    for page in 0..8 {
        sandbox.write(&format!("a/{page}.csv"), format!("n\n{}", "a\n".repeat(20_000)));
    }
    sandbox.mapping("source: {start: a}\nentities: {e: {each: row, properties: {ex:n: {column: n}}}}");
    let mut child = sandbox
        .command(PROGRAM)
        .args(["extract", "m.yaml", "--format", "nquads"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).err, "");
}

#[test]
fn a_prefix_that_two_mappings_disagree_on_must_be_declared() {
    let sandbox = Sandbox::new();
    sandbox.write("p.html", "<h1>Cup</h1>");
    for name in ["a", "b"] {
        let rest = "source: {start: p.html}\nentities: {e: {id: e, properties: {my:name: h1}}}";
        let head = format!("base: http://{name}.test/\nprefixes: {{my: 'http://{name}.test/ns#'}}");
        sandbox
            .write(&format!("{name}.yaml"), format!("{head}\n{rest}"))
            .run(&format!("run {name}.yaml"))
            .exits(0);
    }
    sandbox.call(&["query", "SELECT ?s { ?s my:name ?o }"]).exits(2).says("different namespaces");
    assert_eq!(
        sandbox.rows("PREFIX my: <http://a.test/ns#> SELECT ?s { ?s my:name ?o }"),
        ["http://a.test/e"]
    );
}

#[test]
fn a_misspelt_term_gets_a_hint() {
    let sandbox = Sandbox::new();
    sandbox
        .ontology("ex:cup a ex:Product ; ex:title 'Cup' . ex:titles a owl:DatatypeProperty .")
        .run("load o.ttl")
        .exits(0);
    let asked = |pattern: &str| sandbox.call(&["query", &format!("SELECT * {{ {pattern} }}")]).exits(0);
    asked("?s ex:titel ?o.").says("no `ex:titel`; did you mean `ex:title`?");
    asked("?s a ex:product.").says("did you mean `ex:Product`?");
    assert_eq!(asked("?s a ex:Product ; ex:titles ?o ; ex:weight ?w").err, "");
}
