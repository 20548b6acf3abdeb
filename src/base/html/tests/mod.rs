//! Tests of parsing, selectors and text, with the helpers that they share.

mod agreement;
mod parsing;
mod selectors;
mod text;

use html5ever::{Attribute, QualName, ns};
use scraper::node::{Element, Text};

use super::oracle::generate::css;
use super::{Html, Needs, Node, new_document, parse};

fn page(markup: &str) -> Html {
    parse(markup, &Needs::whole()).unwrap()
}

fn first<'a>(html: &'a Html, selector: &str) -> Node<'a> {
    css(selector).select(html.tree.root())[0]
}

/// An XML document in the form that selectors expect: the namespace is the prefix.
fn xml(source: &str) -> Html {
    fn copy(from: roxmltree::Node, mut into: ego_tree::NodeMut<scraper::Node>) {
        for child in from.children() {
            if child.is_text() {
                let text = child.text().unwrap().into();
                into.append(scraper::Node::Text(Text { text }));
                continue;
            }
            let tag = child.tag_name();
            let prefix = tag.namespace().and_then(|uri| child.lookup_prefix(uri));
            let name = QualName::new(None, prefix.unwrap_or("").into(), tag.name().into());
            let attributes = child.attributes().map(|attribute| Attribute {
                name: QualName::new(None, ns!(), attribute.name().into()),
                value: attribute.value().into(),
            });
            let element = Element::new(name, attributes.collect());
            copy(child, into.append(scraper::Node::Element(element)));
        }
    }
    let mut html = new_document();
    copy(roxmltree::Document::parse(source).unwrap().root(), html.tree.root_mut());
    html
}
