//! What the wrapper hands on.

use std::sync::Arc;

use itertools::Itertools;
use oxigraph::model::{Literal, NamedNode, Term};
use serde::{Deserialize, Serialize};
use url::Url;

use super::digits::Digits;
use super::embedded::Embedded;
use super::notation::Notation;
use crate::base::value::{self, Datatype};
use crate::extract::mapping::{EntityId, Mapping};
use crate::extract::source::Link;

/// One document of a page: all of it, or one row of a CSV or JSON Lines file.
pub struct Document<'a> {
    /// Those of page-wide entities first.
    pub records: &'a [Record],
    /// What the page itself states, if the mapping takes that, and the address that its links resolve against.
    pub embedded: Option<(&'a Embedded, &'a Url)>,
    pub is_row: bool,
}

/// One match of an entity.
#[derive(Debug)]
pub struct Record {
    pub entity: EntityId,
    /// The values of each of the entity's fields, by slot.
    pub values: Vec<Vec<Text>>,
    pub children: Vec<Record>,
}

impl Record {
    /// The name and values of each field that the mapping's author wrote, in the mapping's order.
    pub fn written<'a>(&'a self, mapping: &'a Mapping) -> impl Iterator<Item = (&'a str, &'a [Text])> {
        let fields = mapping.entities[self.entity].fields.iter().map(|&field| &mapping.fields[field]);
        let written = fields.zip(&self.values).filter(|(field, _)| field.is_written);
        written.sorted_by_key(|(field, _)| field.line).map(|(field, values)| (&*field.name, &values[..]))
    }
}

/// One value.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub form: Form,
    pub notation: Notation,
    pub digits: Digits,
    /// Kept only when `why` asks.
    pub trace: Option<Arc<Trace>>,
}

/// What is known about how a text is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// As people write it, by the locale.
    Page,
    /// By a program: in machine form if it reads as that, else by the locale.
    Written,
    /// By the mapping's author. As a link, it resolves against `base`.
    Constant,
    /// In machine form, as a JSON number is.
    Exact,
    /// A link that is not resolved yet.
    Href,
    /// A piece cut from a link, still percent-encoded.
    Encoded,
    Iri,
    /// The canonical form of a datatype.
    Typed(Datatype),
    Language(Arc<str>),
    /// Of a datatype that we cannot check.
    Other(Arc<str>),
}

/// Where on the page a value stands.
#[derive(Debug)]
pub struct Trace {
    pub element: String,
    pub raw: String,
}

impl Text {
    pub fn new(text: impl Into<String>, form: Form) -> Self {
        Self {
            text: text.into(),
            form,
            notation: Notation::default(),
            digits: Digits::default(),
            trace: None,
        }
    }

    /// The RDF term of a value, spelt as the store will give it back.
    pub fn term(&self) -> Term {
        let text = self.text.clone();
        let typed =
            |text, datatype: &str| Literal::new_typed_literal(text, NamedNode::new_unchecked(datatype));
        match &self.form {
            Form::Iri => NamedNode::new_unchecked(text).into(),
            Form::Language(tag) => Literal::new_language_tagged_literal_unchecked(text, &**tag).into(),
            Form::Typed(datatype) if *datatype != Datatype::String => {
                value::canonical(typed(text, datatype.iri())).into()
            }
            Form::Other(datatype) => typed(text, datatype).into(),
            _ => Literal::new_simple_literal(text).into(),
        }
    }
}

/// A value or record that could not be read rightly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Problem {
    /// The page's address.
    pub page: String,
    /// The entity and field, if it is about one.
    pub field: Option<String>,
    /// The line of the mapping, if it is about one.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

/// A text that the `slug` step shortened.
#[derive(Debug)]
pub struct Slug {
    pub line: usize,
    pub slug: String,
    pub original: String,
}

/// What a page gives besides its records.
#[derive(Debug, Default)]
pub struct Findings {
    pub links: Vec<Link>,
    /// The places in `source.follow` that gave them.
    pub follows: std::collections::BTreeSet<usize>,
    /// The first few problems.
    pub problems: Vec<Problem>,
    pub problem_count: usize,
    pub slugs: Vec<Slug>,
    /// Axioms in the page's own data, which the mapping does not allow.
    pub axioms_left_out: usize,
}

impl Findings {
    /// A file of a million bad rows should not make a report of a million lines.
    const PROBLEMS_KEPT: usize = 100;

    /// Takes back the problems of a record that turns out not to count.
    pub(super) fn forget_problems_after(&mut self, count: usize) {
        self.problem_count = count;
        self.problems.truncate(count);
    }

    pub fn report(&mut self, page: &str, place: Option<(String, usize)>, message: String) {
        self.problem_count += 1;
        if self.problems.len() < Self::PROBLEMS_KEPT {
            let (field, line) = place.unzip();
            self.problems.push(Problem { page: page.to_owned(), field, line, message });
        }
    }
}
