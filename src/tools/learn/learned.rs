//! The result of learning: a mapping, and how its output on the example pages compares with the examples.

use std::fmt;

use itertools::{Itertools, izip};
use serde::Serialize;

use super::examples::{Examples, Values};
use super::induce::Term;
use super::reason::Reason;
use super::spec::FieldSpec;
use crate::base::error::{Error, Result};
use crate::base::hint;
use crate::extract::mapping::{Mapping, Typing};
use crate::extract::source::Page;
use crate::extract::wrapper;
use crate::extract::wrapper::indexed::{IndexedPage, key};

/// What was learned from examples.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The text of the mapping.
    pub mapping: String,
    /// The examples that the mapping does not agree with.
    pub unexplained: Vec<Unexplained>,
    /// Warnings about unusual values in unlabelled records: the first of each kind for each term.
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
    /// A CSS path to its element, with ` @name` for an attribute, or else a description of the place.
    pub element: String,
}

/// A value on which the examples and the mapping disagree, or that may be wrong.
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
    #[serde(skip)]
    cause: Reason,
}

impl Unexplained {
    pub(super) fn new(page: &str, term: &str, value: &str, cause: Reason) -> Self {
        let [page, term, value] = [page, term, value].map(str::to_owned);
        Self { page, term, value, reason: cause.text(), cause }
    }

    /// Whether the mapping reads a value that it should not, rather than missing one.
    pub(super) fn is_false_positive(&self) -> bool {
        matches!(self.cause, Reason::NotAnExample | Reason::RejectedValue)
    }
}

impl fmt::Display for Unexplained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {} {} {}", self.page, self.term, hint::quote(&self.value), self.reason)
    }
}

impl Examples {
    /// Runs a mapping on the example pages. The caller fills in `mapping` and `doubts`.
    pub(super) fn evaluate(
        &self,
        mapping: &Mapping,
        pages: &[&Page],
        indexes: &[IndexedPage],
    ) -> Result<Learned> {
        let (mut unexplained, mut matches, mut count) = (Vec::new(), Vec::new(), 0);
        let terms = self.typed_terms(indexes);
        let has = |values: &[String], value: &str| values.iter().any(|known| key(known) == key(value));
        for (number, (example, page, indexed)) in izip!(&self.pages, pages, indexes).enumerate() {
            let records = read(mapping, page, number, &mut matches)?;
            count += records.len();
            let mut report = |term: &Term, value: &str, reason| {
                unexplained.push(Unexplained::new(&example.location, term.name, value, reason));
            };
            for wanted in &example.records {
                let wanted = terms.iter().filter_map(|term| Some((term, term.values(indexed, wanted)?)));
                let wanted = wanted.collect_vec();
                let agreement = |record: &&Values| {
                    let shared = wanted.iter().flat_map(|(term, values)| {
                        term.raw_values(record).iter().filter(|value| has(values, value))
                    });
                    shared.count()
                };
                let record = records.iter().rev().max_by_key(agreement).cloned().unwrap_or_default();
                for (term, values) in &wanted {
                    let read = term.raw_values(&record);
                    for value in values.iter().filter(|value| !has(read, value)) {
                        report(term, value, why_missed(&term.spec, indexed, value));
                    }
                    if values.is_empty() || !self.is_partial {
                        let extra = read.iter().filter(|value| !has(values, value));
                        extra.for_each(|value| report(term, value, Reason::NotAnExample));
                    }
                }
            }
            for term in &terms {
                for value in term.values(indexed, &example.rejected).unwrap_or_default() {
                    if records.iter().any(|record| has(term.raw_values(record), &value)) {
                        report(term, &value, Reason::RejectedValue);
                    }
                }
            }
        }
        Ok(Learned { mapping: String::new(), unexplained, doubts: Vec::new(), records: count, matches })
    }
}

fn why_missed(spec: &FieldSpec, indexed: &IndexedPage, value: &str) -> Reason {
    match spec.transform.typing {
        _ if !spec.hits(indexed, indexed.evaluator.root, value).is_empty() => Reason::NotRead,
        Typing::Read(_) if !spec.is_verbatim() => Reason::NotOnPageAsType,
        _ => Reason::NotOnPage,
    }
}

/// Returns the page's records as an examples file would write them, and adds their values to `matches`.
fn read(mapping: &Mapping, page: &Page, number: usize, matches: &mut Vec<Match>) -> Result<Vec<Values>> {
    let mut records: Vec<Values> = Vec::new();
    let read = wrapper::read(mapping, page, true, &mut |document, _| {
        for record in document.records {
            let fields = mapping.entities[record.entity].fields.iter().map(|&field| &mapping.fields[field]);
            let mut values = Values::new();
            for (field, texts) in fields.zip(&record.values).filter(|(field, _)| field.predicate.is_some()) {
                matches.extend(texts.iter().map(|text| Match {
                    page: number,
                    record: records.len(),
                    term: field.name.clone(),
                    value: text.text.clone(),
                    element: text.trace.as_ref().map(|trace| trace.element.clone()).unwrap_or_default(),
                }));
                let shown = texts.iter().map(|text| match (&text.trace, &field.value.typing) {
                    (Some(trace), Typing::Iri(_)) => trace.raw.clone(),
                    _ => text.text.clone(),
                });
                values.insert(field.name.clone(), shown.collect());
            }
            records.push(values);
        }
        Ok(())
    });
    read.map_err(|cause| Error::page(&page.address, cause))?;
    Ok(records)
}
