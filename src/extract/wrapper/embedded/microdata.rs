//! Microdata, read according to the W3C's "Microdata to RDF".

use ego_tree::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use url::Url;

use super::graph::{Graph, attribute_at, content, link, reference, time, tokens, xsd};
use super::vocabulary::{SCHEMA, is_absolute, schema_term};
use crate::base::html::{self, Node};
use crate::base::iri;

/// An item to read, and the vocabulary that it inherits.
type Pending<'a> = (Node<'a>, Option<&'a str>);

struct Reader<'a, 'b> {
    base: &'b Url,
    graph: Graph,
    /// The id of each `itemscope` element's item.
    ids: FxHashMap<NodeId, String>,
    /// The elements that `itemref` can name.
    targets: FxHashMap<&'a str, Node<'a>>,
    done: FxHashSet<NodeId>,
}

pub(super) fn read(document: Node, base: &Url) -> Graph {
    let is_item = |node: &Node| html::attribute(*node, "itemscope").is_some();
    let items: Vec<_> = document.descendants().filter(is_item).collect();
    let (graph, ids, targets, done) = Default::default();
    let mut reader = Reader { base, graph, ids, targets, done };
    for (number, &item) in items.iter().enumerate() {
        let written = html::attribute(item, "itemid").filter(|id| !id.trim().is_empty());
        let id = written.and_then(|id| iri::resolve(base, id));
        let id = id.unwrap_or_else(|| format!("_:item{number}"));
        reader.graph.declare(&id);
        reader.ids.insert(item.id(), id);
    }
    if items.iter().any(|&item| tokens(item, "itemref").next().is_some()) {
        for node in document.descendants() {
            if let Some(id) = html::attribute(node, "id") {
                reader.targets.entry(id).or_insert(node);
            }
        }
    }
    // Top-level items go first, because a nested item inherits its parent's vocabulary.
    let (tops, values): (Vec<Node>, Vec<Node>) =
        items.into_iter().partition(|&item| tokens(item, "itemprop").next().is_none());
    for item in tops.into_iter().chain(values) {
        let mut pending = vec![(item, None)];
        while let Some((item, inherited)) = pending.pop() {
            if reader.done.insert(item.id()) {
                reader.item((item, inherited), &mut pending);
            }
        }
    }
    reader.graph
}

impl<'a> Reader<'a, '_> {
    /// States an item's types and properties, and adds the items among its values to `pending`.
    fn item(&mut self, (item, inherited): Pending<'a>, pending: &mut Vec<Pending<'a>>) {
        let id = self.ids[&item.id()].clone();
        let types = || tokens(item, "itemtype").filter(|class| is_absolute(class));
        for class in types() {
            self.graph.add(&id, "@type", &class.into());
        }
        let vocabulary = types().next().map(vocabulary_of).or(inherited);
        for element in self.properties(item) {
            if self.ids.contains_key(&element.id()) {
                pending.push((element, vocabulary));
            }
            for name in tokens(element, "itemprop") {
                let property = self.property(name, vocabulary);
                let value = self.value(element, &property);
                self.graph.add(&id, &property, &value);
                if schema_term(&property) == Some("additionalType") && value["@id"].is_string() {
                    self.graph.add(&id, "@type", &value["@id"]);
                }
                if !self.graph.spend(0) {
                    return;
                }
            }
            for name in tokens(element, "itemprop-reverse") {
                let property = self.property(name, vocabulary);
                if let Some(subject) = self.value(element, &property)["@id"].as_str() {
                    self.graph.add(subject, &property, &reference(&id));
                }
            }
        }
    }

    /// The elements that give `item` its properties: those inside it, then those it refers to.
    fn properties(&mut self, item: Node<'a>) -> Vec<Node<'a>> {
        let referred = tokens(item, "itemref").filter_map(|id| self.targets.get(id).copied());
        let mut pending: Vec<_> = item.children().chain(referred).collect();
        pending.reverse();
        let mut seen = FxHashSet::from_iter([item.id()]);
        let mut found = Vec::new();
        while let Some(node) = pending.pop().filter(|_| self.graph.spend(8)) {
            if !node.value().is_element() || !seen.insert(node.id()) {
                continue;
            }
            if tokens(node, "itemprop").chain(tokens(node, "itemprop-reverse")).next().is_some() {
                found.push(node);
            }
            if !self.ids.contains_key(&node.id()) {
                pending.extend(node.children().rev());
            }
        }
        found
    }

    fn property(&self, name: &str, vocabulary: Option<&str>) -> String {
        match vocabulary {
            _ if is_absolute(name) => name.to_owned(),
            Some(vocabulary) => format!("{vocabulary}{name}"),
            None => format!("{}#{name}", &self.base[..url::Position::AfterQuery]),
        }
    }

    fn value(&self, element: Node, property: &str) -> Value {
        let attribute = |name| html::attribute(element, name);
        if let Some(id) = self.ids.get(&element.id()) {
            return reference(id);
        } else if let Some(text) = attribute("content") {
            return attribute_at(element, text.trim());
        }
        let target = match html::name(element).unwrap_or_default() {
            // The standard gives the link's URL, but for `name` pages always mean its text.
            "a" if schema_term(property) == Some("name") => return content(element),
            "a" | "area" | "link" => attribute("href"),
            "audio" | "embed" | "iframe" | "img" | "source" | "track" | "video" => attribute("src"),
            "object" => attribute("data"),
            "data" | "meter" => return attribute("value").map_or_else(|| content(element), number),
            "time" => return time(element),
            _ => None,
        };
        match target.filter(|target| !target.trim().is_empty()) {
            Some(target) => link(self.base, target),
            None => content(element),
        }
    }
}

/// The namespace in which an item of this class names its properties.
fn vocabulary_of(class: &str) -> &str {
    // `schema.org/Person/Teacher` extends a class, and keeps its properties.
    if schema_term(class).is_some() { SCHEMA } else { iri::namespace(class) }
}

fn number(text: &str) -> Value {
    let text = text.trim();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    // A leading zero marks a code, such as a GTIN, which a number would lose.
    let is_code = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if is_code || !text.parse().is_ok_and(f64::is_finite) {
        text.into()
    } else if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        xsd(text, "integer")
    } else {
        xsd(text, "double")
    }
}
