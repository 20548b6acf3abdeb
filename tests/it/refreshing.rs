//! Running again: only the difference is written, and a fault deletes nothing.

use std::collections::BTreeMap;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sandbox::Sandbox;
use crate::site::{PRICES, Reply, Site, list, product, shop};

/// A list of three products, crawled once.
fn crawled(source: &str) -> (Site, Sandbox) {
    let site = Site::new();
    site.page("/list", &list(&["cup", "jug", "pot"]))
        .page("/cup", &product("Cup", "4.50"))
        .page("/jug", &product("Jug", "07"))
        .page("/pot", &product("Pot", 9));
    let sandbox = shop(&site, source);
    sandbox.run("run m.yaml").exits(0);
    site.requests();
    (site, sandbox)
}

const ALL: [&str; 3] = ["Cup,4.5", "Jug,7", "Pot,9"];

#[test]
fn an_unchanged_site_is_asked_conditionally_and_publishes_nothing() {
    let (site, sandbox) = crawled("");
    sandbox.run("run m.yaml").exits(0).says("4 unchanged");
    assert!(site.requests().iter().all(|request| request.status == 304));
    site.page("/cup", &format!("{}<!-- 12:01 -->", product("Cup", "4.50")))
        .page("/jug", &product("Jug", "7.0"));
    sandbox.run("run m.yaml").exits(0).says("nothing has changed");
}

#[test]
fn a_page_behind_a_list_that_answers_304_is_updated() {
    let (site, sandbox) = crawled("");
    site.page("/jug", &product("Jug", 8));
    sandbox.run("run m.yaml").exits(0).says("1 added, 0 inferred, 1 removed");
    assert_eq!(sandbox.rows(PRICES), ["Cup,4.5", "Jug,8", "Pot,9"]);
}

#[test]
fn a_failed_fetch_deletes_nothing() {
    let (site, sandbox) = crawled("timeout: 2s");
    site.reply("/jug", Reply::status(403));
    sandbox.run("run m.yaml").exits(3).says("/jug: the server answered 403");
    site.reply("/list", Reply::html("late").after(Duration::from_secs(60)));
    sandbox.run("run m.yaml").exits(1);
    assert_eq!(sandbox.rows(PRICES), ALL);
}

#[test]
fn a_page_that_is_gone_takes_its_facts_except_those_that_another_states() {
    let (site, sandbox) = crawled("");
    site.page("/list", &list(&["cup", "jug", "pot", "b/jug"])).page("/b/jug", &product("Jug", 7));
    sandbox.run("run m.yaml").exits(0);
    site.reply("/jug", Reply::status(410)).reply("/pot", Reply::status(410));
    sandbox.run("run m.yaml").exits(0).says("2 gone").says("4 removed");
    assert_eq!(sandbox.rows(PRICES), ["Cup,4.5", "Jug,7"]);
    site.page("/list", &list(&["cup", "jug", "pot"]));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,4.5"]);
}

#[test]
fn a_page_that_no_longer_fits_is_held_until_it_is_accepted() {
    let (site, sandbox) = crawled("");
    site.page("/cup", "<main><h1>Nothing here</h1></main>")
        .page("/jug", "<p>Back soon")
        .page("/pot", &product("Pot", 10));
    sandbox
        .run("run m.yaml")
        .exits(3)
        .says("/cup: `ex:price` (m.yaml:10, `.price`) matches nothing")
        .says("/jug: it had 1 record, and now has none")
        .says("--accept");
    assert_eq!(
        sandbox.rows("SELECT ?name ?price { [] ex:name ?name ; ex:price ?price } ORDER BY ?name"),
        ["Cup,4.5", "Jug,7", "Pot,10"]
    );
    sandbox.run("run m.yaml").exits(3).says("nothing has changed");
    sandbox.run("run m.yaml --accept").exits(0);
    assert_eq!(sandbox.rows("SELECT ?name { [] ex:name ?name } ORDER BY ?name"), ["Nothing here", "Pot"]);
}

#[test]
fn a_list_that_loses_its_links_is_held_with_all_that_it_led_to() {
    let (site, sandbox) = crawled("");
    for reply in [Reply::html(list(&["cup"])), Reply::html("<p>Maintenance"), Reply::status(404)] {
        site.reply("/list", reply);
        sandbox.run("run m.yaml").exits(3).says("/list: ");
        assert_eq!(sandbox.rows(PRICES), ALL);
    }
    site.page("/list", &list(&["cup"]));
    sandbox.run("run m.yaml --accept").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,4.5"]);
}

#[test]
fn a_record_that_loses_a_required_value_holds_its_page() {
    let sandbox = Sandbox::new();
    sandbox.mapping("source: {start: a.html}\nentities: {e: {each: li, id: '{ex:name}', properties: {ex:name: b, ex:price: {css: i, required: true}}}}");
    sandbox.write("a.html", "<li><b>Cup</b><i>5</i><li><b>Jug</b><i>7</i>").run("run m.yaml").exits(0);
    sandbox
        .write("a.html", "<li><b>Cup</b><i>6</i><li><b>Jug</b>")
        .run("run m.yaml")
        .exits(3)
        .says("is required, and a record has lost it");
    sandbox
        .write("a.html", "<li><b>Cup</b><i>6</i><li><b>Pot</b>")
        .run("run m.yaml")
        .exits(3)
        .says("published generation 2");
}

#[test]
fn a_crawl_that_is_cut_short_deletes_nothing() {
    let (site, sandbox) = crawled("max_pages: 4");
    site.page("/list", &list(&["a", "b", "cup", "jug"]))
        .page("/a", &product("A", 1))
        .page("/b", &product("B", 2));
    sandbox.run("run m.yaml").exits(0).says("1 past max_pages").says("cut short");
    assert_eq!(sandbox.rows(PRICES).len(), 5);
}

#[test]
fn a_changed_mapping_is_tried_on_the_whole_site_without_a_request() {
    let (site, sandbox) = crawled("");
    sandbox
        .write("m.yaml", sandbox.read("m.yaml").replace("ex:name: h1", "ex:name: {css: h1, then: upper}"))
        .run("run m.yaml --offline")
        .exits(0);
    assert_eq!(sandbox.rows(PRICES), ["CUP,4.5", "JUG,7", "POT,9"]);
    assert!(site.requests().is_empty());
    sandbox
        .write("m.yaml", sandbox.read("m.yaml").replace(".price", ".prise"))
        .run("run m.yaml --offline")
        .exits(3)
        .says("3 held");
    assert_eq!(sandbox.rows(PRICES).len(), 3);
}

#[test]
fn input_touches_only_its_pages_unless_the_mapping_has_changed() {
    let (site, sandbox) = crawled("");
    site.page("/cup", &product("Cup", 5)).page("/jug", &product("Jug", 8));
    sandbox.write("saved/mug.html", product("Mug", 3)).write("saved/urn.html", product("Urn", 2));
    sandbox.call(&["run", "m.yaml", "--input", &site.url("/cup"), "--input", "saved"]).exits(0);
    assert_eq!(sandbox.rows(PRICES), ["Cup,5", "Jug,7", "Mug,3", "Pot,9", "Urn,2"]);
    std::fs::remove_file(sandbox.path("saved/urn.html")).unwrap();
    sandbox
        .write("m.yaml", sandbox.read("m.yaml").replace("ex:name: h1", "ex:name: {css: h1, then: lower}"))
        .run("run m.yaml --input saved")
        .exits(0);
    assert_eq!(sandbox.rows(PRICES), ["cup,5", "jug,7", "mug,3", "pot,9"]);
    site.page("/list", &list(&["jug", "pot"]));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(PRICES), ["jug,8", "mug,3", "pot,9"]);
}

#[test]
fn kept_entities_build_up_a_history() {
    let (sandbox, page) = (Sandbox::with_examples(), "examples/pages/kettles.html");
    sandbox.run("run mappings/prices.yaml").exits(0);
    sandbox.run("run mappings/prices.yaml").exits(0).says("nothing has changed");
    sandbox
        .write(page, sandbox.read(page).replace("27.50", "25.00").replace("glass-kettle", "urn"))
        .run("run mappings/prices.yaml")
        .exits(0);
    let prices: Vec<String> = sandbox
        .rows("queries/prices/history.rq")
        .iter()
        .map(|row| row.rsplit(',').next().unwrap().to_owned())
        .collect();
    assert_eq!(prices, ["34", "27.5", "25", "34"]);
}

#[test]
fn a_large_file_that_changes_a_little_equals_a_fresh_run() {
    let (sandbox, mut rows) =
        (Sandbox::new(), (0..60).map(|row| format!("{row},{}", row % 7)).collect::<Vec<_>>());
    sandbox.mapping("source: {start: a.csv}\nentities: {e: {each: row, id: '{key}', fields: {key: {column: key}}, properties: {ex:n: {column: n}}}}");
    for (round, (removed, added)) in
        [(0, "3,9"), (5, "6,8"), (9, "new,1"), (57, "3,3"), (2, "1,1")].into_iter().enumerate()
    {
        rows.remove(removed);
        rows.push(added.to_owned());
        sandbox.write("a.csv", format!("key,n\n{}", rows.join("\n"))).run("run m.yaml").exits(0);
        sandbox.run(&format!("run m.yaml --store fresh{round}")).exits(0);
        assert_eq!(
            sandbox.facts(),
            sandbox.run(&format!("export --format ntriples --store fresh{round}")).facts()
        );
    }
}

/// What a page of the random site does in one round.
#[derive(Clone, Debug)]
enum Change {
    Becomes { item: u8, maker: u8, links: Vec<u8> },
    Gone,
    Fails,
}

const PAGES: u8 = 6;

fn change() -> impl Strategy<Value = Change> {
    let becomes = (0..4u8, 0..3u8, prop::collection::vec(0..PAGES, 0..4))
        .prop_map(|(item, maker, links)| Change::Becomes { item, maker, links });
    prop_oneof![5 => becomes, 1 => Just(Change::Gone), 1 => Just(Change::Fails)]
}

fn random_site_project(site: &Site) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ontology("ex:maker a owl:FunctionalProperty ; rdfs:range ex:Firm ; owl:inverseOf ex:makes . ex:sees a owl:TransitiveProperty .");
    let entity = "{id: 'item/{item}', fields: {item: b}, properties: {ex:maker: {css: i, iri: 'firm/{}'}, ex:sees: {css: a @href, iri: 'item/{}'}}}";
    sandbox.mapping(&format!(
        "ontology: o.ttl\nsource: {{start: '{}', follow: a}}\nentities: {{e: {entity}}}",
        site.url("/list")
    ));
    sandbox
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10, max_shrink_iters: 20, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_store_equals_one_fresh_run_on_the_last_accepted_pages(rounds in prop::collection::vec(prop::collection::btree_map(0..PAGES, change(), 2..5), 6)) {
        let site = Site::new();
        site.page("/list", &format!("<b>9</b>{}", list(&["0", "1", "2"])));
        let sandbox = random_site_project(&site);
        let (mut live, mut accepted) = (BTreeMap::new(), BTreeMap::new());
        let serve = |pages: &BTreeMap<u8, Change>| for page in 0..PAGES {
            site.reply(&format!("/{page}"), match pages.get(&page) {
                Some(Change::Becomes { item, maker, links }) => Reply::html(format!("<b>{item}</b><i>{maker}</i>{}", list(&links.iter().map(u8::to_string).collect::<Vec<_>>()))),
                Some(Change::Fails) => Reply::status(403),
                _ => Reply::status(410),
            });
        };
        for round in rounds {
            live.extend(round);
            serve(&live);
            let code = sandbox.run("run m.yaml --accept").code;
            prop_assert!(code == 0 || code == 3);
            for request in site.requests().iter().filter(|request| request.status != 403) {
                let page = request.path[1..].parse().ok();
                accepted.extend(page.map(|page| (page, live.get(&page).cloned().unwrap_or(Change::Gone))));
            }
            serve(&accepted);
            let fresh = random_site_project(&site);
            fresh.run("run m.yaml").exits(0);
            prop_assert_eq!(sandbox.facts(), fresh.facts());
            // A page that nothing leads to is forgotten.
            let reached = site.requests();
            accepted.retain(|page, _| reached.iter().any(|request| request.path == format!("/{page}")));
        }
    }
}
