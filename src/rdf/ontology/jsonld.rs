//! Checks JSON-LD before it is parsed. The parser has no recursion limit, either for nested objects or for
//! terms that are defined by other terms.

use std::io::{self, Cursor, Read};

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::base::bytes::{self, describe_json_error};
use crate::base::limits;
use crate::base::schema_org::{SCHEMA, is_schema_context};

/// The same text if it is within the limits, with a context of our own in place of schema.org's.
pub fn checked(text: impl Read) -> io::Result<impl Read> {
    let text = bytes::read_at_most(text, limits::PAGE_BYTES, 0)?;
    let mut json = serde_json::from_slice(&text)
        .map_err(|cause| io::Error::other(format!("it {}", describe_json_error(&cause))))?;
    if longest_chain(&json, false) > limits::CONTEXT_TERMS {
        let most = limits::CONTEXT_TERMS;
        return Err(io::Error::other(format!(
            "a context defines more than {most} terms that other terms depend on"
        )));
    }
    Ok(Cursor::new(if replace_schema_context(&mut json, false) {
        serde_json::to_vec_pretty(&json)?
    } else {
        text
    }))
}

/// No context is fetched. Returns whether it has replaced one.
fn replace_schema_context(json: &mut Value, is_context: bool) -> bool {
    match json {
        Value::String(address) if is_context && is_schema_context(address) => {
            *json = json!({"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"});
            for property in [
                "url",
                "sameAs",
                "image",
                "logo",
                "license",
                "mainEntityOfPage",
                "contentUrl",
                "thumbnailUrl",
            ] {
                json[property] = json!({"@type": "@id"});
            }
            true
        }
        Value::Array(items) => {
            items.iter_mut().map(|item| replace_schema_context(item, is_context)).max() == Some(true)
        }
        Value::Object(object) => {
            object.iter_mut().map(|(key, it)| replace_schema_context(it, key == "@context")).max()
                == Some(true)
        }
        _ => false,
    }
}

/// An upper bound on the length of a chain of term definitions in any context.
fn longest_chain(json: &Value, is_context: bool) -> usize {
    match json {
        Value::Array(items) => items.iter().map(|item| longest_chain(item, is_context)).max(),
        Value::Object(object) => {
            let inner = object.iter().map(|(key, value)| longest_chain(value, key == "@context"));
            inner.chain(is_context.then(|| referenced_terms(object))).max()
        }
        _ => None,
    }
    .unwrap_or(0)
}

fn referenced_terms(context: &Map<String, Value>) -> usize {
    let mentions = context.iter().flat_map(|(term, definition)| {
        let parts = definition.as_object().into_iter().flat_map(Map::values).chain([definition]);
        let names = parts.filter_map(Value::as_str).chain([term.as_str()]);
        names.flat_map(|name| name.split(':').take(1).chain([name])).filter(move |name| name != term)
    });
    mentions.filter(|name| context.contains_key(*name)).unique().count()
}
