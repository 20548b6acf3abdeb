//! Interlinking on public tables, against their full answers, all with the same defaults.

use itertools::Itertools;

use crate::corpus::corpus;
use crate::sandbox::{Sandbox, TURTLE};

type Table = Vec<Vec<String>>;

/// The rows of a CSV file, its header first. Some files are Latin-1.
fn table(path: &str) -> Table {
    let bytes = std::fs::read(corpus(&format!("records/{path}"))).unwrap();
    let text: String = String::from_utf8(bytes)
        .unwrap_or_else(|latin| latin.as_bytes().iter().map(|&byte| char::from(byte)).collect());
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

/// Links two tables whose first column is the key, and gives F1 against the answer's first two columns.
fn f1(tables: [Table; 2], answer: &Table, compare: &str) -> f64 {
    let mut turtle = TURTLE.to_owned();
    for (side, table) in ["left", "right"].iter().zip(&tables) {
        for row in &table[1..] {
            let cells = table[0].iter().zip(row).filter(|(_, cell)| !cell.is_empty());
            let cells = cells.map(|(column, cell)| format!("; ex:{column} {}", serde_json::json!(cell)));
            turtle += &format!("<urn:{side}:{}> a ex:{side} {} .\n", row[0], cells.format(""));
        }
    }
    let pairs = answer[1..].iter().map(|row| format!("urn:left:{},urn:right:{}\n", row[0], row[1]));
    let sandbox = Sandbox::new();
    sandbox.write("data.ttl", turtle).write("answer.csv", format!("left,right\n{}", pairs.format("")));
    sandbox.write(
        "l.yaml",
        format!("left: ex:left\nright: ex:right\ncompare: {compare}\nreference: answer.csv"),
    );
    sandbox.run("load data.ttl").exits(0);
    sandbox.run("link l.yaml --dry-run --json").exits(0).json()["quality"]["f1"].as_f64().unwrap()
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn films_are_linked_by_their_titles_as_published() {
    let catalogue = std::fs::read_to_string(corpus("records/movietweetings/2015/movies.dat")).unwrap();
    let rows = ["id::title"].into_iter().chain(catalogue.lines());
    let catalogue = rows.map(|row| row.split("::").map(str::to_owned).collect()).collect();
    let f1 = f1(
        [table("movielens/movies.csv"), catalogue],
        &table("movielens/links.csv"),
        "{left: ex:title, as: title}",
    );
    assert!(f1 >= 0.985, "{f1}");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn papers_are_linked() {
    let tables = [table("dblp-acm/DBLP2.csv"), table("dblp-acm/ACM.csv")];
    let f1 = f1(
        tables,
        &table("dblp-acm/DBLP-ACM_perfectMapping.csv"),
        "[ex:title, {left: ex:authors, as: name}, ex:venue, ex:year]",
    );
    assert!(f1 >= 0.985, "{f1}");
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn products_are_linked() {
    let tables = [table("abt-buy/Abt.csv"), table("abt-buy/Buy.csv")];
    let f1 = f1(tables, &table("abt-buy/abt_buy_perfectMapping.csv"), "[ex:name, ex:description, ex:price]");
    assert!(f1 >= 0.93, "{f1}");
}
