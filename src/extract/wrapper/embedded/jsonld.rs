//! Reads JSON-LD scripts, and repairs the syntax errors that page templates often make in them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::{Deserializer, Map, Value};

use super::as_slice;
use crate::base::bytes::describe_json_error;
use crate::base::html::{self, Node};
use crate::base::limits;
use crate::base::schema_org::is_schema_context;

type Aliases = BTreeMap<String, String>;
const SCHEMA_ALIASES: [(&str, &str); 2] = [("id", "@id"), ("type", "@type")];
/// Each object is searched for each alias.
const MAX_ALIASES: usize = 32;

/// A string, or else something that JSON does not allow between strings.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?sx)
        (?<string> " (?: [^"\\] | \\. )* (?: " | \\?\z ) )
        | , (?<closer> \s* [\]}] )
        | /\* .*? (?: \*/ | \z ) | // \s* <!\[CDATA\[ | // [^\n]*
        | <!\[CDATA\[ | \]\]> \s* (?: --> \s* )? \z | <!-- | --> | ; | \u{feff} | \u{a0}"#;
    Regex::new(pattern).expect("a valid regex")
});

/// Each script's document, or why it has none.
pub(super) fn read(document: Node) -> Vec<Result<Value, String>> {
    let scripts = document.descendants().filter(|&node| is_jsonld(node));
    let texts = scripts.map(html::raw_text).zip(1..);
    let mut blocks: Vec<_> = texts
        .filter_map(|(text, number)| match parse(&text) {
            Ok(json) => json.map(Ok),
            Err(error) => Some(Err(format!("block {number} {}", describe_json_error(&error)))),
        })
        .collect();
    // An empty id names the page. On several things, it is a field that a template left unfilled.
    let mut count = 0;
    blocks.iter_mut().flatten().for_each(|json| visit_empty_ids(json, &mut |_| count += 1));
    if count > 1 {
        blocks.iter_mut().flatten().for_each(|json| visit_empty_ids(json, &mut drop_id));
    }
    blocks
}

/// Visits the nodes that have an empty id and other keys. The JSON parser bounds the recursion.
fn visit_empty_ids(json: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match json {
        Value::Array(values) => values.iter_mut().for_each(|value| visit_empty_ids(value, visit)),
        Value::Object(node) => {
            if node.len() > 1 && node.iter().any(|(key, value)| is_empty_id(key, value)) {
                visit(node);
            }
            let inner = node.iter_mut().filter(|(key, _)| *key != "@context");
            inner.for_each(|(_, value)| visit_empty_ids(value, visit));
        }
        _ => {}
    }
}

fn is_empty_id(key: &str, value: &Value) -> bool {
    key == "@id" && value.as_str().is_some_and(|id| id.trim().is_empty())
}

/// A node of a class such as `WebPage` is the page, and keeps its id.
fn drop_id(node: &mut Map<String, Value>) {
    if !node.get("@type").and_then(Value::as_str).is_some_and(|class| class.ends_with("Page")) {
        node.retain(|key, value| !is_empty_id(key, value));
    }
}

fn is_jsonld(node: Node) -> bool {
    let media_type = || html::attribute(node, "type")?.split(';').next();
    html::name(node) == Some("script")
        && media_type().is_some_and(|name| name.trim().eq_ignore_ascii_case("application/ld+json"))
}

/// The script's document, unless it is empty. Several documents in a row make an array.
fn parse(text: &str) -> serde_json::Result<Option<Value>> {
    let documents = |text: &str| Deserializer::from_str(text).into_iter().collect();
    let strict: serde_json::Result<Vec<Value>> = documents(text);
    let mut documents = strict.or_else(|_| documents(&repaired(text)))?;
    for document in &mut documents {
        decode_entities(document);
        // A block with no context is read as if it had schema.org's.
        let has_context = as_slice(document).iter().any(|node| node.get("@context").is_some());
        expand_aliases(
            document,
            &if has_context { Aliases::new() } else { Aliases::from(SCHEMA_ALIASES.map(owned)) },
        );
    }
    Ok(if documents.len() > 1 { Some(documents.into()) } else { documents.pop() })
}

/// Writes each alias of a keyword as that keyword, wherever a context defines it. The JSON parser bounds the recursion.
fn expand_aliases(json: &mut Value, outer: &Aliases) {
    let object = match json {
        Value::Array(values) => return values.iter_mut().for_each(|value| expand_aliases(value, outer)),
        Value::Object(object) => object,
        _ => return,
    };
    let mut aliases = Cow::Borrowed(outer);
    for context in object.get("@context").map_or(&[][..], as_slice) {
        match context {
            Value::Null => aliases.to_mut().clear(),
            Value::String(address) if is_schema_context(address) => {
                aliases.to_mut().extend(SCHEMA_ALIASES.map(owned))
            }
            _ => {}
        }
        for (term, definition) in context.as_object().into_iter().flatten().take(limits::CONTEXT_TERMS) {
            match definition.as_str().or(definition["@id"].as_str()) {
                Some(keyword @ ("@id" | "@type" | "@value" | "@list" | "@set" | "@graph"))
                    if aliases.len() < MAX_ALIASES =>
                {
                    aliases.to_mut().insert(term.clone(), keyword.to_owned())
                }
                _ => aliases.to_mut().remove(term),
            };
        }
    }
    if aliases.keys().any(|alias| object.contains_key(alias)) {
        // Of `@id` and `id` together, the second is the site's own number.
        let is_taken = aliases
            .iter()
            .filter(|(_, keyword)| object.contains_key(*keyword))
            .map(|(alias, _)| alias)
            .collect_vec();
        let entries = std::mem::take(object).into_iter().filter(|(key, _)| !is_taken.contains(&key));
        *object = entries.map(|(key, value)| (aliases.get(&key).cloned().unwrap_or(key), value)).collect();
    }
    object
        .iter_mut()
        .filter(|(key, _)| *key != "@context")
        .for_each(|(_, value)| expand_aliases(value, &aliases));
}

fn owned((alias, keyword): (&str, &str)) -> (String, String) {
    (alias.to_owned(), keyword.to_owned())
}

/// Drops wrappers, comments, semicolons and trailing commas, and escapes what strings may not hold.
fn repaired(text: &str) -> Cow<'_, str> {
    TOKEN.replace_all(text, |found: &Captures| match (found.name("string"), found.name("closer")) {
        (Some(string), _) => repaired_string(string.as_str()),
        (_, Some(closer)) => closer.as_str().to_owned(),
        _ => " ".to_owned(),
    })
}

fn repaired_string(string: &str) -> String {
    let mut repaired = String::with_capacity(string.len());
    let mut characters = string.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next_if(|next| r#""\/bfnrtu'"#.contains(*next)) {
                Some('\'') => repaired.push('\''),
                Some(escaped) => repaired.extend(['\\', escaped]),
                None => repaired.push_str(r"\\"),
            },
            ..' ' => repaired.push_str(&format!(r"\u{:04x}", u32::from(character))),
            _ => repaired.push(character),
        }
    }
    repaired
}

/// Templates escape text for HTML even inside a script. The JSON parser bounds the recursion.
fn decode_entities(json: &mut Value) {
    match json {
        // By the rule for attributes, `&copy=1` in an address stays as it is.
        Value::String(text) if text.contains('&') => {
            *text = htmlize::unescape_attribute(text.as_str()).into_owned()
        }
        Value::Array(values) => values.iter_mut().for_each(decode_entities),
        Value::Object(object) => object.values_mut().for_each(decode_entities),
        _ => {}
    }
}
