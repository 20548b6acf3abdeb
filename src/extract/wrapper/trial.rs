//! Tries one value after another on a page that is parsed once, as learning does.

use std::cell::RefCell;

use serde_json::Value as Json;
use typed_arena::Arena;
use url::Url;

use super::item::Item;
use super::reading::{Context, Reading};
use super::{Findings, Text, documents, xml};
use crate::base::html::{self, Html, Node};
use crate::extract::mapping::{Format, Mapping, Value};
use crate::extract::source::Page;

/// The whole tree of a page.
pub struct Parsed<'p> {
    context: Context<'p>,
    tree: Html,
    json: Arena<Json>,
    findings: Arena<Findings>,
}

impl<'p> Parsed<'p> {
    pub fn new(mapping: &'p Mapping, page: &'p Page) -> Result<Self, String> {
        let (text, _) = page.text();
        let tree = match page.format {
            Format::Html => html::parse(&text, &html::Needs::whole()).map_err(|cause| cause.to_string())?,
            Format::Xml => xml::parse(&text)?,
            _ => return Err("it is neither HTML nor XML".to_owned()),
        };
        let mut context = Context::new(mapping, page, false);
        context.base = documents::base_of(&tree, page);
        Ok(Self { context, tree, json: Arena::new(), findings: Arena::new() })
    }

    pub fn trial(&self) -> Trial<'_> {
        let (root, findings) = (self.tree.tree.root(), self.findings.alloc(Findings::default()));
        let reading = Reading::new(&self.context, Item::Node(root), &self.json, findings);
        Trial { root, base: &self.context.base, reading: RefCell::new(reading) }
    }
}

pub struct Trial<'a> {
    pub root: Node<'a>,
    /// What links resolve against.
    pub base: &'a Url,
    reading: RefCell<Reading<'a, 'a>>,
}

impl<'a> Trial<'a> {
    /// What a value gives in a record.
    pub fn texts(&self, value: &Value, scope: Node<'a>) -> Vec<Text> {
        self.reading.borrow_mut().texts(value, &Item::Node(scope))
    }

    /// The elements that a value gives as `each`.
    pub fn records(&self, each: &Value, scope: Node<'a>) -> Vec<Node<'a>> {
        let items = self.reading.borrow_mut().items(each, &Item::Node(scope));
        items.iter().filter_map(|item| if let Item::Node(node) = item { Some(*node) } else { None }).collect()
    }

    /// Puts texts through a value's steps and type, and counts those that are refused.
    pub fn finish(&self, value: &Value, texts: Vec<Text>) -> (Vec<Text>, usize) {
        let mut reading = self.reading.borrow_mut();
        let before = reading.findings.problem_count;
        let texts = reading.shape(value, texts);
        (reading.apply_typing(&value.typing, texts), reading.findings.problem_count - before)
    }

    pub fn attribute(&self, node: Node<'a>, name: &str) -> Option<Text> {
        if let Item::Text(text) = self.reading.borrow().attribute(node, name)? { Some(text) } else { None }
    }

    /// The JSON that a script holds or assigns.
    pub fn json(&self, script: Node<'a>) -> Option<&'a Json> {
        self.reading.borrow_mut().as_json(&Item::Node(script))
    }

    /// A name for each column of a table.
    pub fn headers(&self, table: Node<'a>) -> Vec<String> {
        self.reading.borrow_mut().tables.headers(table)
    }
}
