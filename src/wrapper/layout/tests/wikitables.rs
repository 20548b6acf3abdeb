//! `column` against the tables of WikiTableQuestions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::{name, page, select, text};
use crate::html::{self, Node};
use crate::wrapper::layout::Tables;

/// Only letters and digits are compared: the reference escapes and respaces its text.
fn bare(text: &str) -> String {
    let text = html::tidy(&text.replace("\\n", " ").replace("\\p", "|"));
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn columns_give_the_labelled_cells() {
    let mut tally = BTreeMap::<&str, usize>::new();
    for entry in fs::read_dir(crate::corpus::path("pages/wikitables")).unwrap() {
        compare(&entry.unwrap().path(), &mut |kind| *tally.entry(kind).or_default() += 1);
    }
    println!("{tally:#?}");
}

fn compare(folder: &Path, count: &mut dyn FnMut(&'static str)) {
    let read = |file| fs::read_to_string(folder.join(file)).unwrap();
    let meta: serde_json::Value = serde_json::from_str(&read("meta.json")).unwrap();
    let page = page(&read("page.html"));
    let table = select(&page, "table.wikitable")[meta["tableIndex"].as_u64().unwrap() as usize];
    let reference = read("table.tsv");
    let reference = reference.lines().map(|line| line.split('\t').collect_vec()).collect_vec();
    let mut tables = Tables::default();
    let headers = tables.headers(table);
    let id = folder.file_name().unwrap();
    let rows: Vec<Node> =
        table.children().flat_map(|g| g.children()).filter(|&r| html::name(r) == Some("tr")).collect();
    if headers.len() != reference[0].len() {
        println!("{id:?} WIDTH {headers:?} {:?}", reference[0]);
        count("width");
        return;
    }
    for (h, r) in headers.iter().zip(&reference[0]) {
        if bare(h) != bare(r) {
            println!("{id:?} HEAD {h:?} {r:?}");
            count("head");
        } else {
            count("head ok")
        }
    }
    let mut shown = 0;
    if rows.len() < reference.len() - 1 {
        println!("{id:?} ROWS");
        return;
    }
    for (row, expected) in rows.iter().rev().zip(reference[1..].iter().rev()) {
        let cells = headers.iter().map(|h| tables.column(*row, &name(h)).unwrap()).collect_vec();
        if cells.iter().all(Vec::is_empty) {
            if expected.iter().filter(|c| !c.is_empty()).all_equal() {
                count("banner")
            } else {
                count("skipped");
                println!("{id:?} SKIP {:.110}", expected.join("|"));
            }
            continue;
        }
        for (cell, e) in cells.iter().zip(expected) {
            let t = cell.iter().copied().map(text).join("+");
            let marks = html::Selector::parse(".reference, .sortkey").unwrap();
            if bare(&t) == bare(e) {
                count("same")
            } else if bare(&html::text(cell, Some(&marks))) == bare(e) {
                count("note")
            } else {
                count("differs");
                shown += 1;
                if shown < 3 {
                    println!("{id:?} DIFF {t:.60} <> {e:.60}");
                }
            }
        }
    }
}
