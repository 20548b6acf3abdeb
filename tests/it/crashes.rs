//! Kills, full disks and other processes never leave half a generation.

use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{Reply, Site, list, product, shop};

const PAGES: usize = 40;
const STATE: &str = "SELECT ?price (COUNT(*) AS ?n) { [] a ex:Thing ; ex:price ?price } GROUP BY ?price";

/// A shop in which everything has the same price, so that a mixture of two runs shows.
fn uniform_shop() -> (Site, Sandbox, Arc<AtomicU32>) {
    let (site, price) = (Site::new(), Arc::new(AtomicU32::new(0)));
    let current = price.clone();
    site.page("/list", &list(&(0..PAGES).map(|page| format!("p{page}")).collect::<Vec<_>>()))
        .reply("/robots.txt", Reply::status(404));
    site.handle("*", move |request| {
        Reply::html(product(&request.path, current.load(Ordering::SeqCst))).after(Duration::from_millis(3))
    });
    let sandbox = shop(&site, "");
    (site, sandbox, price)
}

fn start(sandbox: &Sandbox) -> Child {
    sandbox.command(PROGRAM).args(["run", "m.yaml"]).stderr(Stdio::null()).spawn().unwrap()
}

fn whole(price: u32) -> Vec<String> {
    vec![format!("{price},{PAGES}")]
}

/// `ONTOSCRAPE_KILLS` sets the number of rounds.
#[test]
fn a_kill_at_any_moment_leaves_one_whole_generation() {
    let (site, sandbox, price) = uniform_shop();
    // The first product is renamed in each round, and so belongs to another offer.
    let (names, current) = (["copper kettle", "walnut shelf"], price.clone());
    site.handle("/p0", move |_| {
        let round = current.load(Ordering::SeqCst);
        Reply::html(product(names[round as usize % 2], round))
    });
    let offer = |name: &str| format!("<urn:{}> a ex:Offer ; ex:name '{name}' .\n", name.replace(' ', "-"));
    let others = (1..PAGES).map(|page| offer(&format!("/p{page}")));
    sandbox.ontology(
        &(crate::site::SHOP_ONTOLOGY.to_owned() + &others.chain(names.map(offer)).collect::<String>()),
    );
    sandbox.write("l.yaml", "left: {a: ex:Thing}\nright: {a: ex:Offer}\npredicate: ex:offer\ncompare: [{left: ex:name, as: identifier}]");
    sandbox.run("run m.yaml").exits(0);
    sandbox.run("link l.yaml").exits(0);
    let started = Instant::now();
    price.store(1, Ordering::SeqCst);
    sandbox.run("run m.yaml").exits(0).says("published generation 3");
    let usual = started.elapsed();
    let links = "SELECT (?a = ?b AS ?is_right) { [ ex:name ?a ; ex:offer/ex:name ?b ] }";
    for round in (2..).take(std::env::var("ONTOSCRAPE_KILLS").map_or(12, |kills| kills.parse().unwrap())) {
        price.store(round, Ordering::SeqCst);
        let mut child = start(&sandbox);
        // Multiples of the golden ratio spread the moments evenly.
        std::thread::sleep(usual.mul_f64((f64::from(round) * 0.618).fract() * 1.5));
        child.kill().and_then(|()| child.wait()).unwrap();
        let state = sandbox.rows(STATE);
        assert!(state == whole(round - 1) || state == whole(round), "{state:?}");
        assert_eq!(sandbox.rows(links), ["true"; PAGES]);
        sandbox.run("run m.yaml").exits(0);
        assert_eq!(sandbox.rows(STATE), whole(round));
    }
}

#[test]
fn a_stopped_run_resumes_and_meanwhile_readers_go_on_and_a_second_writer_is_told() {
    let (site, sandbox, price) = uniform_shop();
    sandbox.run("run m.yaml").exits(0);
    price.store(1, Ordering::SeqCst);
    let (reached, waiting) = std::sync::mpsc::channel();
    let reached = Mutex::new(reached);
    // The last page in the order of the crawl.
    site.handle("/p9", move |_| {
        reached.lock().unwrap().send(()).unwrap();
        Reply::status(500).after(Duration::from_secs(60))
    });
    let mut child = start(&sandbox);
    waiting.recv().unwrap();
    assert_eq!(sandbox.rows(STATE), whole(0));
    sandbox.run("run m.yaml").exits(1).says("another process is writing");
    child.kill().and_then(|()| child.wait()).unwrap();

    site.page("/p9", &product("/p9", 1)).requests();
    sandbox.run("run m.yaml").exits(0).says("resumed");
    assert!(site.requests().len() <= 4);
    assert_eq!(sandbox.rows(STATE), whole(1));
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(site.requests().len(), PAGES + 1);
}

/// A limit on the size of files makes writes fail as a full disk does, at another point for each limit.
#[test]
fn a_write_that_fails_leaves_the_store_as_it_was() {
    let (_site, sandbox, price) = uniform_shop();
    sandbox.run("run m.yaml").exits(0);
    price.store(1, Ordering::SeqCst);
    for blocks in [0, 1, 8, 40, 100] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run m.yaml");
        Ran::from(sandbox.command("sh").args(["-c", &script, PROGRAM]).output().unwrap()).exits(1);
        assert_eq!((sandbox.generation(), sandbox.rows(STATE)), (1, whole(0)));
    }
    sandbox.run("run m.yaml").exits(0);
    assert_eq!(sandbox.rows(STATE), whole(1));
}
