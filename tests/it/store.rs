//! Generations, and the folder that holds them.

use std::collections::HashSet;
use std::fs;
use std::process::Stdio;
use std::time::Instant;

use ontoscrape::{Generation, KnowledgeBase};
use oxigraph::model::Triple;
use oxigraph::sparql::QueryResults;

use crate::sandbox::{PROGRAM, Ran, Sandbox};

const PRICE: &str = "SELECT ?price { [] ex:price ?price }";

fn with_prices(prices: impl IntoIterator<Item = u32>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping("source: {start: cup.html}\nentities: {e: {id: cup, properties: {ex:price: p}}}");
    for price in prices {
        sandbox.write("cup.html", format!("<p>{price}")).run("run m.yaml").exits(0);
    }
    sandbox
}

fn with_format(format: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let archive = fs::canonicalize(format!("tests/stores/format-{format}.tar.gz")).unwrap();
    assert!(sandbox.command("tar").arg("-xzf").arg(archive).status().unwrap().success());
    sandbox
}

#[test]
fn a_history_from_format_1_is_enough_for_a_repair() {
    let (sandbox, page) = (with_format(1), "examples/pages/kettles.html");
    sandbox.write(page, sandbox.read(page).replace("price", "cost")).run("run mappings/prices.yaml").exits(3);
    sandbox.run("repair mappings/prices.yaml --write").exits(0).says("'.cost'");
    sandbox.run("run mappings/prices.yaml").exits(0);
}

/// Every quad of each generation, and the history.
fn whole_state(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let mut state = Vec::from(
        ["export --format nquads --at 1", "export --format nquads --at 2", "diff 1 2"]
            .map(|line| sandbox.run(line).exits(0).facts()),
    );
    state.push(sandbox.run("history").exits(0).out.lines().rev().take(2).map(str::to_owned).collect());
    state
}

fn bytes_of_all_files(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries =
        walkdir::WalkDir::new(sandbox.path("kb")).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
}

#[test]
fn a_store_of_each_released_format_opens_whole_and_goes_on() {
    for (format, versions) in [(1, 6), (2, 4)] {
        let sandbox = with_format(format);
        let (files, state) = (bytes_of_all_files(&sandbox), whole_state(&sandbox));
        assert_eq!(state[1], Ran { code: 0, out: sandbox.read("quads.nq"), err: String::new() }.facts());
        assert_eq!(sandbox.run("status --json").json()["format"], format);
        sandbox.run("why golfer:rich-beem golf:score 278").exits(0).says("pga-2002");
        sandbox.run("verify").exits(0);
        sandbox
            .write("l.yaml", "left: golf:Golfer\ncompare: [golf:score]")
            .run("link l.yaml --dry-run")
            .exits(0);
        assert!(bytes_of_all_files(&sandbox) == files, "reading has changed the store");

        let page = "examples/pages/kettles.html";
        sandbox
            .write(page, sandbox.read(page).replace("25.00", "24.00"))
            .run("run mappings/prices.yaml")
            .exits(0);
        assert_eq!(sandbox.rows("SELECT ?seen { [] shop:seen ?seen }").len(), versions);
        assert_eq!(whole_state(&sandbox), state);
        sandbox.run("verify").exits(0);
        for number in 1..=3 {
            let generation = KnowledgeBase::at(sandbox.path("kb")).generation(number).unwrap();
            let mirrored = generation.store().unwrap().len().unwrap() as u64;
            assert_eq!((generation.format(), mirrored), (2, generation.manifest().facts));
        }
    }
}

#[test]
fn a_kill_during_a_migration_loses_nothing() {
    let (state, started) = (whole_state(&with_format(1)), Instant::now());
    with_format(1).run("compact").exits(0);
    let usual = started.elapsed();
    for round in 0..std::env::var("ONTOSCRAPE_KILLS").map_or(12, |kills| kills.parse().unwrap()) {
        let sandbox = with_format(1);
        let mut child = sandbox.command(PROGRAM).arg("compact").stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(usual.mul_f64((f64::from(round) * 0.618).fract()));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(whole_state(&sandbox), state);
        sandbox.run("compact").exits(0);
        assert_eq!(whole_state(&sandbox), state);
    }
    // The moment between the two renames is too short to hit by chance.
    let sandbox = with_format(2);
    let state = whole_state(&sandbox);
    fs::rename(sandbox.path("kb/generations/000002"), sandbox.path("kb/generations/000002.next")).unwrap();
    assert_eq!(whole_state(&sandbox), state);
    sandbox.run("compact").exits(0);
    assert!(sandbox.path("kb/generations/000002").exists() && whole_state(&sandbox) == state);
}

#[test]
fn the_oxigraph_store_has_the_default_graph_after_any_change() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    sandbox
        .write("axioms.ttl", "<urn:p> <http://www.w3.org/2002/07/owl#inverseOf> <urn:q> .")
        .run("load axioms.ttl")
        .exits(0);
    let kb = KnowledgeBase::at(sandbox.path("kb"));
    for step in 0..14 {
        let file = format!("{}.nt", random.u8(0..3));
        let facts = (0..[3, 40, 6000][step % 3])
            .map(|_| format!("<urn:{}> <urn:p> <urn:{}> .\n", random.u8(..), random.u8(0..30)));
        sandbox.write(&file, facts.collect::<String>()).run(&format!("load {file}")).exits(0);
        ["", "rollback", "", "compact", &format!("unload {file}")][step % 5..][..1]
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|it| _ = sandbox.run(it).exits(0));
        let all = |generation: &Generation| -> HashSet<Triple> {
            generation.store().unwrap().iter().map(|quad| quad.unwrap().into()).collect()
        };
        let (now, oldest) = (kb.current().unwrap(), kb.generation(kb.numbers().unwrap()[0]).unwrap());
        let QueryResults::Graph(ours) = now.query("CONSTRUCT WHERE { ?s ?p ?o }").unwrap() else {
            panic!("no graph")
        };
        assert!(ours.map(Result::unwrap).collect::<HashSet<_>>() == all(&now), "step {step}");
        assert_eq!(now.manifest().facts, all(&now).len() as u64);
        let difference = now.since(&oldest).unwrap();
        assert!(HashSet::from_iter(difference.added) == &all(&now) - &all(&oldest), "step {step}");
        assert!(HashSet::from_iter(difference.removed) == &all(&oldest) - &all(&now), "step {step}");
    }
}

#[test]
fn exports_keep_a_derived_datatype_and_queries_see_its_value() {
    let sandbox = Sandbox::new();
    sandbox.mapping("source: {start: a.html}\nentities: {e: {id: a, properties: {ex:size: {css: p, type: unsignedByte}}}}");
    sandbox.write("a.html", "<p>5").run("run m.yaml").exits(0);
    let xsd = "http://www.w3.org/2001/XMLSchema#";
    let file = format!(
        "<urn:b> <urn:n> '05'^^<{xsd}int> . <urn:c> <urn:n> 5 . <urn:d> <urn:t> '2031-03-09T10:00:00Z'^^<{xsd}dateTimeStamp> ."
    );
    sandbox.write("d.ttl", file).run("load d.ttl").exits(0);
    sandbox.run("compact").exits(0);
    let objects = [
        r#""2031-03-09T10:00:00Z"^^<dateTimeStamp>"#,
        r#""5"^^<int>"#,
        r#""5"^^<integer>"#,
        r#""5"^^<unsignedByte>"#,
    ];
    let mut found = sandbox.run("export --format ntriples").exits(0).objects();
    found.sort();
    assert_eq!(found, objects);
    assert_eq!(sandbox.run("export --format nquads").out.matches("#int>").count(), 2);
    assert_eq!(sandbox.rows("SELECT ?s { ?s ?p 5 }").len(), 3);
    assert_eq!(sandbox.rows("SELECT ?o { GRAPH ?g { <urn:b> ?p ?o } }"), ["5"]);
    sandbox.run("why http://shop.test/id/a ex:size 5").exits(0).says("text: \"5\"");
    sandbox.run("unload d.ttl").exits(0).says("3 removed");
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

#[test]
fn many_refreshes_leave_the_folder_small_and_every_generation_whole() {
    let sandbox = Sandbox::new();
    let facts =
        (0..30_000).map(|n| format!("<urn:item:{n}> <urn:near> <urn:item:{}> .\n", n * 7919 % 30_000));
    sandbox.write("large.nt", facts.collect::<String>()).run("load large.nt").exits(0);
    let bytes = || {
        let files =
            walkdir::WalkDir::new(sandbox.path("kb")).into_iter().map(|entry| entry.unwrap().into_path());
        let sizes = files.map(|path| (file_id::get_file_id(&path).unwrap(), path.metadata().unwrap().len()));
        sizes.collect::<std::collections::HashMap<_, _>>().into_values().sum::<u64>()
    };
    let (fresh, mut sizes) = (bytes(), Vec::new());
    for version in 0..30 {
        sandbox
            .write("small.nt", format!("<urn:version> <urn:is> <urn:{version}> ."))
            .run("load small.nt")
            .exits(0);
        sizes.push(bytes());
    }
    // The generation before the newest keeps its own files for one refresh after a rebuild.
    assert!(sizes.iter().filter(|&&size| 2 * size > 3 * fresh).count() <= 6, "{fresh}: {sizes:?}");
    sandbox.run("verify").exits(0);
    let kb = KnowledgeBase::at(sandbox.path("kb"));
    for number in 22..=31 {
        let (generation, version) =
            (kb.generation(number).unwrap(), oxigraph::model::NamedNode::new_unchecked("urn:is"));
        let found = generation.store().unwrap().quads_for_pattern(None, Some(version.as_ref()), None, None);
        assert_eq!(
            found.map(|quad| quad.unwrap().object.to_string()).collect::<Vec<_>>(),
            [format!("<urn:{}>", number - 2)]
        );
    }
}

#[test]
fn a_migration_spares_a_reader_and_takes_a_lack_of_resources_for_no_damage() {
    let sandbox = with_format(1);
    let (kb, state) = (KnowledgeBase::at(sandbox.path("kb")), whole_state(&sandbox));
    let starved = Ran::from(
        sandbox.command("sh").args(["-c", "ulimit -n 64; exec \"$0\" compact", PROGRAM]).output().unwrap(),
    );
    assert!(!starved.exits(1).err.contains("damaged"));
    assert_eq!(
        (whole_state(&sandbox), sandbox.read("kb/ontoscrape.json").contains("\"format\":1")),
        (state, true)
    );

    let reader = kb.generation(1).unwrap();
    sandbox.run("compact --keep 1").exits(0);
    let mut answer = Vec::new();
    reader.answer("ASK { GRAPH ?g { ?s golf:score 278 } }", None, &mut answer).unwrap();
    assert_eq!((&answer[..], kb.numbers().unwrap()), (&b"true\n"[..], vec![1, 3]));
}
