//! Expands the class names of a JSON-LD block by its own contexts, without a full processor.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::as_slice;
use super::vocabulary::{SCHEMA, is_absolute, is_schema_context, namespace};

/// The terms and prefixes that a block defines, with `@vocab` among them.
pub(super) struct Terms<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Terms<'a> {
    pub fn of(block: &'a Value) -> Self {
        let contexts = as_slice(block).iter().flat_map(|node| as_slice(&node["@context"]));
        let definitions = contexts.filter_map(Value::as_object).flatten();
        let pairs = definitions.filter_map(|(term, definition)| {
            Some((term.as_str(), definition.as_str().or(definition["@id"].as_str())?))
        });
        Self(pairs.collect())
    }

    pub fn expand(&self, name: &str) -> String {
        let name = self.0.get(name).copied().unwrap_or(name).trim();
        let (namespace, local) = match name.split_once(':') {
            _ if is_absolute(name) => (None, name),
            Some((prefix, local)) => (self.0.get(prefix).copied().or(namespace(prefix)), local),
            None => {
                let own = self.0.get("@vocab").filter(|own| !is_schema_context(own));
                (Some(own.copied().unwrap_or(SCHEMA)), name)
            }
        };
        namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}{local}"))
    }
}
