//! Finds the items of a class, and converts each to a plain JSON tree with its references inlined.

use std::iter::successors;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};
use url::Url;

use super::graph::VALUE_BYTES;
use super::terms::Terms;
use super::vocabulary::is_same_class;
use super::{Block, as_slice};
use crate::base::iri;

/// How many levels below an item references are still followed.
const MAX_REFERENCE_DEPTH: usize = 8;
/// About the most bytes that references may expand to on one page.
/// Past that they are followed less deep, and what is left stays an address.
const MAX_ITEM_BYTES: usize = 1 << 27;

type Object = Map<String, Value>;

/// A JSON object, and the number of the block that contains it.
#[derive(Clone, Copy)]
struct Part<'a> {
    object: &'a Object,
    block: usize,
}

/// An IRI identifies a node across blocks. A blank node's label is local to its block.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Id {
    Iri(String),
    Blank(usize, String),
}

/// Everything that a page says, by node.
struct Index<'a> {
    base: &'a Url,
    terms: Vec<Terms<'a>>,
    described: FxHashMap<Id, Vec<Part<'a>>>,
    typed: Vec<Part<'a>>,
}

pub(super) fn of_class(blocks: &[Block], base: &Url, class: &str) -> Vec<Value> {
    let index = Index::new(blocks, base);
    let mut seen = FxHashSet::default();
    let found = index.typed.iter().filter(|&&part| index.is_a(part, class));
    let found = found.filter(|&&part| index.id(part).is_none_or(|id| seen.insert(id))).collect_vec();
    let share = MAX_ITEM_BYTES / found.len().max(1);
    let build = |&part: &Part| {
        successors(Some(MAX_REFERENCE_DEPTH), |depth| (*depth > 0).then_some(depth / 2)).find_map(
            |max_depth| {
                let budget = if max_depth == 0 { usize::MAX } else { share };
                TreeBuilder { index: &index, max_depth, budget, path: Vec::new() }.node(part, true).ok()
            },
        )
    };
    found.into_iter().filter_map(build).collect()
}

pub(super) fn classes(blocks: &[Block], base: &Url) -> Vec<String> {
    let types = Index::new(blocks, base).typed.into_iter().filter_map(|part| part.object.get("@type"));
    types.flat_map(as_slice).filter_map(Value::as_str).map(short).unique().map(str::to_owned).collect()
}

impl<'a> Index<'a> {
    fn new(blocks: &'a [Block], base: &'a Url) -> Self {
        let terms = blocks.iter().map(|block| Terms::of(&block.json)).collect();
        let mut index = Self { base, terms, described: FxHashMap::default(), typed: Vec::new() };
        for (number, block) in blocks.iter().enumerate() {
            index.add(&block.json, number);
        }
        index
    }

    fn add(&mut self, json: &'a Value, block: usize) {
        match json {
            Value::Array(values) => values.iter().for_each(|value| self.add(value, block)),
            Value::Object(object) if !object.contains_key("@value") => {
                let part = Part { object, block };
                if let Some(id) = self.id(part).filter(|_| object.len() > 1) {
                    self.described.entry(id).or_default().push(part);
                }
                self.typed.extend(object.get("@type").map(|_| part));
                for (_, value) in object.iter().filter(|(key, _)| *key != "@context") {
                    self.add(value, block);
                }
            }
            _ => {}
        }
    }

    fn id(&self, part: Part) -> Option<Id> {
        let written = part.object.get("@id")?.as_str()?;
        Some(match written.strip_prefix("_:") {
            Some(label) => Id::Blank(part.block, label.to_owned()),
            None => Id::Iri(iri::resolve(self.base, written)?),
        })
    }

    fn is_a(&self, part: Part, class: &str) -> bool {
        let types = part.object.get("@type").map_or(&[][..], as_slice);
        let mut types = types.iter().filter_map(Value::as_str);
        types.any(|name| is_same_class(&self.terms[part.block].expand(name), class))
    }
}

/// The item would be larger than its share of the limit.
struct TooLarge;

struct TreeBuilder<'a> {
    index: &'a Index<'a>,
    max_depth: usize,
    budget: usize,
    /// The nodes that are being built, outermost first.
    path: Vec<Option<Id>>,
}

impl TreeBuilder<'_> {
    /// The node with all that the page says about it, or just its address where that is all.
    fn node(&mut self, part: Part, may_follow: bool) -> Result<Value, TooLarge> {
        let id = self.index.id(part);
        let follows = may_follow && self.path.len() <= self.max_depth && !self.path.contains(&id);
        let described = id.as_ref().filter(|_| follows).and_then(|id| self.index.described.get(id));
        let mut tree = Object::new();
        if let Some(Id::Iri(iri)) = &id {
            tree.insert("@id".to_owned(), iri.as_str().into());
        }
        if described.is_none() && part.object.len() == 1 && id.is_some() {
            return Ok(tree.remove("@id").unwrap_or_default());
        }
        self.path.push(id);
        let properties = self.properties(described.map_or(&[part][..], Vec::as_slice))?;
        self.path.pop();
        for (key, mut values) in properties {
            match values.len() {
                0 => None,
                1 => tree.insert(key.to_owned(), values.remove(0)),
                _ => tree.insert(key.to_owned(), values.into()),
            };
        }
        Ok(tree.into())
    }

    /// The values of each key. A list keeps its repeats, but a second description adds none.
    fn properties<'p>(&mut self, parts: &[Part<'p>]) -> Result<IndexMap<&'p str, Vec<Value>>, TooLarge> {
        let mut properties = IndexMap::<_, Vec<_>>::new();
        let mut stated = FxHashSet::default();
        for part in parts {
            for (key, value) in part.object {
                let key = match key.as_str() {
                    "@context" | "@id" => continue,
                    key => short(key),
                };
                let mut found = Vec::new();
                self.collect(key, value, part.block, &mut found)?;
                if parts.len() > 1 {
                    found.retain(|value| !stated.contains(&(key, value.to_string())));
                    stated.extend(found.iter().map(|value| (key, value.to_string())));
                }
                properties.entry(key).or_default().extend(found);
            }
        }
        Ok(properties)
    }

    fn collect(
        &mut self,
        key: &str,
        json: &Value,
        block: usize,
        found: &mut Vec<Value>,
    ) -> Result<(), TooLarge> {
        let cost = VALUE_BYTES + key.len() + json.as_str().map_or(0, str::len);
        self.budget = self.budget.checked_sub(cost).ok_or(TooLarge)?;
        match json {
            Value::Array(all) => all.iter().try_for_each(|value| self.collect(key, value, block, found))?,
            Value::Object(object) => {
                if let Some(inner) = ["@value", "@list", "@set"].iter().find_map(|key| object.get(*key)) {
                    return self.collect(key, inner, block, found);
                }
                // A URL stays a URL, even if it is also an item's id.
                let node = self.node(Part { object, block }, !matches!(key, "url" | "sameAs"))?;
                found.extend(Some(node).filter(|node| !node.is_null()));
            }
            Value::String(class) if key == "@type" => found.push(short(class).into()),
            Value::Null => {}
            plain => found.push(plain.clone()),
        }
        Ok(())
    }
}

/// A name without its namespace or prefix.
fn short(name: &str) -> &str {
    let local = name.rsplit_once(['#', '/']).or(name.split_once(':'));
    local.map_or(name, |(_, local)| local)
}
