//! Makes a JSON-LD document self-contained, so that no context is ever fetched.

use oxigraph::model::vocab::xsd;
use serde_json::{Map, Value, json};

use crate::base::limits;
use crate::extract::wrapper::embedded::vocabulary::{PREFIXES, SCHEMA, is_schema_context};

/// The `@vocab` for undefined terms, which a lenient parser would otherwise resolve against the page.
pub(super) const UNDEFINED: &str = "urn:undefined-term:";

/// Replaces schema.org's context with a small built-in one, which is also the default context.
pub(super) fn self_contained(block: &Value, page: &str, problems: &mut Vec<String>) -> Option<Value> {
    let mut nodes = block.clone();
    let mut rewriter = Rewriter { page, problems, terms: 0 };
    rewriter.visit(&mut nodes);
    if rewriter.terms > limits::CONTEXT_TERMS {
        problems.push(format!("a context defines more than {} terms", limits::CONTEXT_TERMS));
        return None;
    }
    // A key that is also a prefix, such as `rev`, would otherwise stand for that whole namespace.
    let text = block.to_string();
    let used = PREFIXES.into_iter().filter(|(prefix, _)| text.contains(&format!("\"{prefix}:")));
    let terms = used.chain([("@vocab", SCHEMA)]);
    let context: Map<_, _> = terms.map(|(term, iri)| (term.to_owned(), iri.into())).collect();
    let mut document = json!({"@context": context});
    document["@graph"] = nodes;
    Some(document)
}

/// The digits of an integer too long for a double, to which JSON-LD might round it.
fn long_integer(json: &Value) -> Option<String> {
    let written = json.as_number()?.as_str();
    let digits = written.trim_start_matches('-');
    let is_long = digits.len() > f64::DIGITS as usize && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_long.then(|| written.to_owned())
}

struct Rewriter<'a> {
    page: &'a str,
    problems: &'a mut Vec<String>,
    /// The size of the largest context.
    terms: usize,
}

impl Rewriter<'_> {
    /// The JSON parser has bounded the depth of this recursion.
    fn visit(&mut self, json: &mut Value) {
        match json {
            Value::Array(values) => values.iter_mut().for_each(|value| self.visit(value)),
            Value::Object(object) => {
                object.retain(|key, value| self.fix_keyword(key, value));
                if let Some(digits) = object.get("@value").and_then(long_integer) {
                    object.insert("@value".to_owned(), digits.into());
                    object.entry("@type").or_insert(xsd::INTEGER.as_str().into());
                }
                object.values_mut().for_each(|value| self.visit(value));
            }
            Value::Number(_) if let Some(digits) = long_integer(json) => {
                *json = json!({"@value": digits, "@type": xsd::INTEGER.as_str()});
            }
            _ => {}
        }
    }

    /// Fixes values for which the parser would reject a node, and returns whether to keep the entry.
    fn fix_keyword(&mut self, key: &str, value: &mut Value) -> bool {
        match (key, &mut *value) {
            ("@context", _) => *value = self.context(value.take()),
            ("@id" | "@type", Value::Null) => return false,
            ("@id", Value::Number(number)) => *value = number.to_string().into(),
            ("@id", Value::String(id)) if id.trim().is_empty() => *id = self.page.to_owned(),
            ("@id", Value::String(id)) => *id = id.trim().to_owned(),
            ("@type", Value::String(class)) => return !class.trim().is_empty(),
            ("@vocab", Value::Null) => *value = UNDEFINED.into(),
            ("@vocab", Value::String(namespace)) if is_schema_context(namespace) => {
                *namespace = SCHEMA.to_owned()
            }
            _ => {}
        }
        true
    }

    fn context(&mut self, written: Value) -> Value {
        let entries = match written {
            Value::Array(entries) => entries,
            entry => vec![entry],
        };
        let sizes = entries.iter().filter_map(Value::as_object).map(Map::len);
        self.terms = self.terms.max(sizes.sum());
        let is_schema = |entry: &Value| entry.as_str().is_some_and(is_schema_context);
        let has_schema = entries.iter().any(is_schema);

        let rewrite = |entry: Value| match &entry {
            _ if is_schema(&entry) => json!({"@vocab": SCHEMA}),
            Value::String(address) => {
                self.problems
                    .push(format!("the context {address:.200} is not fetched, so its terms are left out"));
                // Its terms must not be mistaken for schema.org's.
                if has_schema { json!({}) } else { json!({"@vocab": UNDEFINED}) }
            }
            _ => entry,
        };
        let mut entries: Vec<_> = entries.into_iter().map(rewrite).collect();
        if let Some(reset) = entries.iter().rposition(Value::is_null) {
            entries.insert(reset + 1, json!({"@vocab": UNDEFINED}));
        }
        entries.into()
    }
}
