//! Rating models, on ratings whose pattern is known and on public ones.

use std::fmt::Write;

use serde_json::Value as Json;

use crate::sandbox::Sandbox;

const MAPPING: &str = r"source: {start: [ratings.csv, items.csv]}
entities:
  rating:
    pages: ratings
    each: row
    id: rating/{$index}
    properties:
      ex:user: {column: userId, iri: 'user/{}'}
      ex:item: {column: movieId, iri: 'item/{}'}
      ex:rating: {column: rating, type: decimal}
      ex:time: {column: timestamp, type: integer}
  item:
    pages: items
    each: row
    id: item/{number}
    fields: {number: {column: movieId}}
    properties:
      ex:genre: {column: genres, split: '|'}";
const RATINGS: &str = "SELECT * { [] ex:user ?user ; ex:item ?item ; ex:rating ?rating ; ex:time ?time }";
const HEADER: &str = "userId,movieId,rating,timestamp\n";

fn store(ratings: &str, items: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.mapping(MAPPING).write("ratings.csv", ratings).write("items.csv", items).write("r.rq", RATINGS);
    sandbox.write("f.rq", "SELECT * { ?item ex:genre ?feature }").run("run m.yaml").exits(0);
    sandbox
}

/// Thirty users rate 16 of 20 items: 5 if the two numbers are both odd or both even, else 1.
fn two_camps(last_five: Option<u8>) -> Sandbox {
    let (mut ratings, mut items) = (HEADER.to_owned(), "movieId,genres\n".to_owned());
    for (user, time) in itertools::iproduct!(0..30, 0..16) {
        let item = (user * 7 + time) % 20;
        let rating = last_five.filter(|_| time > 10).unwrap_or(if item % 2 == user % 2 { 5 } else { 1 });
        writeln!(ratings, "{user},{item},{rating},{time}").unwrap();
    }
    (0..20).for_each(|item| writeln!(items, "{item},{}", ["Even", "Odd"][item % 2]).unwrap());
    store(&ratings, &items)
}

fn evaluate(sandbox: &Sandbox, model: &str) -> Json {
    sandbox.run(&format!("recommend evaluate r.rq --features f.rq --model {model} --json")).exits(0).json()
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap()
}

#[test]
fn factors_find_the_camps_and_give_the_same_figures_each_time() {
    let sandbox = two_camps(None);
    let report = evaluate(&sandbox, "factors");
    assert_eq!([&report["users"], &report["train_ratings"], &report["test_ratings"]], [30, 330, 150]);
    assert!(number(&report["test_mse"]) < 0.1 && number(&report["r2"]) > 0.95, "{report}");
    assert!(number(&report["mean_mse"]) > 3.9);
    assert_eq!(report, evaluate(&sandbox, "factors"));
}

#[test]
fn the_test_ratings_do_not_reach_the_model() {
    let sandboxes = [1, 2, 3].map(|rating| two_camps(Some(rating)));
    for model in ["factors", "linear"] {
        let reports = sandboxes.each_ref().map(|sandbox| evaluate(sandbox, model));
        assert!(
            reports
                .iter()
                .all(|report| report["train_mse"] == reports[0]["train_mse"] && report["r2"].is_null())
        );
        // With fixed predictions p, the mean of (c - p)² has a second difference of 2 in c.
        let [one, two, three] = reports.map(|report| number(&report["test_mse"]));
        assert!((one - 2.0 * two + three - 2.0).abs() < 1e-9);
    }
}

#[test]
fn advice_lists_unseen_items_and_can_be_stored_and_taken_out() {
    let sandbox = two_camps(None);
    let before = sandbox.facts();
    let advice = sandbox.run("recommend for 0 r.rq --features f.rq --save --json").exits(0).json();
    let items = advice["items"].as_array().unwrap();
    let mut names: Vec<_> =
        items.iter().map(|item| item["item"].as_str().unwrap().rsplit('/').next().unwrap()).collect();
    names.chunks_mut(2).for_each(<[_]>::sort);
    assert_eq!(names, ["16", "18", "17", "19"]);
    assert_eq!(items[0]["reasons"][1], "the user gives \"Even\" 5.0, and all items 3.0");

    sandbox
        .run("recommend for http://shop.test/id/user/0 r.rq --top 1 --save")
        .exits(0)
        .says("who like it also like");
    assert_eq!(
        sandbox
            .rows("SELECT ?user { [] ontoscrape:user ?user ; ontoscrape:predictedRating ?r FILTER(?r > 4) }"),
        ["user/0"]
    );
    let status = sandbox.run("status --json").json();
    sandbox.call(&["unload", status["files"][0]["graph"].as_str().unwrap()]).exits(0);
    assert_eq!(sandbox.facts(), before);
}

#[test]
fn ratings_on_another_scale_compare_as_equal() {
    let sandbox = two_camps(None);
    sandbox.write(
        "ten.rq",
        RATINGS.replace("?rating ; ex:time ?time", "?r ; ex:time ?time BIND(?r * 2 AS ?rating)"),
    );
    let table = sandbox.run("recommend compare r.rq ten.rq --features f.rq --json").exits(0).json();
    let own = evaluate(&sandbox, "linear")["test_mse"].clone();
    assert_eq!(table["test_mse"], serde_json::json!([[own, own], [own, own]]));
    let distance = &table["distances"][0];
    assert_eq!(["shared_items", "mavg", "features"].map(|key| number(&distance[key])), [20.0, 0.0, 0.0]);
}

#[test]
fn a_second_name_for_an_item_doubles_no_rating() {
    let sandbox = two_camps(None);
    let before = evaluate(&sandbox, "linear");
    sandbox.ontology("<http://shop.test/id/item/3> owl:sameAs ex:three .").run("load o.ttl").exits(0);
    assert_eq!(evaluate(&sandbox, "linear"), before);
}

#[test]
fn what_is_no_table_of_ratings_is_refused() {
    let sandbox = store(&format!("{HEADER}1,1,4,1"), "movieId,genres\n1,Drama");
    let row = |cells: &str| format!("SELECT * {{ VALUES (?user ?item ?rating ?time) {{ {cells} }} }}");
    for (query, code, complaint) in [
        ("ASK {}".to_owned(), 2, "must be a SELECT of ?user ?item ?rating ?time"),
        ("SELECT ?user { ?user ?p ?o }".to_owned(), 2, "must be a SELECT of"),
        (row(""), 1, "finds no rating"),
        (row("(1 2 'good' 4)"), 1, "is not a rating"),
        (row("(1 2 'NaN' 4)"), 1, "is not a rating"),
        (row("(1 2 3 'soon')"), 1, "is not a number, a date or a time"),
        (row("(1 2 3 UNDEF)"), 1, "has no ?time"),
        (row("(1 2 3 '2031-03-09'^^xsd:date)"), 1, "no user has 10 ratings"),
    ] {
        sandbox.call(&["recommend", "evaluate", &query]).exits(code).says(complaint);
    }
    sandbox.run("recommend for nobody r.rq").exits(2).says("no user `nobody`");
    sandbox.run("recommend for 1 r.rq").exits(0).says("has rated every item");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn public_ratings_are_predicted_as_well_as_the_manual_says() {
    let read =
        |name: &str| std::fs::read_to_string(crate::corpus::corpus(&format!("records/{name}"))).unwrap();
    let mut tweeted = "movieId,genres\n".to_owned();
    for line in read("movietweetings/100K/movies.dat").lines() {
        writeln!(tweeted, "{},{}", &line[..7], line.rsplit("::").next().unwrap()).unwrap();
    }
    let tweets = format!("{HEADER}{}", read("movietweetings/100K/ratings.dat").replace("::", ","));
    for (ratings, items, linear, factors) in [
        (read("movielens/ratings.csv"), read("movielens/movies.csv"), 0.909, 0.85),
        (tweets, tweeted, 2.280, 2.14),
    ] {
        let sandbox = store(&ratings, &items);
        let reports = ["linear", "factors"].map(|model| evaluate(&sandbox, model));
        println!("{}\n{}", reports[0], reports[1]);
        assert!((number(&reports[0]["test_mse"]) - linear).abs() < 0.005);
        assert!(number(&reports[1]["test_mse"]) < factors);
    }
}
