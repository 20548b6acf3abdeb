//! Watching a store: the status graph, accepting one page, webhooks, and waiting for the lock.

use std::time::Duration;

use serde_json::Value as Json;

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{PRICES, Reply, Site, list, product, shop};

const STATUS: &str = "SELECT ?name ?held ?code { GRAPH ?page { [] ex:name ?name }
    GRAPH ontoscrape:status { ?page ontoscrape:held ?held OPTIONAL { ?page ontoscrape:code ?code } } } ORDER BY ?name";
const CHECKED: &str = "SELECT ?time { GRAPH ontoscrape:status { [] ontoscrape:page ?page; ontoscrape:lastChecked ?time } } ORDER BY ?page";

fn two_products() -> (Site, Sandbox) {
    let site = Site::new();
    site.page("/list", &list(&["cup", "jug"]))
        .page("/cup", &product("Cup", 5))
        .page("/jug", &product("Jug", 7));
    let sandbox = shop(&site, "");
    sandbox.run("run m.yaml").exits(0);
    (site, sandbox)
}

#[test]
fn a_query_tells_which_facts_are_held_and_when_they_were_checked() {
    let (site, sandbox) = two_products();
    assert_eq!(sandbox.rows(STATUS), ["Cup,false,", "Jug,false,"]);
    let before = sandbox.rows(CHECKED);
    site.page("/cup", "<p>Back soon");
    sandbox.call(&["run", "m.yaml", "--input", &site.url("/cup")]).exits(3).says("nothing has changed");
    assert_eq!(sandbox.rows(STATUS), ["Cup,true,no-records", "Jug,false,"]);
    let after = sandbox.rows(CHECKED);
    assert!(after[0] != before[0] && after[1..] == before[1..], "{before:?} {after:?}");

    let since = "SELECT ?time { GRAPH ontoscrape:status { [] ontoscrape:heldSince ?time } }";
    let first = sandbox.rows(since);
    sandbox.run("run m.yaml").exits(3);
    assert_eq!((first.len(), sandbox.rows(since)), (1, first));
    sandbox.call(&["query", "SELECT * FROM ontoscrape:status { ?s ?p ?o }"]).exits(2).says("with GRAPH");
}

#[test]
fn one_page_is_accepted_without_the_others() {
    let (site, sandbox) = two_products();
    site.page("/cup", "<p>Withdrawn").page("/jug", "<p>Back soon");
    sandbox.run("run m.yaml").exits(3).says("2 held");
    sandbox.run("run m.yaml --accept-page cup").exits(2).says("there is no page cup");
    sandbox.call(&["run", "m.yaml", "--accept-page", &site.url("/cup")]).exits(3).says("1 held");
    assert_eq!(sandbox.rows(PRICES), ["Jug,7"]);
}

#[test]
fn each_event_is_posted_once_and_none_is_lost() {
    let ((site, sandbox), hook) = (two_products(), Site::new());
    let notify = "\nnotify: {url: '${HOOK}', queries: {cheap: 'SELECT ?name { [] ex:name ?name; ex:price ?p FILTER(?p < 5) }'}}";
    sandbox.write("m.yaml", sandbox.read("m.yaml") + notify).run("run m.yaml").exits(2).says("HOOK");
    let run = |code| {
        let output =
            sandbox.command(PROGRAM).args(["run", "m.yaml"]).env("HOOK", hook.url("/s3cret")).output();
        let ran = Ran::from(output.unwrap()).exits(code);
        assert!(!ran.err.contains("s3cret"), "{}", ran.err);
        hook.requests()
            .iter()
            .map(|request| serde_json::from_str(&request.body).unwrap())
            .collect::<Vec<Json>>()
    };
    hook.reply("/s3cret", Reply::status(204));
    assert!(run(0).is_empty());

    site.page("/cup", &product("Cup", 4)).page("/jug", "<p>Back soon");
    hook.reply("/s3cret", Reply::status(503));
    let tries = run(3);
    assert!(tries.len() == 4 && tries.iter().all(|event| *event == tries[0]));
    hook.reply("/s3cret", Reply::status(200));
    let events = run(3);
    assert_eq!((events.len(), &events[0]), (2, &tries[0]));
    assert_eq!((&events[0]["event"], &events[0]["pages"][0]["code"]), (&"held".into(), &"no-records".into()));
    assert_eq!(events[1]["rows"], serde_json::json!([{"name": "Cup"}]));
    assert!(run(3).is_empty());

    site.reply("/list", Reply::status(403));
    assert_eq!(run(1)[0]["event"], "failed");
    assert!(run(1).is_empty());
}

#[test]
fn a_run_can_wait_for_the_lock() {
    let (_site, sandbox) = two_products();
    let lock = std::fs::File::create(sandbox.path("kb/lock")).unwrap();
    lock.lock().unwrap();
    sandbox.run("run m.yaml").exits(1).says("another process");
    let mut waiting = sandbox.command(PROGRAM).args(["run", "m.yaml", "--wait"]).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(300));
    assert!(waiting.try_wait().unwrap().is_none());
    lock.unlock().unwrap();
    assert!(waiting.wait().unwrap().success());
}
