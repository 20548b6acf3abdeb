//! Bundles: what they repeat, what they leave out, and what they may not reach.

use std::fs;

use itertools::Itertools;
use sophia_c14n::hash::{HashFunction, Sha256};

use crate::sandbox::{Ran, Sandbox};
use crate::site::{self, Reply, Site, list, product};

const METADATA: &str = "b/ro-crate-metadata.json";

/// Packs a project, and gives an empty folder with nothing but the bundle, as `b`.
fn packed(project: &Sandbox) -> Sandbox {
    let hash = project.run("pack out --json").exits(0).json()["hash"].clone();
    let elsewhere = Sandbox::new();
    fs::rename(project.path("out"), elsewhere.path("b")).unwrap();
    assert_eq!(elsewhere.run("pack --verify b --json").exits(0).json()["hash"], hash);
    elsewhere
}

fn crawled(source: &str) -> (Site, Sandbox) {
    let site = Site::new();
    site.page("/list", &list(&["fig", "plum", "old-fig"])).page("/fig", &product("Fig", 3));
    site.reply("/old-fig", Reply::redirect("/fig")).reply("/plum", Reply::redirect("/new/plum"));
    site.reply(
        "/new/plum",
        Reply::of("text/html; charset=iso-8859-2", b"<main><h1>\xA6liwka</h1><p class=price>4</main>"),
    );
    let project = site::shop(&site, source);
    project.run("run m.yaml").exits(0);
    (site, project)
}

fn sha256(text: &str) -> String {
    let mut hasher = Sha256::initialize();
    hasher.update(text);
    format!("{:02x}", hasher.finalize().iter().format(""))
}

/// Changes a file as a bundle's author could, with its listed hash.
fn forge(bundle: &Sandbox, file: &str, from: &str, to: &str) {
    let (old, new) = (bundle.read(file), bundle.read(file).replace(from, to));
    assert_ne!(old, new);
    bundle.write(METADATA, bundle.read(METADATA).replace(&sha256(&old), &sha256(&new))).write(file, new);
}

#[test]
fn a_crawl_is_repeated_with_no_request_and_a_changed_page_is_named() {
    let (site, project) = crawled("");
    assert!(!site.requests().is_empty());
    let bundle = packed(&project);
    assert!(site.requests().is_empty());
    let fig = site.url("/fig");
    drop((site, project));
    bundle.run("pack --verify b").exits(0).says("pages: 3");

    let mut warc = fs::read(bundle.path("b/pages/m.warc")).unwrap();
    let at = warc.windows(4).position(|bytes| bytes == b">Fig").unwrap();
    warc[at + 1] = b'P';
    bundle
        .write("b/pages/m.warc", warc)
        .run("pack --verify b")
        .exits(1)
        .says(&format!("the page {fig} has changed"));
}

#[test]
fn a_changed_mapping_fails_by_its_own_hash_or_by_the_result() {
    let bundle = packed(&crawled("").1);
    forge(&bundle, "b/project/m.yaml", "ex:name: h1", "ex:name: p");
    bundle.run("pack --verify b").exits(1).says("but was packed with");
    bundle.write("b/project/m.yaml", "").run("pack --verify b").exits(1).says("project/m.yaml has changed");
}

#[test]
fn no_secret_is_packed() {
    let site = Site::new();
    site.page("/list", &list(&["fig"])).page("/fig", &product("Fig", 3)).page("/login", "");
    let start =
        format!("['{}', {{url: '{}', body: 'password=sesame'}}]", site.url("/list"), site.url("/login"));
    let mapping = site::shop_mapping(&start, "headers: {Authorization: *key, Cookie: 'id=sesame'}");
    let project = Sandbox::new();
    project
        .ontology(site::SHOP_ONTOLOGY)
        .mapping(&format!("# It was sesame-1.\nx-key: &key Bearer sesame\n{mapping}"));
    project.run("run m.yaml").exits(0);
    let bundle = packed(&project);
    let files = walkdir::WalkDir::new(bundle.path("b")).into_iter().map(|entry| entry.unwrap().into_path());
    let texts =
        files.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap()).collect_vec();
    assert!(texts.len() == 4 && !texts.concat().contains("sesame"));
}

#[test]
fn a_bundle_cannot_reach_outside_its_folder() {
    let (outside, project) = (Sandbox::new(), crawled("").1);
    let file = outside.ontology(site::SHOP_ONTOLOGY).path("o.ttl").display().to_string();
    let climb = format!("{}{}", "../".repeat(20), &file[1..]);
    for (changed, from, to) in [
        ("b/project/m.yaml", "o.ttl", file.clone()),
        ("b/project/m.yaml", "o.ttl", format!("[o.ttl, {climb}]")),
        ("b/project/m.yaml", "follow: a", format!("query: {file}")),
        ("b/project/o.ttl", "ex:Product", format!("ex:o owl:imports <file://{file}> . ex:Product")),
        ("b/project/o.ttl", "ex:Product", format!("ex:o owl:imports <{climb}> . ex:Product")),
        (METADATA, "project/o.ttl", climb.clone()),
        (METADATA, r#""pages": "pages/m.warc""#, format!(r#""pages": "{file}""#)),
        (METADATA, r#""home": "project/""#, r#""home": "..""#.to_owned()),
    ] {
        let bundle = packed(&project);
        forge(&bundle, changed, from, &to);
        bundle.run("pack --verify b").exits(1).says("outside the bundle");
    }
    let bundle = packed(&project);
    forge(
        &bundle,
        "b/project/m.yaml",
        "start: ",
        &format!("start: '{}/*', hosts: ", outside.path("").display()),
    );
    outside.write("pear.html", product("Pear", 1));
    bundle.run("pack --verify b").exits(0);
    fs::remove_file(bundle.path("b/project/o.ttl")).unwrap();
    std::os::unix::fs::symlink(&file, bundle.path("b/project/o.ttl")).unwrap();
    bundle.run("pack --verify b").exits(1).says("is a link");
}

#[test]
fn loaded_files_rules_and_kept_facts_are_packed_wherever_the_files_stand() {
    let (project, shared) = (Sandbox::new(), Sandbox::new());
    let ontology = shared
        .ontology("ex:Offer rdfs:subClassOf [ owl:onProperty ex:price ; owl:minCardinality 1 ] .")
        .path("o.ttl");
    project.mapping(&format!(
        "ontology: {}\nsource: {{start: 'my pages'}}\nentities: {{offer: {{id: 'offer/{{$fetched}}', keep: true, properties: {{ex:price: .price}}}}}}",
        ontology.display()
    ));
    for price in [3, 4] {
        project.write("my pages/fig.html", product("Fig", price)).run("run m.yaml").exits(0);
    }
    project.write("my data.ttl", "<#fig> <#note> [ <#text> 'a\\t\\\"b\\\"' ] .");
    project.write("rule.rq", "CONSTRUCT { ?s a <urn:x:Priced> } { ?s <http://shop.test/ns#price> ?o }");
    project.call(&["load", "my data.ttl", "rule.rq"]).exits(0);
    project.run("pack first").exits(0).says("kept facts are packed as data");
    project.run("pack first").exits(2).says("exists already");
    let bundle = packed(&project);
    drop(shared);
    bundle.run("pack --verify b").exits(0);
}

#[test]
fn what_has_changed_since_the_run_is_named_and_nothing_is_packed() {
    for (file, from, to, complaint) in [
        ("examples/movies/rentals.csv", "Emma", "Anna", "rentals.csv has changed or gone"),
        (
            "mappings/movies-rentals.yaml",
            "rental/",
            "loan/",
            "movies-rentals.yaml or its ontology has changed",
        ),
        ("linkages/movies.yaml", "name:", "predicate: skos:closeMatch\nname:", "Run `link` again"),
    ] {
        let project = Sandbox::with_examples();
        project.run("run mappings/movies-rentals.yaml mappings/movies-catalogue.yaml").exits(0);
        project.run("link linkages/movies.yaml").exits(0);
        project.write(file, project.read(file).replace(from, to)).run("pack b").exits(1).says(complaint);
        assert!(!project.path("b").exists());
    }
}

#[test]
fn the_hash_is_that_of_the_canonical_n_quads() {
    let project = Sandbox::new();
    project
        .write("d.ttl", "<urn:x:b> <urn:x:p> [] . <urn:x:a> <urn:x:p> 'x\\n\\u0001é' .")
        .run("load d.ttl")
        .exits(0);
    let canonical = "<urn:x:a> <urn:x:p> \"x\\n\\u0001é\" .\n<urn:x:b> <urn:x:p> _:c14n0 .\n";
    assert_eq!(project.run("pack --json").exits(0).json()["hash"], sha256(canonical));
}

#[test]
#[ignore = "needs Python with warcio"]
fn warcio_reads_the_pages_and_accepts_their_digests() {
    let script = "from warcio.archiveiterator import ArchiveIterator
for record in ArchiveIterator(open('b/pages/m.warc', 'rb'), check_digests='raise'):
    print(record.rec_headers['WARC-Target-URI'], record.content_stream().read()[:13], record.digest_checker.passed)";
    let (site, project) = crawled("");
    let ran = Ran::from(packed(&project).command("python3").args(["-c", script]).output().unwrap());
    ran.exits(0).says(&format!("{} b'<main><h1>Fig' True", site.url("/fig")));
}
