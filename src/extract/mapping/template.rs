//! Text with `{placeholders}`.

use std::sync::LazyLock;

use regex::Regex;

use super::FieldId;

/// `{{word}}` is the text `{word}`; other braces around a word make a placeholder.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\{(\{[^{}"]+\})\}|\{([^{}"' \t\n]*)\}"#).expect("a valid regex"));

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    Field(FieldId),
    /// `{}`: the value that is being typed.
    Value,
    /// A column of `source.query`.
    Variable(String),
    Url,
    Stem,
    Index,
    Fetched,
    /// `{+name}`: in an IRI, it keeps its punctuation, as in RFC 6570.
    Reserved(Box<Part>),
}

impl Part {
    /// The same without its `+`.
    pub fn plain(&self) -> &Self {
        if let Self::Reserved(part) = self { part } else { self }
    }
}

impl Template {
    /// Splits the text, and asks `resolve` what each name means. `allows_braces` permits unmatched braces.
    pub fn parse(
        text: &str,
        allows_braces: bool,
        mut resolve: impl FnMut(&str) -> Result<Part, String>,
    ) -> Result<Self, String> {
        let mut template = Self::default();
        let mut end = 0;
        let literal = |text: &str| {
            if text.contains(['{', '}']) && !allows_braces {
                return Err("a brace is unmatched, or a placeholder contains a space".to_owned());
            }
            Ok(Part::Text(text.to_owned()))
        };
        for found in PLACEHOLDER.captures_iter(text) {
            let whole = found.get_match();
            template.push(literal(&text[end..whole.start()])?);
            template.push(match (found.get(1), found.get(2)) {
                (Some(escaped), _) => Part::Text(escaped.as_str().to_owned()),
                (None, Some(name)) if let Some(name) = name.as_str().strip_prefix('+') => {
                    Part::Reserved(resolve(name)?.into())
                }
                (None, name) => resolve(name.map_or("", |name| name.as_str()))?,
            });
            end = whole.end();
        }
        template.push(literal(&text[end..])?);
        Ok(template)
    }

    fn push(&mut self, part: Part) {
        match (self.parts.last_mut(), part) {
            (_, Part::Text(text)) if text.is_empty() => {}
            (Some(Part::Text(last)), Part::Text(text)) => last.push_str(&text),
            (_, part) => self.parts.push(part),
        }
    }

    /// The literal texts between the placeholders.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(&**text) } else { None })
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.parts.iter().filter_map(|part| match part.plain() {
            Part::Field(field) => Some(*field),
            _ => None,
        })
    }

    /// Joins the parts: `fill` appends each placeholder's text, or gives `None` if it has none.
    pub fn fill(&self, mut fill: impl FnMut(&mut String, &Part) -> Option<()>) -> Option<String> {
        let mut text = String::new();
        for part in &self.parts {
            match part {
                Part::Text(literal) => text.push_str(literal),
                _ => fill(&mut text, part)?,
            }
        }
        Some(text)
    }
}
