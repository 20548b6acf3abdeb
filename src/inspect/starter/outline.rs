//! Where a page keeps its records, and which values they have.

use std::io::{BufRead, BufReader};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value as Json;

use crate::html::{self, Node};
use crate::inspect::quote::yaml;
use crate::mapping::Format;
use crate::source::Page;
use crate::value::Locale;
use crate::wrapper::embedded::{self, Syntax};
use crate::wrapper::json_step;
use crate::wrapper::layout::{self, Tables};
use crate::wrapper::rows::Rows;

/// The most tables that are taken from a page: its largest.
const TABLES: usize = 5;
/// The most values that are taken from a record.
const VALUES: usize = 200;
/// The records whose keys are looked at.
const RECORDS: usize = 1000;
/// How deep records are looked for in JSON, and values in a record.
const DEPTH: usize = 4;

pub struct Outline {
    pub locale: Option<String>,
    pub groups: Vec<Group>,
}

/// Records of one kind.
pub struct Group {
    pub title: String,
    /// As YAML.
    pub each: String,
    /// Each value's title, and the YAML keys that pick it.
    pub values: Vec<(String, String)>,
}

impl Outline {
    pub fn of(page: &Page) -> Result<Self, String> {
        let title = page.stem().unwrap_or_default();
        let stream = || page.stream().map_err(|cause| cause.to_string());
        let group = match page.format {
            Format::Html => return Self::of_html(page),
            Format::Xml => {
                return Err("XML has no tables to start from; the cookbook has a recipe".to_owned());
            }
            Format::Csv => of_rows(title, Rows::new(stream()?, &[])?.headers()),
            Format::JsonLines => of_lines(title, BufReader::new(stream()?)),
            Format::Json => match serde_json::from_str(&page.text().0) {
                Ok(json) => of_json(title, &json),
                Err(_) => of_lines(title, page.text().0.as_bytes()),
            },
        };
        Ok(Self { locale: None, groups: vec![group] })
    }

    fn of_html(page: &Page) -> Result<Self, String> {
        let tree = html::parse(&page.text().0, &html::Needs::whole()).map_err(|cause| cause.to_string())?;
        let root = tree.tree.root();
        let language = root.children().find_map(|node| html::attribute(node, "lang"));
        let locale = language.filter(|tag| *tag != "en" && Locale::new(tag).is_ok()).map(str::to_owned);
        Ok(Self { locale, groups: tables(root).into_iter().chain(main_item(root, page)).collect() })
    }
}

fn of_rows(title: String, first: &[String]) -> Group {
    // A file that starts with a number starts with data.
    let is_headless = first.first().is_some_and(|cell| cell.parse::<u64>().is_ok());
    let positions = (1..=first.len()).map(|position| format!("column {position}")).collect_vec();
    Group { title, each: "row".to_owned(), values: columns(if is_headless { &positions } else { first }) }
}

fn columns(headers: &[String]) -> Vec<(String, String)> {
    headers.iter().take(VALUES).map(|header| (header.clone(), format!("column: {}", yaml(header)))).collect()
}

/// The tables of data, the largest first. Those that only lay a page out have no headers, or hold others.
fn tables(root: Node) -> Vec<Group> {
    let count = |table: Node, tag| table.descendants().filter(|&node| html::name(node) == Some(tag)).count();
    let mut tables = Tables::default();
    let innermost =
        root.descendants().filter(|&node| html::name(node) == Some("table") && count(node, "table") == 1);
    let headed = innermost.map(|table| (table, tables.headers(table))).filter(|(table, headers)| {
        let named = headers.iter().filter(|header| !header.starts_with("column ")).count();
        named > 1 && count(*table, "td") > 1
    });
    let largest =
        headed.sorted_by_cached_key(|&(table, _)| std::cmp::Reverse(count(table, "td"))).take(TABLES);
    let groups = largest.filter_map(|(table, headers)| {
        let rows = html::Selector::parse(&format!("{} tr", table_selector(table))).ok()?;
        let title = table_title(table).unwrap_or_else(|| "row".to_owned());
        Some(Group { title, each: yaml(rows.source()), values: columns(&headers) })
    });
    groups.collect()
}

/// Its caption, or else the heading above it.
fn table_title(table: Node) -> Option<String> {
    let caption = table.children().find(|&node| html::name(node) == Some("caption"));
    let before = std::iter::once(table).chain(table.ancestors()).flat_map(|node| node.prev_siblings());
    let mut headings = before.filter_map(|node| layout::headings(&[node]).pop());
    caption.map(|caption| html::text(&[caption], None)).or_else(|| headings.next())
}

/// By its class if that is enough, which outlasts changes elsewhere on the page.
fn table_selector(table: Node) -> String {
    let classes = html::attribute(table, "class").unwrap_or_default().split_whitespace();
    let mut short = classes.map(|class| format!("table.{class}")).chain(["table".to_owned()]);
    let is_enough = |source: &String| {
        html::Selector::parse(source).is_ok_and(|selector| selector.select(table.tree().root()) == [table])
    };
    short.find(is_enough).unwrap_or_else(|| html::path(table))
}

/// The embedded class with the most to say, which is what the page is about.
fn main_item(root: Node, page: &Page) -> Option<Group> {
    /// They describe the site, on every one of its pages.
    const FURNITURE: [&str; 5] = ["WebPage", "WebSite", "BreadcrumbList", "ListItem", "ImageObject"];
    let embedded = embedded::read(root, &page.base, &Syntax::ALL);
    let classes = embedded.classes().into_iter().filter(|class| class.chars().all(char::is_alphanumeric));
    let groups = classes.take(VALUES).map(|class| Group {
        each: format!("{{embedded: schema:{class}}}"),
        values: keys(&embedded.items(&format!("https://schema.org/{class}"))),
        title: class,
    });
    let groups = groups.filter(|group| !group.values.is_empty());
    groups.max_by_key(|group| (!FURNITURE.contains(&&*group.title), group.values.len()))
}

fn of_lines(title: String, text: impl BufRead) -> Group {
    let lines = text.lines().map_while(Result::ok).take(RECORDS);
    let records = lines.filter_map(|line| serde_json::from_str(&line).ok()).collect_vec();
    Group { title, each: "$".to_owned(), values: keys(&records) }
}

/// The records are the longest array of objects, unless the document itself has more values.
fn of_json(title: String, json: &Json) -> Group {
    let (mut level, mut arrays) = (vec![(title.clone(), "$".to_owned(), json)], Vec::new());
    for _ in 0..DEPTH {
        for (title, path, json) in std::mem::take(&mut level) {
            match json {
                Json::Array(items) if items.iter().any(Json::is_object) => arrays.push((title, path, items)),
                Json::Object(object) => level.extend(
                    object.iter().map(|(key, json)| (key.clone(), path.clone() + &json_step(key), json)),
                ),
                _ => {}
            }
        }
    }
    let whole = Group { title, each: "$".to_owned(), values: keys(std::slice::from_ref(json)) };
    let longest = arrays.into_iter().rev().max_by_key(|(_, _, items)| items.len());
    let listed = longest.map(|(title, path, items)| {
        (items.len(), Group { title, each: yaml(&format!("{path}[*]")), values: keys(items) })
    });
    listed
        .filter(|(count, group)| count * group.values.len() >= whole.values.len())
        .map_or(whole, |(_, group)| group)
}

fn keys(records: &[Json]) -> Vec<(String, String)> {
    let mut titles = IndexMap::new();
    for record in records.iter().take(RECORDS) {
        add_keys(record, &[], &mut titles);
    }
    titles.into_iter().take(VALUES).map(|(path, title)| (title, format!("json: {}", yaml(&path)))).collect()
}

fn add_keys(json: &Json, keys: &[&str], titles: &mut IndexMap<String, String>) {
    let path = || format!("${}", keys.iter().map(|key| json_step(key)).join(""));
    match json {
        Json::Object(object) if keys.len() < DEPTH => {
            for (key, json) in object.iter().filter(|(key, _)| !key.starts_with('@')) {
                add_keys(json, &[keys, &[key]].concat(), titles);
            }
        }
        // Several values from each of several objects would no longer line up, so one is taken.
        Json::Array(items) if items.iter().any(Json::is_object) => {
            let key =
                ["text", "name"].into_iter().find(|key| items.iter().any(|item| item.get(key).is_some()));
            titles.extend(key.map(|key| (format!("{}[*].{key}", path()), keys.join(" "))));
        }
        Json::Object(_) | Json::Null => {}
        _ => drop(titles.insert(path(), keys.join(" "))),
    }
}
