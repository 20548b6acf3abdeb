//! Finds the groups of records in a page of any format, and the values that they have.

use std::io::BufReader;

use itertools::Itertools;

use super::content::Content;
use super::{cards, json, labels, tables, xml};
use crate::base::html;
use crate::base::value::Locale;
use crate::extract::mapping::{Format, Source};
use crate::extract::source::Page;
use crate::extract::wrapper;
use crate::extract::wrapper::rows::Rows;
use crate::tools::inspect::quote::yaml;

/// The most values that are taken from a record.
pub const VALUES: usize = 200;
/// How many records are searched for keys.
pub const RECORDS: usize = 1000;

pub struct Outline {
    pub locale: Option<String>,
    pub groups: Vec<Group>,
}

/// Records of one kind.
pub struct Group {
    pub title: String,
    /// As YAML. Without it, the page is one record.
    pub each: Option<String>,
    /// Each value's title, and the YAML keys that pick it.
    pub values: Vec<(String, String)>,
}

impl Outline {
    pub fn of(page: &Page) -> Result<Self, String> {
        let title = page.stem().unwrap_or_default();
        let stream = || page.stream().map_err(|cause| cause.to_string());
        let group = match page.format {
            Format::Html => return Self::of_html(page),
            Format::Xml => xml::records(wrapper::xml::parse(&page.text().0)?.tree.root()),
            Format::Csv => Some(of_rows(title, Rows::new(stream()?, &[], &Source::default())?.headers())),
            Format::Sheet => wrapper::rows::sheets(page.bytes(), &[], &Source::default())?
                .first()
                .map(|rows| of_rows(title, rows.headers())),
            Format::ICalendar => xml::records(wrapper::icalendar::parse(&page.text().0)?.tree.root()),
            Format::JsonLines => Some(json::of_lines(title, BufReader::new(stream()?))),
            Format::Json => Some(of_json(title, &page.text().0)?),
        };
        Ok(Self { locale: None, groups: Vec::from_iter(group) })
    }

    fn of_html(page: &Page) -> Result<Self, String> {
        let tree = html::parse(&page.text().0, &html::Needs::whole()).map_err(|cause| cause.to_string())?;
        let root = tree.tree.root();
        let language = root.children().find_map(|node| html::attribute(node, "lang"));
        let locale = language.filter(|tag| *tag != "en" && Locale::new(tag).is_ok()).map(str::to_owned);

        let (content, mut groups) = (Content::of(root), Vec::new());
        let mut item = json::main_item(root, page);
        groups.extend(item.take_if(|(_, is_own)| *is_own).map(|(group, _)| group));
        // An embedded item is more exact than the labels.
        let labels = if groups.is_empty() { labels::own(&content) } else { Vec::new() };
        groups.extend(tables::headed(&content));
        let is_first = groups.is_empty();
        let list = is_first.then(|| tables::headless(&content).or_else(|| cards::largest(&content, &labels)));
        // Beside a table, one or two labels are only remarks.
        let has_labels = labels.len() >= if is_first { 1 } else { 3 };
        groups.extend(list.flatten().or_else(|| has_labels.then(|| labels::record(&content, &labels))));
        if groups.is_empty() {
            groups.extend(item.map(|(group, _)| group));
        }
        Ok(Self { locale, groups })
    }
}

fn of_json(title: String, text: &str) -> Result<Group, String> {
    match serde_json::from_str(text) {
        Ok(document) => Ok(json::of_document(title, &document)),
        Err(cause) => Some(json::of_lines(title, text.as_bytes()))
            .filter(|lines| !lines.values.is_empty())
            .ok_or_else(|| format!("this is not JSON: {cause}")),
    }
}

fn of_rows(title: String, first: &[String]) -> Group {
    // A file that starts with a number has no header row.
    let is_headless = first.first().is_some_and(|cell| cell.parse::<u64>().is_ok());
    let headers = if is_headless { &positions(first.len()) } else { first };
    let values = headers.iter().take(VALUES).map(|header| value(header, "column", header)).collect();
    Group { title, each: Some("row".to_owned()), values }
}

/// The names of columns that have no headers.
pub fn positions(count: usize) -> Vec<String> {
    (1..=count).map(|position| format!("column {position}")).collect_vec()
}

/// A value with this title that is picked by one YAML key, such as `css`.
pub fn value(title: &str, key: &str, text: &str) -> (String, String) {
    (title.to_owned(), format!("{key}: {}", yaml(text)))
}
