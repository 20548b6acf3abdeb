//! The server keeps itself fresh, with no command given.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde_json::Value as Json;

use crate::sandbox::HEAD;
use crate::server::{Answer, Server, TOKEN, eventually};
use crate::site::{PRICES, Reply, Site, list, product, shop, shop_mapping};

fn two_products() -> Site {
    let site = Site::new();
    site.page("/list", &list(&["/fig", "/plum"]))
        .page("/fig", &product("Fig", 2))
        .page("/plum", &product("Plum", 3));
    site
}

#[track_caller]
fn await_prices(server: &Server, expected: &[&str]) {
    eventually(&format!("{expected:?}"), || (server.rows(PRICES) == expected).then_some(()));
}

/// Waits until the status has something at a JSON pointer.
#[track_caller]
fn await_status(server: &Server, pointer: &str) -> Json {
    eventually(pointer, || {
        server.get("-/status", &[]).json().pointer(pointer).filter(|value| !value.is_null()).cloned()
    })
}

#[test]
fn the_answer_and_the_feed_follow_a_site() {
    let site = two_products();
    let sandbox = shop(&site, "refresh: 1s");
    let server = Server::start(&sandbox, "serve m.yaml");
    await_prices(&server, &["Fig,2", "Plum,3"]);
    let events = |headers| BufReader::new(server.request("GET", "changes", headers).send().unwrap()).lines();
    let mut live = events(&[("accept", "text/event-stream")]);

    site.page("/fig", &product("Fig", 5));
    let data = |line: std::io::Result<String>| {
        serde_json::from_str::<Json>(line.unwrap().strip_prefix("data: ")?).ok()
    };
    let change = live.find_map(data).unwrap();
    assert_eq!(server.rows(PRICES), ["Fig,5", "Plum,3"]);
    let fact = |price| {
        format!(
            "<http://shop.test/id/fig> <http://shop.test/ns#price> \"{price}\"^^<http://www.w3.org/2001/XMLSchema#decimal> ."
        )
    };
    assert_eq!(change, serde_json::json!({"from": 1, "to": 2, "added": [fact(5)], "removed": [fact(2)]}));
    assert_eq!(server.get("changes?since=1", &[]).json(), change);
    assert_eq!(
        events(&[("accept", "text/event-stream"), ("last-event-id", "1")]).find_map(data),
        Some(change)
    );
    server.get("changes?since=2", &[]).says(r#""added":[]"#);
    server.get("changes?since=0", &[]).is(410);
    server.get("metrics", &[]).says("ontoscrape_generation 2\n");
    // An open stream does not keep it from stopping.
    assert_eq!(server.stop(), Some(0));
    assert!(live.all(|line| line.is_ok()));
}

#[test]
fn a_refresh_asks_as_much_as_a_run_and_holds_what_fails() {
    let site = two_products();
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    site.reply("/plum", Reply::status(500)).page("/fig", &product("Fig", 5)).requests();
    let server = Server::start(&sandbox, "serve m.yaml");
    await_status(&server, "/sources/0/activity/runs/0");
    assert_eq!(await_status(&server, "/sources/0/held/0/page"), site.url("/plum"));
    assert_eq!(server.rows(PRICES), ["Fig,5", "Plum,3"]);
    server.get("metrics", &[]).says("ontoscrape_held_pages{mapping=\"m\"} 1\n");
    let by_server = site.requests().len();
    sandbox.run("run m.yaml").exits(3);
    assert_eq!(by_server, site.requests().len());

    site.page("/plum", &product("Plum", 4));
    Answer::from(server.request("POST", "refresh?mapping=m", &[]).bearer_auth(TOKEN)).is(202);
    await_prices(&server, &["Fig,5", "Plum,4"]);
}

#[test]
fn a_site_that_hangs_delays_no_other_writer() {
    let (site, slow) = (two_products(), Site::new());
    slow.reply("/list", Reply::html("").after(Duration::from_secs(600)));
    let sandbox = shop(&site, "refresh: 1s");
    sandbox.write(
        "slow.yaml",
        HEAD.to_owned() + &shop_mapping(&format!("'{}'", slow.url("/list")), "timeout: 10m"),
    );
    let server = Server::start(&sandbox, "serve slow.yaml m.yaml");
    eventually("the slow request", || slow.requests().pop());
    await_prices(&server, &["Fig,2", "Plum,3"]);
    site.page("/fig", &product("Fig", 5));
    await_prices(&server, &["Fig,5", "Plum,3"]);
    assert_eq!(server.stop(), Some(0));
}

#[test]
fn an_edit_is_picked_up_and_a_broken_one_is_not() {
    let site = two_products();
    let sandbox = shop(&site, "refresh: 1s");
    let (server, good) = (Server::start(&sandbox, "serve m.yaml"), sandbox.read("m.yaml"));
    await_prices(&server, &["Fig,2", "Plum,3"]);

    sandbox.write("m.yaml", good.replace("each: main", "eech: main  # s3cret"));
    let mistake = await_status(&server, "/sources/0/activity/mistake").to_string();
    assert!(mistake.contains("eech") && !mistake.contains("s3cret"), "{mistake}");
    site.page("/fig", &product("Fig", 5));
    await_prices(&server, &["Fig,5", "Plum,3"]);
    assert_eq!(sandbox.read("server.log").matches("the edited mapping has errors").count(), 1);

    sandbox.write(
        "m.yaml",
        good.replace("ex:name: h1", "ex:name: {css: h1, then: slug}").replace("refresh: 1s", ""),
    );
    await_prices(&server, &["fig,5", "plum,3"]);
    server.get("metrics", &[]).says("ontoscrape_mapping_broken{mapping=\"m\"} 0\n");
    sandbox.write("o.ttl", sandbox.read("o.ttl").replace("ex:Thing", "ex:Ware"));
    await_prices(&server, &[]);
}

#[test]
fn readers_follow_another_process() {
    let site = two_products();
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    let server = Server::start(&sandbox, "serve");
    await_prices(&server, &["Fig,2", "Plum,3"]);
    site.page("/fig", &product("Fig", 5));
    sandbox.run("run m.yaml").exits(0);
    await_prices(&server, &["Fig,5", "Plum,3"]);
    sandbox.run("rollback").exits(0);
    assert_eq!(server.get("health", &[]).is(200).json()["generation"], 3);
    assert_eq!(server.rows(PRICES), ["Fig,2", "Plum,3"]);
}

#[test]
fn before_the_first_generation_it_says_so() {
    let site = Site::new();
    let sandbox = shop(&site, "");
    let server = Server::start(&sandbox, "serve m.yaml");
    assert!(await_status(&server, "/sources/0/activity/runs/0/error").to_string().contains("no start page"));
    server.get("health", &[]).is(503).says("no knowledge base yet");
}

#[test]
fn a_changed_page_is_extracted_once() {
    let site = two_products();
    let sandbox = shop(&site, "refresh: 1s");
    let server = Server::start(&sandbox, "serve m.yaml -vv");
    await_prices(&server, &["Fig,2", "Plum,3"]);
    site.page("/fig", &product("Fig", 5));
    await_prices(&server, &["Fig,5", "Plum,3"]);
    let log = sandbox.read("server.log");
    assert_eq!(
        log.lines().filter(|line| line.contains("extracting") && line.contains("/fig")).count(),
        2,
        "{log}"
    );
}
