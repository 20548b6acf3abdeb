//! A rule is one way to read a value: a path to its text, and a cut that takes the value out of that text.

use regex::Regex;
use serde_json::{Map, Value as Json, json};
use serde_json_path::JsonPath;

use crate::base::html::Selector;
use crate::extract::mapping::{Beside, Move, Names, Origin, Pick, Step, Typing, Value};
use crate::extract::wrapper::indexed::SCHEMA;

/// Where a rule starts, before its selector.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    #[default]
    Record,
    /// An ancestor of the record, or `$`.
    Closest(String),
    Heading(String),
    /// The label, and its other spellings.
    Label(Vec<String>),
    Column(String),
    /// The local name of a class.
    Embedded(String),
}

/// The move and pick stages of a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    pub anchor: Anchor,
    pub css: Option<String>,
    pub attribute: Option<String>,
    pub json: Option<String>,
    pub without: Option<String>,
}

/// The shape stage of a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cut {
    pub regex: Option<String>,
    pub split: Option<String>,
    pub is_markup: bool,
    pub is_first: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub path: Path,
    pub cut: Cut,
}

impl Path {
    pub fn css(css: impl Into<String>) -> Self {
        Self { css: Some(css.into()).filter(|css| !css.is_empty()), ..Self::default() }
    }

    /// The path without the elements that these selectors match, if it has a selector of its own.
    pub fn except(&self, unwanted: &str) -> Option<Self> {
        Some(Self { css: Some(format!("{}:not({unwanted})", self.css.as_ref()?)), ..self.clone() })
    }

    /// The names that the path uses: its label, its selector and its JSON keys.
    pub fn names(&self) -> String {
        let anchor = match &self.anchor {
            Anchor::Heading(name) | Anchor::Column(name) => Some(name),
            Anchor::Label(names) => names.first(),
            _ => None,
        };
        itertools::join(anchor.into_iter().chain(&self.css).chain(&self.json), " ")
    }

    /// Compiles the path to a value with no steps and no type.
    pub fn compile(&self) -> Option<Value> {
        let names = |name: &String| Names::new(std::slice::from_ref(name));
        let selector = |css: &Option<String>| css.as_deref().map(Selector::parse).transpose().ok();
        let mut pick = Pick {
            css: selector(&self.css)?,
            attribute: self.attribute.clone(),
            json: self.json.as_deref().map(JsonPath::parse).transpose().ok()?,
            without: selector(&self.without)?,
            ..Pick::default()
        };
        let mut moves = Vec::new();
        match &self.anchor {
            Anchor::Record => {}
            Anchor::Closest(css) if css == "$" => moves.push(Move::Document),
            Anchor::Closest(css) => moves.push(Move::Closest(Selector::parse(css).ok()?)),
            Anchor::Heading(name) => moves.push(Move::Heading(names(name))),
            Anchor::Label(names) => pick.beside = Some(Beside::Label(Names::new(names))),
            Anchor::Column(name) => pick.beside = Some(Beside::Column(names(name))),
            Anchor::Embedded(class) => pick.embedded = Some(format!("{SCHEMA}{class}")),
        }
        Some(Value { moves, origin: Origin::Pick(pick), typing: Typing::Raw, ..Value::default() })
    }
}

impl Cut {
    /// The cut's steps, followed by those of the field's own transform.
    pub fn transform(&self, own: &Value, compile: impl FnOnce(&str) -> Option<Regex>) -> Option<Value> {
        let mut steps = Vec::new();
        if let Some(source) = &self.regex {
            steps.push(Step::Regex(compile(source)?));
        }
        steps.extend(self.split.clone().map(Step::Split));
        steps.extend(self.is_markup.then_some(Step::Html));
        steps.extend(own.steps.iter().cloned());
        steps.extend(self.is_first.then_some(Step::First));
        Some(Value { steps, missing: own.missing.clone(), typing: own.typing.clone(), ..Value::default() })
    }
}

impl Rule {
    /// The rule as a value of a mapping, with the keys that say how its text is read.
    pub fn written(&self, reading: &Map<String, Json>) -> Json {
        let Self { path, cut } = self;
        let anchor = match &path.anchor {
            Anchor::Record => ("", Json::Null),
            Anchor::Closest(css) => ("closest", json!(css)),
            Anchor::Heading(name) => ("heading", json!(name)),
            Anchor::Label(names) if names.len() > 1 => ("label", json!(names)),
            Anchor::Label(names) => ("label", json!(names.first())),
            Anchor::Column(name) => ("column", json!(name)),
            Anchor::Embedded(class) => ("embedded", format!("schema:{class}").into()),
        };
        let css = match (&path.css, &path.attribute) {
            (Some(css), Some(name)) => Some(format!("{css} @{name}")),
            (None, Some(name)) => Some(format!("@{name}")),
            (css, None) => css.clone(),
        };
        let keys = [
            anchor,
            ("css", json!(css)),
            ("json", json!(path.json)),
            ("without", json!(path.without)),
            ("regex", json!(cut.regex)),
            ("split", json!(cut.split)),
            ("then", json!(cut.is_markup.then_some("html"))),
            ("first", json!(cut.is_first.then_some(true))),
        ];
        let keys = keys.into_iter().filter(|(_, value)| !value.is_null());
        let mut keys: Map<String, Json> = keys.map(|(key, value)| (key.to_owned(), value)).collect();
        keys.extend(reading.clone());
        match keys.get("css") {
            Some(css) if keys.len() == 1 => css.clone(),
            _ if keys.is_empty() => ".".into(),
            _ => keys.into(),
        }
    }
}
