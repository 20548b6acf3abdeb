//! A page's template, as a set of structural shingles: parent-child pairs of elements or keys, or CSV headers.
//! Text and repetition are ignored.

use std::io::{BufRead, BufReader, Read};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::html::{self, Html, Node};
use crate::extract::mapping::{Format, Source};
use crate::extract::source::Page;
use crate::extract::wrapper::{icalendar, rows, xml};

/// How much of a file's first line is looked at.
const LINE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Template(FxHashSet<u64>);

impl Template {
    /// A page that cannot be parsed has no shingles, and so is similar to no other.
    pub fn of(page: &Page) -> Self {
        let (mut template, (text, _)) = (Self::default(), page.text());
        let first_line = || BufReader::new(page.stream().ok()?.take(LINE_BYTES)).lines().next()?.ok();
        match page.format {
            Format::Html => {
                html::parse(&text, &html::Needs::whole()).iter().for_each(|tree| template.add_elements(tree))
            }
            Format::Xml => xml::parse(&text).iter().for_each(|tree| template.add_elements(tree)),
            Format::Json => template.add_keys(&serde_json::from_str(&text).unwrap_or_default(), ""),
            Format::JsonLines => template
                .add_keys(&serde_json::from_str(&first_line().unwrap_or_default()).unwrap_or_default(), ""),
            Format::ICalendar => icalendar::parse(&text).iter().for_each(|tree| template.add_elements(tree)),
            Format::Sheet => {
                let sheets = rows::sheets(page.bytes(), &[], &Source::default()).unwrap_or_default();
                sheets
                    .iter()
                    .flat_map(|rows| rows.headers())
                    .for_each(|header| template.add(&header.to_lowercase()));
            }
            Format::Csv => {
                let headers = first_line().unwrap_or_default().to_lowercase();
                let headers = headers.split([',', ';', '\t', '|']);
                headers.for_each(|header| template.add(header.trim_matches([' ', '"'])));
            }
        }
        template
    }

    /// The Jaccard similarity of the two sets of shingles.
    pub fn similarity(&self, other: &Self) -> f64 {
        let shared = self.0.intersection(&other.0).count();
        shared as f64 / (self.0.len() + other.0.len() - shared).max(1) as f64
    }

    fn add(&mut self, shingle: &str) {
        self.0.insert(xxh3_64(shingle.as_bytes()));
    }

    /// An element's shingle is its label with its parent's label.
    fn add_elements(&mut self, tree: &Html) {
        for parent in tree.tree.root().descendants() {
            let Some(outer) = label(parent).map(|label| xxh3_64(label.as_bytes())) else { continue };
            parent.children().filter_map(label).for_each(|inner| self.add(&format!("{outer} {inner}")));
        }
    }

    /// A value's shingle is its key with its parent's key. The parser has limited the depth.
    fn add_keys(&mut self, json: &Json, outer: &str) {
        json.as_array().into_iter().flatten().for_each(|item| self.add_keys(item, outer));
        for (key, value) in json.as_object().into_iter().flatten() {
            let key = without_digits(key);
            self.add(&format!("{outer} {key}"));
            self.add_keys(value, &xxh3_64(key.as_bytes()).to_string());
        }
    }
}

/// The name, id and classes of an element.
fn label(node: Node<'_>) -> Option<String> {
    let attribute = |name| html::attribute(node, name).unwrap_or_default();
    let classes = attribute("class").split_whitespace().sorted().join(".");
    Some(format!("{}{}", html::name(node)?, without_digits(&format!("#{}.{classes}", attribute("id")))))
}

/// Digits are ignored, because templates number their rows and products.
fn without_digits(name: &str) -> String {
    name.replace(|character: char| character.is_ascii_digit(), "")
}
