//! Collects Microdata, RDFa or OpenGraph statements into a flattened JSON-LD graph, with a size limit.

use indexmap::IndexMap;
use oxsdatatypes::{Date, DateTime, Decimal, Duration, GYear, GYearMonth, Time};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};
use url::Url;

use super::as_slice;
use crate::base::html::{self, Node};
use crate::base::vocab::XSD;
use crate::base::{iri, limits};

/// The overhead of a value, in addition to its text.
pub(super) const VALUE_BYTES: usize = 64;

/// The id that stands for the page itself.
pub(super) const PAGE: &str = "";

#[derive(Default)]
pub(super) struct Graph {
    nodes: IndexMap<String, Map<String, Value>>,
    spent: usize,
}

impl Graph {
    /// Adds a node without properties, which fixes its position in the output.
    pub fn declare(&mut self, id: &str) -> &mut Map<String, Value> {
        let new = || Map::from_iter([("@id".to_owned(), id.into())]);
        self.nodes.entry(id.to_owned()).or_insert_with(new)
    }

    /// States a value of a property, or with `@type` a class.
    pub fn add(&mut self, id: &str, property: &str, value: &Value) {
        let text = value.as_str().or(value["@value"].as_str()).or(value["@id"].as_str());
        if self.spend(VALUE_BYTES + id.len() + property.len() + text.map_or(0, str::len)) {
            let values = self.declare(id).entry(property).or_insert_with(|| json!([]));
            if let Value::Array(values) = values {
                values.push(value.clone());
            }
        }
    }

    /// Gives each node the properties of the patterns that it names by `copy`, and drops those patterns.
    pub fn copy_patterns(&mut self, copy: &str, pattern: &str) {
        let named = |node: &Map<String, Value>| {
            let values = node.get(copy).map_or(&[][..], as_slice);
            values.iter().filter_map(|it| Some(it["@id"].as_str()?.to_owned())).collect::<Vec<_>>()
        };
        let is_pattern = |node: &Map<String, Value>| {
            node.get("@type").is_some_and(|all| as_slice(all).contains(&pattern.into()))
        };
        let used: FxHashSet<String> = self.nodes.values().flat_map(named).collect();
        let patterns: FxHashMap<_, _> =
            self.nodes.extract_if(.., |id, node| used.contains(id) && is_pattern(node)).collect();
        for at in 0..self.nodes.len() {
            let (mut pending, mut seen) = (named(&self.nodes[at]), FxHashSet::default());
            self.nodes[at].shift_remove(copy);
            while let Some(name) = pending.pop().filter(|_| self.spend(VALUE_BYTES)) {
                let Some(source) = patterns.get(&name).filter(|_| seen.insert(name)) else { continue };
                let id = self.nodes[at]["@id"].as_str().unwrap_or_default().to_owned();
                pending.extend(named(source));
                for (property, values) in source.iter().filter(|(key, _)| *key != "@id" && *key != copy) {
                    as_slice(values)
                        .iter()
                        .filter(|it| **it != pattern)
                        .for_each(|it| self.add(&id, property, it));
                }
            }
        }
    }

    /// Counts work against the limit, and says whether reading may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        self.spent <= limits::EMBEDDED_BYTES
    }

    /// The JSON-LD document, unless the page states nothing.
    pub fn finish(self) -> Option<Result<Value, String>> {
        if self.spent > limits::EMBEDDED_BYTES {
            return Some(Err(format!("the items expand to more than {} MiB", limits::EMBEDDED_BYTES >> 20)));
        }
        let nodes = self.nodes.into_values().filter(|node| node.len() > 1);
        let nodes: Vec<_> = nodes.map(Value::Object).collect();
        (!nodes.is_empty()).then_some(Ok(Value::Array(nodes)))
    }
}

/// The white-space-separated words of an attribute.
pub(super) fn tokens<'a>(element: Node<'a>, attribute: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    html::attribute(element, attribute).unwrap_or_default().split_ascii_whitespace()
}

pub(super) fn reference(id: &str) -> Value {
    json!({"@id": id})
}

/// A link's target, or its text if it is not a valid URL.
pub(super) fn link(base: &Url, target: &str) -> Value {
    iri::resolve(base, target).map_or_else(|| target.into(), |iri| reference(&iri))
}

pub(super) fn typed(text: &str, datatype: &str) -> Value {
    json!({"@value": text, "@type": datatype})
}

pub(super) fn xsd(text: &str, datatype: &str) -> Value {
    typed(text, &format!("{XSD}{datatype}"))
}

/// Text in the language that holds at `element`.
pub(super) fn text_at(element: Node, text: &str) -> Value {
    match html::language(element) {
        None | Some("") => text.into(),
        Some(language) => json!({"@value": text, "@language": language}),
    }
}

/// The value of a `content` attribute. A decimal in it is for programs, and has no language.
pub(super) fn attribute_at(element: Node, text: &str) -> Value {
    let is_decimal = text.contains('.') && text.parse::<Decimal>().is_ok();
    if is_decimal { text.into() } else { text_at(element, text) }
}

/// The text inside `element`, as a value.
pub(super) fn content(element: Node) -> Value {
    text_at(element, &html::text(&[element], None))
}

/// The value of a `<time>`, typed by its form.
pub(super) fn time(element: Node) -> Value {
    let text = html::attribute(element, "datetime").map_or_else(|| html::text(&[element], None), html::tidy);
    let forms = [
        ("date", text.parse::<Date>().is_ok()),
        ("time", text.parse::<Time>().is_ok()),
        ("dateTime", text.parse::<DateTime>().is_ok()),
        ("gYearMonth", text.parse::<GYearMonth>().is_ok()),
        ("gYear", text.parse::<GYear>().is_ok()),
        ("duration", text.parse::<Duration>().is_ok()),
    ];
    match forms.into_iter().find(|(_, fits)| *fits) {
        Some((datatype, _)) => xsd(&text, datatype),
        None => text_at(element, &text),
    }
}
