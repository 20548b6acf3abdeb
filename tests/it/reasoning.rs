//! Inference, contradictions and their reasons, through the commands.

use crate::sandbox::{Sandbox, TURTLE};

const PETS: &str = "ex:Cat rdfs:subClassOf ex:Pet ; owl:disjointWith ex:Dog . ex:owns rdfs:range ex:Pet ; owl:inverseOf ex:ownedBy .
    ex:age a owl:FunctionalProperty, owl:DatatypeProperty ; rdfs:range xsd:integer . ex:chip a owl:InverseFunctionalProperty .";

fn pets() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ontology(PETS).run("load o.ttl").exits(0);
    sandbox
}

fn load(sandbox: &Sandbox, name: &str, data: &str) -> crate::sandbox::Ran {
    sandbox.write(name, format!("{TURTLE}{data}")).run(&format!("load {name}"))
}

#[test]
fn inferences_come_and_go_with_their_files() {
    let sandbox = pets();
    let axioms = sandbox.facts();
    load(&sandbox, "a.ttl", "ex:ann ex:owns ex:tom . ex:tom ex:chip 7 . ex:felix ex:chip 7 ; ex:age 3 .")
        .exits(0);
    assert_eq!(
        sandbox.rows("SELECT ?pet ?age { ?pet a ex:Pet ; ex:ownedBy ex:ann ; ex:age ?age } ORDER BY ?pet"),
        ["felix,3", "tom,3"]
    );
    load(&sandbox, "a.ttl", "ex:ann ex:owns ex:tom . ex:felix ex:chip 7 ; ex:age 3 .").exits(0);
    assert_eq!(sandbox.rows("SELECT ?pet { ?pet a ex:Pet }"), ["tom"]);
    sandbox.run("load a.ttl o.ttl").exits(0).says("nothing has changed");
    sandbox.run("unload a.ttl").exits(0);
    assert_eq!(sandbox.facts(), axioms);
}

#[test]
fn a_load_that_contradicts_is_refused_whole_with_both_sources() {
    let sandbox = pets();
    load(&sandbox, "a.ttl", "ex:tom a ex:Cat ; ex:age 3 .").exits(0);
    let before = sandbox.facts();
    load(&sandbox, "b.ttl", "ex:rex a ex:Dog . ex:tom ex:age 4 .")
        .exits(1)
        .says("functional")
        .says("project/a.ttl")
        .says("project/b.ttl");
    load(&sandbox, "c.ttl", "ex:tom a ex:Dog .").exits(1).says("disjoint");
    load(&sandbox, "c.ttl", "ex:rex ex:age 'old' .").exits(1);
    load(&sandbox, "c.ttl", "ex:rex ex:legs '-5'^^xsd:positiveInteger .").exits(1).says("ill-typed");
    load(&sandbox, "c.ttl", "ex:rex ex:legs").exits(1).says("c.ttl").says("line 3");
    assert_eq!(sandbox.facts(), before);
    sandbox.run("verify").exits(0);
    sandbox.run("load b.ttl --accept").exits(0);
    sandbox.run("verify").exits(3).says("project/a.ttl").says("project/b.ttl");
    assert!(!sandbox.facts().iter().any(|fact| fact.contains("sameAs")));
}

#[test]
fn every_page_in_a_contradiction_is_held_and_the_others_go_ahead() {
    let sandbox = Sandbox::new();
    sandbox.ontology(PETS).mapping("ontology: o.ttl\nsource: {start: a}\nentities: {pet: {id: '{name}', fields: {name: b}, properties: {ex:age: i}}}");
    let pages = |ages: [u8; 3]| {
        for (page, (name, age)) in ["tom", "tom", "rex"].iter().zip(ages).enumerate() {
            sandbox.write(&format!("a/{page}.html"), format!("<b>{name}</b><i>{age}</i>"));
        }
        let held = sandbox.run("run m.yaml --json").json()["held"].as_array().unwrap().len();
        (held, sandbox.rows("SELECT ?pet ?age { ?pet ex:age ?age } ORDER BY ?pet").join(" "))
    };
    assert_eq!(pages([3, 4, 1]), (2, "rex,1".to_owned()));
    assert_eq!(pages([3, 3, 1]), (0, "rex,1 tom,3".to_owned()));
    assert_eq!(pages([3, 4, 2]), (1, "rex,2 tom,3".to_owned()));
    assert_eq!(pages([5, 4, 2]), (2, "rex,2 tom,3".to_owned()));
    sandbox.run("status").says("held: file://project/a/0.html: it would bring a contradiction");
    assert_eq!(pages([4, 4, 2]), (0, "rex,2 tom,4".to_owned()));
}

#[test]
fn an_ontology_that_contradicts_itself_stops_a_run() {
    let sandbox = Sandbox::new();
    sandbox.ontology(&format!("{PETS} ex:tom a ex:Cat, ex:Dog .")).write("a.html", "<i>3</i>");
    sandbox
        .mapping("ontology: o.ttl\nentities: {pet: {properties: {ex:age: i}}}")
        .run("run m.yaml --input a.html")
        .exits(1)
        .says("contradicts itself");
}

#[test]
fn verify_names_the_golfer_who_has_no_score() {
    let sandbox = Sandbox::with_examples();
    sandbox.write(
        "examples/pages/pga-2002.html",
        sandbox.read("examples/pages/pga-2002.html").replace("279", ""),
    );
    sandbox.run("run mappings/golf.yaml").exits(0);
    sandbox.run("verify").exits(3).says("each golf:Golfer has a golf:score, and golfer:tiger-woods has none");
}

#[test]
fn why_leads_from_an_inference_down_to_the_element_and_the_mapping_line() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/golf.yaml").exits(0);
    let statement =
        &sandbox.run("why golfer:tiger-woods golf:score 279 --json").exits(0).json()["stated_by"][0];
    assert_eq!((&statement["raw"], &statement["line"]), (&"279".into(), &15.into()));
    assert!(statement["element"].as_str().unwrap().contains("td") && statement["fetched"].is_string());
    sandbox
        .run("why golfer:tiger-woods a golf:Person")
        .exits(0)
        .says("golf:Golfer rdfs:subClassOf golf:Person")
        .says("mappings/golf.yaml:10");
    sandbox.run("why golfer:tiger-woods golf:score 1").exits(1);
    sandbox
        .write("examples/pages/pga-2002.html", "<p>gone")
        .run("why golfer:tiger-woods golf:score 279")
        .exits(0)
        .says("has changed");
}

#[test]
fn rules_load_like_an_ontology() {
    let sandbox = pets();
    load(&sandbox, "a.ttl", "ex:tom ex:age 12 . ex:kit ex:age 1 .").exits(0);
    sandbox.write("r.rq", "PREFIX ex: <http://shop.test/ns#>\nCONSTRUCT { ?x a ex:Cat } WHERE { ?x ex:age ?age FILTER(?age > 10) }").run("load r.rq").exits(0);
    load(&sandbox, "b.ttl", "ex:old ex:age 20 .").exits(0);
    assert_eq!(sandbox.rows("SELECT ?x { ?x a ex:Pet } ORDER BY ?x"), ["old", "tom"]);
    sandbox.run("unload r.rq").exits(0);
    assert!(sandbox.rows("SELECT ?x { ?x a ex:Pet }").is_empty());
    sandbox
        .write("r.rq", "CONSTRUCT { ?x <urn:n> ?m } WHERE { ?x <urn:n> ?n BIND(?n + 1 AS ?m) }")
        .run("load r.rq")
        .exits(1)
        .says("for ever");
}

#[test]
fn imports_are_found_among_neighbours_and_a_missing_one_is_reported() {
    let sandbox = Sandbox::new();
    sandbox
        .ontology(&format!("<http://shop.test/pets> a owl:Ontology . {PETS}"))
        .write("near.ttl", "<#a> <#b> <c> .");
    load(
        &sandbox,
        "a.ttl",
        "<> owl:imports <http://shop.test/pets#>, <near.ttl>, <http://shop.test/absent> . ex:tom a ex:Cat .",
    )
    .exits(0)
    .says("imports <http://shop.test/absent>");
    assert_eq!(
        sandbox.rows("SELECT ?x ?c { ?x a ex:Pet . <file://project/near.ttl#a> ?b ?c }"),
        ["tom,file://project/c"]
    );
    sandbox
        .write(
            "late.ttl",
            format!("{TURTLE}<http://shop.test/absent> a owl:Ontology . ex:Pet rdfs:subClassOf ex:Animal ."),
        )
        .run("load a.ttl")
        .exits(0);
    assert_eq!(sandbox.rows("SELECT ?x { ?x a ex:Animal }"), ["tom"]);
    sandbox.run("unload a.ttl").exits(0);
    assert!(sandbox.facts().is_empty());
}

#[test]
fn axioms_outside_the_profile_are_listed_once() {
    let sandbox = Sandbox::new();
    sandbox
        .ontology("ex:Pet rdfs:subClassOf [ owl:unionOf (ex:Cat ex:Dog) ] .")
        .run("load o.ttl")
        .exits(0)
        .says("outside OWL 2 RL");
    assert!(!sandbox.run("load o.ttl").err.contains("outside"));
}
