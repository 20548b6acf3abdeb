//! Reads plain values from YAML nodes, and records a mistake for a node of the wrong shape.

use regex::{Regex, RegexBuilder};

use super::Compiler;
use crate::base::error::Mistake;
use crate::base::{hint, html, limits};
use crate::extract::mapping::keys::Section;
use crate::extract::mapping::yaml::{Node, NodeKind};

pub fn as_flag(node: &Node) -> Option<bool> {
    match node.text()?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// The message for an unknown name, with the nearest or the allowed ones.
pub fn unknown<'n>(what: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    format!("unknown {what} `{name}`; {}", hint::choices(name, known))
}

impl<'a> Compiler<'a> {
    pub fn error(&mut self, node: &Node, message: impl Into<String>) -> &mut Mistake {
        self.mistakes.push_mut(Mistake::new(node.span.clone(), message))
    }

    pub(super) fn warn(&mut self, node: &Node, message: impl Into<String>) -> &mut Mistake {
        let warning = self.error(node, message);
        warning.is_warning = true;
        warning
    }

    /// Checks that the node is a map with only the section's keys.
    pub fn section(&mut self, node: &'a Node, section: &Section) -> bool {
        for (name, key, value) in self.entries(node) {
            if section.keys().any(|known| known.name == name) || (section.is_file() && name.starts_with("x-"))
            {
                continue;
            }
            let help = if value.is_null() {
                "inside { }, YAML needs quotes around a value that holds a comma; and around a template such as '{name}'".to_owned()
            } else {
                hint::choices(name, section.keys().map(|known| known.name))
            };
            self.error(key, format!("unknown key `{name}` in {}", section.name)).help(help);
        }
        node.entries().is_some()
    }

    /// The entries of a map: each name, its node, and its value.
    pub(super) fn entries(&mut self, node: &'a Node) -> Vec<(&'a str, &'a Node, &'a Node)> {
        let Some(entries) = node.entries() else {
            self.error(node, "expected a map of `key: value` lines");
            return Vec::new();
        };
        entries
            .iter()
            .filter_map(|(key, value)| Some((key.text().or_else(|| self.text(key))?, key, value)))
            .collect()
    }

    /// The entries of the map under a key; none if the key is absent.
    pub(super) fn entries_under(&mut self, node: &'a Node, key: &str) -> Vec<(&'a str, &'a Node, &'a Node)> {
        node.get(key).map(|map| self.entries(map)).unwrap_or_default()
    }

    pub fn text(&mut self, node: &'a Node) -> Option<&'a str> {
        let (message, help) = match &node.kind {
            NodeKind::Scalar { .. } if node.is_null() => (
                "this key has no value",
                "YAML needs quotes around a value that starts with #, as in '#price'",
            ),
            NodeKind::Scalar { text, .. } => return Some(text),
            NodeKind::List(_) => {
                ("expected text, but this is a list", "YAML needs quotes around text that starts with [")
            }
            NodeKind::Map(_) => (
                "expected text, but this is a map",
                "YAML needs quotes around text that starts with {, as in '{name}'",
            ),
        };
        self.error(node, message).help(help);
        None
    }

    pub(super) fn texts(&mut self, node: &'a Node) -> Vec<String> {
        node.items().iter().filter_map(|item| self.text(item).map(str::to_owned)).collect()
    }

    /// The texts under `missing`, where `null` is an ordinary text.
    pub(super) fn missing_texts(&mut self, node: &'a Node) -> Vec<String> {
        let texts = node.list("missing").iter().filter_map(|item| item.text().or_else(|| self.text(item)));
        texts.map(html::tidy).collect()
    }

    /// Parses the node's text, and records a parse error as a mistake at the node.
    pub fn parsed<T>(
        &mut self,
        node: &'a Node,
        parse: impl FnOnce(&'a str) -> Result<T, String>,
    ) -> Option<T> {
        let result = parse(self.text(node)?);
        self.or_report(node, result)
    }

    /// Records an `Err` as a mistake at the node.
    pub fn or_report<T>(&mut self, node: &Node, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| _ = self.error(node, message)).ok()
    }

    pub fn flag(&mut self, node: Option<&'a Node>) -> Option<bool> {
        let node = node?;
        self.or_report(node, as_flag(node).ok_or_else(|| "expected `true` or `false`".to_owned()))
    }

    pub(super) fn number(&mut self, node: &'a Node) -> Option<usize> {
        self.parsed(node, |text| {
            let number = text.replace('_', "").parse().ok().filter(|&number| number > 0);
            number.ok_or_else(|| "expected a whole number above zero".to_owned())
        })
    }

    pub fn choice(&mut self, node: &'a Node, choices: &[&'static str]) -> Option<&'static str> {
        self.parsed(node, |text| {
            let chosen = choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(text));
            chosen.ok_or_else(|| unknown("value", text, choices.iter().copied()))
        })
    }

    pub(super) fn regex(&mut self, node: &'a Node) -> Option<Regex> {
        self.parsed(node, |text| {
            RegexBuilder::new(text).size_limit(limits::REGEX_BYTES).build().map_err(|error| {
                let cause = error.to_string();
                format!("invalid regex: {}", cause.rsplit("error: ").next().unwrap_or_default())
            })
        })
    }
}
