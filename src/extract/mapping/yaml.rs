//! Parses YAML into a tree whose nodes have their positions in the file.
//!
//! Scalars stay text, so `007` and `no` are never converted. The compiler decides what each one means.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use serde_saphyr::granit_parser::{Event, Parser, ScalarKind, Span};

use crate::base::error::Mistake;
use crate::base::limits;

/// A value in the file.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Range<usize>,
    pub line: usize,
    /// The end of the whole node. The span of a list or map covers only its start.
    pub end: usize,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Scalar { text: String, quoted: bool },
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            NodeKind::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.kind, NodeKind::Scalar { quoted: false, .. })
    }

    pub fn is_null(&self) -> bool {
        self.is_plain() && matches!(self.text(), Some("" | "~" | "null"))
    }

    /// The items of a list. Any other node counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            NodeKind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> Option<&[(Self, Self)]> {
        match &self.kind {
            NodeKind::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().find(|(name, _)| name.text() == Some(key)).map(|(_, value)| value)
    }

    /// The items under a key of a map; none if the key is absent.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    fn size(&self) -> Size {
        let children: Vec<&Self> = match &self.kind {
            NodeKind::Scalar { .. } => Vec::new(),
            NodeKind::List(items) => items.iter().collect(),
            NodeKind::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
        };
        let mut size = Size { nodes: 1, bytes: self.text().map_or(0, str::len), depth: 1 };
        children.into_iter().for_each(|child| size.add(child.size(), 1));
        size
    }
}

/// How much a tree holds, with its aliases expanded.
#[derive(Default)]
struct Size {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    /// Adds a subtree at the given depth.
    fn add(&mut self, tree: Self, level: usize) {
        self.nodes += tree.nodes;
        self.bytes += tree.bytes;
        self.depth = self.depth.max(level + tree.depth);
    }

    fn check(&self) -> Result<(), String> {
        let limit = if self.nodes > limits::MAPPING_NODES {
            format!("{} values, with aliases expanded", limits::MAPPING_NODES)
        } else if self.bytes as u64 > limits::MAPPING_BYTES {
            format!("{} MiB, with aliases expanded", limits::MAPPING_BYTES >> 20)
        } else if self.depth > limits::MAPPING_DEPTH {
            format!("{} levels", limits::MAPPING_DEPTH)
        } else {
            return Ok(());
        };
        Err(format!("the file is past the limit of {limit}"))
    }
}

/// A list or map that is still being read.
struct Open {
    is_map: bool,
    anchor: usize,
    start: Span,
    children: Vec<Node>,
}

/// Reads one document. Repeated keys are added to `mistakes`; broken syntax ends the reading.
pub fn parse(source: &str, mistakes: &mut Vec<Mistake>) -> Result<Node, Mistake> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut root = None;
    let mut size = Size::default();
    for event in Parser::new_from_str(source) {
        let (event, span) = event.map_err(|error| {
            syntax_mistake(source, error.marker().byte_offset().unwrap_or(0), &error.info())
        })?;
        let (range, line) = (span.byte_range().unwrap_or_default(), span.start.line());
        let (node, anchor) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                open.push(Open { is_map, anchor: anchor_id, start: span, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(closed) = open.pop() else { continue };
                let anchor = closed.anchor;
                size.add(Size { nodes: 1, ..Size::default() }, open.len() + 1);
                (close(closed, range.clone(), mistakes), anchor)
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                size.add(Size { nodes: 1, bytes: value.len(), depth: 0 }, open.len());
                let kind =
                    NodeKind::Scalar { text: value.into_owned(), quoted: style.kind() != ScalarKind::Plain };
                (Node { kind, span: range.clone(), line, end: range.end }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let cycle = || Mistake::new(range.clone(), "an alias cannot be used inside its own anchor");
                let node = anchors.get(&anchor_id).ok_or_else(cycle)?;
                size.add(node.size(), open.len());
                (node.clone(), 0)
            }
            _ => continue,
        };
        if anchor != 0 {
            // Count the stored copy too, or nested anchors could use unbounded memory.
            size.add(node.size(), 0);
        }
        size.check().map_err(|message| Mistake::new(range, message))?;
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_null() => {}
            None if root.is_some() => {
                return Err(Mistake::new(node.span, "a file may have only one YAML document"));
            }
            None => root = Some(node),
        }
    }
    root.ok_or_else(|| {
        Mistake::new(0..0, "the file is empty").with_help("`ontoscrape init` writes a mapping to start from")
    })
}

fn close(open: Open, bracket: Range<usize>, mistakes: &mut Vec<Mistake>) -> Node {
    let start = open.start.byte_range().unwrap_or_default();
    let first = open.children.first().map_or(start.clone(), |child| child.span.clone());
    let last = open.children.iter().map(|child| child.end).max().unwrap_or(start.end);
    let end = if start.is_empty() || bracket.is_empty() { last } else { bracket.end };
    // An error message shows only the start of a collection, since all of it would be too long.
    let span = if start.is_empty() { first } else { start };
    let kind = if open.is_map {
        NodeKind::Map(entries(open.children, mistakes))
    } else {
        NodeKind::List(open.children)
    };
    Node { kind, span, line: open.start.start.line(), end }
}

/// Pairs keys with values, and merges `<<` entries under the map's own.
fn entries(children: Vec<Node>, mistakes: &mut Vec<Mistake>) -> Vec<(Node, Node)> {
    let mut lines: HashMap<String, usize> = HashMap::new();
    let (mut own, mut merged) = (Vec::new(), Vec::<(Node, Node)>::new());
    for (key, mut value) in children.into_iter().tuples() {
        if value.is_null() {
            (value.span, value.line) = (key.span.clone(), key.line);
        }
        let name = key.text().unwrap_or_default();
        if name == "<<" && value.items().iter().all(|item| item.entries().is_some()) {
            merged.extend(value.items().iter().filter_map(Node::entries).flatten().cloned());
        } else if let Some(line) = lines.insert(name.to_owned(), key.line) {
            mistakes.push(
                Mistake::new(key.span.clone(), format!("the key `{name}` is repeated"))
                    .with_help(format!("it first appears on line {line}; for several values, give a list")),
            );
        } else {
            own.push((key, value));
        }
    }
    merged.retain(|(key, _)| lines.insert(key.text().unwrap_or_default().to_owned(), key.line).is_none());
    own.extend(merged);
    own
}

/// A syntax error with a hint. Its usual cause is a selector or template without quotes.
fn syntax_mistake(source: &str, at: usize, cause: &str) -> Mistake {
    let at = source.floor_char_boundary(at);
    let span = at..source.ceil_char_boundary(at + 1);
    // The parser reaches its own depth limit before `Size` has measured any collection.
    if cause.starts_with("recursion limit") {
        return Mistake::new(span, format!("the file is past the limit of {} levels", limits::MAPPING_DEPTH));
    }
    let line = source[source[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
    let value = line.split_once(": ").map_or(line.trim_start_matches([' ', '-']), |(_, value)| value).trim();
    let help = if line.starts_with('\t') {
        "YAML is indented with spaces, not tabs".to_owned()
    } else if source.contains(":\u{a0}") {
        "a colon in this file has a no-break space after it, where YAML needs a plain one".to_owned()
    } else if value.starts_with(['@', '>', '[', '*', '%', '|', '!', '`'])
        || (value.starts_with('{') && !value.contains(": "))
    {
        format!("YAML needs quotes around this value: '{}'", value.replace('\'', "''"))
    } else if value.starts_with('"') || value.contains(": \"") {
        "write selectors and regexes in single quotes, where a backslash means itself".to_owned()
    } else {
        "check the indentation, and put quotes around any value that starts with @ or >, or holds [ ] { } or `: `".to_owned()
    };
    Mistake::new(span, format!("invalid YAML: {cause}")).with_help(help)
}
