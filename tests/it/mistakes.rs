//! A mapping's mistakes are all found before any fetch, each with its line.

use crate::sandbox::Sandbox;
use crate::site::Site;

const ONTOLOGY: &str = "ex:Book a owl:Class ; owl:disjointWith ex:Person . ex:Person a owl:Class .
    ex:title a owl:DatatypeProperty . ex:price rdfs:range xsd:decimal . ex:author a owl:ObjectProperty ; rdfs:range ex:Person .
    ex:born rdfs:domain ex:Person ; rdfs:range [ owl:unionOf (xsd:date xsd:gYear) ] .";

#[test]
fn each_kind_of_mistake_is_named_with_its_line() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    sandbox.ontology(ONTOLOGY);
    for (line, message) in [
        ("ex:titel: h1", "did you mean `ex:title`?"),
        ("xe:title: h1", "unknown prefix `xe:`"),
        ("ex:Book: h1", "is a class"),
        ("rdfs:label: h2", "is repeated"),
        ("ex:title:", "has no value"),
        ("ex:title: #price", "needs quotes"),
        ("ex:title: div #price", "'div #price'"),
        ("ex:title: @id", "'@id'"),
        ("ex:title: > td", "'> td'"),
        ("ex:title: {template: {name}}", "needs quotes"),
        ("ex:title: [itemprop=name]", "'[itemprop=name]'"),
        ("ex:title: //h1", "not XPath"),
        ("ex:title: 'p:is(:nonsense)'", "invalid selector"),
        ("ex:title: {colum: Name}", "did you mean `column`?"),
        ("ex:title: {css: h1, regex: '('}", "invalid regex"),
        ("ex:title: {css: h1, then: lowr}", "did you mean `lower`?"),
        ("ex:title: {css: h1, then: {replace: [a, $1x]}}", "no group `1x`"),
        ("ex:title: {css: h1, lang: en, type: string}", "`lang` cannot be combined with `type`"),
        ("ex:title: {css: h1, value: x}", "cannot be combined with"),
        ("ex:title: {field: nme}", "unknown field `nme`"),
        ("ex:title: {template: '{ex:title}'}", "depends on itself"),
        ("ex:title: {compute: 'RAND()'}", "every run"),
        ("ex:title: {json: '$..['}", "invalid JSONPath"),
        ("ex:title: {a: ex:Person}", "takes a literal"),
        ("ex:price: {css: p, type: date}", "takes xsd:decimal"),
        ("ex:price: {css: p, locale: xx-nonsense}", "xx-nonsense"),
        ("ex:price: {value: cheap}", "is not a valid decimal"),
        ("ex:author: {css: p, type: string}", "is an object property, but is given a literal"),
        ("ex:author: {a: ex:Book, id: x}", "the range of `ex:author`"),
        ("ex:born: {css: p, type: date}", "disjoint with `ex:Book`"),
        ("ex:born: p", "say which with `type`"),
    ] {
        let start = site.url("/");
        sandbox.mapping(&format!("ontology: o.ttl\nsource: {{start: '{start}'}}\nentities:\n  book:\n    a: ex:Book\n    properties:\n      rdfs:label: h1\n      {line}\n"));
        sandbox.run("run m.yaml").exits(2).says(message).says("m.yaml:10:");
    }
    assert!(site.requests().is_empty() && !sandbox.path("kb").exists());
}

#[test]
fn all_mistakes_show_at_once() {
    let sandbox = Sandbox::new();
    sandbox.ontology(ONTOLOGY).mapping("ontology: o.ttl\nsorce: {}\nentities:\n  e:\n    a: ex:Bok\n    id: '{name}'\n    properties:\n      ex:title: 'a['");
    let mistakes = sandbox.run("run m.yaml --json").exits(2).json();
    assert_eq!(
        mistakes["mistakes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|mistake| mistake["line"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [4, 7, 8, 10]
    );
}

#[test]
fn yaml_that_is_no_mapping_is_refused() {
    let sandbox = Sandbox::new();
    for yaml in ["", "just text", "a: &a [*a]"] {
        sandbox.write("m.yaml", yaml).run("run m.yaml").exits(2);
    }
}

#[test]
fn a_mapping_that_matches_nothing_fails_and_a_field_that_matches_nothing_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("page.html", "<h1>Cup</h1>")
        .mapping("entities: {e: {each: .absent, a: ex:E, properties: {ex:name: h1}}}");
    sandbox.run("run m.yaml --input page.html").exits(1).says("found no record");
    sandbox.run("extract m.yaml page.html").exits(1);
    sandbox.run("status").exits(1).says("no knowledge base");
    sandbox.mapping("entities: {e: {properties: {ex:name: h1, ex:price: .prise}}}");
    sandbox.run("run m.yaml --input page.html").exits(0).says("`ex:price` (line 3) has a value in no record");
}

#[test]
fn the_published_schema_is_current() {
    assert_eq!(
        Sandbox::new().run("schema").exits(0).out,
        std::fs::read_to_string("docs/mapping.schema.json").unwrap()
    );
}
