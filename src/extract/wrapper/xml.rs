//! Reads XML into the tree that HTML uses, so that one selector language serves both.

use std::borrow::Cow;
use std::sync::LazyLock;

use ego_tree::NodeId;
use html5ever::{Attribute, Prefix, QualName, ns};
use itertools::Itertools;
use regex::{Captures, Regex};
use roxmltree::{Document, Error, ParsingOptions, TextPos};
use rustc_hash::{FxHashMap, FxHashSet};
use scraper::node::{Element, Text};
use scraper::{Html, Node};
use url::Url;

use crate::base::html::{self, lineage};
use crate::base::limits;
use crate::base::prefixes::Prefixes;

const XHTML: &str = "http://www.w3.org/1999/xhtml";
/// The parser allows this many references inside the expansion of one.
const NESTED_REFERENCES: usize = 256;

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<!ENTITY\s+(?:%\s+)?(\S+)\s+("[^"]*"|'[^']*')"#).expect("a valid regex"));
/// An ampersand with the name after it, or a CDATA section or a comment, in which it is only text.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!\[CDATA\[.*?(?:\]\]>|\z)|<!--.*?(?:-->|\z)|&#x?[[:xdigit:]]+;|(&)(?:([\w.:-]+);)?")
        .expect("a valid regex")
});

/// Parses an XML document. Nothing outside it is ever read.
pub fn parse(text: &str) -> Result<Html, String> {
    parse_with(text, &Prefixes::default()).map(|(tree, _)| tree)
}

/// Like [`parse`], with a mapping's prefixes as further names for namespaces. Also says what had to be repaired.
///
/// An element's namespace in the tree is its prefix as written, and an attribute's name is its
/// whole name as written, because that is what a mapping's author sees.
pub fn parse_with(text: &str, prefixes: &Prefixes) -> Result<(Html, Option<String>), String> {
    let text = without_late_declaration(text.trim_start_matches('\u{feff}'));
    let declared = declared_entities(&text)?;
    let error = match read(&text) {
        Ok(document) => return Ok((convert(&document, prefixes)?, None)),
        Err(error) => error,
    };
    // Feeds and XHTML take HTML's entities from a DTD that is not fetched, and feeds forget to escape `&`.
    let (repaired, bare) = with_references_repaired(&text, &declared);
    let document = match error {
        Error::UnknownEntityReference(..) | Error::MalformedEntityReference(_) => read(&repaired),
        error => Err(error),
    };
    let repair = bare.first().map(|&at| {
        let line = text[..at].matches('\n').count() + 1;
        format!("line {line}: a bare `&` is not well-formed XML, and is read as text ({} in all)", bare.len())
    });
    Ok((convert(&document.map_err(|error| describe(&error, &text))?, prefixes)?, repair))
}

/// The base URL at `node`, if it or an ancestor has an `xml:base`.
pub(super) fn base_at(node: html::Node, page: &Url) -> Option<Url> {
    let named: Vec<&str> = lineage(node).filter_map(|node| html::attribute(node, "xml:base")).collect();
    named.iter().rev().fold(None, |base: Option<Url>, named| {
        let inner = base.as_ref().unwrap_or(page).join(named).ok();
        inner.filter(|inner| !inner.cannot_be_a_base()).or(base)
    })
}

fn read(text: &str) -> Result<Document<'_>, Error> {
    // A node takes at least two bytes of text, so only entity expansion can exceed this limit.
    let nodes_limit = u32::try_from(text.len() / 2 + limits::ENTITY_NODES).unwrap_or(u32::MAX);
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(text, options)
}

/// Replaces an XML declaration that follows white space with spaces, so that positions do not change.
fn without_late_declaration(text: &str) -> Cow<'_, str> {
    let body = text.trim_start();
    match body.split_once("?>") {
        Some((declaration, rest)) if body.len() < text.len() && body.starts_with("<?xml") => {
            let blank = declaration.replace(|c| c != '\n', " ");
            format!("{}{blank}  {rest}", &text[..text.len() - body.len()]).into()
        }
        _ => text.into(),
    }
}

/// The names of the document's own entities, unless they could expand past the limit.
fn declared_entities(text: &str) -> Result<FxHashSet<&str>, String> {
    let declarations = DECLARATION.captures_iter(text).map(|found| found.extract().1);
    let (names, values): (FxHashSet<_>, Vec<_>) = declarations.map(|[name, value]| (name, value)).unzip();
    let Some(longest) = values.iter().map(|value| value.len()).max() else { return Ok(names) };
    let uses = |text: &str| {
        let references = text.split('&').skip(1).filter_map(|rest| rest.split_once(';'));
        references.filter(|(name, _)| names.contains(name)).count()
    };
    let nests = values.iter().any(|value| uses(value) > 0);
    let each = longest * if nests { NESTED_REFERENCES } else { 1 };
    if uses(text).saturating_mul(each) > limits::ENTITY_BYTES {
        let limit = limits::ENTITY_BYTES >> 20;
        return Err(format!("the XML's entities could expand to more than {limit} MiB"));
    }
    Ok(names)
}

/// The text with HTML's entities and bare ampersands as character references, and the offsets of those ampersands.
fn with_references_repaired<'t>(text: &'t str, declared: &FxHashSet<&str>) -> (Cow<'t, str>, Vec<usize>) {
    let mut bare = Vec::new();
    let repaired = REFERENCE.replace_all(text, |found: &Captures| {
        let characters = htmlize::unescape_attribute(&found[0]);
        match (found.get(1), found.get(2)) {
            (Some(ampersand), None) => {
                bare.push(ampersand.start());
                "&amp;".to_owned()
            }
            (_, Some(name)) if !declared.contains(name.as_str()) && !characters.ends_with(';') => {
                characters.chars().map(|c| format!("&#{};", u32::from(c))).collect()
            }
            _ => found[0].to_owned(),
        }
    });
    (repaired, bare)
}

fn convert(document: &Document, prefixes: &Prefixes) -> Result<Html, String> {
    let (names, mut aliases) =
        (document.descendants().filter(|&it| it.is_element() && is_own(it)), FxHashMap::default());
    let own_names: FxHashSet<&str> = names.map(|node| node.tag_name().name()).collect();
    let mut html = html::new_document();
    // The open elements, in both trees.
    let mut open: Vec<(roxmltree::Node, NodeId)> = vec![(document.root(), html.tree.root().id())];
    for node in document.descendants() {
        let value = match node.text() {
            _ if node.is_element() => {
                let aliases =
                    aliases.entry(node.tag_name().namespace()).or_insert_with(|| aliases_of(node, prefixes));
                Node::Element(element(node, &own_names, aliases.clone()))
            }
            Some(text) if node.is_text() => Node::Text(Text { text: text.into() }),
            _ => continue,
        };
        while open.pop_if(|(last, _)| Some(*last) != node.parent()).is_some() {}
        if node.is_element() && open.len() > limits::XML_DEPTH {
            let TextPos { row, col } = document.text_pos_at(node.range().start);
            let limit = limits::XML_DEPTH;
            return Err(format!("line {row}, column {col}: the XML is nested more than {limit} deep"));
        }
        if let Some(mut parent) = open.last().and_then(|&(_, id)| html.tree.get_mut(id)) {
            open.push((node, parent.append(value).id()));
        }
    }
    Ok(html)
}

fn written_prefix<'d>(node: roxmltree::Node<'_, 'd>) -> &'d str {
    let tag = node.document().input_text().get(node.range().start + 1..).unwrap_or_default();
    let written = tag.split(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>').next();
    written.and_then(|name| name.split_once(':')).map_or("", |(prefix, _)| prefix)
}

/// Whether an element is of the document's own vocabulary, and not of an extension such as `media:title`.
fn is_own(node: roxmltree::Node) -> bool {
    let namespace = node.tag_name().namespace();
    namespace != Some(XHTML)
        && (written_prefix(node).is_empty()
            || namespace == node.document().root_element().tag_name().namespace())
}

/// The mapping's prefixes for an element's namespace, unless the document uses them for something else.
fn aliases_of(node: roxmltree::Node, prefixes: &Prefixes) -> Option<Prefix> {
    let is_alias = |&(prefix, namespace): &(&str, &str)| {
        Some(namespace) == node.tag_name().namespace() && node.lookup_namespace_uri(Some(prefix)).is_none()
    };
    let all = prefixes.iter().filter(is_alias).map(|(prefix, _)| prefix).join(" ");
    (!all.is_empty()).then(|| all.into())
}

/// An extension's element keeps its prefix in its name if the plain name is taken, so that `title` does not match it.
fn element(node: roxmltree::Node, own_names: &FxHashSet<&str>, aliases: Option<Prefix>) -> Element {
    let source = node.document().input_text();
    let attributes = node.attributes().map(|attribute| {
        let name = source.get(attribute.range_qname()).unwrap_or(attribute.name());
        Attribute { name: QualName::new(None, ns!(), name.into()), value: attribute.value().into() }
    });
    let (prefix, local) = (written_prefix(node), node.tag_name().name());
    let name = match node.tag_name().namespace() {
        Some(XHTML) if prefix.is_empty() => QualName::new(None, ns!(html), local.into()),
        _ if own_names.contains(local) && !is_own(node) => {
            QualName::new(aliases, prefix.into(), format!("{prefix}:{local}").into())
        }
        _ => QualName::new(aliases, prefix.into(), local.into()),
    };
    Element::new(name, attributes.collect())
}

fn describe(error: &Error, text: &str) -> String {
    if *error == Error::NodesLimitReached {
        return format!("the XML's entities expand to more than {} elements and texts", limits::ENTITY_NODES);
    }
    let at = error.pos();
    let cause = error.to_string().replace(&format!(" at {at}"), "");
    let (line, column) = match error {
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            let last = text.lines().next_back().unwrap_or_default();
            (text.lines().count().max(1), last.chars().count() + 1)
        }
        _ => (at.row as usize, at.col as usize),
    };
    format!("line {line}, column {column}: not well-formed XML: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(xml: &str) -> String {
        html::raw_text(parse(xml).unwrap().tree.root())
    }

    #[test]
    fn names_stay_as_written() {
        let xml = r#"<Root xmlns="urn:a" xmlns:dc="urn:b"><dc:Title xml:lang="en" ID="1"/></Root>"#;
        let document = parse(xml).unwrap();
        let elements = document.tree.values().filter_map(Node::as_element);
        let [root, title] = elements.collect::<Vec<_>>()[..] else { panic!("two elements") };
        assert_eq!((&*root.name.ns, root.name()), ("", "Root"));
        assert_eq!((&*title.name.ns, title.name()), ("dc", "Title"));
        assert_eq!((title.attr("xml:lang"), title.attr("ID")), (Some("en"), Some("1")));
    }

    #[test]
    fn ordinary_documents_are_read() {
        for (xml, text) in [
            ("<a>x<![CDATA[<b> &amp;]]><!-- no --><?pi no?>y</a>", "x<b> &amp;y"),
            ("\u{feff}\n\n<?xml version='1.0' encoding='latin1'?><a>é</a>", "é"),
            ("<!DOCTYPE a [<!ENTITY co 'A <b>&amp;</b> B'>]><a>&co;</a>", "A & B"),
            ("<!DOCTYPE a SYSTEM 'a.dtd'><a>&uuml;&lt;<![CDATA[&uuml;]]></a>", "ü<&uuml;"),
            ("<!DOCTYPE a [<!ENTITY copy 'mine'>]><a>&copy;&eacute;</a>", "mineé"),
        ] {
            assert_eq!(text_of(xml), text, "{xml}");
        }
    }

    #[test]
    fn mistakes_are_refused_with_their_place() {
        for (xml, message) in [
            ("\n<?xml version='1.0'?>\n<a><b></a>", "line 3, column 7"),
            ("<a>\n<b/>", "line 2, column 5"),
            ("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a>&e;</a>", "entity reference 'e'"),
            ("<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", "loop"),
            ("", "line 1"),
        ] {
            let error = parse(xml).unwrap_err();
            assert!(error.contains(message), "{error}");
        }
    }
}
