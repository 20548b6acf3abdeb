//! Learns the records and then each field from the examples, and writes the text of the mapping.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::examples::{Examples, Values};
use super::learned::{Learned, Unexplained};
use super::listing::Listing;
use super::ranking::Labelling;
use super::spec::FieldSpec;
use super::validate::{Validator, Warning};
use super::{field, flow};
use crate::base::error::{Error, Result};
use crate::base::{hint, iri, project};
use crate::extract::mapping::{Mapping, Typing};
use crate::extract::source::Page;
use crate::extract::wrapper::indexed::{IndexedPage, PageValue};
use crate::extract::wrapper::{Form, ParsedPage};
use crate::tools::inspect::{path_from, samples};

/// A term that is to be learned.
pub(super) struct Term<'e> {
    pub name: &'e str,
    pub spec: FieldSpec,
    reading: Map<String, Json>,
}

impl Examples {
    /// Reads the pages, and learns a mapping that will be saved at `output`.
    pub fn learn(&self, output: impl AsRef<Path>) -> Result<Learned> {
        let pages = self.read_pages(&self.outline)?;
        let unlabelled = self.unlabelled.iter().map(|location| self.input(location)).collect_vec();
        let mut others = samples::take(&self.outline, &unlabelled)?.pages;
        others.retain(|other| pages.iter().all(|page| page.address != other.address));
        self.learn_on(&pages.iter().collect_vec(), &others, output.as_ref())
    }

    /// Like [`Self::learn`], for pages that are already loaded: one for each example page, in order.
    pub(crate) fn learn_on(&self, pages: &[&Page], unlabelled: &[Page], output: &Path) -> Result<Learned> {
        let mut parsed: Vec<ParsedPage> = pages.iter().map(|page| self.parse_page(page)).try_collect()?;
        let mut names = self.pages.iter().map(|page| &page.location).collect_vec();
        for (other, page) in unlabelled.iter().filter_map(|page| Some((self.parse_page(page).ok()?, page))) {
            parsed.push(other);
            names.push(&page.address);
        }
        let indexes = parsed.iter().map(|parsed| IndexedPage::new(parsed.evaluator())).collect_vec();

        let terms = self.typed_terms(&indexes);
        terms.iter().try_for_each(|term| self.refuse_unreadable(term, &indexes))?;
        let listing = Listing::learn(self, &terms, &indexes)?;
        let labelling = if self.is_partial { Labelling::Partial } else { Labelling::Complete };
        let mut warnings = listing.warnings().into_iter().map(|found| ("the record", found)).collect_vec();
        let values = terms.iter().map(|term| {
            let samples = listing.samples(term);
            let mut rule_set = field::learn(&term.spec, &samples, labelling)?;
            let own = Validator::new(&term.spec, &samples, labelling).refine(&mut rule_set);
            warnings.extend(own.into_iter().map(|found| (term.name, found)));
            Some(rule_set.written(&term.reading))
        });
        let values = values.collect_vec();
        if values.iter().all(Option::is_none) {
            let message = "no example value is on its page; copy each value as the page shows it";
            return Err(Error::NotLearned(message.to_owned()));
        }
        let text = self.write(listing.each.as_deref(), &values, output);
        let warnings = warnings.into_iter().filter_map(|(term, Warning { indexed, value, reason })| {
            Some(Unexplained::new(names[indexes.element_offset(indexed)?], term, &value, reason))
        });
        let learned = self.evaluate(&Mapping::parse(&text, output)?, pages, &indexes)?;
        Ok(Learned { mapping: text, doubts: warnings.collect(), ..learned })
    }

    pub(super) fn read_pages(&self, mapping: &Mapping) -> Result<Vec<Page>> {
        self.pages.iter().map(|page| samples::one(mapping, &self.input(&page.location))).collect()
    }

    pub(super) fn parse_page<'p>(&'p self, page: &'p Page) -> Result<ParsedPage<'p>> {
        ParsedPage::new(&self.outline, page).map_err(|cause| Error::page(&page.address, cause))
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Values> {
        self.pages.iter().flat_map(|page| &page.records)
    }

    pub(super) fn typed_terms(&self, indexes: &[IndexedPage]) -> Vec<Term<'_>> {
        self.terms.keys().map(|name| self.term(name, indexes)).collect()
    }

    fn term<'e>(&'e self, name: &'e str, indexes: &[IndexedPage]) -> Term<'e> {
        let field = self.outline.fields.iter().find(|field| field.name == name);
        let mut spec = FieldSpec::new(name, &field.expect("the outline has every term").value, Vec::new());
        let mut reading = self.terms[name].clone();
        let is_address = |(indexed, example): (&IndexedPage, &String)| {
            let is_linked = |page_value: &PageValue| {
                page_value.value.form == Form::Href && page_value.value.text == *example
            };
            example.contains("://") || indexed.page_values(indexed.evaluator.root).iter().any(is_linked)
        };
        // If the property links to resources and the examples are names, an IRI is minted from each name.
        if matches!(spec.transform.typing, Typing::Link) && !self.examples_of(name, indexes).any(is_address) {
            reading.insert("iri".to_owned(), format!("{}/{{}}", iri::local_name(name)).into());
        }
        if reading.contains_key("iri") {
            spec.transform.typing = Typing::Natural;
        }
        Term { name, spec, reading }
    }

    fn refuse_unreadable(&self, term: &Term, indexes: &[IndexedPage]) -> Result<()> {
        for (indexed, example) in self.examples_of(term.name, indexes) {
            if let Some(cause) = term.spec.refusal(indexed, example) {
                let example = hint::quote(example);
                return Err(Error::Usage(format!("the example {example} of `{}` {cause}", term.name)));
            }
        }
        Ok(())
    }

    /// Each example of a term, with its page.
    fn examples_of<'s, 'a>(
        &self,
        name: &str,
        indexes: &'s [IndexedPage<'a>],
    ) -> impl Iterator<Item = (&'s IndexedPage<'a>, &String)> {
        self.pages.iter().zip(indexes).flat_map(move |(page, indexed)| {
            let examples = page.records.iter().filter_map(move |record| record.get(name));
            examples.flatten().map(move |example| (indexed, example))
        })
    }

    /// Resolves a path against the examples' folder. A URL is left unchanged.
    fn locate(&self, location: &str, show: impl Fn(&Path) -> String) -> String {
        if location.contains("://") { location.to_owned() } else { show(&self.folder.join(location)) }
    }

    fn input(&self, location: &str) -> String {
        self.locate(location, |path| path.to_string_lossy().into_owned())
    }

    fn write(&self, each: Option<&str>, values: &[Option<Json>], output: &Path) -> String {
        let folder = project::absolute(output).with_file_name("");
        let moved = |location: &str| Json::from(self.locate(location, |path| path_from(&folder, path)));
        let count = self.records().count();
        let mut lines =
            vec![format!("# Learned from {count} example record{}.", if count == 1 { "" } else { "s" })];
        for (key, value) in &self.settings {
            let files = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let files = files.iter().filter_map(Json::as_str).map(moved);
            let value = if key == "ontology" {
                files.exactly_one().unwrap_or_else(Json::from_iter)
            } else {
                value.clone()
            };
            lines.push(format!("{key}: {}", flow::write(&value)));
        }
        lines.extend(["source:".to_owned(), "  start:".to_owned()]);
        let starts = self.pages.iter().map(|page| &page.location).chain(&self.unlabelled).unique();
        lines.extend(starts.map(|start| format!("    - {}", flow::write(&moved(start)))));
        let class = self.entity.get("a").and_then(Json::as_str).map(iri::local_name).unwrap_or("record");
        lines.extend(["entities:".to_owned(), format!("  {}:", flow::scalar(&class.to_lowercase()))]);
        lines.extend(each.map(|each| format!("    each: {}", flow::scalar(each))));
        lines.extend(self.entity.iter().map(|(key, value)| format!("    {key}: {}", flow::write(value))));
        lines.push("    properties:".to_owned());
        for (name, value) in self.terms.keys().zip(values) {
            let example = self.records().find_map(|record| Some(hint::quote(record.get(name)?.first()?)));
            let name = flow::scalar(name);
            lines.push(match (value, example) {
                (Some(value), example) => {
                    format!("      {name}: {}  # {}", flow::write(value), example.unwrap_or_default())
                }
                (None, Some(example)) => format!("      # {name}: nothing on the pages gives {example}"),
                (None, None) => format!("      # {name}: no example has a value"),
            });
        }
        lines.join("\n") + "\n"
    }
}

impl Term<'_> {
    pub fn raw_values<'v>(&self, record: &'v Values) -> &'v [String] {
        record.get(self.name).map_or(&[], Vec::as_slice)
    }

    /// The term's values in canonical form, or `None` if the record does not mention the term.
    pub fn values(&self, indexed: &IndexedPage, values: &Values) -> Option<Vec<String>> {
        Some(values.get(self.name)?.iter().map(|example| self.spec.canonical(indexed, example)).collect())
    }
}
