//! Evaluates many candidate values on a page that is parsed only once. Learning and repair use it.

use std::cell::RefCell;

use serde_json::Value as Json;
use typed_arena::Arena;
use url::Url;

use super::context::Context;
use super::reader::{Arenas, DocumentReader, Item};
use super::{Findings, Text, formats};
use crate::base::html::{self, Html, Node};
use crate::extract::mapping::{Mapping, Value};
use crate::extract::source::Page;

/// An HTML or XML page, parsed without pruning.
pub struct ParsedPage<'p> {
    context: Context<'p>,
    tree: Html,
    arenas: Arenas,
    findings: Arena<Findings>,
}

impl<'p> ParsedPage<'p> {
    pub fn new(mapping: &'p Mapping, page: &'p Page) -> Result<Self, String> {
        let mut context = Context::new(mapping, page, false);
        let tree = formats::parse_tree(&mut context, &html::Needs::whole(), &mut Findings::default())?;
        Ok(Self { context, tree, arenas: Arenas::default(), findings: Arena::new() })
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        let (root, findings) = (self.tree.tree.root(), self.findings.alloc(Findings::default()));
        let reader = DocumentReader::new(&self.context, Item::Node(root), &self.arenas, findings);
        Evaluator { root, base: &self.context.base, reader: RefCell::new(reader) }
    }
}

pub struct Evaluator<'a> {
    pub root: Node<'a>,
    /// The base URL of links.
    pub base: &'a Url,
    reader: RefCell<DocumentReader<'a, 'a>>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates a value inside `scope`.
    pub fn texts(&self, value: &Value, scope: Node<'a>) -> Vec<Text> {
        self.reader.borrow_mut().texts(value, &Item::Node(scope))
    }

    /// Evaluates a value as an `each`, and returns the elements that it selects.
    pub fn records(&self, each: &Value, scope: Node<'a>) -> Vec<Node<'a>> {
        let items = self.reader.borrow_mut().items(each, &Item::Node(scope));
        items.iter().filter_map(|item| if let Item::Node(node) = item { Some(*node) } else { None }).collect()
    }

    /// Applies a value's steps and type to texts. Also returns how many are refused.
    pub fn finish(&self, value: &Value, texts: Vec<Text>) -> (Vec<Text>, usize) {
        let mut reader = self.reader.borrow_mut();
        let before = reader.findings.problem_count;
        let texts = reader.apply_steps(value, texts);
        (reader.apply_typing(&value.typing, texts), reader.findings.problem_count - before)
    }

    pub fn attribute(&self, node: Node<'a>, name: &str) -> Option<Text> {
        self.reader.borrow().attribute(node, name)
    }

    /// The data that a script holds or assigns. Of several objects, the largest.
    pub fn json(&self, script: Node<'a>) -> Option<&'a Json> {
        let all = self.reader.borrow_mut().data_in(&Item::Node(script));
        all.iter()
            .filter(|data| data.is_among(&[]))
            .map(|data| data.json)
            .max_by_key(|json| json.to_string().len())
    }

    /// A name for each column of a table.
    pub fn headers(&self, table: Node<'a>) -> Vec<String> {
        self.reader.borrow_mut().tables.headers(table)
    }
}
