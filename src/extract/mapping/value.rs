//! A compiled value. It is evaluated in four stages: moves, origin, steps and typing.

use std::collections::HashMap;
use std::sync::Arc;

use regex::Regex;
use serde_json_path::JsonPath;

use super::{Compute, FieldId, Names, Presence, Template};
use crate::base::html::Selector;
use crate::base::value::{Datatype, Reader};

#[derive(Debug, Default)]
pub struct Value {
    pub moves: Vec<Move>,
    pub origin: Origin,
    pub steps: Vec<Step>,
    /// Texts that mean "no value".
    pub missing: Vec<String>,
    pub typing: Typing,
}

#[derive(Debug)]
pub enum Move {
    /// Into what another value selects.
    In(Box<Value>),
    Document,
    Closest(Selector),
    Preceding(Selector),
    Until(Selector),
    Heading(Names),
}

#[derive(Debug)]
pub enum Origin {
    Pick(Pick),
    Field(FieldId),
    Template(Template),
    /// A template whose parts are percent-encoded, and which must give one IRI if it is an id.
    Iri {
        template: Template,
        is_id: bool,
    },
    Constant(Vec<String>),
    Compute(Compute),
    Any(Vec<Value>),
    All(Vec<Value>),
    /// Named lists that run in step. Each position is a record, with the names as its columns.
    Zip(Vec<(String, Value)>),
}

impl Default for Origin {
    fn default() -> Self {
        Self::Constant(Vec::new())
    }
}

/// Each part narrows what the one before it found. With no part, the record itself is picked.
#[derive(Debug, Default)]
pub struct Pick {
    /// The IRI of a class.
    pub embedded: Option<String>,
    pub beside: Option<Beside>,
    pub css: Option<Selector>,
    pub attribute: Option<String>,
    /// The variables of a script that `json` reads.
    pub variables: Vec<String>,
    pub json: Option<JsonPath>,
    pub view: Option<View>,
    pub without: Option<Selector>,
    /// In `follow`, an element gives its link instead of its text.
    pub wants_link: bool,
}

/// The `as` key: how to read what has been picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Html,
    Xml,
    Json,
    Lines,
    /// The keys of a JSON object, each with its value.
    Entries,
}

#[derive(Clone, Debug)]
pub enum Beside {
    Column(Names),
    Label(Names),
}

#[derive(Clone, Debug)]
pub enum Step {
    Regex(Regex),
    Split(String),
    Join(String),
    Prefix(String),
    Pad(usize),
    Replace(Regex, String),
    Map(HashMap<String, String>),
    Lower,
    Upper,
    Slug,
    Title,
    Hash,
    Html,
    First,
}

#[derive(Clone, Debug, Default)]
pub enum Typing {
    /// No type is given: links become IRIs, and other values stay as they are.
    #[default]
    Natural,
    /// The value is left for a later stage.
    Raw,
    /// The value is a link.
    Link,
    /// The value names a resource: a link stays that link, and other text is put after `base`.
    Name,
    Iri(Template),
    /// Any literal: a link gives its address as text.
    Text,
    Read(Reader),
    Language(Arc<str>),
    /// A datatype that we cannot check.
    Other(Arc<str>),
}

impl Value {
    /// This value and every value within it.
    pub fn with_alternatives(&self) -> Vec<&Self> {
        let nested = match &self.origin {
            Origin::Any(values) | Origin::All(values) => values.iter().collect(),
            Origin::Zip(lists) => lists.iter().map(|(_, list)| list).collect(),
            _ => Vec::new(),
        };
        let nested = nested.into_iter().chain(self.outer());
        std::iter::once(self).chain(nested.flat_map(Self::with_alternatives)).collect()
    }

    /// The value that its `in` key has.
    pub fn outer(&self) -> Option<&Self> {
        self.moves.iter().find_map(|step| if let Move::In(outer) = step { Some(&**outer) } else { None })
    }

    /// Whether under `each` it gives the picked items themselves, instead of their text.
    pub fn yields_items(&self) -> bool {
        matches!(self.typing, Typing::Raw) && self.steps.iter().all(|step| matches!(step, Step::First))
    }

    /// Whether it is picked by a position, so that a new column before it changes what it gives.
    pub fn is_positional(&self) -> bool {
        self.pick().is_some_and(|pick| {
            pick.css
                .as_ref()
                .is_some_and(|css| ["-child", "-of-type", "+"].iter().any(|it| css.source().contains(it)))
                || matches!(&pick.beside, Some(Beside::Column(names)) if names.position().is_some())
        })
    }

    pub fn datatype(&self) -> Option<Datatype> {
        self.reader().map(Reader::datatype)
    }

    pub fn reader(&self) -> Option<&Reader> {
        if let Typing::Read(reader) = &self.typing { Some(reader) } else { None }
    }

    pub fn pick(&self) -> Option<&Pick> {
        match &self.origin {
            Origin::Pick(pick) => Some(pick),
            _ => None,
        }
    }

    /// The templates of this value alone.
    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        let taken = match &self.origin {
            Origin::Template(template) | Origin::Iri { template, .. } => Some(template),
            _ => None,
        };
        let typed = match &self.typing {
            Typing::Iri(template) => Some(template),
            _ => None,
        };
        taken.into_iter().chain(typed)
    }

    /// The fields that it uses, in alternatives too.
    pub fn uses(&self) -> Vec<FieldId> {
        let mut fields = Vec::new();
        for value in self.with_alternatives() {
            fields.extend(value.templates().flat_map(Template::fields));
            match &value.origin {
                Origin::Field(field) => fields.push(*field),
                Origin::Compute(compute) => fields.extend(compute.inputs.iter().map(|input| input.field)),
                _ => {}
            }
        }
        fields
    }

    pub fn presence(&self) -> Presence {
        if self.with_alternatives().iter().any(|value| value.pick().is_some()) {
            Presence::Read
        } else if self.uses().is_empty() {
            Presence::Constant
        } else {
            Presence::Derived
        }
    }
}
