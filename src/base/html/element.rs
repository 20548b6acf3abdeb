//! Properties of an element: its name, its attributes, and whether it is a block or hidden.

use html5ever::{QualName, local_name, ns};
use scraper::node::Element;

use super::{Html, Node};

/// The local name of an element.
pub fn name<'a>(node: Node<'a>) -> Option<&'a str> {
    node.value().as_element().map(Element::name)
}

/// The value of an element's attribute. In HTML the name's case does not matter.
pub fn attribute<'a>(node: Node<'a>, name: &str) -> Option<&'a str> {
    attribute_of(node.value().as_element()?, name)
}

pub(super) fn attribute_of<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let any_case = !is_xml(element);
    let is_named = |key: &QualName| match &key.prefix {
        Some(prefix) if !prefix.is_empty() => name.split_once(':') == Some((prefix, &key.local)),
        _ if any_case => name.eq_ignore_ascii_case(&key.local),
        _ => name == &*key.local,
    };
    let (_, value) = element.attrs.iter().find(|(key, _)| is_named(key))?;
    Some(value)
}

pub(super) fn is_html(element: &Element) -> bool {
    element.name.ns == ns!(html)
}

pub(super) fn is_xml(element: &Element) -> bool {
    !matches!(element.name.ns, ns!(html) | ns!(svg) | ns!(mathml))
}

/// Whether it is an element of an XML vocabulary other than XHTML.
pub fn is_xml_element(node: Node) -> bool {
    node.value().as_element().is_some_and(is_xml)
}

/// The language tag that holds at a node. An empty one says that the language is unknown.
pub fn language<'a>(node: Node<'a>) -> Option<&'a str> {
    let own = |node| {
        attribute(node, "xml:lang").or_else(|| attribute(node, "lang").filter(|_| !is_xml_element(node)))
    };
    lineage(node).find_map(own).map(str::trim)
}

/// Tells a node from every other, also from those of other trees, for as long as its tree lives.
pub fn key(node: Node) -> usize {
    std::ptr::from_ref(node.value()).addr()
}

/// The `href` of the first `<base>` that has one.
pub fn base_href(html: &Html) -> Option<&str> {
    let is_base = |element: &Element| element.name.local == local_name!("base") && is_html(element);
    // Most pages have no `<base>`. A scan of the arena finds that out faster than a tree traversal.
    if !html.tree.values().filter_map(scraper::Node::as_element).any(is_base) {
        return None;
    }
    descendants(html.tree.root(), usize::MAX)
        .filter(|node| node.value().as_element().is_some_and(is_base))
        .find_map(|node| attribute(node, "href"))
}

/// The nodes up to `levels` below `root` in document order, without the contents of templates.
pub(super) fn descendants<'a>(root: Node<'a>, levels: usize) -> impl Iterator<Item = Node<'a>> {
    let mut level = 1;
    let first = root.first_child().filter(|_| levels > 0);
    std::iter::successors(first, move |&(mut node)| {
        if level < levels
            && let Some(child) = node.first_child()
            && !node.value().is_fragment()
        {
            level += 1;
            return Some(child);
        }
        while level > 1 && node.next_sibling().is_none() {
            node = node.parent()?;
            level -= 1;
        }
        node.next_sibling()
    })
}

/// Whether the element's edges separate words: a block, a cell or a line break.
pub fn is_block(node: Node) -> bool {
    let Some(element) = node.value().as_element() else {
        return false;
    };
    match element.name() {
        "p" | "br" | "div" | "li" | "td" | "th" | "tr" => true,
        "text" | "foreignObject" => element.name.ns == ns!(svg),
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details"
        | "dialog" | "dir" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
        | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "legend"
        | "listing" | "main" | "menu" | "nav" | "ol" | "optgroup" | "option" | "plaintext" | "pre"
        | "search" | "section" | "summary" | "table" | "tbody" | "textarea" | "tfoot" | "thead" | "ul"
        | "xmp" => is_html(element),
        _ => false,
    }
}

/// Whether a browser hides the element, judged by its name and attributes. Style sheets are not read.
pub fn is_hidden(node: Node) -> bool {
    let Some(element) = node.value().as_element().filter(|element| !is_xml(element)) else {
        return false;
    };
    match element.name() {
        "script" | "style" | "template" | "title" | "iframe" | "noembed" | "noframes" | "datalist" | "rp"
        | "rt" | "rtc" => true,
        "desc" | "metadata" | "annotation" | "annotation-xml" if !is_html(element) => true,
        _ => element.attrs.iter().any(|(key, value)| match key.local {
            local_name!("hidden") => true,
            local_name!("style") => style_hides(value),
            _ => false,
        }),
    }
}

fn style_hides(style: &str) -> bool {
    let is = |property: &str, wanted: &str| {
        style
            .rsplit(';')
            .filter_map(|declaration| declaration.split_once(':'))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(property))
            .and_then(|(_, value)| value.split('!').next())
            .is_some_and(|value| value.trim().eq_ignore_ascii_case(wanted))
    };
    is("display", "none") || is("visibility", "hidden") || is("visibility", "collapse")
}

/// A node, then its ancestors.
pub fn lineage(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}
