//! Finds the rows that only sum up others. A word such as "Total" is not enough, as a company has that name too.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::reader::Item;
use crate::base::html::{self, Node};
use crate::base::value;

/// The label stands in one of the first cells, and is short.
const LABEL_CELLS: usize = 3;
const LABEL_BYTES: usize = 48;
/// The sum of several rounded numbers may miss their rounded sum by this share.
const ROUNDING: f64 = 0.005;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let words = "(?:sub-?|grand ?|zwischen|gesamt|sous-)?(?:totals?|totale[ns]?|totaux|totaal|totalt|sum|summe|suma|somme|summa)\
        |gesamt|insgesamt|i alt|yhteensä|razem|ogółem|celkem|spolu|összesen|ukupno|toplam|jumlah|σύνολο|итого|всего|разом|всього";
    Regex::new(&format!(
        r"(?i)(?:^|[ (])(?:{words})(?:$|[ :.)])|^(?:合計|合计|総計|总计|總計|小計|小计|합계|المجموع)"
    ))
    .expect("a valid regex")
});

/// Removes the totals from the rows of a table, or from a list of JSON or XML records.
pub fn remove(items: &mut Vec<Item>) {
    let (totals, mut at) = (find(items), 0..);
    items.retain(|_| at.next().is_some_and(|at| !totals.contains(&at)));
}

/// The positions of the totals.
pub fn find(items: &[Item]) -> FxHashSet<usize> {
    if items.len() < 2 || !items.iter().any(has_label) {
        return FxHashSet::default();
    }
    let table = |item: &Item| {
        let node = *item.nodes().first()?;
        node.ancestors()
            .find(|&it| html::is_xml_element(node) || html::name(it) == Some("table"))
            .map(html::key)
    };
    let mut totals = FxHashSet::default();
    for (_, rows) in &items.iter().enumerate().chunk_by(|(_, item)| table(item)) {
        let mut sums = Sums::default();
        rows.for_each(|(at, row)| sums.add(at, row));
        totals.extend(sums.finish());
    }
    totals
}

/// A quick test that nearly every row fails.
pub fn has_label(row: &Item) -> bool {
    match row {
        Item::Row(row) => row.cells().filter(|cell| !cell.is_empty()).take(LABEL_CELLS).any(is_label),
        Item::Node(node) if is_row(*node) => {
            let texts = node.descendants().filter_map(|it| it.value().as_text()).map(|it| &**it);
            attributes(*node).chain(texts).filter(|it| !it.trim().is_empty()).take(LABEL_CELLS).any(is_label)
        }
        Item::Json(Json::Object(object)) => {
            object.values().filter_map(Json::as_str).take(LABEL_CELLS).any(is_label)
        }
        Item::Json(Json::Array(cells)) => {
            cells.iter().filter_map(Json::as_str).take(LABEL_CELLS).any(is_label)
        }
        _ => false,
    }
}

fn is_label(text: &str) -> bool {
    let text = text.trim();
    text.len() <= LABEL_BYTES && LABEL.is_match(text)
}

fn is_row(node: Node) -> bool {
    html::name(node) == Some("tr") || html::is_xml_element(node)
}

fn attributes(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.value()
        .as_element()
        .filter(|_| html::is_xml_element(node))
        .into_iter()
        .flat_map(|it| it.attrs())
        .map(|(_, it)| it)
}

/// Each cell's column, and its text.
fn cells<'i>(row: &'i Item) -> Vec<(String, Cow<'i, str>)> {
    let scalar =
        |json: &'i Json| json.as_str().or(json.as_number().map(|it| it.as_str())).unwrap_or_default().into();
    let numbered = |texts: Vec<Cow<'i, str>>| (0..).map(|at: usize| at.to_string()).zip(texts).collect();
    match row {
        Item::Row(row) => numbered(row.cells().map(Cow::from).collect()),
        Item::Node(node) if is_row(*node) => {
            let children = node.children().filter(|it| it.value().is_element());
            let cells = children
                .map(|it| (html::name(it).unwrap_or_default().to_owned(), html::text(&[it], None).into()));
            if html::is_xml_element(*node) {
                let own: Vec<_> = numbered(attributes(*node).map(Cow::from).collect());
                own.into_iter().chain(cells).collect()
            } else {
                numbered(cells.map(|(_, text)| text).collect())
            }
        }
        Item::Json(Json::Object(object)) => {
            object.iter().map(|(key, json)| (key.clone(), scalar(json))).collect()
        }
        Item::Json(Json::Array(cells)) => numbered(cells.iter().map(scalar).collect()),
        _ => Vec::new(),
    }
}

/// A number by a decimal point and by a decimal comma.
type Readings = [Option<f64>; 2];

/// The sums of the columns so far.
#[derive(Default)]
pub struct Sums {
    /// Of all rows, of all but the first, which may be a header of years, and of those since the last total.
    columns: FxHashMap<String, [[f64; 2]; 3]>,
    rows: usize,
    /// A labelled row above all others, with its numbers and whether the label is all of its cell.
    top: Option<(usize, Vec<Readings>, bool)>,
    totals: FxHashSet<usize>,
}

impl Sums {
    pub fn add(&mut self, position: usize, row: &Item) {
        let cells = cells(row);
        let numbers = |from: usize| {
            cells[from..]
                .iter()
                .map(|(column, text)| (column, value::readings(text)))
                .filter(|(_, it)| *it != [None; 2])
        };
        if let Some(at) = cells.iter().position(|(_, text)| is_label(text)).filter(|_| has_label(row)) {
            let label = cells[at].1.trim();
            let is_bare = LABEL.find(label).is_some_and(|it| it.len() == label.len());
            let own = numbers(at + 1).map(|(_, it)| it).collect_vec();
            if self.adds_up(&own, is_bare) {
                self.totals.insert(position);
                return self.columns.values_mut().for_each(|sums| sums[2] = [0.0; 2]);
            } else if self.rows == 0 && self.top.is_none() {
                self.top = Some((position, own, is_bare));
                return;
            }
        }
        let mut has_number = false;
        for (column, readings) in numbers(0) {
            let sums = self.columns.entry(column.clone()).or_default();
            for (_, sums) in sums.iter_mut().enumerate().filter(|(which, _)| *which != 1 || self.rows > 0) {
                (0..2).for_each(|it| sums[it] += readings[it].or(readings[1 - it]).unwrap_or(0.0));
            }
            has_number = true;
        }
        self.rows += usize::from(has_number);
    }

    pub fn finish(mut self) -> FxHashSet<usize> {
        let top =
            self.top.take().filter(|(_, numbers, is_bare)| self.rows > 1 && self.adds_up(numbers, *is_bare));
        self.totals.extend(top.map(|(position, ..)| position));
        self.totals
    }

    /// A row that says just "Total" may also have means or shares. In one that says more, every number must be a sum.
    fn adds_up(&self, numbers: &[Readings], is_bare: bool) -> bool {
        let tolerance = if self.rows > 2 { ROUNDING } else { 1e-9 };
        let is_sum = |number: &&Readings| {
            let mut sums = self.columns.values().flat_map(|sums| sums.iter().enumerate());
            sums.any(|(which, sums)| {
                let is_near = |it: usize| {
                    number[it]
                        .is_some_and(|own| own != 0.0 && (own - sums[it]).abs() <= tolerance * own.abs())
                };
                (which != 1 || self.rows > 2) && (0..2).any(is_near)
            })
        };
        let (sums, all) =
            (numbers.iter().filter(is_sum).count(), numbers.iter().filter(|it| it[0] != Some(0.0)).count());
        sums > 0
            && if is_bare && self.rows > 1 {
                sums * 2 >= all
            } else {
                sums == all && (is_bare || self.rows > 1)
            }
    }
}
