//! Reads a page's records as text, and generates the mapping, ontology and query for them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::{Itertools, iproduct};
use oxigraph::model::Literal;

use super::column::Column;
use super::outline::{Group, Outline};
use super::{BASE, ONTOLOGY, Starter};
use crate::base::value::Locale;
use crate::extract::mapping::{Format, Mapping};
use crate::extract::source::Page;
use crate::extract::wrapper::{self, Diagnostics, Place};
use crate::tools::inspect::quote::yaml;

/// How many words of a title go into a name.
pub const NAME_WORDS: usize = 4;
/// How many properties the query shows.
const QUERIED: usize = 6;
/// Last words of titles that mark a stable key. A rank is unique too, but moves from one record to another.
const KEY_WORDS: [&str; 14] = [
    "id", "uuid", "guid", "key", "code", "sku", "isbn", "ean", "slug", "ref", "nr", "no", "nummer", "number",
];

const NO_START: &str = "found no table, cards, labelled values or embedded item to start from
help: `ontoscrape annotate PAGE` lets you click the values that you want, and `ontoscrape learn` takes them typed out
help: if scripts draw the page, save it from a browser and start from that file";

pub struct Plan {
    locale: Option<String>,
    classes: Vec<Class>,
}

struct Class {
    name: String,
    title: String,
    each: Option<String>,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    title: String,
    pick: String,
    column: Column,
}

impl Plan {
    pub fn of(page: &Page) -> Result<Self, String> {
        let Outline { locale: tag, groups } = Outline::of(page)?;
        let locale = tag.as_deref().map_or_else(|| Ok(Locale::default()), Locale::new)?;
        let (mut classes, mut ranges) = (Vec::new(), HashMap::new());
        for group in groups.into_iter().filter(|group| !group.values.is_empty()) {
            let (columns, mut own) = (read_columns(&group, page, &locale)?, HashSet::new());
            let filled =
                group.values.into_iter().zip(columns).filter_map(|(value, column)| Some((value, column?)));
            let properties = filled.map(|((title, pick), column)| {
                // Two tables share a property only if they agree on its range.
                let name = free_name(&camel_case(&title, "value"), |name| {
                    *ranges.entry(name.to_owned()).or_insert(column.datatype()) == column.datatype()
                        && own.insert(name.to_owned())
                });
                Property { name, title, pick, column }
            });
            let properties = properties.collect_vec();
            if !properties.is_empty() {
                classes.push(Class { name: String::new(), title: group.title, each: group.each, properties });
            }
        }
        // An entity's name is its class name in lower case, and must also be unique.
        let mut entities = HashSet::new();
        for class in &mut classes {
            let name = capitalised(&camel_case(&class.title, "record"));
            class.name =
                free_name(&name, |name| !ranges.contains_key(name) && entities.insert(name.to_lowercase()));
        }
        if classes.is_empty() {
            let is_html = page.format == Format::Html;
            return Err(if is_html { NO_START } else { "found no record to start from" }.to_owned());
        }
        // The query shows the first.
        let size = |class: &Class| class.properties.iter().map(|one| one.column.count).sum::<usize>();
        classes.sort_by_key(|class| Reverse(size(class)));
        Ok(Self { locale: tag, classes })
    }

    fn properties(&self) -> impl Iterator<Item = &Property> {
        self.classes.iter().flat_map(|class| &class.properties)
    }

    pub fn has_links(&self) -> bool {
        self.properties().any(|property| property.column.datatype().is_none())
    }

    /// `source` is the YAML under that key.
    pub fn mapping(&self, source: &str) -> String {
        let mut lines = vec![format!("base: {BASE}"), format!("ontology: {ONTOLOGY}")];
        lines.extend(self.locale.iter().map(|tag| format!("locale: {}", yaml(tag))));
        lines.push(format!("source:\n{source}entities:"));
        for Class { name, each, properties, .. } in &self.classes {
            let entity = name.to_lowercase();
            lines.push(format!("  {}:", yaml(&entity)));
            lines.extend(each.iter().map(|each| format!("    each: {each}")));
            lines.push(format!("    a: ex:{name}"));
            lines.extend(key(properties).map(|key| format!("    id: {entity}/{{ex:{}}}", key.name)));
            lines.push("    properties:".to_owned());
            for Property { name, pick, column, .. } in properties {
                let mut keys = pick.clone() + column.notation();
                if column.datatype().is_none() {
                    keys += ", type: iri";
                }
                if column.blanks().next().is_some() {
                    keys += &format!(", missing: [{}]", column.blanks().map(|blank| yaml(blank)).join(", "));
                }
                lines.push(format!("      ex:{name}: {{{keys}}}"));
            }
        }
        lines.join("\n") + "\n"
    }

    pub fn ontology(&self) -> String {
        let term = |name: &str, kind: &str, title: &str, range: &str| {
            format!("ex:{name} a owl:{kind} ; rdfs:label {}{range} .\n", Literal::from(title))
        };
        let classes = self.classes.iter().map(|class| term(&class.name, "Class", &class.title, ""));
        let properties = self.properties().unique_by(|property| &property.name);
        let properties = properties.map(|Property { name, title, column, .. }| match column.datatype() {
            Some(range) => {
                term(name, "DatatypeProperty", title, &format!(" ; rdfs:range xsd:{}", range.name()))
            }
            None => term(name, "ObjectProperty", title, ""),
        });
        classes.chain(["\n".to_owned()]).chain(properties).collect()
    }

    pub fn query(&self) -> String {
        let class = &self.classes[0];
        let names = || class.properties.iter().take(QUERIED).map(|property| &property.name);
        format!(
            "SELECT {} {{\n  ?_record a ex:{} .\n{}}}\nLIMIT 20\n",
            names().map(|name| format!("?{name}")).join(" "),
            class.name,
            names().map(|name| format!("  OPTIONAL {{ ?_record ex:{name} ?{name} }}\n")).join(""),
        )
    }
}

/// The property for the id: one that is named like a key, or else an early text or date. It must be unique.
///
/// Other numbers and later columns may be unique only by chance.
fn key(properties: &[Property]) -> Option<&Property> {
    let plain = properties.iter().filter(|property| KEY_WORDS.contains(&&*property.name));
    let qualified = properties.iter().take(3).find(|Property { name, title, .. }| {
        let last_word = name.rfind(char::is_uppercase).map_or(&**name, |start| &name[start..]).to_lowercase();
        KEY_WORDS.contains(&&*last_word) || last_word.ends_with("nummer") || title == "column 1"
    });
    let names =
        properties.iter().filter(|one| one.column.datatype().is_some_and(|range| !range.is_numeric()));
    plain.chain(qualified).chain(names.take(2)).find(|property| property.column.is_key())
}

/// Reads the whole page as the mapping will. A value that is always empty, or ever refused, has no column.
fn read_columns(group: &Group, page: &Page, locale: &Locale) -> Result<Vec<Option<Column>>, String> {
    let fields =
        group.values.iter().enumerate().map(|(index, (_, pick))| format!("      f{index}: {{{pick}}}\n"));
    let draft = format!(
        "base: {BASE}\nentities:\n  draft:\n    a: owl:Thing\n{}    fields:\n{}",
        group.each.iter().map(|each| format!("    each: {each}\n")).join(""),
        fields.format("")
    );
    let draft = Mapping::parse(&draft, Starter::MAPPING).map_err(|error| error.to_string())?;
    let column = |(title, _): &(String, String)| Column::new(title, locale, page.format == Format::Html);
    let mut columns = group.values.iter().map(column).collect_vec();
    let diagnostics = Diagnostics::default().into();
    wrapper::diagnose(&draft, page, &diagnostics, &mut |document, _| {
        for (record, (column, field)) in iproduct!(document.records, draft.fields.iter().enumerate()) {
            columns[column].add(&record.values[field.slot]);
        }
        Ok(())
    })?;
    let is_readable = |field| diagnostics.borrow().tally(Place::Field(field)).refused == 0;
    let columns = columns.into_iter().enumerate();
    Ok(columns.map(|(field, column)| (is_readable(field) && column.count > 0).then_some(column)).collect())
}

/// The first of `name`, `name_2`, `name_3` and so on that `claim` accepts.
fn free_name(name: &str, mut claim: impl FnMut(&str) -> bool) -> String {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| claim(name)).unwrap_or_default()
}

/// A name that needs no escaping in Turtle, SPARQL or YAML.
fn camel_case(title: &str, fallback: &str) -> String {
    let fits = |character: char| {
        character.is_ascii_alphanumeric()
            || (character.is_alphabetic() && matches!(character, 'À'..='\u{1fff}' | '\u{3001}'..='\u{d7ff}'))
    };
    let words = title.split(|character| !fits(character)).filter(|word| !word.is_empty()).take(NAME_WORDS);
    let words = words.enumerate().map(|(index, word)| {
        let is_camel = word.starts_with(char::is_lowercase);
        let word = if is_camel { word.to_owned() } else { word.to_lowercase() };
        if index == 0 { word } else { capitalised(&word) }
    });
    let name: String = words.collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("{fallback}{name}") }
}

fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
