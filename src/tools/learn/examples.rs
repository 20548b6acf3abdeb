//! Parses an examples file: a few pages, and the values that a mapping should read from them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::flow;
use crate::base::error::{Mistake, Mistakes, Result};
use crate::base::{hint, html, project};
use crate::extract::mapping::yaml::{self, Node, NodeKind};
use crate::extract::mapping::{self, Mapping};

/// The keys that mean what they do in a mapping: at its top, and in an entity.
const SETTINGS: [&str; 7] = ["base", "name", "ontology", "prefixes", "locale", "timezone", "missing"];
const ENTITY: [&str; 2] = ["a", "id"];
const OWN: [&str; 5] = ["pages", "unlabelled", "properties", "list", "partial"];
const PAGE: [&str; 3] = ["page", "records", "rejected"];
/// What `properties` may say about a term.
pub const READING: [&str; 9] =
    ["type", "format", "locale", "timezone", "unit", "lang", "iri", "missing", "required"];

/// Values by term, as the file writes them.
pub(super) type Values = IndexMap<String, Vec<String>>;

/// A validated examples file: example values on a few pages of one template.
#[derive(Debug)]
pub struct Examples {
    pub(super) folder: PathBuf,
    pub(super) settings: Map<String, Json>,
    pub(super) entity: Map<String, Json>,
    /// Each term, with the keys that say how its text is read.
    pub(super) terms: IndexMap<String, Map<String, Json>>,
    pub(super) pages: Vec<ExamplePage>,
    pub(super) unlabelled: Vec<String>,
    pub(super) is_list: bool,
    /// Whether a record may have more values of a term than are given.
    pub(super) is_partial: bool,
    /// A mapping with every term and no selector. Compiling it determines the terms' types.
    pub(super) outline: Mapping,
}

#[derive(Debug)]
pub(super) struct ExamplePage {
    pub location: String,
    pub records: Vec<Values>,
    pub rejected: Values,
}

impl Examples {
    /// Reads an examples file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&mapping::read_text(path, "examples")?, path)
    }

    /// Reads examples from YAML or JSON text. Relative paths in it are resolved against `path`.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let (text, path) = (text.trim_start_matches('\u{feff}'), path.as_ref());
        let mut reader = Reader::default();
        let root = yaml::parse(text, &mut reader.mistakes)
            .map_err(|mistake| Mistakes::new(path.display().to_string(), text.to_owned(), vec![mistake]))?;
        reader.keys(&root, &[&SETTINGS[..], &ENTITY, &OWN].concat());
        let pages = items(&root, "pages").iter().map(|page| reader.page(page)).collect_vec();
        if pages.iter().flat_map(|page| &page.records).flat_map(Values::values).all(Vec::is_empty) {
            let help = "add `pages`, each with a `page` and its `records`, such as `[{schema:name: Kettle}]`";
            reader.refuse_with_help(&root, "there is no example value", help);
        }
        for (term, reading) in root.get("properties").map(|node| reader.entries(node)).unwrap_or_default() {
            reader.keys(reading, &READING);
            let name = term.text().unwrap_or_default();
            match reader.terms.get_mut(name) {
                Some(known) => known.1 = reading.clone(),
                None => reader.refuse(term, format!("no record has `{name}`")),
            }
        }
        let unlabelled = root.get("unlabelled").map(|node| reader.texts(node)).unwrap_or_default();
        let [is_list, is_partial] = ["list", "partial"].map(|key| reader.flag(root.get(key)?));
        let Reader { mistakes, terms } = reader;
        let outline = mapping::compile_tree(&outline(&root, &terms), text, path, mistakes)?;
        let copy = |node: &Node, keys: &[&str]| -> Map<String, Json> {
            keys.iter().filter_map(|&key| Some((key.to_owned(), flow::read(node.get(key)?)))).collect()
        };
        Ok(Self {
            folder: project::absolute(path).with_file_name(""),
            settings: copy(&root, &SETTINGS),
            entity: copy(&root, &ENTITY),
            terms: terms.iter().map(|(name, (_, reading))| (name.clone(), copy(reading, &READING))).collect(),
            is_list: is_list.unwrap_or_else(|| pages.iter().any(|page| page.records.len() > 1)),
            is_partial: is_partial.unwrap_or(false),
            pages,
            unlabelled,
            outline,
        })
    }
}

fn items<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    node.get(key).map_or(&[], Node::items)
}

/// Each term's first mention, and how it is read.
type Terms = IndexMap<String, (Node, Node)>;

/// Builds a mapping's YAML tree from the file's own nodes, so that errors point into the examples file.
fn outline(root: &Node, terms: &Terms) -> Node {
    let node = |kind| Node { kind, ..root.clone() };
    let entry = |key: &str, entries| {
        (node(NodeKind::Scalar { text: key.to_owned(), quoted: false }), node(NodeKind::Map(entries)))
    };
    let own = |keys: &[&str]| {
        let entries = root.entries().unwrap_or_default().iter();
        entries.filter(|(key, _)| key.text().is_some_and(|key| keys.contains(&key))).cloned().collect_vec()
    };
    let entity = [own(&ENTITY), vec![entry("properties", terms.values().cloned().collect())]].concat();
    node(NodeKind::Map([own(&SETTINGS), vec![entry("entities", vec![entry("record", entity)])]].concat()))
}

#[derive(Default)]
struct Reader {
    mistakes: Vec<Mistake>,
    terms: Terms,
}

impl Reader {
    fn refuse(&mut self, node: &Node, message: impl Into<String>) {
        self.mistakes.push(Mistake::new(node.span.clone(), message));
    }

    fn refuse_with_help(&mut self, node: &Node, message: &str, help: &str) {
        self.mistakes.push(Mistake::new(node.span.clone(), message).with_help(help));
    }

    fn entries<'n>(&mut self, node: &'n Node) -> &'n [(Node, Node)] {
        node.entries().unwrap_or_else(|| {
            self.refuse(node, "expected a map of `key: value` lines");
            &[]
        })
    }

    fn keys(&mut self, node: &Node, known: &[&str]) {
        for (key, _) in self.entries(node) {
            let name = key.text().unwrap_or_default();
            if !known.contains(&name) && !name.starts_with("x-") {
                let help = hint::choices(name, known.iter().copied());
                self.refuse_with_help(key, &format!("unknown key `{name}`"), &help);
            }
        }
    }

    fn texts(&mut self, node: &Node) -> Vec<String> {
        let help = "write `[]` for no value, and put quotes around text that holds `: ` or starts with #";
        let mut texts = Vec::new();
        for item in node.items() {
            match item.text().filter(|_| !item.is_null()) {
                Some(text) => texts.push(text.to_owned()),
                None => self.refuse_with_help(item, "expected text", help),
            }
        }
        texts
    }

    fn flag(&mut self, node: &Node) -> Option<bool> {
        let flag = flow::read(node).as_bool();
        if flag.is_none() {
            self.refuse(node, "expected `true` or `false`");
        }
        flag
    }

    fn page(&mut self, node: &Node) -> ExamplePage {
        self.keys(node, &PAGE);
        let location = node.get("page").and_then(Node::text).unwrap_or_default().to_owned();
        if node.entries().is_some() && (location.is_empty() || node.get("records").is_none()) {
            self.refuse(node, "an example needs a `page` and its `records`");
        }
        let records = items(node, "records").iter().map(|node| self.values(node)).collect();
        let rejected = node.get("rejected").map(|node| self.values(node)).unwrap_or_default();
        ExamplePage { location, records, rejected }
    }

    fn values(&mut self, node: &Node) -> Values {
        let mut values = Values::new();
        for (term, node) in self.entries(node) {
            let name = term.text().unwrap_or_default().to_owned();
            let reading = Node { kind: NodeKind::Map(Vec::new()), ..term.clone() };
            self.terms.entry(name.clone()).or_insert((term.clone(), reading));
            let texts = self.texts(node).into_iter().map(|text| html::tidy(&text));
            values.insert(name, texts.filter(|text| !text.is_empty()).collect());
        }
        values
    }
}
