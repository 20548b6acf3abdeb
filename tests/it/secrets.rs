//! A value from the environment goes to its own host, and is written nowhere.

use std::fs;

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{PRICES, Reply, SHOP_ONTOLOGY, Site, list, product, shop_mapping};

const KEY: &str = "k3yk3yk3y+/=";
const ESCAPED: &str = "k3yk3yk3y%2B%2F%3D";

fn run(sandbox: &Sandbox, key: &str) -> Ran {
    sandbox
        .command(PROGRAM)
        .args(["run", "m.yaml"])
        .env("KEY", key)
        .env("OTHER", "unnamed")
        .output()
        .unwrap()
        .into()
}

fn assert_nowhere(sandbox: &Sandbox, key: &str) {
    sandbox.run("pack bundle").exits(0);
    assert!(!sandbox.run("export --format nquads").exits(0).out.contains(key));
    let entries = walkdir::WalkDir::new(sandbox.path("")).into_iter().map(|entry| entry.unwrap().into_path());
    for file in entries.filter(|path| path.is_file()) {
        let content = fs::read(&file).unwrap();
        let content = zstd::decode_all(&content[..]).unwrap_or(content);
        assert!(!String::from_utf8_lossy(&content).contains(key), "{}", file.display());
    }
}

#[test]
fn a_key_in_an_address_is_sent_and_never_kept_though_the_site_repeats_it() {
    let (site, other, sandbox) = (Site::new(), Site::new(), Sandbox::new());
    let keyed = |path: &str| format!("{path}?key={ESCAPED}");
    site.reply(&keyed("/list"), Reply::redirect(&keyed("/list/")));
    site.page(&keyed("/list/"), &list(&[&*keyed("/cup"), "/jug?x=${OTHER}", &other.url("/pot?key=${KEY}")]));
    site.page(&keyed("/cup"), &product("Cup", 5));
    let start = format!("'{}'", site.url("/list?key=${KEY}"));
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(&start, &format!("hosts: '{}'", other.host)));
    sandbox.run("run m.yaml").exits(2).says("KEY, which is not set");

    let ran = run(&sandbox, KEY).exits(3).says("goes only to");
    assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
    assert!(!ran.err.contains("k3yk3y") && other.requests().is_empty());
    assert!(site.requests().iter().all(|request| !request.path.contains("unnamed")));
    run(&sandbox, KEY).says("nothing has changed");
    assert_eq!(site.requests().iter().filter(|request| request.status == 304).count(), 2);
    assert_nowhere(&sandbox, "k3yk3y");
}

#[test]
fn a_password_in_a_body_or_a_redirect_is_never_kept_and_is_not_looked_for_in_pages() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.reply("/a", Reply::redirect("/b?as=open%20sesame"))
        .page("/b?as=open%20sesame", &(product("Cup", 5) + &list(&["2"])));
    let source = format!(
        "{{start: {{url: '{}', body: 'as=${{KEY}}'}}, follow: {{css: a @href, iri: /c, body: '{{\"as\": \"${{KEY}}\"}}'}}}}",
        site.url("/a")
    );
    sandbox.mapping(&format!("source: {source}\nentities: {{e: {{properties: {{ex:name: h1}}}}}}"));
    run(&sandbox, "open sesame").exits(0);
    let bodies: Vec<String> = site.requests().into_iter().map(|request| request.body).collect();
    assert_eq!(bodies, ["as=open+sesame", "", r#"{"as": "open sesame"}"#]);
    assert_nowhere(&sandbox, "sesame");

    site.page("/a", &(product("Jug", 7) + &list(&["2"])));
    run(&sandbox, "Jug").says("published");
    assert_eq!(sandbox.rows("SELECT ?name { [] ex:name ?name }"), ["Jug"]);
}

#[test]
fn a_key_that_is_written_in_an_address_is_not_packed() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("*", &product("Cup", 5));
    for (query, code) in [("api_key=0a1b2c3d4e", 1), ("sortkey=price", 0)] {
        let start = format!("'{}?{query}'", site.url("/cup"));
        sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(&start, "")).run("run m.yaml").exits(0);
        assert!(!sandbox.run("pack bundle").exits(code).err.contains("0a1b"));
    }
}
