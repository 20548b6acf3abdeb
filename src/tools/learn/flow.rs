//! Converts the values of a mapping from the YAML tree to JSON, and from JSON to one line of flow-style YAML.

use itertools::Itertools;
use serde_json::Value as Json;

use crate::extract::mapping::yaml::{Node, NodeKind};
use crate::tools::inspect::quote;

pub fn read(node: &Node) -> Json {
    match &node.kind {
        NodeKind::Scalar { text, quoted } => {
            text.parse().ok().filter(|_| !quoted).map_or_else(|| text.clone().into(), Json::Bool)
        }
        NodeKind::List(items) => items.iter().map(read).collect(),
        NodeKind::Map(entries) => {
            entries.iter().map(|(key, value)| (key.text().unwrap_or_default(), read(value))).collect()
        }
    }
}

pub fn write(value: &Json) -> String {
    match value {
        Json::String(text) => scalar(text),
        Json::Array(items) => format!("[{}]", items.iter().map(write).join(", ")),
        Json::Object(keys) => {
            let entries = keys.iter().map(|(key, value)| format!("{}: {}", scalar(key), write(value)));
            format!("{{{}}}", entries.format(", "))
        }
        other => other.to_string(),
    }
}

/// A YAML scalar for the text. A prefixed name such as `schema:name` is not quoted.
pub fn scalar(text: &str) -> String {
    let is_word =
        |part: &str| !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    match text.split_once(':') {
        Some((prefix, local)) if is_word(prefix) && is_word(local) => text.to_owned(),
        _ => quote::yaml(text),
    }
}
