//! RDFa 1.1 in HTML. The numbered steps are those of RDFa Core, section 7.5.

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use scraper::ElementRef;
use serde_json::{Value, json};
use url::Url;

use super::graph::{
    Graph, PAGE, VALUE_BYTES, attribute_at, content, reference, text_at, time, tokens, typed,
};
use super::opengraph;
use super::vocabulary::{RDFA, SCHEMA, XHTML, is_absolute, namespace, schema_term};
use crate::base::html::{self, Node};
use crate::base::iri;
use crate::base::vocab::RDF;

/// Link types that speak to browsers and crawlers. Under a `vocab`, they would pass for its properties.
const LINK_TYPES: &str = "nofollow noopener noreferrer sponsored ugc external stylesheet shortcut icon apple-touch-icon \
    preload prefetch preconnect dns-prefetch modulepreload manifest canonical alternate pingback shortlink bookmark";

/// The evaluation context, which an element passes to its descendants.
#[derive(Clone, Default)]
struct Context<'a> {
    subject: String,
    object: String,
    /// The `rel` and `rev` that wait for their objects.
    incomplete: Vec<(Link, String)>,
    vocabulary: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Link {
    Forward,
    Reverse,
    /// Into one of the open lists.
    Listed(usize),
}

struct Open<'a> {
    element: NodeId,
    context: Context<'a>,
    /// The prefixes that the element declares.
    declared: Vec<String>,
    /// How many subjects had open lists before it.
    lists: usize,
}

struct Reader<'a, 'b> {
    base: &'b Url,
    graph: Graph,
    open: Vec<Open<'a>>,
    /// Each prefix's namespaces, the innermost last.
    prefixes: FxHashMap<String, Vec<&'a str>>,
    /// Each open subject, with its lists by property.
    lists: Vec<(String, IndexMap<String, Vec<Value>>)>,
    blank_nodes: usize,
}

pub(super) fn read(document: Node, base: &Url) -> Graph {
    let (graph, open, prefixes, lists) = Default::default();
    let mut reader = Reader { base, graph, open, prefixes, lists, blank_nodes: 0 };
    for edge in document.traverse() {
        match edge {
            Edge::Open(node) if reader.matters(node) && reader.graph.spend(0) => reader.open(node),
            Edge::Open(_) => {}
            Edge::Close(node) => reader.close(node),
        }
    }
    reader.graph.copy_patterns(&format!("{RDFA}copy"), &format!("{RDFA}Pattern"));
    reader.graph
}

fn has_attribute(node: Node, is_wanted: impl Fn(&str) -> bool) -> bool {
    node.value().as_element().is_some_and(|element| element.attrs().any(|(name, _)| is_wanted(name)))
}

fn is_rdfa(name: &str) -> bool {
    matches!(name, "vocab" | "prefix" | "typeof" | "property" | "resource" | "about" | "rel" | "rev")
        || name.starts_with("xmlns:")
}

impl<'a> Reader<'a, '_> {
    /// Most links have nothing to do with RDFa, and need not be resolved.
    fn matters(&self, node: Node) -> bool {
        let is_waited_for = || self.open.last().is_some_and(|outer| !outer.context.incomplete.is_empty());
        has_attribute(node, is_rdfa)
            || (node.value().is_element() && node.parent().is_some_and(|it| it.parent().is_none()))
            || (has_attribute(node, |name| matches!(name, "href" | "src"))
                && (is_waited_for() || node.descendants().any(|it| has_attribute(it, is_rdfa))))
    }

    fn open(&mut self, element: Node<'a>) {
        let attribute = |name| html::attribute(element, name);
        let has = |name| attribute(name).is_some();
        let outer = self.open.last().map(|outer| outer.context.clone()).unwrap_or_default();
        let vocabulary = match attribute("vocab").map(str::trim) {
            Some(written) if schema_term(written) == Some("") => Some(SCHEMA),
            Some(written) => Some(written).filter(|written| is_absolute(written)),
            None => outer.vocabulary,
        };
        let (declared, lists) = (self.declare_prefixes(element), self.lists.len());
        let [rel, rev] = ["rel", "rev"].map(|name| self.relations(element, name, vocabulary));
        let (is_related, is_literal) = (rel.is_some() || rev.is_some(), has("content") || has("datatype"));
        let about = attribute("about")
            .and_then(|it| self.resource(it))
            .or_else(|| self.open.is_empty().then(|| PAGE.to_owned()));
        let target = attribute("resource").and_then(|it| self.resource(it));
        let target =
            target.or_else(|| iri::resolve(self.base, attribute("href").or(attribute("src"))?.trim()));

        // Steps 5 to 7: the subject, the object, and which of them `typeof` is about.
        let has_object = is_related || (has("property") && !is_literal);
        let is_top = matches!(html::name(element), Some("head" | "body"));
        let fresh = (has("typeof") && about.is_none())
            .then(|| if is_top && !is_related { outer.object.clone() } else { self.blank_node() });
        let own = target.clone().or(fresh);
        let (subject, mut object) = match has_object {
            true => (about.clone(), own.filter(|_| is_related || (has("typeof") && about.is_none()))),
            false => (about.clone().or(own), None),
        };
        let is_skipped = subject.is_none() && !is_related && !has("property");
        let subject = subject.unwrap_or_else(|| outer.object.clone());
        let classified = object.clone().filter(|_| about.is_none()).unwrap_or_else(|| subject.clone());
        for class in self.terms(element, "typeof", vocabulary) {
            self.graph.add(&classified, "@type", &class.into());
        }

        // Steps 8 to 10: `rel` and `rev`.
        if self.lists.last().is_none_or(|(owner, _)| *owner != subject) && !is_skipped {
            self.lists.push((subject.clone(), IndexMap::new()));
        }
        let forward =
            if has("inlist") { Link::Listed(self.lists.len().saturating_sub(1)) } else { Link::Forward };
        let mut incomplete = [(forward, rel), (Link::Reverse, rev)]
            .into_iter()
            .flat_map(|(link, all)| all.into_iter().flatten().map(move |it| (link, it)))
            .collect_vec();
        match &object {
            Some(object) => incomplete
                .drain(..)
                .for_each(|(link, property)| self.state(&subject, link, &property, Some(reference(object)))),
            None if is_related => {
                incomplete.iter().for_each(|(link, property)| self.state(&subject, *link, property, None));
                object = Some(self.blank_node());
            }
            None => {}
        }

        // Step 11: `property`.
        let properties = self.terms(element, "property", vocabulary);
        if !properties.is_empty() {
            let node = target
                .filter(|_| !is_related)
                .or((has("typeof") && !has("about") && about.is_none()).then_some(classified));
            let value = node
                .filter(|_| !is_literal)
                .map_or_else(|| self.literal(element, vocabulary), |it| reference(&it));
            properties
                .iter()
                .for_each(|property| self.state(&subject, forward, property, Some(value.clone())));
        }

        // Steps 12 and 13.
        let context = if is_skipped {
            Context { vocabulary, ..outer }
        } else {
            for (link, property) in &outer.incomplete {
                self.state(&outer.subject, *link, property, Some(reference(&subject)));
            }
            Context { object: object.unwrap_or_else(|| subject.clone()), subject, incomplete, vocabulary }
        };
        self.graph.spend(context.incomplete.len() * VALUE_BYTES);
        self.open.push(Open { element: element.id(), context, declared, lists });
    }

    /// With no value, it only starts a list.
    fn state(&mut self, subject: &str, link: Link, property: &str, value: Option<Value>) {
        match (link, value) {
            (Link::Listed(at), value)
                if self.graph.spend(VALUE_BYTES + value.as_ref().map_or(0, |it| it.to_string().len())) =>
            {
                self.lists[at].1.entry(property.to_owned()).or_default().extend(value)
            }
            (Link::Forward, Some(value)) => self.graph.add(subject, property, &value),
            (Link::Reverse, Some(value)) => {
                self.graph.add(value["@id"].as_str().unwrap_or_default(), property, &reference(subject))
            }
            _ => {}
        }
    }

    /// Step 14: the lists that an element has started end with it.
    fn close(&mut self, node: Node) {
        let Some(closed) = self.open.pop_if(|open| open.element == node.id()) else { return };
        for prefix in closed.declared {
            self.prefixes.entry(prefix).or_default().pop();
        }
        for (subject, lists) in self.lists.drain(closed.lists..) {
            lists
                .into_iter()
                .for_each(|(property, items)| self.graph.add(&subject, &property, &json!({"@list": items})));
        }
    }

    fn declare_prefixes(&mut self, element: Node<'a>) -> Vec<String> {
        let attributes = element.value().as_element().into_iter().flat_map(|element| element.attrs());
        let older = attributes.filter_map(|(name, iri)| Some((name.strip_prefix("xmlns:")?, iri)));
        let pairs = tokens(element, "prefix").tuples();
        let pairs = pairs.filter_map(|(prefix, iri): (&str, &str)| Some((prefix.strip_suffix(':')?, iri)));
        let declare = |(prefix, iri): (&str, _)| {
            self.prefixes.entry(prefix.to_lowercase()).or_default().push(iri);
            prefix.to_lowercase()
        };
        older.chain(pairs).filter(|(prefix, _)| *prefix != "_").map(declare).collect()
    }

    /// The properties in `rel` or `rev`. Beside `property`, a plain word there is HTML's own, and does not count.
    fn relations(&self, element: Node, attribute: &str, vocabulary: Option<&str>) -> Option<Vec<String>> {
        let has_property = html::attribute(element, "property").is_some();
        let names =
            tokens(element, attribute).filter(|name| !has_property || name.contains(':')).collect_vec();
        html::attribute(element, attribute).filter(|_| !has_property || !names.is_empty())?;
        let is_link_type = |name: &&str| LINK_TYPES.split(' ').any(|it| it.eq_ignore_ascii_case(name));
        Some(
            names
                .into_iter()
                .filter(|name| !is_link_type(name))
                .filter_map(|name| self.term(name, vocabulary))
                .collect(),
        )
    }

    /// The IRIs in an attribute. OpenGraph's are left to that syntax.
    fn terms(&self, element: Node, attribute: &str, vocabulary: Option<&str>) -> Vec<String> {
        let terms = tokens(element, attribute)
            .filter(|term| html::name(element) != Some("meta") || !opengraph::owns(term));
        terms.filter_map(|term| self.term(term, vocabulary)).collect()
    }

    fn term(&self, term: &str, vocabulary: Option<&str>) -> Option<String> {
        match (vocabulary, &*term.to_ascii_lowercase()) {
            _ if term.contains(':') => {
                self.expand_prefix(term).or_else(|| is_absolute(term).then(|| term.to_owned()))
            }
            (Some(vocabulary), _) => Some(format!("{vocabulary}{term}")),
            (None, name @ ("license" | "role")) => Some(format!("{XHTML}{name}")),
            (None, "describedby") => self.expand_prefix("wdrs:describedby"),
            _ => None,
        }
    }

    fn expand_prefix(&self, name: &str) -> Option<String> {
        let (prefix, local) = name.split_once(':').filter(|(_, local)| !local.starts_with("//"))?;
        let prefix = prefix.to_lowercase();
        let declared = self.prefixes.get(&prefix).and_then(|stack| stack.last().copied());
        Some(format!("{}{local}", declared.or(namespace(&prefix)).or(prefix.is_empty().then_some(XHTML))?))
    }

    /// In brackets, a name that has no known prefix is as if the attribute were absent.
    fn resource(&self, written: &str) -> Option<String> {
        let written = written.trim();
        let safe = written.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        match safe.unwrap_or(written).strip_prefix("_:") {
            Some(label) => Some(format!("_:named{label}")),
            None if let Some(name) = safe => self.expand_prefix(name),
            None if written.is_empty() => Some(PAGE.to_owned()),
            None => {
                let absolute =
                    || (is_absolute(written) && iri::is_valid(written)).then(|| written.to_owned());
                self.expand_prefix(written).or_else(absolute).or_else(|| iri::resolve(self.base, written))
            }
        }
    }

    fn blank_node(&mut self) -> String {
        self.blank_nodes += 1;
        format!("_:item{}", self.blank_nodes)
    }

    fn literal(&self, element: Node, vocabulary: Option<&str>) -> Value {
        let written = html::attribute(element, "content").map(str::trim);
        let text = || {
            written
                .or(html::attribute(element, "datetime"))
                .map_or_else(|| html::text(&[element], None), str::to_owned)
        };
        match (self.terms(element, "datatype", vocabulary).first(), written) {
            (Some(datatype), _) if matches!(datatype.strip_prefix(RDF), Some("HTML" | "XMLLiteral")) => {
                typed(&ElementRef::wrap(element).map(|it| it.inner_html()).unwrap_or_default(), datatype)
            }
            (Some(datatype), _) => typed(&text(), datatype),
            (None, Some(text)) => attribute_at(element, text),
            _ if html::attribute(element, "datatype").is_some() => text_at(element, &text()),
            _ if html::name(element) == Some("time") || html::attribute(element, "datetime").is_some() => {
                time(element)
            }
            _ => content(element),
        }
    }
}
