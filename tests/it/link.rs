//! Interlinking: matching, links as facts, and what a person decides.

use itertools::Itertools;

use crate::sandbox::{Sandbox, TURTLE};

const FILMS: &str = "left: ex:Left\nright: ex:Right\ncompare: [{left: ex:name, as: title}, ex:year]\n";

/// A store with two tables, whose rows are `name|year`, and a linkage `l.yaml`.
fn store(left: &[&str], right: &[&str], axioms: &str, linkage: &str) -> Sandbox {
    let table = |class: &str, letter: char, rows: &[&str]| {
        let entity = |(number, row): (usize, &&str)| {
            let cells = ["name", "year"]
                .iter()
                .zip(row.split('|'))
                .map(|(name, cell)| format!("; ex:{name} {cell:?}"));
            format!("ex:{letter}{number} a ex:{class} {} .\n", cells.format(""))
        };
        rows.iter().enumerate().map(entity).join("")
    };
    let sandbox = Sandbox::new();
    let tables = table("Left", 'l', left) + &table("Right", 'r', right);
    sandbox.write("data.ttl", format!("{TURTLE}{axioms}{tables}")).write("l.yaml", linkage);
    sandbox.run("load data.ttl").exits(0);
    sandbox
}

/// The pairs that a dry run writes, as `l0-r1`.
fn pairs(sandbox: &Sandbox, flag: &str) -> Vec<String> {
    let out = sandbox.run(&format!("link l.yaml --dry-run {flag}")).exits(0).out;
    out.replace("http://shop.test/ns#", "")
        .lines()
        .skip(1)
        .map(|line| line.split(',').take(2).join("-"))
        .collect()
}

fn links(sandbox: &Sandbox) -> Vec<String> {
    pairs(sandbox, "--format csv")
}

#[test]
fn small_tables_do_not_learn_that_sequels_and_remakes_are_matches() {
    let left = [
        "Heat|1995",
        "Fargo|1996",
        "Casino|1995",
        "King Kong|1933",
        "Scream|1996",
        "Rocky II|1979",
        "Toy Story 2|1999",
        "Dune|1984",
    ];
    let right = [
        "Heat|1995",
        "Fargo|1996",
        "Casino|1995",
        "King Kong|2005",
        "Scream 2|1997",
        "Rocky III|1982",
        "Toy Story 3|2010",
        "Dune|2021",
    ];
    let found = links(&store(&left, &right, "", FILMS));
    assert_eq!(found.iter().sorted().collect_vec(), ["l0-r0", "l1-r1", "l2-r2"]);
    store(&left, &right, "", &FILMS.replace("ex:year", "ex:yeer")).run("link l.yaml").exits(1).says("yeer");
}

#[test]
fn each_kind_of_value_finds_its_partner_and_leaves_the_near_miss() {
    let cases = [
        ("title", "Official Story, The (La Historia Oficial)", "La historia oficial", "Toy Story"),
        ("title", "Hamlet (1996)", "Hamlet (1997)", "Hamlet (1948)"),
        ("title", "Argo (2012)", "Argo", "2012"),
        ("title", "Rocky II", "Rocky 2", "Rocky III"),
        ("title", "Amélie &amp; Co.", "AMELIE AND CO", "Emily"),
        (
            "text",
            "Acme Cordless Phone - KXTG6702B",
            "Acme KX-TG6702B cordless phone",
            "Acme Cordless Phone KX-TG4500",
        ),
        ("text", "千と千尋の神隠し", "千と千尋の神隠し。", "もののけ姫"),
        ("name", "Ursula K. Le Guin", "Le Guin, U.", "Ursula Vernon"),
        ("identifier", "978-0-306-40615-7", "9780306406157", "9780306406164"),
        ("number", "$1,204.50", "1204.5", "1240.5"),
    ];
    for (kind, left, partner, near_miss) in cases {
        let linkage = format!("left: ex:Left\nright: ex:Right\ncompare: {{left: ex:name, as: {kind}}}");
        assert_eq!(links(&store(&[left], &[near_miss, partner], "", &linkage)), ["l0-r1"], "{left}");
    }
}

#[test]
fn strangers_stay_apart() {
    let sandbox = store(
        &["Alien|1979", "Hamlet|1948", "Heat|1995"],
        &["Aliens|1986", "Hamlet|1996", "Casino|1995"],
        "",
        FILMS,
    );
    assert_eq!(links(&sandbox), [""; 0]);
}

#[test]
fn an_ambiguous_entity_is_for_review_until_a_person_decides() {
    let sandbox = store(
        &["Emma|1996", "Heat|1995", "Se7en|1995"],
        &["Emma|1996", "Emma|1996", "Heat|1995", "Other|2001"],
        "",
        FILMS,
    );
    assert_eq!(links(&sandbox), ["l1-r2"]);
    assert_eq!(pairs(&sandbox, "--review"), ["l0-r0", "l0-r1"]);
    sandbox.write("l.yaml", format!("{FILMS}decisions: d.csv"));
    let cases: [(&str, &[&str]); 4] = [
        ("ex:l0,ex:r1,same", &["l0-r1", "l1-r2"]),
        ("ex:r1,ex:l0,different\nex:l1,ex:r2,", &["l0-r0", "l1-r2"]),
        ("ex:l1,ex:r2,different\nex:l2,ex:r3,same", &["l2-r3"]),
        ("ex:l1,ex:r3,same\nex:gone,ex:r0,same", &["l1-r3"]),
    ];
    for (decisions, wanted) in cases {
        sandbox.write("d.csv", format!("Reviewed, in May\n\nleft,right,decision\n{decisions}\n,,"));
        assert_eq!(links(&sandbox), wanted, "{decisions}");
    }
    for (decisions, complaint) in [
        ("left,right,decision\nex:l0,ex:r0,maybe", "d.csv:2: a decision is"),
        ("left;right;decision\nex:l0;ex:r0;yes\nex:l0;ex:r0;no", "both confirmed and rejected"),
        ("left,right\nex:l0,ex:r0", "needs a column `decision`"),
        ("ex:l0,ex:r0,same", "must name the columns"),
    ] {
        sandbox.write("d.csv", decisions).run("link l.yaml").exits(2).says(complaint);
    }
}

#[test]
fn duplicates_are_linked_once_and_a_rejected_pair_is_not_joined_by_a_detour() {
    let rows =
        ["Blade Runner|1982", "Casablanca|1942", "blade runner|1982", "Blade Runner.|1982", "Vertigo|1958"];
    let sandbox = store(&rows, &[], "", "left: ex:Left\ncompare: [ex:name, ex:year]");
    assert_eq!(links(&sandbox), ["l0-l2", "l0-l3", "l2-l3"]);
    sandbox.write("l.yaml", "left: ex:Left\ncompare: [ex:name, ex:year]\ndecisions: d.csv");
    sandbox.write("d.csv", "left,right,decision\nex:l3,ex:l0,different");
    assert_eq!(links(&sandbox).len(), 1);
}

#[test]
fn links_are_facts_with_reasons_that_linking_again_replaces() {
    let sandbox = store(&["Heat|1995", "Alien|1979"], &["Alien|1979", "HEAT|1995"], "", FILMS);
    let (before, everything) = (sandbox.facts(), || sandbox.run("export --format nquads").out);
    let quads = everything().lines().count();
    assert_eq!((links(&sandbox).len(), sandbox.generation()), (2, 1));
    sandbox.run("link l.yaml").exits(0).says("links: 2").says("published generation 2");
    assert_eq!(sandbox.rows("SELECT ?name { ex:l0 ex:name ?name } ORDER BY ?name"), ["HEAT", "Heat"]);
    assert_eq!(sandbox.rows("SELECT * { ?link ontoscrape:score ?score }"), [""; 0]);
    assert_eq!(
        sandbox.rows("SELECT * { GRAPH ontoscrape:provenance { ?link ontoscrape:score ?score } }").len(),
        2
    );
    sandbox
        .run("why ex:l0 ex:name HEAT")
        .says("stated by l.yaml")
        .says("score: 0.9")
        .says(r#"ex:name: "Heat" and "HEAT""#);
    sandbox.run("status").says("linkage l: l.yaml, links: 2");
    sandbox.run("link l.yaml").exits(0).says("nothing has changed");

    // The link has given both entities both names, which must not keep it alive.
    sandbox
        .write("data.ttl", sandbox.read("data.ttl").replace("HEAT", "Casino"))
        .run("load data.ttl")
        .exits(0);
    sandbox.run("link l.yaml").exits(0).says("links: 1");
    assert_eq!(sandbox.rows("SELECT ?name { ex:l0 ex:name ?name }"), ["Heat"]);
    assert!(!everything().contains("HEAT"));

    sandbox
        .write("data.ttl", sandbox.read("data.ttl").replace("Casino", "HEAT"))
        .run("load data.ttl")
        .exits(0);
    for target in ["l", "l.yaml"] {
        sandbox.run("link l.yaml").exits(0);
        sandbox.run(&format!("unload {target}")).exits(0);
        assert_eq!((sandbox.facts(), everything().lines().count()), (before.clone(), quads));
    }
}

#[test]
fn a_third_source_meets_a_linked_entity_as_one() {
    let third = "ex:t0 a ex:Third; ex:name 'heat'; ex:year '1995' .";
    let sandbox = store(&["Heat|1995", "Alien|1979"], &["Heat|1995"], third, FILMS);
    sandbox.run("link l.yaml").exits(0);
    sandbox.write("t.yaml", FILMS.replace("Right", "Third")).run("link t.yaml").exits(0).says("links: 1");
    sandbox.run("link l.yaml").exits(0).says("links: 1");
    assert_eq!(
        sandbox.rows("SELECT ?same { ex:t0 owl:sameAs ?same FILTER(?same != ex:t0) } ORDER BY ?same"),
        ["l0", "r0"]
    );
}

#[test]
fn a_link_that_would_bring_a_contradiction_is_left_out() {
    let (left, right) =
        (["Casablanca|1942", "Heat|1995", "Alien|1979"], ["Casablanca|1943", "Heat|1995", "Alien|1979"]);
    let sandbox =
        store(&left, &right, "ex:year a owl:FunctionalProperty . ex:l2 owl:differentFrom ex:r2 .", FILMS);
    for line in ["link l.yaml --dry-run", "link l.yaml", "link l.yaml"] {
        sandbox
            .run(line)
            .exits(3)
            .says("links: 1; for review: 0; left out: 2")
            .says("two values for a functional");
    }
    sandbox.run("verify").exits(0);
    assert_eq!(sandbox.rows("SELECT ?left { GRAPH ?links { ?left owl:sameAs ?right } }"), ["l1"]);
}

#[test]
fn patterns_paths_steps_and_the_predicate_are_followed() {
    let data = "ex:a ex:by [ex:name 'Sold by: Kettle & Sons'] . ex:b ex:by [ex:name 'Sold by: Teapot Ltd'] .";
    let linkage = "left: {where: '?entity ex:by []'}\nright: {a: ex:Right}\npredicate: skos:closeMatch\none_to_one: false
compare: {left: ex:by/ex:name, right: 'http://shop.test/ns#name', as: identifier, then: {replace: ['^Sold by:', '']}}";
    let sandbox = store(&[], &["Kettle and Sons", "KETTLE & SONS", "Urn Inc"], data, linkage);
    sandbox.run("link l.yaml").exits(0);
    assert_eq!(sandbox.rows("SELECT ?a ?b { ?a skos:closeMatch ?b } ORDER BY ?b"), ["a,r0", "a,r1"]);
}

#[test]
fn a_weight_and_a_threshold_make_linking_stricter() {
    let sandbox = store(&["Casablanca|1942", "Heat|1995"], &["Casablanca|1943", "Heat|1995"], "", FILMS);
    assert_eq!(links(&sandbox), ["l0-r0", "l1-r1"]);
    for stricter in
        [FILMS.replace("ex:year", "{left: ex:year, weight: 10}"), format!("{FILMS}threshold: 0.9")]
    {
        sandbox.write("l.yaml", stricter);
        assert_eq!(links(&sandbox), ["l1-r1"]);
    }
}

#[test]
fn a_reference_gives_measures_and_the_worst_mistakes() {
    let sandbox = store(
        &["Heat|1995", "Alien|1979", "Se7en|1995"],
        &["Heat|1995", "Alien|1979", "Sieben|1995"],
        "",
        FILMS,
    );
    sandbox.write("r.csv", "left,right\nex:l0,ex:r0\nex:l2,ex:r2");
    sandbox.write("r.ttl", format!("{TURTLE}ex:r0 owl:sameAs ex:l0 . ex:l2 owl:sameAs ex:r2 ."));
    for file in ["r.csv", "r.ttl"] {
        let report = sandbox
            .write("l.yaml", format!("{FILMS}reference: {file}"))
            .run("link l.yaml --dry-run --json")
            .json();
        assert_eq!(report["quality"]["f1"], 0.5);
        assert_eq!(report["quality"]["wrong"][0]["left"], "http://shop.test/ns#l1");
        assert_eq!(report["quality"]["missed"][0]["right"], "http://shop.test/ns#r2");
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = store(&["Heat|1995"], &["Heat|1995"], "", FILMS);
    let cases = [
        ("left: ex:Left\ncompar: ex:name", 2, "did you mean `compare`?"),
        ("left: ex:Left\ncompare: []", 2, "`compare` is missing"),
        ("left: ex:Left\ncompare: {left: ex:name, as: titel}", 2, "did you mean `title`?"),
        ("left: ex:Left\ncompare: no:name", 2, "unknown prefix `no:`"),
        ("left: ex:Left\ncompare: ex:name\nthreshold: 80", 2, "at most 1"),
        ("left: {where: '?x a ex:Left'}\ncompare: ex:name", 2, "does not bind `?entity`"),
        ("left: {}\ncompare: ex:name", 2, "with `a` or `where`"),
        ("left: ex:Left\nright: ex:Rihgt\ncompare: ex:name", 1, "no entity for `right`"),
        ("left: ex:Left\ncompare: ex:nmae", 1, "has a value for `ex:nmae`"),
    ];
    for (linkage, code, complaint) in cases {
        sandbox.write("l.yaml", linkage).run("link l.yaml").exits(code).says(complaint);
    }
    assert_eq!(sandbox.generation(), 1);
    sandbox.write("l.yaml", FILMS).write("other/l.yaml", FILMS).run("link l.yaml").exits(0);
    sandbox.run("link other/l.yaml").exits(2).says("other links named `l`");
}

#[test]
fn the_shipped_schema_is_current() {
    let schema = Sandbox::new().run("schema --linkage").exits(0).out;
    assert_eq!(schema, std::fs::read_to_string("docs/linkage.schema.json").unwrap());
}
