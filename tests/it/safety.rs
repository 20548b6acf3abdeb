//! Secrets and local files stay where they are.

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{Reply, SHOP_ONTOLOGY, Site, list, product, shop, shop_mapping};

fn run_with_token(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox
        .command(PROGRAM)
        .args(["run", "m.yaml"])
        .args(arguments)
        .env("TOKEN", "s3cret")
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_secret_goes_to_its_own_host_and_into_no_file() {
    let (site, other) = (Site::new(), Site::new());
    site.reply("/list", Reply::html(list(&["/cup", "/hop"])).with("set-cookie", "visit=s3cret-too"));
    site.page("/cup", &product("Cup", 5)).reply("/hop", Reply::redirect(&other.url("/jug")));
    other.page("/jug", &product("Jug", 7));
    let sandbox = shop(
        &site,
        &format!(
            "hosts: '{}', headers: {{X-Key: '${{TOKEN}}', Cookie: 'id=${{TOKEN}}', Accept-Language: de}}",
            other.host
        ),
    );
    sandbox.run("run m.yaml").exits(2).says("TOKEN, which is not set");
    let ran = run_with_token(&sandbox, &[]).exits(0);
    let cup = site.requests().into_iter().find(|request| request.path == "/cup").unwrap();
    assert!(
        cup.headers["x-key"] == "s3cret"
            && cup.headers["cookie"].contains("id=s3cret")
            && cup.headers["cookie"].contains("visit=")
    );

    run_with_token(&sandbox, &["--input", &other.url("/jug")]).exits(0);
    let elsewhere = other.requests();
    assert!(
        elsewhere.len() == 2
            && elsewhere[0].headers["accept-language"] == "de"
            && !format!("{elsewhere:?}{ran:?}").contains("s3cret")
    );
    for file in walkdir::WalkDir::new(sandbox.path("kb"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let content = std::fs::read(file.path()).unwrap();
        let content = zstd::decode_all(&content[..]).unwrap_or(content);
        assert!(!String::from_utf8_lossy(&content).contains("s3cret"), "{file:?}");
    }
}

#[test]
fn with_several_start_hosts_a_secret_must_name_its_own() {
    let (site, other, sandbox) = (Site::new(), Site::new(), Sandbox::new());
    let starts = format!(
        "['{}', '{}']",
        site.page("/cup", &product("Cup", 5)).url("/cup"),
        other.page("/jug", &product("Jug", 7)).url("/jug")
    );
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(&starts, "headers: {Authorization: '${TOKEN}'}"));
    run_with_token(&sandbox, &[]).exits(2).says("several hosts");
    sandbox.mapping(&shop_mapping(
        &starts,
        &format!("headers: {{'{}': {{Authorization: '${{TOKEN}}'}}}}", site.host),
    ));
    run_with_token(&sandbox, &[]).exits(0);
    assert_eq!(
        [site, other].map(|site| site.requests()[0].headers.contains_key("authorization")),
        [true, false]
    );
}

#[test]
fn the_secret_of_saved_pages_is_for_their_site() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(
        "saved",
        "address: {saved: 'https://shop.test/'}, headers: {X-Key: '${TOKEN}'}",
    ));
    run_with_token(&sandbox, &["--input", &site.page("/cup", &product("Cup", 5)).url("/cup")]).exits(0);
    assert!(!site.requests()[0].headers.contains_key("x-key"));
}

#[test]
fn no_page_leads_to_a_file_out_of_bounds() {
    let (outside, site) = (Sandbox::new(), Site::new());
    let secret = format!(
        "file://{}",
        outside.write("secret.html", product("Secret", 1)).path("secret.html").display()
    );
    site.page("/list", &(list(&[&secret, "/hop"]) + &product("Cup", 5)))
        .reply("/hop", Reply::redirect(&secret));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0).says("2 a local file that the page may not link to");
    let climbing = format!("..%2F{}/secret.html", outside.path("").file_name().unwrap().display());
    sandbox
        .write("saved.html", list(&[&secret, &climbing]) + &product("Jug", 7))
        .run("run m.yaml --input saved.html")
        .exits(0)
        .says("2 a local file that the page may not link to");
    assert!(!sandbox.facts().concat().contains("Secret"));
}

#[test]
fn an_address_from_a_public_page_does_not_lead_a_query_to_a_private_host() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("/cup", "<h1>Cup</h1>");
    let page = format!("<a href='{}'>cup</a>", site.url("/cup"));
    let list = "entities: {e: {id: list, properties: {ex:item: 'a @href'}}}";
    let items = "source: {query: 'SELECT ?url { [] ex:item ?url }', start: '{url}'}
entities: {e: {id: item, properties: {ex:name: h1}}}";
    let response = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{page}");
    sandbox.write("list.html", &page).write("list.warc", crate::formats::record("list", response.as_bytes()));
    sandbox.mapping(items).write("items.yaml", sandbox.read("m.yaml"));

    sandbox.mapping(&format!("source: {{start: list.warc}}\n{list}"));
    sandbox.run("run m.yaml items.yaml --store public").exits(1).says("private");
    sandbox.run("run m.yaml --store public").exits(0);
    sandbox.run("run items.yaml --store public").exits(1).says("private");
    assert!(site.requests().is_empty());

    sandbox.mapping(&format!("source: {{start: list.html}}\n{list}")).run("run m.yaml items.yaml").exits(0);
    assert_eq!(sandbox.rows("SELECT ?name { [] ex:name ?name }"), ["Cup"]);
}
