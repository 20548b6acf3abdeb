//! Reads iCalendar into the tree that HTML uses. Components and properties are elements, and parameters attributes.

use ego_tree::NodeMut;
use html5ever::{Attribute, QualName, ns};
use icalendar::parser::{self, Component, Property};
use icu_time::zone::WindowsParser;
use icu_time::zone::iana::IanaParserExtended;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use scraper::node::{Element, Text};
use scraper::{Html, Node};

use crate::base::{html, limits};

const TIMES: [&str; 11] = [
    "dtstart",
    "dtend",
    "dtstamp",
    "due",
    "completed",
    "created",
    "last-modified",
    "recurrence-id",
    "exdate",
    "rdate",
    "trigger",
];

pub fn parse(text: &str) -> Result<Html, String> {
    let text = parser::unfold(text.trim_start_matches('\u{feff}').trim()).replace("\r\n", "\n");
    check_nesting(&text)?;
    let components = parser::read_calendar_simple(&text).map_err(|error| {
        format!(
            "this is not valid iCalendar: it cannot be read from `{:.60}` on",
            error.input.lines().next().unwrap_or_default()
        )
    })?;
    let mut tree = html::new_document();
    components.iter().for_each(|component| add(&mut tree.tree.root_mut(), component));
    Ok(tree)
}

/// The parser recurses, and takes a file that is cut off for an empty one.
fn check_nesting(text: &str) -> Result<(), String> {
    let mut depth = 0_usize;
    for line in text.lines() {
        let starts = |start: &str| {
            line.trim_start().get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        depth = (depth + usize::from(starts("BEGIN:"))).saturating_sub(starts("END:").into());
        if depth > limits::XML_DEPTH {
            return Err(format!("the calendar is nested more than {} deep", limits::XML_DEPTH));
        }
    }
    if depth > 0 { Err("the calendar is cut off: a `BEGIN` has no `END`".to_owned()) } else { Ok(()) }
}

fn add(parent: &mut NodeMut<Node>, component: &Component) {
    let mut node = parent.append(element(component.name.as_str(), Vec::new()));
    for property in &component.properties {
        let name = property.name.as_str().to_ascii_lowercase();
        let value = property.val.as_str();
        let values = match &*name {
            name if TIMES.contains(&name) => {
                value.split(',').map(|it| time(it, parameter(property, "TZID"))).collect()
            }
            "categories" | "resources" => list(value),
            _ => vec![value.to_owned()],
        };
        for value in values {
            let attributes = property.params.iter().map(|it| Attribute {
                name: QualName::new(None, ns!(), it.key.as_str().to_ascii_lowercase().into()),
                value: it.val.as_ref().map_or("", |it| it.as_str()).trim_matches('"').into(),
            });
            node.append(element(&name, attributes.collect())).append(Node::Text(Text { text: value.into() }));
        }
    }
    component.components.iter().for_each(|inner| add(&mut node, inner));
}

/// It is an HTML element so that a selector matches it in either case.
fn element(name: &str, attributes: Vec<Attribute>) -> Node {
    Node::Element(Element::new(QualName::new(None, ns!(html), name.to_ascii_lowercase().into()), attributes))
}

fn parameter<'p>(property: &'p Property, name: &str) -> Option<&'p str> {
    let found = property.params.iter().find(|it| it.key.as_str().eq_ignore_ascii_case(name))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}

fn list(escaped: &str) -> Vec<String> {
    let (mut items, mut characters) = (vec![String::new()], escaped.chars());
    while let Some(character) = characters.next() {
        let character = match character {
            ',' => {
                items.push(String::new());
                continue;
            }
            '\\' => characters.next().map(|it| if it.eq_ignore_ascii_case(&'n') { '\n' } else { it }),
            _ => Some(character),
        };
        items.last_mut().into_iter().for_each(|item| item.extend(character));
    }
    items
}

/// A date or time in XSD's form. An unknown zone stays in the text, so that a `dateTime` refuses it.
fn time(text: &str, zone: Option<&str>) -> String {
    let Ok(local) = DateTime::strptime("%Y%m%dT%H%M%S", text.trim_end_matches('Z')) else {
        return Date::strptime("%Y%m%d", text).map_or_else(|_| text.to_owned(), |date| date.to_string());
    };
    match zone {
        _ if text.ends_with('Z') => format!("{local}Z"),
        None => local.to_string(),
        // RFC 5545 takes the first of an hour that comes twice, and the offset before one that is skipped.
        Some(name) => match zone_named(name).and_then(|zone| local.to_zoned_datetime(zone).ok()) {
            Some(zoned) => zoned.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
            None => format!("{local} {name}"),
        },
    }
}

/// Outlook has Windows' names, and others put a path before IANA's.
fn zone_named(name: &str) -> Option<TimeZone> {
    let of_windows = || {
        let id = WindowsParser::new().parse(name, None)?;
        TimeZone::get(IanaParserExtended::new().iter().find(|it| it.time_zone == id)?.canonical).ok()
    };
    let mut endings = [0].into_iter().chain(name.match_indices('/').map(|(at, _)| at + 1));
    endings.find_map(|at| TimeZone::get(&name[at..]).ok()).or_else(of_windows)
}
