//! Getting pages from a site that misbehaves.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use itertools::Itertools;

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{PRICES, Reply, SHOP_ONTOLOGY, Site, list, product, shop, shop_mapping};

fn paths(site: &Site) -> Vec<String> {
    site.requests().into_iter().map(|request| request.path).sorted().collect()
}

#[test]
fn links_resolve_against_the_base_and_the_final_address() {
    let site = Site::new();
    site.reply("/list", Reply::redirect("/b/list")).page("/b/list", &list(&["cup#top", "cup", "more"]));
    site.page("/b/more", "<!--<base href=/old/>--><base href=/new/><a href=jug>")
        .page("/b/cup", &product("Cup", 5))
        .page("/new/jug", &product("Jug", 7));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Jug,7"]);
    assert_eq!(paths(&site), ["/b/cup", "/b/list", "/b/more", "/list", "/new/jug"]);
}

#[test]
fn a_page_with_two_addresses_is_extracted_once_and_a_loop_is_reported() {
    let site = Site::new();
    site.page("/list", &list(&["/p?z=1&k=2", "/old"])).page("/p?k=2&z=1", &product("Cup", 5));
    site.reply("/p?z=1&k=2", Reply::redirect("/p?k=2&z=1")).reply("/old", Reply::redirect("/p?k=2&z=1"));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0).says("1 the same as another page");
    assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
    assert_eq!(sandbox.run("extract m.yaml --format ntriples").facts().len(), 3);
    sandbox.run("run m.yaml").exits(0).says("nothing has changed");
    site.reply("/old", Reply::redirect("/older")).reply("/older", Reply::redirect("/old"));
    sandbox.run("run m.yaml").exits(3).says("/old: it redirects in a loop");
    assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
}

#[test]
fn robots_txt_holds_and_every_skip_is_counted() {
    let (site, other) = (Site::new(), Site::new());
    site.reply(
        "/robots.txt",
        Reply::of(
            "text/plain",
            "\u{feff}User-agent: ontoscrape\nDisallow: /private\n\nUser-agent: *\nDisallow: /",
        ),
    );
    site.page(
        "/list",
        &list(&[
            "/cup",
            "/private/jug",
            "/hop",
            "/logo",
            "/lost",
            "mailto:a@shop.test",
            "file:///etc/hostname",
            &other.url("/pot"),
        ]),
    );
    site.page("/cup", &product("Cup", 5))
        .reply("/hop", Reply::redirect("/private/pot"))
        .reply("/logo", Reply::of("image/png", "png"));
    let report = shop(&site, "").run("run m.yaml --json").exits(0).json();
    assert_eq!(
        report["pages"]["skipped"],
        serde_json::json!({"robots": 1, "robots_after_redirect": 1, "other_host": 1, "local_file": 1, "scheme": 1, "format": 1})
    );
    assert_eq!(report["pages"]["gone"], 1);
    let requests = site.requests();
    assert!(requests.iter().all(|request| !request.path.contains("private")
        && request.headers["user-agent"].starts_with("ontoscrape/")));
    assert!(other.requests().is_empty());
    site.reply("/robots.txt", Reply::status(503));
    shop(&site, "").run("run m.yaml").exits(1).says("robots.txt");
    assert!(site.requests().is_empty());
}

/// Only lower bounds are asserted, so a slow machine cannot fail this.
#[test]
fn a_host_gets_the_pauses_that_it_and_the_mapping_ask_for() {
    let (site, tries) = (Site::new(), AtomicUsize::new(0));
    site.handle("/list", move |_| {
        if tries.fetch_add(1, Ordering::SeqCst) == 0 {
            Reply::status(429).with("retry-after", "2")
        } else {
            Reply::html(list(&["a", "b", "c"]))
        }
    });
    site.handle("*", |request| {
        if request.path == "/robots.txt" { Reply::status(404) } else { Reply::html(product("Cup", 5)) }
    });
    shop(&site, "rate: 5").run("run m.yaml").exits(0);
    let times: Vec<_> = site.requests().iter().map(|request| request.at).sorted().collect();
    assert!(
        times[1] - times[0] >= Duration::from_secs(2) && times[4] - times[0] >= Duration::from_millis(2600)
    );
    site.reply("/robots.txt", Reply::of("text/plain", "User-agent: *\nCrawl-delay: 0.3"));
    let started = std::time::Instant::now();
    shop(&site, "").run("run m.yaml").exits(0);
    assert!(started.elapsed() >= Duration::from_millis(1200));
}

#[test]
fn passing_faults_are_retried_and_a_lost_start_page_fails_the_run() {
    let (site, tries) = (Site::new(), AtomicUsize::new(0));
    site.handle("/list", move |_| match tries.fetch_add(1, Ordering::SeqCst) {
        0 => Reply::status(500),
        1 => Reply::html("<main><h1>Cu").with("content-length", "999"),
        _ => Reply::of("text/html", zstd::encode_all(product("Cup", 5).as_bytes(), 1).unwrap())
            .with("content-encoding", "zstd"),
    });
    let sandbox = shop(&site, "timeout: 2s");
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
    site.reply("/list", Reply::html("late").after(Duration::from_secs(60)));
    shop(&site, "timeout: 1s").run("run m.yaml").exits(1).says("no answer within 1s");
    site.reply("/list", Reply::html("huge").with("content-length", "999999999999"));
    shop(&site, "").run("run m.yaml").exits(1).says("larger than the limit");
}

#[test]
fn ranges_and_sitemaps_give_start_pages() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let urls = |root: &str, entry: &str, path: &str| {
        format!(
            "<?xml version='1.0'?><{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><{entry}><loc> {} </loc></{entry}></{root}>",
            site.url(path)
        )
    };
    site.reply(
        "/sitemap.xml",
        Reply::of("application/xml", urls("sitemapindex", "sitemap", "/part.xml.zst")),
    );
    site.reply(
        "/part.xml.zst",
        Reply::of(
            "application/octet-stream",
            zstd::encode_all(urls("urlset", "url", "/pot").as_bytes(), 1).unwrap(),
        ),
    );
    site.page("/pot", &product("Pot", 9)).page("/p09", &product("Cup", 5)).page("/p10", &product("Jug", 7));
    sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(
        &format!("['{}', '{}']", site.url("/sitemap.xml"), site.url("/p{09..11}")),
        "",
    ));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Jug,7", "Pot,9"]);
}

#[test]
fn a_sitemap_is_known_by_its_content_wherever_it_is() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let sitemap = format!("<urlset><url><loc>{}</loc></url></urlset>", site.url("/pot"));
    site.page("/map", &sitemap).page("/pot", &product("Pot", 9));
    sandbox.ontology(SHOP_ONTOLOGY).write("saved.xml", sitemap);
    for start in [&format!("'{}'", site.url("/map")), "saved.xml"] {
        assert_eq!(
            sandbox
                .mapping(&shop_mapping(start, "format: html"))
                .run("extract m.yaml --format ntriples")
                .exits(0)
                .facts()
                .len(),
            3
        );
    }
}

#[test]
fn a_list_of_addresses_is_a_sitemap() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let lines = format!("\u{feff}{}\r\n\r\n{}", site.url("/cup"), site.url("/pot"));
    site.reply("/map.txt", Reply::of("text/plain", &lines))
        .page("/cup", &product("Cup", 5))
        .page("/pot", &product("Pot", 9));
    sandbox.ontology(SHOP_ONTOLOGY).write("saved.txt", lines);
    for start in [&format!("'{}'", site.url("/map.txt")), "saved.txt"] {
        sandbox.mapping(&shop_mapping(start, "")).run("run m.yaml").exits(0);
        assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Pot,9"]);
    }
}

#[test]
fn a_careless_server_is_understood() {
    let site = Site::new();
    site.reply("/robots.txt", Reply::status(404).with("content-length", "99"));
    site.reply(
        "/list",
        Reply::of("text/html ;\tCharset=\"iso-8859-15\"", b"<main><h1>\xA4</h1><p class=price>1"),
    );
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["€,1"]);
}

#[test]
fn an_answer_to_other_headers_is_not_taken_from_the_archive() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.handle("/list", |request| {
        Reply::of("text/html", product(&request.headers["accept-language"], 5)).with("etag", "\"1\"")
    });
    for language in ["de", "en"] {
        let headers = format!("headers: {{Accept-Language: {language}}}");
        sandbox.ontology(SHOP_ONTOLOGY).mapping(&shop_mapping(&format!("'{}'", site.url("/list")), &headers));
        sandbox.run("run m.yaml").exits(0);
        assert_eq!(sandbox.rows(PRICES), [format!("{language},5")]);
    }
}

#[test]
fn a_query_is_sent_in_the_encoding_of_its_page_and_pages_sees_past_a_redirect() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.reply("/", Reply::redirect("/list"))
        .reply("/list", Reply::html(b"<meta charset=windows-1252><h1>One</h1><a href='/list?q=\xe9'>"));
    site.page("/list?q=%E9", "<h1>Two</h1><a href=/list>");
    sandbox.mapping(&format!(
        "source: {{start: '{}', follow: a}}\nentities: {{e: {{pages: /list, properties: {{ex:p: h1}}}}}}",
        site.url("/")
    ));
    assert_eq!(sandbox.run("extract m.yaml --format ntriples").exits(0).objects(), [r#""One""#, r#""Two""#]);
}

#[test]
fn an_api_is_walked_by_cursor_with_get_or_post() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    let page = |is_first| {
        Reply::of(
            "application/json",
            if is_first {
                r#"{"items": ["Cup"], "next": "a&b\"c"}"#
            } else {
                r#"{"items": ["Jug"], "next": null}"#
            },
        )
    };
    site.reply("/get", page(true))
        .reply("/get?cursor=a%26b%22c", page(false))
        .handle("/post", move |request| page(request.body == "{}"));
    let entities = "entities: {e: {each: $.items, properties: {ex:name: $}}}";
    sandbox.mapping(&format!(
        "source: {{start: '{}', follow: {{json: $.next, iri: '?cursor={{}}'}}}}\n{entities}",
        site.url("/get")
    ));
    assert_eq!(sandbox.run("extract m.yaml --format ntriples").exits(0).objects(), [r#""Cup""#, r#""Jug""#]);
    site.requests();
    let source = format!(
        "{{start: {{url: '{}', method: POST, body: '{{}}'}}, follow: {{json: $.next, body: '{{\"after\": \"{{}}\"}}'}}}}",
        site.url("/post")
    );
    sandbox.mapping(&format!("source: {source}\n{entities}")).run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows("SELECT ?name { [] ex:name ?name } ORDER BY ?name"), ["Cup", "Jug"]);
    assert_eq!(
        site.requests().iter().map(|request| format!("{} {}", request.method, request.body)).collect_vec(),
        ["POST {}", r#"POST {"after": "a&b\"c"}"#]
    );
}

#[test]
fn a_query_over_the_knowledge_base_fills_the_start_template() {
    let (site, sandbox) = (Site::new(), Sandbox::new());
    site.page("/find/red%20cup", &product("Cup", 5));
    sandbox.ontology(&format!("{SHOP_ONTOLOGY} [] ex:wanted 'red cup' ."));
    sandbox
        .mapping(&shop_mapping(
            &format!("'{}'", site.url("/find/{what}")),
            "query: 'SELECT ?what { [] ex:wanted ?what }'",
        ))
        .run("run m.yaml")
        .exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5"]);
}

#[test]
fn a_proxy_carries_the_requests() {
    let (proxy, site) = (Site::new(), Site::new());
    proxy.page(&site.url("/list"), &product("Cup", 5));
    let sandbox = shop(&site, "");
    Ran::from(
        sandbox.command(PROGRAM).args(["run", "m.yaml"]).env("http_proxy", proxy.url("")).output().unwrap(),
    )
    .exits(0);
    assert_eq!((paths(&proxy), paths(&site)), (vec![site.url("/list")], vec![]));
}

#[test]
fn saved_pages_lead_to_each_other_under_their_web_address() {
    let sandbox = Sandbox::new();
    sandbox
        .write("saved/index.html", list(&["/p/cup/", "p/absent.html", "/"]))
        .write("saved/p/cup/index.html", product("Cup", 5));
    sandbox
        .ontology(SHOP_ONTOLOGY)
        .mapping(&shop_mapping("saved/index.html", "address: {saved/: 'https://shop.test/'}"));
    sandbox.run("run m.yaml").exits(0).says("pages: 2 read").says("1 not among the saved pages");
    assert_eq!(sandbox.rows("SELECT ?g { GRAPH ?g { [] a ex:Product } }"), ["https://shop.test/p/cup/#m"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_a_script_makes_is_rendered_under_the_same_rules() {
    let (site, other) = (Site::new(), Site::new());
    let elsewhere = format!(
        "<img src={0}><script src={0}></script><script>new WebSocket('ws://{1}/')</script>",
        other.url("/x"),
        other.host
    );
    site.page("/list", &format!("{elsewhere}<script src=/app.js></script>"))
        .page("/data", &product("Crème", 5));
    site.reply("/app.js", Reply::of("text/javascript", "alert(1); setTimeout(async () => document.body.innerHTML = await (await fetch('/data')).text(), 700)"));
    let sandbox = shop(&site, "render: {wait: main h1}");
    sandbox.run("run m.yaml").exits(0).says("1 on another host");
    assert_eq!(sandbox.rows(PRICES), ["Crème,5"]);
    assert!(other.requests().is_empty());
    shop(&site, "render: .absent, timeout: 2s").run("run m.yaml").exits(1).says("`.absent` did not appear");
}

#[test]
fn rendering_without_chromium_says_so() {
    let sandbox = shop(&Site::new(), "render: true");
    Ran::from(sandbox.command(PROGRAM).args(["run", "m.yaml"]).env("PATH", "").output().unwrap())
        .exits(1)
        .says("needs Chromium");
}
