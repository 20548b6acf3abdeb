//! Generations, and the folder that holds them.

use std::fs;

use ontoscrape::KnowledgeBase;

use crate::sandbox::Sandbox;

const PRICE: &str = "SELECT ?price { [] ex:price ?price }";

fn with_prices(prices: impl IntoIterator<Item = u32>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping("source: {start: cup.html}\nentities: {e: {id: cup, properties: {ex:price: p}}}");
    for price in prices {
        sandbox.write("cup.html", format!("<p>{price}")).run("run m.yaml").exits(0);
    }
    sandbox
}

fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let archive = fs::canonicalize("tests/stores/format-1.tar.gz").unwrap();
    assert!(sandbox.command("tar").arg("-xzf").arg(archive).status().unwrap().success());
    sandbox
}

#[test]
fn a_history_from_format_1_is_enough_for_a_repair() {
    let (sandbox, page) = (with_format_1(), "examples/pages/kettles.html");
    sandbox.write(page, sandbox.read(page).replace("price", "cost")).run("run mappings/prices.yaml").exits(3);
    sandbox.run("repair mappings/prices.yaml --write").exits(0).says("'.cost'");
    sandbox.run("run mappings/prices.yaml").exits(0);
}

#[test]
fn a_store_of_each_released_format_opens_whole_and_goes_on() {
    let sandbox = with_format_1();
    let quads = crate::sandbox::Ran { code: 0, out: sandbox.read("quads.nq"), err: String::new() };
    assert_eq!(sandbox.run("export --format nquads").exits(0).facts(), quads.facts());
    let page = "examples/pages/kettles.html";
    sandbox
        .write(page, sandbox.read(page).replace("25.00", "24.00"))
        .run("run mappings/prices.yaml")
        .exits(0);
    assert_eq!(sandbox.rows("SELECT ?seen { [] shop:seen ?seen }").len(), 6);
}

#[test]
fn history_diff_and_rollback_walk_the_generations() {
    let sandbox = with_prices([5, 6, 7]);
    assert_eq!(sandbox.run("history").exits(0).out.lines().count(), 3);
    assert_eq!(sandbox.run("diff 1").exits(0).facts(), [r#"+ <cup> <price> "7""#, r#"- <cup> <price> "5""#]);
    sandbox.call(&["query", PRICE, "--at", "1"]).exits(0).says("5");
    sandbox.run("export --at 9").exits(2).says("no generation 9");
    sandbox.run("rollback").exits(0).says("published generation 4");
    assert_eq!(sandbox.rows(PRICE), ["6"]);
    sandbox.run("rollback").exits(0);
    assert_eq!(sandbox.rows(PRICE), ["5"]);
    // The page's hash rolled back too, so the next run sees the change again.
    sandbox.run("run m.yaml").exits(0).says("1 added, 0 inferred, 1 removed");
    assert_eq!(sandbox.rows(PRICE), ["7"]);
}

#[test]
fn compacting_keeps_every_quad_and_pruning_spares_a_reader() {
    let sandbox = with_prices([5, 6, 7]);
    let (kb, quads) = (KnowledgeBase::at(sandbox.path("kb")), sandbox.run("export --format nquads").facts());
    let reader = kb.generation(2).unwrap();
    sandbox.run("compact --keep 1").exits(0);
    assert_eq!(sandbox.run("export --format nquads").facts(), quads);
    assert_eq!(kb.numbers().unwrap(), [2, 4]);
    let mut answer = Vec::new();
    reader.answer(PRICE, None, &mut answer).unwrap();
    assert!(answer.contains(&b'6'));
    drop(reader);
    sandbox.run("run m.yaml").exits(0).says("nothing has changed");
    assert_eq!(kb.numbers().unwrap(), [4]);
}

#[test]
fn ten_generations_are_kept_and_provenance_does_not_pile_up() {
    let sandbox = with_prices(1..=12);
    assert_eq!(KnowledgeBase::at(sandbox.path("kb")).numbers().unwrap(), (3..=12).collect::<Vec<_>>());
    assert_eq!(
        sandbox.run("export --format nquads").facts().len(),
        with_prices([12]).run("export --format nquads").facts().len()
    );
}

#[test]
fn a_newer_format_and_a_foreign_folder_are_refused() {
    let sandbox = with_prices([5]);
    sandbox.write("kb/ontoscrape.json", r#"{"format": 99}"#);
    sandbox.run("status").exits(1).says("format version 99");
    sandbox.run("run m.yaml").exits(1).says("format version 99");
    sandbox
        .write("thesis/draft/chapter.txt", "words")
        .run("run m.yaml --store thesis")
        .exits(2)
        .says("holds other files");
    assert_eq!(sandbox.read("thesis/draft/chapter.txt"), "words");
}

#[test]
fn a_project_can_move() {
    let (first, second) = (Sandbox::with_examples(), Sandbox::new());
    first.run("run mappings/golf.yaml").exits(0);
    for entry in fs::read_dir(first.path("")).unwrap().map(Result::unwrap) {
        fs::rename(entry.path(), second.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    second.run("run mappings/golf.yaml").exits(0).says("nothing has changed");
    second.run("why golfer:rich-beem golf:score 278").exits(0).says("text: \"278\"");
}

#[test]
fn mappings_and_ontologies_of_one_name_do_not_replace_each_other() {
    let sandbox = with_prices([5]);
    sandbox.write("other/m.yaml", sandbox.read("m.yaml").replace("cup.html", "../cup.html"));
    sandbox.run("run other/m.yaml").exits(2).says("another mapping named `m`");
    sandbox
        .write("m.yaml", format!("name: n\n{}", sandbox.read("m.yaml")))
        .run("run m.yaml")
        .exits(2)
        .says("under the name `m`");
    for name in ["a", "b"] {
        sandbox.write(&format!("{name}/o.ttl"), format!("<urn:{name}> <urn:is> 1 ."));
        sandbox.write(
            &format!("{name}/{name}.yaml"),
            format!("ontology: o.ttl\n{}", sandbox.read("other/m.yaml")),
        );
        sandbox.run(&format!("run {name}/{name}.yaml")).exits(0);
    }
    assert_eq!(sandbox.rows("SELECT ?s { ?s <urn:is> 1 } ORDER BY ?s"), ["urn:a", "urn:b"]);
}

#[test]
fn unloading_a_mapping_takes_its_facts_its_history_and_its_ontology() {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/golf.yaml").exits(0);
    let golf = sandbox.run("export --format nquads").facts();
    sandbox.run("run mappings/prices.yaml").exits(0);
    sandbox.run("unload prises").exits(2).says("did you mean `prices`?");
    sandbox.run("unload mappings/prices.yaml").exits(0);
    assert_eq!(sandbox.run("export --format nquads").facts(), golf);
    assert_eq!(sandbox.run("status --json").json()["facts"], sandbox.facts().len());
}

#[test]
fn mappings_do_not_share_a_page_by_accident() {
    let sandbox = Sandbox::new();
    sandbox.mapping("source: {start: index.html}\nentities: {e: {id: '{$url}', properties: {ex:name: h1}}}");
    for name in ["museum", "library"] {
        sandbox.write(&format!("{name}/{name}.yaml"), sandbox.read("m.yaml"));
        sandbox.write(&format!("{name}/index.html"), format!("<h1>{name}</h1>"));
    }
    sandbox.run("run museum/museum.yaml").exits(0);
    sandbox.run("run library/library.yaml").exits(2).says("different files as one thing");

    std::fs::remove_file(sandbox.path("museum/museum.yaml")).unwrap();
    sandbox.write("museum/renamed.yaml", sandbox.read("m.yaml").replace("ex:name", "ex:title"));
    sandbox.run("run museum/renamed.yaml").exits(2).says("write `name: museum`");
    assert_eq!(sandbox.generation(), 1);
}

#[test]
fn a_folder_that_was_loaded_can_be_unloaded() {
    let sandbox = Sandbox::new();
    sandbox.write("data/a.nt", "<urn:a> <urn:p> <urn:o> .").write("data/b.nt", "<urn:b> <urn:p> <urn:o> .");
    sandbox.write("c.nt", "<urn:c> <urn:p> <urn:o> .").run("load data c.nt").exits(0);
    sandbox.run("unload data").exits(0);
    assert_eq!(sandbox.rows("SELECT ?s { ?s ?p ?o }"), ["urn:c"]);
}
