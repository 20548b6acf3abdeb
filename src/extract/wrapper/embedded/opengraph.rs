//! OpenGraph: `<meta>` elements that describe the page.

use url::Url;

use super::graph::{Graph, PAGE, link};
use crate::base::html::{self, Node};

const NAMESPACE: &str = "http://ogp.me/ns";
/// The prefixes beside `og` that the protocol and its publisher define.
const OBJECT_TYPES: [&str; 7] = ["article", "book", "music", "product", "profile", "video", "fb"];

/// The page as one item, whose class is its `og:type`.
pub(super) fn read(document: Node, base: &Url) -> Graph {
    let mut graph = Graph::default();
    let mut class = None;
    for meta in document.descendants().filter(|&node| html::name(node) == Some("meta")) {
        let names = ["property", "name"].into_iter().filter_map(|key| html::attribute(meta, key));
        let Some((name, property)) = names.map(str::trim).find_map(|name| Some((name, iri(name)?))) else {
            continue;
        };
        let text = html::attribute(meta, "content").unwrap_or_default().trim();
        if text.is_empty() {
            continue;
        } else if name == "og:type" {
            class = Some(text);
        }
        class.get_or_insert("website");
        let is_link = matches!(name, "og:image" | "og:video" | "og:audio")
            || name.ends_with(":url")
            || name.ends_with(":secure_url");
        graph.add(PAGE, &property, &if is_link { link(base, text) } else { text.into() });
    }
    if let Some(class) = class {
        graph.add(PAGE, "@type", &format!("{NAMESPACE}#{class}").into());
    }
    graph
}

/// Whether `name` is an OpenGraph property.
pub(super) fn owns(name: &str) -> bool {
    iri(name).is_some()
}

fn iri(name: &str) -> Option<String> {
    match name.split_once(':')? {
        ("og", local) => Some(format!("{NAMESPACE}#{local}")),
        (prefix, local) if OBJECT_TYPES.contains(&prefix) => Some(format!("{NAMESPACE}/{prefix}#{local}")),
        _ => None,
    }
}
