//! Extraction as one share of a larger job.

use std::collections::BTreeSet;
use std::fs::File;

use crate::formats::{gzip, record};
use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{PRICES, SHOP_ONTOLOGY, Site, list, product, shop};

const ONTOLOGY: &str = "ex:Product rdfs:subClassOf ex:Thing . ex:name rdfs:subPropertyOf ex:label . ex:maker owl:inverseOf ex:makes ; rdfs:range ex:Firm .
    ex:Classic owl:equivalentClass [ owl:onProperty ex:name ; owl:hasValue 'Cup 1' ] .";
const MAPPING: &str = "ontology: o.ttl\nentities: {e: {each: main, a: ex:Product, properties: {ex:name: h1, ex:maker: {css: .price, iri: 'firm/{}'}}}}";

/// Eight shards, one of them without a product. Each has its own capture of one page.
fn shards() -> Sandbox {
    let sandbox = Sandbox::new();
    let page = |path: &str, html: &str| {
        gzip(&record(path, format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}").as_bytes()))
    };
    for shard in 0..7 {
        let pages = [
            page(&format!("p{shard}"), &product(&format!("Cup {shard}"), shard % 2)),
            page("same", &product("Jug", shard)),
        ];
        sandbox.write(&format!("shards/{shard}.warc.gz"), pages.concat());
    }
    sandbox.write("shards/7.warc.gz", page("empty", "<p>Nothing")).ontology(ONTOLOGY).mapping(MAPPING);
    sandbox
}

fn piped(sandbox: &Sandbox, file: &str, arguments: &str) -> Ran {
    sandbox
        .command(PROGRAM)
        .args(arguments.split(' '))
        .stdin(File::open(sandbox.path(file)).unwrap())
        .output()
        .unwrap()
        .into()
}

#[test]
fn the_output_is_the_same_however_the_pages_are_divided() {
    let sandbox = shards();
    let whole = sandbox.run("extract m.yaml shards --format nquads --infer").exits(0).facts();
    let each = (0..8).flat_map(|shard| {
        piped(
            &sandbox,
            &format!("shards/{shard}.warc.gz"),
            "extract m.yaml - --format nquads --infer --allow-empty",
        )
        .exits(0)
        .facts()
    });
    assert_eq!(each.collect::<BTreeSet<_>>(), whole.iter().cloned().collect());
    sandbox.write(
        "list.txt",
        (0..8).rev().map(|shard| format!("shards/{shard}.warc.gz\r\n\r\n")).collect::<Vec<_>>().concat(),
    );
    assert_eq!(
        piped(&sandbox, "list.txt", "extract m.yaml --inputs-from - --format nquads --infer")
            .exits(0)
            .facts(),
        whole
    );
    sandbox
        .write("list.txt", "absent.warc\rshards")
        .run("extract m.yaml --inputs-from list.txt")
        .exits(3)
        .says("absent.warc")
        .says("records: 14");
    sandbox.run("run m.yaml --input -").exits(2);
}

#[test]
fn inferring_from_single_facts_gives_what_the_store_does_when_no_rule_joins_two() {
    let sandbox = shards();
    sandbox
        .write("plain.nt", sandbox.run("extract m.yaml shards --format ntriples").out)
        .run("load plain.nt o.ttl")
        .exits(0);
    let is_about_data =
        |fact: &String| (fact.starts_with("<e/") || fact.starts_with("<firm/")) && !fact.contains("_:");
    let closure: BTreeSet<String> = sandbox.facts().into_iter().filter(is_about_data).collect();
    assert!(closure.iter().any(|fact| fact.ends_with("<Classic>")));
    assert_eq!(
        sandbox
            .run("extract m.yaml shards --format ntriples --infer")
            .facts()
            .into_iter()
            .collect::<BTreeSet<_>>(),
        closure
    );
}

#[test]
#[ignore = "needs wget"]
fn a_warc_file_that_wget_wrote_is_read() {
    let site = Site::new();
    site.page("/list", &list(&["cup", "jug"]))
        .page("/cup", &product("Cup", 5))
        .page("/jug", &product("Jug", 7));
    let sandbox = shop(&site, "");
    sandbox
        .command("wget")
        .args(["--quiet", "--recursive", "--warc-file=shop", &site.url("/list")])
        .status()
        .unwrap();
    sandbox.ontology(SHOP_ONTOLOGY).run("run m.yaml --input shop.warc.gz").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Jug,7"]);
}

#[test]
#[ignore = "needs Java and PySpark"]
fn spark_gives_the_same_quads_although_an_executor_is_killed() {
    let sandbox = shards();
    // The program as the job sees it: on its third call it kills the executor that started it.
    let marks = sandbox.path("calls");
    let script = format!(
        "#!/bin/sh\necho >> {marks}\nif [ $(wc -l < {marks}) -ge 3 ] && mkdir {marks}.killed 2>/dev/null; then\n\
         pid=$PPID; while [ $(cat /proc/$pid/comm) != java ]; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done; kill -9 $pid\nfi\nexec {PROGRAM} \"$@\"",
        marks = marks.display()
    );
    sandbox.write("killer", script).write("shards/8.warc", "not a WARC file");
    let job = std::fs::canonicalize("spark/extract.py").unwrap();
    let arguments = "m.yaml shards --output out --program killer --infer";
    let ran = Ran::from(
        sandbox
            .command("spark-submit")
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .args([
                "--master",
                "local-cluster[2,1,1024]",
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.log.level=WARN",
            ])
            .arg(job)
            .args(arguments.split(' '))
            .output()
            .unwrap(),
    );
    ran.exits(3);
    assert!(sandbox.path("calls.killed").exists());

    let report: serde_json::Value = serde_json::from_str(&sandbox.read("out/report.json")).unwrap();
    assert_eq!((&report["records"], report["held"].as_array().unwrap().len()), (&14.into(), 1));
    let parts = glob::glob(sandbox.path("out/*.nq.gz").to_str().unwrap())
        .unwrap()
        .map(|part| File::open(part.unwrap()).unwrap());
    let out =
        parts.map(|part| std::io::read_to_string(flate2::read::MultiGzDecoder::new(part)).unwrap()).collect();
    assert_eq!(
        Ran { code: 0, out, err: String::new() }.facts(),
        sandbox.run("extract m.yaml shards --format nquads --infer").facts()
    );
    sandbox.run("load out o.ttl").exits(0);
    assert_eq!(sandbox.rows("SELECT (COUNT(*) AS ?n) { GRAPH ?part { [] a ex:Thing } }"), ["14"]);
}
