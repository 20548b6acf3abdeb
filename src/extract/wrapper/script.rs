//! Finds the data in a script: plain JSON, or the JavaScript literals that it assigns or passes. Nothing is run.

use std::ops::ControlFlow;

use serde_json::{Deserializer, Value as Json};
use tree_sitter::{Node, ParseOptions, Parser};

use crate::base::limits;

/// A literal, with the variable or the function that takes it. Plain JSON has no name.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub name: &'a str,
    pub json: &'a Json,
}

impl Data<'_> {
    /// `state` also names `window.state`. With no names, plain JSON and any object or array with content will do.
    pub fn is_among(&self, names: &[String]) -> bool {
        let is_called = |name: &String| {
            let before = self.name.strip_suffix(name.strip_prefix("window.").unwrap_or(name));
            before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
        };
        match self.json {
            _ if !names.is_empty() => {
                names.iter().any(is_called) && self.json.as_object().is_none_or(|it| !it.is_empty())
            }
            Json::Object(object) if !object.is_empty() => true,
            Json::Array(items) if !items.is_empty() => true,
            _ => self.name.is_empty(),
        }
    }
}

/// The literals in a text, each with its name.
pub fn literals(text: &str) -> Result<Vec<(String, Json)>, String> {
    // Most large scripts are one piece of JSON, perhaps after `window.state =`.
    let (before, rest) = text.split_at(text.find(['{', '[']).unwrap_or(0));
    let mut values = Deserializer::from_str(rest).into_iter::<Json>();
    let name = match before.trim().strip_suffix('=').map(str::split_whitespace) {
        Some(words) if !before.contains(['"', '\'', ';', '/', ',']) => words.last(),
        _ => Some("").filter(|_| before.trim().is_empty() && rest.starts_with(['{', '['])),
    };
    if let Some((name, Some(Ok(json)))) = name.map(|name| (name, values.next()))
        && !rest[values.byte_offset()..].contains(['{', '[', '=', '('])
    {
        return Ok(vec![(name.to_owned(), json)]);
    } else if text.len() > limits::SCRIPT_BYTES {
        return Err(format!("the script is not JSON, and is larger than {} MiB", limits::SCRIPT_BYTES >> 20));
    }
    // A brace at the start of a program would open a block.
    let source = if name == Some("") { &format!("_={text}") } else { text };
    let tree = parse(source).ok_or("the script takes too long to parse as JavaScript")?;
    let (mut found, mut cursor) = (Vec::new(), tree.walk());
    loop {
        let node = cursor.node();
        let field = |name| node.child_by_field_name(name);
        let (target, values) = match node.kind() {
            "variable_declarator" => (field("name"), Vec::from_iter(field("value"))),
            "assignment_expression" => (field("left"), Vec::from_iter(field("right"))),
            "call_expression" => (field("function"), field("arguments").map(children).unwrap_or_default()),
            _ => (None, Vec::new()),
        };
        for json in values
            .into_iter()
            .filter(|it| !it.has_error())
            .filter_map(|it| value(it, source, limits::JSON_DEPTH))
        {
            let written =
                target.filter(|it| it.byte_range().len() < 200).map_or("?", |it| &source[it.byte_range()]);
            let is_whole = name == Some("") && node.start_byte() == 0;
            found.push((
                if is_whole {
                    String::new()
                } else {
                    written.replace(['"', '\'', ']'], "").replace('[', ".")
                },
                json,
            ));
        }
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(found);
                }
            }
        }
    }
}

/// The work is limited in steps and not in time, so that every machine gives the same result.
fn parse(source: &str) -> Option<tree_sitter::Tree> {
    let (mut parser, mut steps) = (Parser::new(), 0..source.len() / 4 + 100);
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
    let mut check = |_: &_| steps.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut check);
    parser.parse_with_options(
        &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|it| !it.is_extra()).collect()
}

/// The value of an expression, unless it would have to be run. In an object or array, such a part is null.
fn value(node: Node, source: &str, depth: usize) -> Option<Json> {
    let (text, depth) = (&source[node.byte_range()], depth.checked_sub(1)?);
    let inner = |node: Node| value(node, source, depth);
    let field = |name| node.child_by_field_name(name);
    let written = |name| field(name).map(|it: Node| &source[it.byte_range()]);
    Some(match node.kind() {
        "object" => {
            let entry = |pair: Node| {
                let key =
                    pair.child_by_field_name("key").filter(|it| it.kind() != "computed_property_name")?;
                let key = if key.kind() == "string" {
                    string(key, source)?
                } else {
                    source[key.byte_range()].to_owned()
                };
                Some((key, inner(pair.child_by_field_name("value")?).unwrap_or_default()))
            };
            Json::Object(children(node).into_iter().filter_map(entry).collect())
        }
        "array" => children(node).into_iter().map(|item| inner(item).unwrap_or_default()).collect(),
        "string" | "template_string" => string(node, source)?.into(),
        // Not `010`, which is eight.
        "number" if text.starts_with('.') => serde_json::from_str(&format!("0{text}")).ok()?,
        "number" | "true" | "false" => {
            serde_json::from_str(text.replace('_', "").trim_end_matches('.')).ok()?
        }
        "unary_expression" => match (written("operator")?, inner(field("argument")?)?) {
            ("-", Json::Number(number)) => serde_json::from_str(&format!("-{number}")).ok()?,
            ("!", Json::Number(number)) => (number.as_f64() == Some(0.0)).into(),
            _ => return None,
        },
        "parenthesized_expression" => inner(*children(node).first()?)?,
        "binary_expression" if matches!(written("operator")?, "||" | "??") => {
            inner(field("right")?).filter(|it| it.is_object() || it.is_array())?
        }
        "call_expression" if written("function")? == "JSON.parse" => {
            serde_json::from_str(inner(*children(field("arguments")?).first()?)?.as_str()?).ok()?
        }
        _ => return None,
    })
}

/// JavaScript's strings are UTF-16, so two escapes may make one character.
fn string(node: Node, source: &str) -> Option<String> {
    let mut units = Vec::new();
    for part in children(node) {
        let text = &source[part.byte_range()];
        let escaped = match (part.kind(), text.get(1..2), text.get(2..).unwrap_or_default()) {
            ("template_substitution", ..) => return None,
            ("escape_sequence", Some("u" | "x"), digits) => {
                let code = u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok()?;
                if let Ok(unit) = u16::try_from(code) {
                    units.push(unit);
                    continue;
                }
                &char::from_u32(code)?.to_string()
            }
            ("escape_sequence", Some("\r" | "\n"), _) => "",
            ("escape_sequence", Some("n" | "r"), _) => "\n",
            ("escape_sequence", Some("t" | "f" | "v" | "b" | "0"), _) => " ",
            ("escape_sequence", ..) => &text[1..],
            _ => text,
        };
        units.extend(escaped.encode_utf16());
    }
    Some(String::from_utf16_lossy(&units))
}
