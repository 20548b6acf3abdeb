//! The web page of `serve`, in a real browser.

use serde_json::json;

use crate::browser::Tab;
use crate::server::{Server, TOKEN, golf};
use crate::site::{Site, list, product, shop};

#[test]
#[ignore = "needs Chromium"]
fn a_query_leads_to_an_entity_and_to_why() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    let mut tab = Tab::open(&format!("{}#/query", server.url));
    assert_eq!(
        tab.until("document.querySelector('select')?.textContent"),
        "Examplesgolf/leaderboardClasses by size"
    );
    tab.until("document.activeElement.select() ?? true");
    tab.write("SELECT ?who ?score { ?who golf:sc");
    tab.sees("[role=option]", "golf:score");
    tab.press("Tab");
    tab.write(" ?score } ORDER BY ?score");
    tab.press("Ctrl+Enter");
    tab.sees("tbody tr:first-child", "golfer:rich-beem278");
    tab.click("button", "Chart");
    tab.until("document.querySelectorAll('.bar').length == 3");

    tab.click(".chart a", "rich-beem");
    tab.sees("h1", "golfer:rich-beem");
    tab.click("dd:has(.inferred):has(a[href*=Person]) .why", "why");
    tab.sees(".proof", "follows by");
    tab.sees(".proof li", "pga-2002.html");

    tab.click("nav a", "Classes");
    tab.click("svg a", "golf:Golfer");
    tab.sees("main", "3 rows");
    assert_eq!(json!(tab.errors()), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_refreshes_a_source_and_shows_scraped_markup_as_text() {
    let (site, name) = (Site::new(), "<img src=x onerror=alert(1)>");
    site.page("/list", &list(&["/fig"])).page("/fig", &product(&name.replace('<', "&lt;"), 2));
    let sandbox = shop(&site, "");
    let server = Server::start(&sandbox, "serve m.yaml");
    let mut tab = Tab::open(&format!("{}#token={TOKEN}", server.url));
    tab.call(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false}),
    );
    tab.sees(".source", "Generation 1");
    site.page("/fig", "<p>We have moved");
    tab.click("button", "Refresh now");
    tab.sees(".source details", &site.url("/fig"));
    assert_eq!(
        tab.until("[location.hash, document.documentElement.scrollWidth <= innerWidth]"),
        json!(["", true])
    );

    tab.click("nav a", "Search");
    tab.until("document.activeElement.type == 'search'");
    tab.write("ONERROR");
    tab.sees(".matches a", name);
    tab.press("Enter");
    tab.sees("article h1", name);
    assert_eq!(tab.until("document.images.length"), 0);
    assert_eq!(json!(tab.errors()), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_source_with_held_pages_offers_a_repair() {
    let (sandbox, page) = (golf(), "examples/pages/pga-2002.html");
    sandbox
        .write(page, sandbox.read(page).replace("Total", "Strokes"))
        .run("run mappings/golf.yaml")
        .exits(3);
    let server = Server::start(&sandbox, "serve");
    let mut tab = Tab::open(&server.url);
    tab.click("button", "Propose a repair");
    tab.sees(".repair", "{column: Strokes}");
    assert_eq!(json!(tab.errors()), json!([]));
    assert!(sandbox.read("mappings/golf.yaml").contains("{column: Total}"));
    server.get("-/repair?mapping=tennis", &[]).is(404);
}
