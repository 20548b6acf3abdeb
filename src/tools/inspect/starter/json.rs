//! Finds the records of a JSON document, and the main item that a page embeds.

use std::io::BufRead;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value as Json;

use super::outline::{Group, RECORDS, VALUES, value};
use crate::base::html::Node;
use crate::extract::mapping::Syntax;
use crate::extract::source::Page;
use crate::extract::wrapper::indexed::SCHEMA;
use crate::extract::wrapper::{embedded, json_step};
use crate::tools::inspect::quote::yaml;

/// How deep records are looked for in JSON, and values in a record.
const DEPTH: usize = 4;
/// Below this depth an embedded item describes its publisher's logo and the like.
const ITEM_DEPTH: usize = 2;

/// The embedded class with the most values, and whether it describes this page rather than the whole site.
pub fn main_item(root: Node, page: &Page) -> Option<(Group, bool)> {
    const SITE_CLASSES: [&str; 10] = [
        "WebPage",
        "WebSite",
        "Organization",
        "BreadcrumbList",
        "ListItem",
        "ImageObject",
        "SiteNavigationElement",
        "SearchAction",
        "ReadAction",
        "EntryPoint",
    ];
    let embedded = embedded::read(root, &page.base, &Syntax::ALL);
    let classes = embedded.classes().into_iter().filter(|class| class.chars().all(char::is_alphanumeric));
    // OpenGraph's classes are in lower case, and are not schema.org classes.
    let classes = classes.filter(|class| class.starts_with(char::is_uppercase));
    let groups = classes.take(VALUES).map(|class| {
        let is_own = !SITE_CLASSES.contains(&&*class);
        let values = keys(&embedded.items(&format!("{SCHEMA}{class}")), ITEM_DEPTH);
        (Group { each: Some(format!("{{embedded: schema:{class}}}")), values, title: class }, is_own)
    });
    let groups = groups.filter(|(group, _)| !group.values.is_empty());
    // Blogs mark every page as an article, even one about a recipe or a product.
    let weight = |class: &str| if class.ends_with("Article") || class == "BlogPosting" { 1 } else { 2 };
    groups.max_by_key(|(group, is_own)| (*is_own, group.values.len() * weight(&group.title)))
}

/// One record on each line.
pub fn of_lines(title: String, text: impl BufRead) -> Group {
    let lines = text.lines().map_while(Result::ok).take(RECORDS);
    let records = lines.filter_map(|line| serde_json::from_str(&line).ok()).collect_vec();
    Group { title, each: Some("$".to_owned()), values: keys(&records, DEPTH) }
}

/// The records are the longest list of objects, unless the document itself has more values.
pub fn of_document(title: String, json: &Json) -> Group {
    let (mut level, mut lists) = (vec![(title.clone(), "$".to_owned(), json)], Vec::new());
    for _ in 0..DEPTH {
        for (title, path, json) in std::mem::take(&mut level) {
            match json {
                Json::Array(items) if items.iter().any(Json::is_object) => {
                    lists.push((title, path, items.iter().collect_vec()));
                }
                Json::Object(object) if is_keyed_list(object) => {
                    lists.push((title, path, object.values().collect()))
                }
                Json::Object(object) => level.extend(
                    object.iter().map(|(key, json)| (key.clone(), path.clone() + &json_step(key), json)),
                ),
                _ => {}
            }
        }
    }
    let whole = Group { title, each: Some("$".to_owned()), values: keys([json], DEPTH) };
    let longest = lists.into_iter().rev().max_by_key(|(_, _, items)| items.len());
    let Some((title, path, items)) = longest else { return whole };
    let (count, values) = (items.len(), keys(items, DEPTH));
    let each = Some(yaml(&format!("{path}[*]")));
    if count * values.len() >= whole.values.len() { Group { title, each, values } } else { whole }
}

/// Whether the object holds records under their codes: three or more objects that begin with the same key.
fn is_keyed_list(object: &serde_json::Map<String, Json>) -> bool {
    let first_keys = object.values().map(|json| json.as_object()?.keys().next());
    object.len() > 2 && matches!({ first_keys }.all_equal_value(), Ok(Some(_)))
}

fn keys<'j>(records: impl IntoIterator<Item = &'j Json>, depth: usize) -> Vec<(String, String)> {
    let mut titles = IndexMap::new();
    for record in records.into_iter().take(RECORDS) {
        add_keys(record, &[], depth, &mut titles);
    }
    titles.into_iter().take(VALUES).map(|(path, title)| value(&title, "json", &path)).collect()
}

fn add_keys(json: &Json, keys: &[&str], depth: usize, titles: &mut IndexMap<String, String>) {
    let path = || format!("${}", keys.iter().map(|key| json_step(key)).join(""));
    match json {
        Json::Object(object) if keys.len() < depth => {
            for (key, json) in object.iter().filter(|(key, _)| !key.starts_with('@')) {
                add_keys(json, &[keys, &[key]].concat(), depth, titles);
            }
        }
        // Several values from each of several objects would no longer line up, so one is taken.
        Json::Array(items) if items.iter().any(Json::is_object) => {
            let key =
                ["text", "name"].into_iter().find(|key| items.iter().any(|item| item.get(key).is_some()));
            titles.extend(key.map(|key| (format!("{}[*].{key}", path()), keys.join(" "))));
        }
        // Facts are unordered, so each coordinate needs a property of its own.
        Json::Array(items) if keys.last() == Some(&"coordinates") && items.iter().all(Json::is_number) => {
            for (index, axis) in ["x", "y", "z"].iter().take(items.len()).enumerate() {
                titles.insert(format!("{}[{index}]", path()), format!("{} {axis}", keys.join(" ")));
            }
        }
        Json::Object(_) | Json::Null => {}
        _ => drop(titles.insert(path(), keys.join(" "))),
    }
}
