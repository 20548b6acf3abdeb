//! RDFa Lite, with the `about`, `content` and `datatype` attributes that pages mix into it.

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value;
use url::Url;

use super::graph::{Graph, PAGE, content, reference, text_at, time, tokens, typed};
use super::opengraph;
use super::vocabulary::{SCHEMA, is_absolute, namespace, schema_term};
use crate::base::html::{self, Node};
use crate::base::iri;

/// RDFa's evaluation context, which an element passes to its descendants.
struct Context<'a> {
    element: NodeId,
    subject: String,
    vocabulary: Option<&'a str>,
    /// The prefixes that the element declares.
    declared: Vec<&'a str>,
}

struct Reader<'a, 'b> {
    base: &'b Url,
    graph: Graph,
    contexts: Vec<Context<'a>>,
    /// Each prefix's namespaces, the innermost last.
    prefixes: FxHashMap<&'a str, Vec<&'a str>>,
    blank_nodes: usize,
}

pub(super) fn read(document: Node, base: &Url) -> Graph {
    let (graph, contexts, prefixes) = Default::default();
    let mut reader = Reader { base, graph, contexts, prefixes, blank_nodes: 0 };
    for edge in document.traverse() {
        match edge {
            Edge::Open(node) if has_rdfa_attribute(node) && reader.graph.spend(0) => reader.open(node),
            Edge::Open(_) => {}
            Edge::Close(node) => reader.close(node),
        }
    }
    reader.graph
}

fn has_rdfa_attribute(node: Node) -> bool {
    let mut names = node.value().as_element().into_iter().flat_map(|element| element.attrs());
    names.any(|(name, _)| {
        matches!(name, "vocab" | "prefix" | "typeof" | "property" | "resource" | "about")
            || name.starts_with("xmlns:")
    })
}

impl<'a> Reader<'a, '_> {
    fn open(&mut self, element: Node<'a>) {
        let attribute = |name| html::attribute(element, name);
        let outer = self.contexts.last();
        let owner = outer.map_or(PAGE, |outer| &outer.subject).to_owned();
        let vocabulary = match attribute("vocab").map(str::trim) {
            Some(written) if schema_term(written) == Some("") => Some(SCHEMA),
            Some(written) => Some(written).filter(|written| is_absolute(written)),
            None => outer.and_then(|outer| outer.vocabulary),
        };
        let declared = self.declare_prefixes(element);
        let properties = self.terms(element, "property", vocabulary);
        let about = attribute("about").and_then(|about| self.resource(about));
        let target = ["resource", "href", "src"].into_iter().find_map(attribute);
        let target = target.and_then(|target| self.resource(target));
        let is_typed = attribute("typeof").is_some();
        let is_literal = attribute("content").or(attribute("datatype")).is_some();

        // The node that the element introduces, and whether its properties point to that node.
        let points = attribute("property").is_some() && about.is_none() && is_typed && !is_literal;
        let introduced = match about {
            Some(about) => Some(about),
            None if is_typed => Some(target.clone().unwrap_or_else(|| self.blank_node())),
            None => target.clone().filter(|_| attribute("property").is_none()),
        };
        let subject = introduced.unwrap_or_else(|| owner.clone());
        for class in self.terms(element, "typeof", vocabulary) {
            self.graph.add(&subject, "@type", &class.into());
        }
        if !properties.is_empty() {
            let (holder, value) = match target {
                _ if points => (&owner, reference(&subject)),
                Some(target) if !is_literal => (&subject, reference(&target)),
                _ => (&subject, self.literal(element, vocabulary)),
            };
            for property in properties {
                self.graph.add(holder, &property, &value);
            }
        }
        self.contexts.push(Context { element: element.id(), subject, vocabulary, declared });
    }

    fn close(&mut self, node: Node) {
        let closed = self.contexts.pop_if(|context| context.element == node.id());
        for prefix in closed.into_iter().flat_map(|context| context.declared) {
            self.prefixes.entry(prefix).or_default().pop();
        }
    }

    fn declare_prefixes(&mut self, element: Node<'a>) -> Vec<&'a str> {
        let attributes = element.value().as_element().into_iter().flat_map(|element| element.attrs());
        let older = attributes.filter_map(|(name, iri)| Some((name.strip_prefix("xmlns:")?, iri)));
        let pairs = tokens(element, "prefix").tuples();
        let pairs = pairs.filter_map(|(prefix, iri): (&str, &str)| Some((prefix.strip_suffix(':')?, iri)));
        let declare = |(prefix, iri)| {
            self.prefixes.entry(prefix).or_default().push(iri);
            prefix
        };
        older.chain(pairs).map(declare).collect()
    }

    /// The IRIs in an attribute. OpenGraph's are left to that syntax.
    fn terms(&self, element: Node, attribute: &str, vocabulary: Option<&str>) -> Vec<String> {
        let expand = |term: &str| match term.contains(':') {
            true if is_absolute(term) => Some(term.to_owned()),
            true => self.expand_prefix(term),
            false => Some(format!("{}{term}", vocabulary?)),
        };
        let terms = tokens(element, attribute).filter(|term| !opengraph::owns(term));
        terms.filter_map(expand).collect()
    }

    fn expand_prefix(&self, name: &str) -> Option<String> {
        let (prefix, local) = name.split_once(':')?;
        let declared = self.prefixes.get(prefix).and_then(|stack| stack.last().copied());
        Some(format!("{}{local}", declared.or(namespace(prefix))?))
    }

    fn resource(&self, written: &str) -> Option<String> {
        let written = written.trim();
        let name = written.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(written);
        match name.strip_prefix("_:") {
            Some(label) => Some(format!("_:named{label}")),
            None if name.is_empty() => Some(PAGE.to_owned()),
            None => self.expand_prefix(name).or_else(|| iri::resolve(self.base, name)),
        }
    }

    fn blank_node(&mut self) -> String {
        self.blank_nodes += 1;
        format!("_:item{}", self.blank_nodes)
    }

    fn literal(&self, element: Node, vocabulary: Option<&str>) -> Value {
        let written = html::attribute(element, "content").map(str::trim);
        match (self.terms(element, "datatype", vocabulary).first(), written) {
            (Some(datatype), _) => match written.or(html::attribute(element, "datetime")) {
                Some(text) => typed(text, datatype),
                None => typed(&html::text(&[element], None), datatype),
            },
            (None, Some(text)) => text_at(element, text),
            (None, None) if html::name(element) == Some("time") => time(element),
            (None, None) => content(element),
        }
    }
}
