//! From examples and their pages to the text of a mapping.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::examples::Examples;
use super::fit::Trust;
use super::goal::Goal;
use super::learned::{Learned, Unexplained};
use super::listing::Listing;
use super::review::{Doubt, Review};
use super::{field, flow};
use crate::base::error::{Error, Result};
use crate::base::{hint, iri};
use crate::extract::mapping::Typing;
use crate::extract::source::Page;
use crate::extract::wrapper::sheet::Sheet;
use crate::extract::wrapper::{Form, Parsed};
use crate::tools::inspect::{path_from, samples};

/// A term that is to be learned.
pub(super) struct Term<'e> {
    pub name: &'e str,
    pub goal: Goal,
    reading: Map<String, Json>,
}

impl Examples {
    /// Reads the pages, and learns a mapping that is to stand at `output`.
    pub fn learn(&self, output: impl AsRef<Path>) -> Result<Learned> {
        let input = |location: &String| self.locate(location, |path| path.to_string_lossy().into_owned());
        let pages = self.pages.iter().map(|page| samples::one(&self.outline, &input(&page.location)));
        let pages: Vec<Page> = pages.try_collect()?;
        let mut others =
            samples::take(&self.outline, &self.unlabelled.iter().map(input).collect_vec())?.pages;
        others.retain(|other| pages.iter().all(|page| page.address != other.address));
        self.learn_on(&pages.iter().collect_vec(), &others, output.as_ref())
    }

    /// As [`Self::learn`], with pages that are at hand: one for each of the examples' own, in their order.
    pub(crate) fn learn_on(&self, pages: &[&Page], unlabelled: &[Page], output: &Path) -> Result<Learned> {
        let parse = |page| Parsed::new(&self.outline, page);
        let parsed = pages.iter().map(|page| parse(page).map_err(|cause| Error::page(&page.address, cause)));
        let mut parsed: Vec<Parsed> = parsed.try_collect()?;
        let mut names = self.pages.iter().map(|page| &page.location).collect_vec();
        for (other, page) in unlabelled.iter().filter_map(|page| Some((parse(page).ok()?, page))) {
            parsed.push(other);
            names.push(&page.address);
        }
        let sheets = parsed.iter().map(|parsed| Sheet::new(parsed.trial())).collect_vec();

        let terms = self.terms.keys().map(|name| self.term(name, &sheets)).collect_vec();
        terms.iter().try_for_each(|term| self.refuse_unreadable(term, &sheets))?;
        let listing = Listing::learn(self, &terms, &sheets)?;
        let trust = if self.is_partial { Trust::Some } else { Trust::All };
        let mut doubts = listing.doubts().into_iter().map(|doubt| ("the record", doubt)).collect_vec();
        let values = terms.iter().map(|term| {
            let samples = listing.samples(term);
            let mut answer = field::learn(&term.goal, &samples, trust)?;
            let own = Review::new(&term.goal, &samples, trust).settle(&mut answer);
            doubts.extend(own.into_iter().map(|doubt| (term.name, doubt)));
            Some(answer.written(&term.reading))
        });
        let values = values.collect_vec();
        if values.iter().all(Option::is_none) {
            return Err(Error::Failed(
                "no example value is on its page; copy each as the page shows it".to_owned(),
            ));
        }
        let text = self.write(listing.each.as_deref(), &values, output);
        let doubts = doubts.into_iter().filter_map(|(term, Doubt { sheet, value, reason })| {
            let page = names[sheets.element_offset(sheet)?].clone();
            Some(Unexplained { page, term: term.to_owned(), value, reason })
        });
        Ok(Learned {
            doubts: doubts.collect(),
            ..Learned::check(self, text, output, pages, &terms, &sheets)?
        })
    }

    pub(super) fn term<'e>(&'e self, name: &'e str, sheets: &[Sheet]) -> Term<'e> {
        let field =
            self.outline.fields.iter().find(|field| field.name == name).expect("the outline has every term");
        let (mut goal, mut reading) = (Goal::new(name, &field.value, Vec::new()), self.terms[name].clone());
        let is_address = |sheet: &Sheet, example: &String| {
            let is_linked = |spot: &crate::extract::wrapper::sheet::Spot| {
                spot.value.form == Form::Href && spot.value.text == *example
            };
            example.contains("://") || sheet.spots(sheet.trial.root).iter().any(is_linked)
        };
        // Where a resource is wanted and the examples are names, each name gets an IRI.
        if matches!(goal.ending.typing, Typing::Link)
            && !self.examples_of(name, sheets).any(|(sheet, example)| is_address(sheet, example))
        {
            reading.insert("iri".to_owned(), format!("{}/{{}}", iri::local_name(name)).into());
        }
        if reading.contains_key("iri") {
            goal.ending.typing = Typing::Natural;
        }
        Term { name, goal, reading }
    }

    fn refuse_unreadable(&self, term: &Term, sheets: &[Sheet]) -> Result<()> {
        let refusal = self.examples_of(term.name, sheets).find_map(|(sheet, example)| {
            Some(format!(
                "the example {} of `{}` {}",
                hint::quote(example),
                term.name,
                term.goal.refusal(sheet, example)?
            ))
        });
        refusal.map_or(Ok(()), |refusal| Err(Error::Usage(refusal)))
    }

    /// Each example of a term, with its page.
    fn examples_of<'s, 'a>(
        &self,
        name: &str,
        sheets: &'s [Sheet<'a>],
    ) -> impl Iterator<Item = (&'s Sheet<'a>, &String)> {
        self.pages.iter().zip(sheets).flat_map(move |(page, sheet)| {
            let examples = page.records.iter().filter_map(move |record| record.get(name));
            examples.flatten().map(move |example| (sheet, example))
        })
    }

    /// An address stays as it is, and a path starts at the examples' folder.
    pub(super) fn locate(&self, location: &str, show: impl Fn(&Path) -> String) -> String {
        if location.contains("://") { location.to_owned() } else { show(&self.folder.join(location)) }
    }

    fn write(&self, each: Option<&str>, values: &[Option<Json>], output: &Path) -> String {
        let folder = crate::base::project::absolute(output).with_file_name("");
        let moved = |location: &str| Json::from(self.locate(location, |path| path_from(&folder, path)));
        let one_or_all = |mut items: Vec<Json>| if items.len() == 1 { items.remove(0) } else { items.into() };
        let count = self.pages.iter().map(|page| page.records.len()).sum::<usize>();
        let mut lines =
            vec![format!("# Learned from {count} example record{}.", if count == 1 { "" } else { "s" })];
        for (key, value) in &self.settings {
            let files = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .filter_map(Json::as_str);
            let value =
                if key == "ontology" { one_or_all(files.map(moved).collect()) } else { value.clone() };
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
            let records = self.pages.iter().flat_map(|page| &page.records);
            let example =
                records.filter_map(|record| record.get(name)?.first()).next().map(|value| hint::quote(value));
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
    /// The term's values as the mapping should give them, if they are known.
    pub fn values(&self, sheet: &Sheet, values: &super::examples::Values) -> Option<Vec<String>> {
        Some(values.get(self.name)?.iter().map(|example| self.goal.canonical(sheet, example)).collect())
    }
}
