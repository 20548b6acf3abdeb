//! The shipped mappings and the commands on public data, against its own answers.

use std::fs;

use itertools::Itertools;
use serde_json::Value as Json;

use crate::sandbox::Sandbox;
use crate::site::{Reply, Site};

pub fn corpus(relative: &str) -> String {
    format!("{}/{relative}", std::env::var("ONTOSCRAPE_CORPUS").expect("set ONTOSCRAPE_CORPUS to the corpus"))
}

pub fn answers(relative: &str) -> Json {
    serde_json::from_slice(&fs::read(corpus(relative)).unwrap()).unwrap()
}

pub fn words(text: &Json) -> String {
    text.as_str().unwrap().split_whitespace().join(" ")
}

/// The sorted rows of an answer.
pub fn select(sandbox: &Sandbox, query: &str) -> Vec<Vec<String>> {
    let answer = sandbox.call(&["query", query, "--json"]).exits(0).json();
    let row = |row: &Json| {
        answer["head"]["vars"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| row[name.as_str().unwrap()]["value"].as_str().unwrap_or_default().to_owned())
            .collect()
    };
    answer["results"]["bindings"].as_array().unwrap().iter().map(row).sorted().collect()
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_books_equal_their_answers() {
    let sandbox = Sandbox::with_examples();
    sandbox.call(&["run", "mappings/books.yaml", "--input", &corpus("pages/books/pages")]).exits(0);
    let truth = answers("pages/books/truth.json");
    let expected =
        truth.as_object().unwrap().values().flat_map(|page| page.as_array().unwrap()).map(|book| {
            let price: f64 = words(&book["Price"]).trim_start_matches('£').parse().unwrap();
            vec![
                words(&book["Title"]),
                price.to_string(),
                words(&book["Rate"]),
                (words(&book["Availability"]) == "In stock").to_string(),
            ]
        });
    let found = select(
        &sandbox,
        "SELECT ?t ?p ?s ?i { [] a shop:Product ; shop:title ?t ; shop:price ?p ; shop:stars ?s ; shop:inStock ?i FILTER(DATATYPE(?p) = xsd:decimal) }",
    );
    assert_eq!(found.len(), 980);
    assert_eq!(found, expected.sorted().collect_vec());
    assert_eq!(sandbox.rows("queries/books/bargains.rq").len(), 10);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn the_quotes_equal_their_answers() {
    let sandbox = Sandbox::with_examples();
    sandbox.call(&["run", "mappings/quotes.yaml", "--input", &corpus("pages/quotes/pages")]).exits(0);
    let truth = answers("pages/quotes/quotes.json");
    let expected = truth.as_array().unwrap().iter().flat_map(|quote| {
        let tags = quote["tags"].as_array().unwrap().iter().map(words).pad_using(1, |_| String::new());
        tags.map(|tag| vec![words(&quote["text"]), words(&quote["author"]), tag])
    });
    assert_eq!(
        select(
            &sandbox,
            "SELECT ?t ?n ?tag { [] quote:name ?n ; quote:said ?q . ?q quote:text ?t OPTIONAL { ?q quote:tag ?tag } }"
        ),
        expected.sorted().collect_vec()
    );
    assert_eq!(select(&sandbox, "SELECT ?q { ?q a quote:Quotation }").len(), 100);
    assert_eq!(sandbox.rows("queries/quotes/authors.rq")[0], "Albert Einstein,10");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn larry_nelson_won_in_1981() {
    let sandbox = Sandbox::with_examples();
    sandbox
        .call(&["run", "mappings/pga.yaml", "--input", &corpus("pages/wikitables/203-555/page.html")])
        .exits(0);
    assert_eq!(sandbox.rows("queries/pga/winners.rq"), ["1981,Larry Nelson,273,-7"]);
    assert_eq!(
        sandbox
            .rows("SELECT ?s { [] pga:place 1 ; pga:round [ pga:number ?n ; pga:strokes ?s ] } ORDER BY ?n"),
        ["70", "66", "66", "71"]
    );
}

#[test]
#[ignore = "needs Debian's postgresql-doc-15"]
fn the_postgresql_manual_gives_each_parameter_with_its_type() {
    const MANUAL: &str = "/usr/share/doc/postgresql-doc-15/html";
    let (site, sandbox) = (Site::new(), Sandbox::with_examples());
    site.handle("*", |request| {
        fs::read(format!("{MANUAL}{}", request.path)).map_or(Reply::status(404), Reply::html)
    });
    sandbox.call(&["run", "mappings/postgres.yaml", "--input", &site.url("/index.html")]).exits(0);

    // The same list, found in the files' text with no HTML parser.
    let term = regex::Regex::new(r#"(?s)<dt id="GUC-.*?</dt>"#).unwrap();
    let code = |term: &str, class: &str| {
        term.split(&format!("<code class=\"{class}\">"))
            .nth(1)
            .map_or("", |rest| rest.split('<').next().unwrap())
            .to_owned()
    };
    let pages = glob::glob(&format!("{MANUAL}/*.html"))
        .unwrap()
        .map(|path| fs::read_to_string(path.unwrap()).unwrap())
        .collect_vec();
    let expected = pages
        .iter()
        .flat_map(|page| term.find_iter(page))
        .map(|term| vec![code(term.as_str(), "varname"), code(term.as_str(), "type")])
        .sorted()
        .collect_vec();
    assert!(expected.len() > 350 && site.requests().len() > 1000);
    assert_eq!(select(&sandbox, "queries/postgres/parameters.rq"), expected);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn pages_in_other_encodings_show_their_snippets() {
    let sandbox = Sandbox::new();
    sandbox.mapping("entities: {e: {fields: {text: body}, a: ex:Page}}");
    let mut garbled = Vec::new();
    for (file, truth) in answers("pages/encodings/truth.json").as_object().unwrap() {
        let ran = sandbox.call(&[
            "extract",
            "m.yaml",
            &corpus(&format!("pages/encodings/pages/{file}")),
            "--format",
            "records",
        ]);
        let squeezed = |text: &Json| words(text).replace([' ', '\u{ad}'], "");
        let text = squeezed(&ran.json()["fields"]["text"][0]);
        for snippet in
            truth["with"].as_array().unwrap().iter().filter(|snippet| !text.contains(&squeezed(snippet)))
        {
            // Only a page that names the wrong encoding may miss one, and it must be reported.
            garbled.push((file.clone(), words(snippet), truth["declared_charset"].to_string(), ran.code));
        }
    }
    assert!(
        garbled.iter().all(|(_, _, declared, code)| declared.to_lowercase().contains("utf-8") && *code == 3),
        "{garbled:#?}"
    );
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn embedded_data_gives_the_recipes_with_no_selector() {
    let sandbox = Sandbox::new();
    sandbox.mapping("embedded: {types: schema:Recipe}").call(&[
        "run",
        "m.yaml",
        "--input",
        &corpus("pages/recipes"),
    ]);
    let found = select(
        &sandbox,
        "SELECT DISTINCT ?g { GRAPH ?g { [] a schema:Recipe ; schema:name [] ; ?p [] FILTER(?p IN (schema:recipeIngredient, schema:ingredients)) } }",
    );
    let carries = regex::bytes::Regex::new(
        r#"("recipeIngredient"\s*:\s*\[?\s*\[?\s*"[^"]|itemprop="(recipeIngredient|ingredients)")"#,
    )
    .unwrap();
    let pages = glob::glob(&corpus("pages/recipes/*.html"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|page| carries.is_match(&fs::read(page).unwrap()));
    let missed = pages
        .filter(|page| !found.iter().any(|row| row[0].contains(page.file_name().unwrap().to_str().unwrap())))
        .collect_vec();
    // That page marks its ingredients outside any item, so by the standard they belong to nothing.
    assert!(found.len() > 70 && missed.len() == 1 && missed[0].ends_with("chefnini.com.html"), "{missed:#?}");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn lubm_gives_its_reference_answers() {
    let sandbox = Sandbox::new();
    sandbox.call(&["load", &corpus("rdf/lubm/ontology/univ-bench.owl"), &corpus("rdf/lubm/data")]).exits(0);
    let counts = (1..=14)
        .map(|query| sandbox.rows(&corpus(&format!("rdf/lubm/queries/q{query}.rq"))).len())
        .collect_vec();
    assert_eq!(counts, [4, 0, 6, 34, 719, 7790, 67, 7790, 208, 4, 224, 15, 1, 5916]);
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn large_ontologies_load_and_take_instance_data() {
    for (file, namespace, class, property, above) in [
        ("schemaorg-current-https.ttl", "https://schema.org/", "Recipe", "name", "CreativeWork"),
        ("dbpedia.ttl", "http://dbpedia.org/ontology/", "GolfPlayer", "birthName", "Person"),
        ("gr.ttl", "http://purl.org/goodrelations/v1#", "SomeItems", "name", "ProductOrService"),
    ] {
        let sandbox = Sandbox::new();
        let ontology = corpus(&format!("rdf/ontologies/{file}"));
        let language = if file == "dbpedia.ttl" { ", lang: en" } else { "" };
        sandbox.write("a.html", "<h1>Name</h1>").mapping(&format!("ontology: {ontology}\nentities: {{e: {{id: e, a: '{namespace}{class}', properties: {{'{namespace}{property}': {{css: h1{language}}}}}}}}}"));
        sandbox.run("run m.yaml --input a.html").exits(0);
        assert_eq!(
            sandbox.rows(&format!(
                "SELECT ?e {{ ?e a <{namespace}{above}> FILTER(STRSTARTS(STR(?e), 'http://shop.test')) }}"
            )),
            ["e"]
        );
    }
    let sandbox = Sandbox::new();
    sandbox.call(&["load", &corpus("rdf/ontologies/pizza.owl")]).exits(0);
    let margherita =
        sandbox.rows("SELECT ?c { ?c a owl:Class FILTER(STRENDS(STR(?c), '#Margherita')) }").remove(0);
    sandbox.write("a.ttl", format!("<urn:mine> a <{margherita}> .")).run("load a.ttl").exits(0);
    assert!(
        sandbox.rows("SELECT ?c { <urn:mine> a ?c }").iter().any(|class| class.ends_with("#CheeseyPizza"))
    );
}
