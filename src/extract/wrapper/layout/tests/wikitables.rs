//! `column` against the tables of WikiTableQuestions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::{name, page, select, text};
use crate::base::corpus;
use crate::base::html::{self, Node, Selector};
use crate::extract::wrapper::layout::{ExtraRows, Tables};

/// How a cell of the reference compares with what `column` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Same,
    /// The reference drops footnote marks and text that only a stylesheet hides.
    SameWithoutMarks,
    /// In no row that `column` reads: one table has subheaders that the reference counts as rows.
    InHeaderRow,
    Different,
}

/// Only letters and digits are compared: the reference escapes and respaces its text.
fn bare(text: &str) -> String {
    let text = html::tidy(&text.replace("\\n", " ").replace("\\p", "|"));
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn compare(cell: Option<Node>, expected: &str, marks: &Selector) -> Outcome {
    let is = |text: Option<String>| bare(&text.unwrap_or_default()) == bare(expected);
    if is(cell.map(text)) {
        Outcome::Same
    } else if is(cell.map(|cell| html::text(&[cell], Some(marks)))) {
        Outcome::SameWithoutMarks
    } else {
        Outcome::Different
    }
}

/// The outcome for each cell below the reference's header.
fn outcomes(folder: &Path) -> Vec<Outcome> {
    let read = |file| fs::read_to_string(folder.join(file)).unwrap();
    let meta: serde_json::Value = serde_json::from_str(&read("meta.json")).unwrap();
    let page = page(&read("page.html"));
    let table = select(&page, "table.wikitable")[meta["tableIndex"].as_u64().unwrap() as usize];
    let reference = read("table.tsv");
    let reference = reference.lines().map(|line| line.split('\t').collect_vec()).collect_vec();
    let marks = Selector::parse(".reference, .sortkey").unwrap();

    let mut tables = Tables::default();
    let names = tables.headers(table).iter().map(|header| name(header)).collect_vec();
    let cells = |row| {
        names.iter().map(|name| tables.column(row, name, ExtraRows::default()).ok()?.pop()).collect_vec()
    };
    let rows = Selector::parse("> * > tr").unwrap().select(table).into_iter().map(cells);
    let rows = rows.filter(|cells| cells.iter().any(Option::is_some)).collect_vec();

    // The reference leaves out empty and duplicate columns, so each of its columns is paired
    // with the one of ours that shares the most texts with it.
    let pair = |column: usize| {
        let expected = reference[1..].iter().map(|row| bare(row[column])).counts();
        let shared = |ours: usize| {
            let texts = rows.iter().map(|row| {
                row[ours].map(|cell| bare(&html::text(&[cell], Some(&marks)))).unwrap_or_default()
            });
            let texts = texts.counts();
            let shared = |(text, &count): (&String, &usize)| count.min(*texts.get(text).unwrap_or(&0));
            expected.iter().map(shared).sum::<usize>()
        };
        let spare = names.len().saturating_sub(reference[0].len());
        (column..=column + spare).rev().max_by_key(|&ours| shared(ours)).unwrap()
    };
    let columns = (0..reference[0].len()).map(pair).collect_vec();

    let mut outcomes = Vec::new();
    let mut next = 0;
    for expected in &reference[1..] {
        let compare_row = |row: &Vec<Option<Node>>| {
            let pairs = columns.iter().zip(expected);
            pairs.map(|(&ours, text)| compare(row[ours], text, &marks)).collect_vec()
        };
        let differences = |row: &[Outcome]| row.iter().filter(|&&cell| cell == Outcome::Different).count();
        let candidates = rows.iter().map(compare_row).enumerate().skip(next).take(3);
        let best = candidates.min_by_key(|(_, row)| differences(row));
        match best.filter(|(_, row)| differences(row) * 2 < row.len()) {
            Some((at, row)) => {
                next = at + 1;
                outcomes.extend(row);
            }
            None => outcomes.extend(expected.iter().map(|_| Outcome::InHeaderRow)),
        }
    }
    outcomes
}

#[test]
#[ignore = "needs ONTOSCRAPE_CORPUS"]
fn columns_give_the_labelled_cells() {
    let mut tally = BTreeMap::<_, usize>::new();
    for entry in fs::read_dir(corpus::path("pages/wikitables")).unwrap() {
        for outcome in outcomes(&entry.unwrap().path()) {
            *tally.entry(outcome).or_default() += 1;
        }
    }
    let expected = [(Outcome::Same, 22_218), (Outcome::SameWithoutMarks, 626), (Outcome::InHeaderRow, 72)];
    assert_eq!(tally, expected.into());
}
