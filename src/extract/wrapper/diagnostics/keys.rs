//! Suggests the nearest JSONPath that matches: with a key corrected, `[*]` added, or `..` for `.`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value as Json;
use serde_json_path::JsonPath;

use super::names;
use super::probe::{Hint, NO_HINT};

/// One step of a path, with its key if it names one.
static SEGMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.+(\w+)|\.*\['([^']*)'\]|\.+\*|\.*\[[^\]]*\]").expect("a valid regex"));

pub fn nearest(path: &JsonPath, roots: &[&Json]) -> Hint {
    let query = |path: &str| -> Vec<&Json> {
        let path = JsonPath::parse(path);
        path.iter().flat_map(|path| roots.iter().flat_map(|root| path.query(root).all())).collect()
    };
    let path = path.to_string();
    let failing = SEGMENT.captures_iter(&path).find(|step| query(&path[..step.get_match().end()]).is_empty());
    let Some(step) = failing else { return NO_HINT };
    let (head, rest) = (&path[..step.get_match().start()], &path[step.get_match().end()..]);
    let key = step.get(1).or(step.get(2)).map(|key| key.as_str().to_owned());
    let parents = query(head);
    let keys = parents.iter().filter_map(|json| json.as_object()).flat_map(|object| object.keys());
    let (near_key, listed) = names::among(key.as_slice(), &keys.unique().cloned().collect_vec(), "keys");
    let written = &step[0];
    let candidates = [
        near_key.map(|key| format!("{head}{}{rest}", json_step(&key))),
        parents.iter().any(|json| json.is_array()).then(|| format!("{head}[*]{written}{rest}")),
        key.map(|_| format!("{head}..{}{rest}", written.trim_start_matches('.'))),
    ];
    match candidates.into_iter().flatten().find(|path| !query(path).is_empty()) {
        None => (None, listed),
        nearest => (nearest, None),
    }
}

/// The step of a JSONPath that takes one key.
pub fn json_step(key: &str) -> String {
    let is_plain = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_plain { format!(".{key}") } else { format!("[{}]", Json::from(key)) }
}
