//! Linked Data, from the server and as a static site.

use crate::sandbox::Sandbox;
use crate::server::Server;

const TRIPLES: (&str, &str) = ("accept", "application/n-triples");
const BROWSER: (&str, &str) = ("accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8");

/// Items with awkward names and hostile values.
fn shop(base: &str, id: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let page =
        "<li><b>Pâté 50%/Jar</b><li><b>..</b><li><b>index.html</b><li><b>&lt;script>alert(1)&lt;/script></b>";
    let mapping = format!(
        "base: '{base}'\nontology: o.ttl\nsource: {{start: a.html}}
entities: {{item: {{each: li, a: ex:Item, id: '{id}', properties: {{ex:name: b}}}}}}"
    );
    let axioms = "ex:Item rdfs:subClassOf ex:Thing . ex:name rdfs:range xsd:string .
        <http://shop.test/id/item/x> ex:page <javascript:alert(1)>, <http://maker.test/x> ; ex:size [ ex:name 'large' ] .";
    sandbox.write("a.html", page).write("m.yaml", mapping).ontology(axioms).run("run m.yaml").exits(0);
    sandbox
}

#[test]
fn an_iri_dereferences_in_each_format_with_an_etag() {
    let sandbox = shop("http://shop.test/id/", "item/{ex:name}");
    let server = Server::start(&sandbox, "serve --public-url http://shop.test/id/");
    let path = "id/item/P%C3%A2t%C3%A9%2050%25%2FJar";
    let mut tags = std::collections::HashSet::new();
    for media_type in ["text/turtle", "application/ld+json", "application/n-triples", "text/html"] {
        let answer = server.get(path, &[("accept", media_type)]).is(200).says("Pâté 50%/Jar");
        assert!(answer.header("content-type").starts_with(media_type) && answer.header("vary") == "accept");
        server.get(path, &[("accept", media_type), ("if-none-match", answer.header("etag"))]).is(304);
        assert!(tags.insert(answer.header("etag").to_owned()));
    }
    // A proxy may take the start of the path away.
    server.get("item/x", &[TRIPLES, ("host", "shop.test")]).is(200).says("\"large\"");
    server.get("resource?iri=ex:Thing", &[TRIPLES]).is(200).says("item/index.html> <");
    server.get("id/item/none", &[]).is(404);
    server.get("id/item/x", &[("accept", "image/png")]).is(406);
}

#[test]
fn iris_with_fragments_share_a_document() {
    for (base, id, path, names) in [
        ("http://shop.test/items#", "{ex:name}", "items", 4),
        ("http://shop.test/", "doc/{ex:name}#it", "doc/index.html", 1),
    ] {
        let sandbox = shop(base, id);
        let answer = Server::start(&sandbox, "serve").get(path, &[TRIPLES]).is(200);
        assert_eq!(answer.body.matches("ns#name>").count(), names, "{}", answer.body);
    }
}

#[test]
fn scraped_text_is_escaped_and_only_web_links_are_live() {
    let sandbox = shop("http://shop.test/id/", "item/{ex:name}");
    let server = Server::start(&sandbox, "serve");
    let page = server.get("resource?iri=ex:Thing", &[BROWSER]).says("&lt;script&gt;alert").says(">inferred<");
    assert!(
        !page.body.contains("<script>")
            && page.header("content-security-policy").contains("default-src 'self'")
    );
    let page =
        server.get("id/item/x", &[BROWSER]).says("href=\"http://maker.test/x\"").says("javascript:alert(1)");
    assert!(!page.body.contains("href=\"javascript"));
    assert_eq!(server.get("-/search?q=jar+PATE", &[]).json()[0]["label"], "Pâté 50%/Jar");
}

#[test]
fn a_dump_is_the_export() {
    let sandbox = shop("http://shop.test/id/", "item/{ex:name}");
    let server = Server::start(&sandbox, "serve");
    for (path, command) in [
        ("dump?format=nquads", "export --format nquads"),
        ("dump?format=ntriples&only=inferred", "export --format ntriples --only inferred"),
    ] {
        let answer = server.get(path, &[]).is(200);
        assert_eq!(answer.body, sandbox.run(command).out);
        server.get(path, &[("if-none-match", answer.header("etag"))]).is(304);
    }
    assert!(server.get("dump?format=nqauds", &[]).is(400).body.contains("did you mean `nquads`?"));
}

#[test]
fn a_static_site_has_every_page_and_no_broken_link() {
    let sandbox = shop("http://shop.test/id/", "item/{ex:name}");
    sandbox.run("export --site public").exits(0).says("wrote 5 pages");
    let served = Server::start(&sandbox, "serve").get("id/item/x", &[TRIPLES]).body;
    assert_eq!(sandbox.read("public/id/item/x/index.nt"), served);

    let href = regex::Regex::new(r##"(?:href|src)="([^"#]+)"##).unwrap();
    let pages: Vec<_> =
        glob::glob(sandbox.path("public/**/index.html").to_str().unwrap()).unwrap().flatten().collect();
    assert_eq!(pages.len(), 6);
    for page in pages {
        for link in href.captures_iter(&std::fs::read_to_string(&page).unwrap()) {
            let target = url::Url::from_file_path(&page).unwrap().join(&link[1]).unwrap();
            assert!(target.scheme() == "http" || target.to_file_path().unwrap().exists(), "{target}");
        }
    }

    sandbox
        .write("a.html", "<li><b>Fig</b>")
        .write("public/.git/HEAD", "")
        .run("run m.yaml --accept")
        .exits(0);
    sandbox.run("export --site public").exits(0).says("wrote 2 pages");
    assert_eq!(glob::glob(sandbox.path("public/**/index.html").to_str().unwrap()).unwrap().count(), 3);
    assert!(sandbox.path("public/.git/HEAD").exists());
    sandbox.run("export --site .").exits(2).says("holds other files");
}
