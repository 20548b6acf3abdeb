//! Reads XML into the tree that HTML uses, so that one selector language serves both.

use std::borrow::Cow;
use std::sync::LazyLock;

use ego_tree::NodeId;
use html5ever::{Attribute, QualName, ns};
use regex::{Captures, Regex};
use roxmltree::{Document, Error, ParsingOptions, TextPos};
use rustc_hash::FxHashSet;
use scraper::node::{Element, Text};
use scraper::{Html, Node};
use url::Url;

use crate::base::html::{self, lineage};
use crate::base::limits;

/// The parser allows this many references inside the expansion of one.
const NESTED_REFERENCES: usize = 256;

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<!ENTITY\s+(?:%\s+)?(\S+)\s+("[^"]*"|'[^']*')"#).expect("a valid regex"));
/// A named reference, or a CDATA section, in which there are none.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<!\[CDATA\[.*?(?:\]\]>|\z)|&([^#\s&;<]+);").expect("a valid regex"));

/// Parses an XML document. Nothing outside it is ever read.
///
/// An element's namespace in the tree is its prefix as written, and an attribute's name is its
/// whole name as written, because that is what a mapping's author sees.
pub fn parse(text: &str) -> Result<Html, String> {
    let text = without_late_declaration(text.trim_start_matches('\u{feff}'));
    let declared = declared_entities(&text)?;
    match read(&text) {
        // Feeds and XHTML take HTML's entities from a DTD that is not fetched.
        Err(Error::UnknownEntityReference(..)) => convert(read(&with_html_entities(&text, &declared)), &text),
        result => convert(result, &text),
    }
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

fn with_html_entities<'t>(text: &'t str, declared: &FxHashSet<&str>) -> Cow<'t, str> {
    REFERENCE.replace_all(text, |found: &Captures| {
        let is_foreign = found.get(1).is_some_and(|name| !declared.contains(name.as_str()));
        let characters = is_foreign.then(|| htmlize::unescape_attribute(&found[0]));
        match characters.filter(|characters| !characters.ends_with(';')) {
            Some(characters) => characters.chars().map(|c| format!("&#{};", u32::from(c))).collect(),
            None => found[0].to_owned(),
        }
    })
}

fn convert(document: Result<Document, Error>, text: &str) -> Result<Html, String> {
    let document = document.map_err(|error| describe(&error, text))?;
    let mut html = html::new_document();
    // The open elements, in both trees.
    let mut open: Vec<(roxmltree::Node, NodeId)> = vec![(document.root(), html.tree.root().id())];
    for node in document.descendants() {
        let value = match node.text() {
            _ if node.is_element() => Node::Element(element(node)),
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

fn element(node: roxmltree::Node) -> Element {
    let source = node.document().input_text();
    let tag = source.get(node.range().start + 1..).unwrap_or_default();
    let written = tag.split(|c: char| c.is_ascii_whitespace() || c == '/' || c == '>').next();
    let prefix = written.and_then(|name| name.split_once(':')).map_or("", |(prefix, _)| prefix);
    let attributes = node.attributes().map(|attribute| {
        let name = source.get(attribute.range_qname()).unwrap_or(attribute.name());
        Attribute { name: QualName::new(None, ns!(), name.into()), value: attribute.value().into() }
    });
    let name = QualName::new(None, prefix.into(), node.tag_name().name().into());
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
