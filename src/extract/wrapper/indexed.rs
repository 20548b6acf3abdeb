//! An index of every value on a page: element texts, attributes, and the leaves of script and embedded
//! JSON. Learning and the verifier use it to find where a known value occurs.

use std::cell::OnceCell;
use std::ops::Range;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

pub use super::embedded::vocabulary::SCHEMA;
use super::{Evaluator, Form, Text, embedded, json_step};
use crate::base::html::{self, Node};
use crate::extract::mapping::Syntax;

/// Longer text is not indexed as a value.
const VALUE_BYTES: usize = 20_000;
/// Levels of JSON that are searched.
const JSON_DEPTH: usize = 12;
/// Attributes that never carry data.
const PRESENTATION: [&str; 8] = ["style", "d", "width", "height", "align", "valign", "target", "srcset"];

#[derive(Clone)]
pub enum ValueLocation<'a> {
    /// All the text of an element.
    Element(Node<'a>),
    /// The text of an element without that of its children.
    OwnText(Node<'a>),
    Attribute(Node<'a>, &'a str),
    /// A leaf of a script's JSON, by its path.
    Script(Node<'a>, JsonLeaf),
    /// A leaf of an item of this class.
    Embedded(String, JsonLeaf),
}

/// Two JSONPaths to a leaf: `general` has `[*]` for each array, and `exact` has the index.
#[derive(Clone)]
pub struct JsonLeaf {
    pub general: String,
    pub exact: String,
}

/// A value, and where it occurs on the page.
pub struct PageValue<'a> {
    pub place: ValueLocation<'a>,
    pub value: Text,
    pub key: String,
}

impl<'a> PageValue<'a> {
    /// The key of the text without its tags and entities, if a program wrote it with some.
    pub fn plain_key(&self) -> Option<String> {
        let has_markup = self.value.form == Form::Written && self.value.text.contains(['<', '&']);
        has_markup.then(|| html::markup_to_text(&self.value.text).ok()).flatten().map(|text| key(&text))
    }

    pub fn node(&self) -> Option<Node<'a>> {
        match self.place {
            ValueLocation::Element(node)
            | ValueLocation::OwnText(node)
            | ValueLocation::Attribute(node, _) => Some(node),
            ValueLocation::Script(node, _) => Some(node),
            ValueLocation::Embedded(..) => None,
        }
    }
}

/// The form in which values are compared. It ignores spaces and outer colons, which people copy loosely.
pub fn key(text: &str) -> String {
    text.trim_matches([' ', ':']).split_whitespace().collect()
}

pub struct IndexedPage<'a> {
    pub evaluator: Evaluator<'a>,
    /// Built on first use, because unlabelled pages never need it.
    index: OnceCell<Index<'a>>,
}

#[derive(Default)]
struct Index<'a> {
    /// In document order.
    page_values: Vec<PageValue<'a>>,
    /// The values inside each element.
    ranges: FxHashMap<NodeId, Range<usize>>,
}

impl<'a> IndexedPage<'a> {
    pub fn new(evaluator: Evaluator<'a>) -> Self {
        Self { evaluator, index: OnceCell::new() }
    }

    /// The values inside an element. Those of embedded data belong only to the root.
    pub fn page_values(&self, scope: Node<'a>) -> &[PageValue<'a>] {
        let index = self.index.get_or_init(|| Index::of(&self.evaluator));
        index.ranges.get(&scope.id()).map_or(&[], |range| &index.page_values[range.clone()])
    }
}

impl<'a> Index<'a> {
    fn of(evaluator: &Evaluator<'a>) -> Self {
        let (mut index, lengths) = (Self::default(), text_lengths(evaluator.root));
        let mut starts = Vec::new();
        for edge in evaluator.root.traverse() {
            match edge {
                Edge::Open(node) if node.value().is_element() => {
                    starts.push(index.page_values.len());
                    index.add_element(evaluator, node, lengths.get(&node.id()).copied().unwrap_or(0));
                }
                Edge::Close(node) if node.value().is_element() => {
                    index.ranges.insert(node.id(), starts.pop().unwrap_or(0)..index.page_values.len());
                }
                _ => {}
            }
        }
        let data = embedded::read(evaluator.root, evaluator.base, &Syntax::ALL);
        for class in data.classes().iter().filter(|class| class.chars().all(char::is_alphanumeric)) {
            for item in data.items(&format!("{SCHEMA}{class}")) {
                index.add_json(&item, &|leaf| ValueLocation::Embedded(class.clone(), leaf));
            }
        }
        index.ranges.insert(evaluator.root.id(), 0..index.page_values.len());
        index
    }

    fn add(&mut self, place: ValueLocation<'a>, value: Text) {
        if !value.text.is_empty() && value.text.len() <= VALUE_BYTES {
            self.page_values.push(PageValue { place, key: key(&value.text), value });
        }
    }

    fn add_element(&mut self, evaluator: &Evaluator<'a>, node: Node<'a>, length: usize) {
        if html::name(node) == Some("script") {
            // JSON-LD is read as embedded data, wherever its script is.
            let is_linked_data = html::attribute(node, "type").is_some_and(|kind| kind.contains("ld+json"));
            if let Some(json) = evaluator.json(node).filter(|_| !is_linked_data) {
                self.add_json(json, &|leaf| ValueLocation::Script(node, leaf));
            }
            return;
        }
        if (1..=VALUE_BYTES).contains(&length) && html::name(node) != Some("style") {
            self.add(ValueLocation::Element(node), Text::new(html::text(&[node], None), Form::Page));
        }
        if node.children().any(|child| child.value().is_element() && child.has_children()) {
            let own: Vec<Node> = node.children().filter(|child| child.value().is_text()).collect();
            self.add(ValueLocation::OwnText(node), Text::new(html::text(&own, None), Form::Page));
        }
        let names = node.value().as_element().into_iter().flat_map(|element| element.attrs());
        for (name, _) in names.filter(|(name, _)| is_data(name)) {
            if let Some(value) = evaluator.attribute(node, name) {
                self.add(ValueLocation::Attribute(node, name), value);
            }
        }
    }

    fn add_json(&mut self, root: &Json, place: &dyn Fn(JsonLeaf) -> ValueLocation<'a>) {
        let mut pending = vec![(root, JsonLeaf { general: "$".to_owned(), exact: "$".to_owned() }, 0)];
        while let Some((json, leaf, depth)) = pending.pop() {
            let below = |general: &str, exact: &str| JsonLeaf {
                general: format!("{}{general}", leaf.general),
                exact: format!("{}{exact}", leaf.exact),
            };
            match json {
                Json::Null => {}
                Json::Object(_) | Json::Array(_) if depth == JSON_DEPTH => {}
                Json::Object(object) => pending.extend(object.iter().rev().map(|(name, json)| {
                    let step = json_step(name);
                    (json, below(&step, &step), depth + 1)
                })),
                // A path that ends at an array gives its items without `[*]`.
                Json::Array(items) => pending.extend(items.iter().enumerate().rev().map(|(at, json)| {
                    let all = if json.is_object() || json.is_array() { "[*]" } else { "" };
                    (json, below(all, &format!("[{at}]")), depth + 1)
                })),
                Json::String(text) => self.add(place(leaf), Text::new(html::tidy(text), Form::Written)),
                _ => self.add(place(leaf), Text::new(json.to_string(), Form::Exact)),
            }
        }
    }
}

fn is_data(attribute: &str) -> bool {
    let is_name = attribute.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_name && !attribute.starts_with("on") && !PRESENTATION.contains(&attribute)
}

/// About how many bytes of text each node shows, found in one pass.
fn text_lengths(root: Node) -> FxHashMap<NodeId, usize> {
    let mut lengths = FxHashMap::default();
    for edge in root.traverse() {
        let Edge::Close(node) = edge else { continue };
        let length = match node.value().as_text() {
            Some(text) => text.trim().len(),
            None => lengths.get(&node.id()).copied().unwrap_or(0),
        };
        if let Some(parent) = node.parent().filter(|_| length > 0 && !html::is_hidden(node)) {
            *lengths.entry(parent.id()).or_default() += length;
        }
    }
    lengths
}
