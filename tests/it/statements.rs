//! Statements about mappings, linkages and models, and the stars that they earn.

use serde_json::json;

use crate::sandbox::{HEAD, Sandbox};
use crate::server::{Answer, Server, TOKEN};
use crate::site::{self, Site, list, product};

const RESULTS: &str = "SELECT (STRAFTER(STR(?metric), 'ontoscrape:') AS ?name) ?value ?trained {
    [] ontoscrape:result [ dqv:isMeasurementOf ?metric ; dqv:value ?value ; ontoscrape:onTrainingData ?trained ]
} ORDER BY ?trained ?name";

/// `shop.yaml`, learned from two pages, and `test.yaml`, in which one of four values is not what it reads.
fn learned() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, price) in [("Fig", 3), ("Plum", 4), ("Pear", 5), ("Lime", 6)] {
        sandbox.write(&format!("{name}.html"), product(name, price));
    }
    for (file, records) in
        [("train.yaml", [("Fig", 3), ("Plum", 4)]), ("test.yaml", [("Pear", 5), ("Lime", 7)])]
    {
        let pages = records.map(|(name, price)| json!({"page": format!("{name}.html"), "records": [{"ex:name": name, "ex:price": format!("£{price}")}]}));
        sandbox.write(file, format!("{HEAD}pages: {}", json!(pages)));
    }
    sandbox.run("learn train.yaml --output shop.yaml --record").exits(0);
    sandbox
}

fn stars(sandbox: &Sandbox) -> u64 {
    sandbox.run("status --json").exits(0).json()["mappings"][0]["stars"]["count"].as_u64().unwrap()
}

#[test]
fn a_figure_on_the_training_examples_says_so() {
    let sandbox = learned();
    let generation = sandbox.generation();
    sandbox
        .run("check shop.yaml --examples train.yaml --record")
        .exits(0)
        .says("that the mapping was made from");
    assert_eq!(sandbox.generation(), generation);
    sandbox
        .run("suggest Pear.html --library shop.yaml")
        .exits(0)
        .says("reliability 1.00")
        .says("which it was made from");

    sandbox.run("check shop.yaml --examples test.yaml --record").exits(3).says("F1: 0.750\n");
    assert_eq!(
        sandbox.rows(RESULTS),
        [
            "f1,0.75,false",
            "precision,0.75,false",
            "recall,0.75,false",
            "f1,1,true",
            "precision,1,true",
            "recall,1,true"
        ]
    );
    sandbox.run("run shop.yaml").exits(0);
    sandbox.run("pack b").exits(0);
    sandbox.run("suggest Pear.html --library b --store none").exits(0).says("reliability 0.75");
}

#[test]
fn stars_follow_the_statements_about_this_version_of_the_mapping() {
    let sandbox = learned();
    sandbox.run("run shop.yaml").exits(0);
    assert_eq!(stars(&sandbox), 7);
    sandbox.run("check shop.yaml --examples test.yaml --record").exits(3);
    assert_eq!(stars(&sandbox), 8);
    let served = Server::start(&sandbox, "serve").get("-/status", &[]).json();
    assert_eq!(served["sources"][0]["stars"], json!({"count": 10, "next": null}));

    sandbox.write("shop.yaml", sandbox.read("shop.yaml") + "locale: en-GB\n").run("run shop.yaml").exits(0);
    assert!(!sandbox.run("status").exits(0).out.contains("stars"));
    assert_eq!(stars(&sandbox), 5);
    sandbox.run("status --json").says("\"next\": \"a score for this version of the mapping");
    sandbox.run("unload urn:ontoscrape:statements").exits(0);
    assert!(sandbox.facts().iter().all(|fact| !fact.contains("urn:ontoscrape")));
}

#[test]
fn examples_that_a_mapping_cannot_be_measured_by_are_refused() {
    let sandbox = learned();
    for (entity, complaint) in [
        ("{ex:title: h1}", "none of them is"),
        ("{ex:name: h1, ex:offer: {properties: {ex:price: .price}}}", "`ex:price` is in a nested entity"),
    ] {
        sandbox.mapping(&format!("entities: {{thing: {{properties: {entity}}}}}"));
        sandbox.run("check m.yaml --examples test.yaml").exits(2).says(complaint);
    }
}

#[test]
fn a_repair_is_recorded_for_the_mended_mapping() {
    let sandbox = learned();
    sandbox.run("run shop.yaml").exits(0);
    for (name, price) in [("Fig", 3), ("Plum", 4)] {
        sandbox
            .write(&format!("{name}.html"), format!("<div><h2>{name}</h2><b class=cost>£{price}</b></div>"));
    }
    sandbox.run("run shop.yaml").exits(3);
    sandbox.run("repair shop.yaml --write --record").exits(0);
    sandbox.run("run shop.yaml").exits(0);
    sandbox.run("suggest Fig.html").exits(0).says("fittedShare 1.00 on 2 held pages, which it was made from");
}

#[test]
fn the_ontology_defines_every_term_and_agrees_with_its_use() {
    let sandbox = Sandbox::with_examples();
    for line in [
        "run mappings/movies-rentals.yaml mappings/movies-catalogue.yaml mappings/movies-ratings.yaml",
        "link linkages/movies.yaml --record",
        "recommend evaluate queries/movies/shop.rq --model linear --record",
        "recommend for 1 queries/movies/shop.rq --model linear --save",
        "load ontologies/statements.ttl",
        "verify",
    ] {
        sandbox.run(line).exits(0);
    }
    assert_eq!(sandbox.rows(RESULTS).len(), 7);
    let undefined = "SELECT DISTINCT ?term { { ?s ?term ?o } UNION { ?s a|dqv:isMeasurementOf ?term }
        FILTER(STRSTARTS(STR(?term), 'urn:ontoscrape:') && NOT EXISTS { ?term rdfs:comment|rdfs:domain [] }) }";
    assert_eq!(sandbox.rows(undefined), [""; 0]);
}

#[test]
fn the_server_reads_a_pasted_page_and_with_the_token_an_address() {
    let site = Site::new();
    site.page("/list", &list(&["fig"])).page("/fig", &product("Fig", 3)).page("/plum", &product("Plum", 4));
    let sandbox = site::shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    let server = Server::start(&sandbox, "serve");
    let post = |path: &str, token: &str, body: &str| {
        Answer::from(
            server
                .request("POST", path, &[("authorization", &format!("Bearer {token}"))])
                .body(body.to_owned()),
        )
    };
    assert!(!site.requests().is_empty());
    let plum = site.url("/plum");
    let pasted = post(&format!("extract?format=ntriples&url={plum}"), "", &product("Śliwka", 5)).is(200);
    assert_eq!(
        pasted.says("/id/plum> <http://shop.test/ns#name> \"Śliwka\"").header("ontoscrape-mapping"),
        "m"
    );
    post("extract", "", "<table><tr><td>Other").is(422).says("nothing fits");
    post(&format!("extract/url?url={plum}"), "wrong", "").is(401);
    assert!(site.requests().is_empty());

    post(&format!("extract/url?url={plum}"), TOKEN, "").is(200).says("\"Plum\"");
    post(&format!("extract/url?url={}", site.url("/gone")), TOKEN, "").is(422).says("no such page");
    post("extract/url?url=m.yaml", TOKEN, "").is(400);
    assert_eq!(sandbox.generation(), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn the_web_page_offers_a_pasted_pages_facts() {
    let sandbox = learned();
    sandbox.run("run shop.yaml").exits(0);
    let server = Server::start(&sandbox, "serve");
    let mut tab = crate::browser::Tab::open(&format!("{}#/extract", server.url));
    tab.until("document.querySelector('textarea') && !document.querySelector('textarea').focus()");
    tab.write(&product("Quince", 2));
    tab.click("button", "Extract");
    tab.sees("pre", "Quince");
    tab.sees("a[download='facts.ttl']", "Download");
    assert_eq!(json!(tab.errors()), json!([]));
}
