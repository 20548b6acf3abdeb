//! A learned mapping, with what a real extraction by it gives on the example pages.

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::examples::{Examples, Values};
use super::induce::Term;
use crate::base::error::{Error, Result};
use crate::base::hint;
use crate::extract::mapping::{Mapping, Typing};
use crate::extract::source::Page;
use crate::extract::wrapper::sheet::{Sheet, key};
use crate::extract::wrapper::{self, Text};

/// What was learned from examples.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The text of the mapping.
    pub mapping: String,
    /// The examples that the mapping does not agree with.
    pub unexplained: Vec<Unexplained>,
    /// What it reads in other records that is unlike the examples: the first of each kind, for each term.
    pub doubts: Vec<Unexplained>,
    /// How many records it reads from the example pages.
    pub records: usize,
    /// Every value that it reads from them, in the order of pages and records.
    pub matches: Vec<Match>,
}

/// A value that a learned mapping reads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The page's position among the examples, from 0.
    pub page: usize,
    /// The record's position on the page, from 0.
    pub record: usize,
    /// The term, as the examples write it.
    pub term: String,
    /// The value, in the canonical form of its type.
    pub value: String,
    /// A CSS path to its element, with ` @name` for an attribute. Other text says where else it stands.
    pub element: String,
}

/// A value on which the examples and the mapping differ, or may do.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unexplained {
    /// The page, as the examples write it.
    pub page: String,
    /// The term, or `the record`.
    pub term: String,
    /// The value.
    pub value: String,
    /// How they differ.
    pub reason: &'static str,
}

impl Unexplained {
    /// Whether the mapping reads a value that it should not, rather than missing one.
    pub(super) fn is_read(&self) -> bool {
        self.reason.starts_with("is read")
    }
}

impl fmt::Display for Unexplained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {} {} {}", self.page, self.term, hint::quote(&self.value), self.reason)
    }
}

impl Learned {
    /// Compiles the text, and runs it on the pages as any mapping is run.
    pub(super) fn check(
        examples: &Examples,
        text: String,
        output: &Path,
        pages: &[&Page],
        terms: &[Term],
        sheets: &[Sheet],
    ) -> Result<Self> {
        let mapping = Mapping::parse(&text, output)?;
        let mut learned = Self {
            mapping: text,
            unexplained: Vec::new(),
            doubts: Vec::new(),
            records: 0,
            matches: Vec::new(),
        };
        for (number, ((example, page), sheet)) in examples.pages.iter().zip(pages).zip(sheets).enumerate() {
            let records = learned.read(&mapping, page, number)?;
            let mut note = |term: &Term, value: &str, reason| {
                let (page, term, value) = (example.location.clone(), term.name.to_owned(), value.to_owned());
                learned.unexplained.push(Unexplained { page, term, value, reason });
            };
            let has = |values: &[String], value: &str| values.iter().any(|known| key(known) == key(value));
            let given = |record: &Values, term: &Term| record.get(term.name).cloned().unwrap_or_default();
            for wanted in &example.records {
                let wanted =
                    terms.iter().filter_map(|term| Some((term, term.values(sheet, wanted)?))).collect_vec();
                let agreement = |record: &&Values| -> usize {
                    let counts = wanted.iter().map(|(term, values)| {
                        given(record, term).iter().filter(|value| has(values, value)).count()
                    });
                    counts.sum()
                };
                let record = records.iter().rev().max_by_key(agreement).cloned().unwrap_or_default();
                for (term, values) in &wanted {
                    let given = given(&record, term);
                    for value in values.iter().filter(|value| !has(&given, value)) {
                        let is_absent =
                            term.goal.sightings(sheet, sheet.spots(sheet.trial.root), value).is_empty();
                        let reason = match term.goal.ending.typing {
                            _ if !is_absent => "is on the page, but is not read",
                            Typing::Read(_) if !term.goal.is_verbatim() => {
                                "is not on the page, or needs a `locale` or `format` to be read there"
                            }
                            _ => "is not on the page",
                        };
                        note(term, value, reason);
                    }
                    let extra = given
                        .iter()
                        .filter(|value| !has(values, value) && (values.is_empty() || !examples.is_partial));
                    extra.for_each(|value| note(term, value, "is read, but is not among the examples"));
                }
            }
            for term in terms {
                let rejected = term.values(sheet, &example.rejected).unwrap_or_default().into_iter();
                let read =
                    rejected.filter(|value| records.iter().any(|record| has(&given(record, term), value)));
                read.for_each(|value| note(term, &value, "is read, though it was rejected"));
            }
        }
        Ok(learned)
    }

    /// Notes the page's matches, and gives its records as examples would write them.
    fn read(&mut self, mapping: &Mapping, page: &Page, number: usize) -> Result<Vec<Values>> {
        let mut records: Vec<Values> = Vec::new();
        let read = wrapper::read(mapping, page, true, &mut |document, _| {
            for record in document.records {
                let fields =
                    mapping.entities[record.entity].fields.iter().map(|&field| &mapping.fields[field]);
                let mut values = Values::new();
                for (field, texts) in
                    fields.zip(&record.values).filter(|(field, _)| field.predicate.is_some())
                {
                    self.matches.extend(texts.iter().map(|text| Match {
                        page: number,
                        record: records.len(),
                        term: field.name.clone(),
                        value: text.text.clone(),
                        element: text.trace.as_ref().map(|trace| trace.element.clone()).unwrap_or_default(),
                    }));
                    let is_minted = matches!(field.value.typing, Typing::Iri(_));
                    let shown = |text: &Text| {
                        text.trace
                            .as_ref()
                            .filter(|_| is_minted)
                            .map_or(&text.text, |trace| &trace.raw)
                            .clone()
                    };
                    values.insert(field.name.clone(), texts.iter().map(shown).collect());
                }
                records.push(values);
            }
            Ok(())
        });
        read.map_err(|cause| Error::page(&page.address, cause))?;
        self.records += records.len();
        Ok(records)
    }
}
