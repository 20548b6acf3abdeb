//! From examples and their pages to the text of a mapping.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::examples::{ExamplePage, Examples};
use super::fit::Trust;
use super::goal::{Goal, Sample};
use super::learned::Learned;
use super::records::{self, Clues};
use super::{field, flow};
use crate::error::{Error, Result};
use crate::html::{Node, Selector};
use crate::inspect::{path_from, samples};
use crate::mapping::Typing;
use crate::source::Page;
use crate::wrapper::sheet::{Sheet, key};
use crate::wrapper::{Form, Parsed};
use crate::{hint, iri};

/// A term that is to be learned.
pub(super) struct Term<'e> {
    pub name: &'e str,
    pub goal: Goal,
    reading: Map<String, Json>,
}

/// A record on a page, and which of the page's examples it is.
type Located<'a> = (Node<'a>, Option<usize>);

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
        let parsed = pages
            .iter()
            .map(|page| parse(page).map_err(|cause| Error::Failed(format!("{}: {cause}", page.address))));
        let mut parsed: Vec<Parsed> = parsed.try_collect()?;
        parsed.extend(unlabelled.iter().filter_map(|page| parse(page).ok()));
        let sheets = parsed.iter().map(|parsed| Sheet::new(parsed.trial())).collect_vec();

        let terms = self.terms.keys().map(|name| self.term(name, &sheets)).collect_vec();
        let (each, records) = self.records(&terms, &sheets)?;
        let trust = if self.is_partial { Trust::Some } else { Trust::All };
        let values = terms.iter().map(|term| {
            let answer = field::learn(&term.goal, &self.samples(term, &sheets, &records), trust);
            answer.map(|answer| answer.written(&term.reading))
        });
        let values = values.collect_vec();
        if values.iter().all(Option::is_none) {
            return Err(Error::Failed(
                "no example value is on its page; copy each as the page shows it".to_owned(),
            ));
        }
        let text = self.write(each.as_deref(), &values, output);
        Learned::check(self, text, output, pages, &terms, &sheets)
    }

    pub(super) fn term<'e>(&'e self, name: &'e str, sheets: &[Sheet]) -> Term<'e> {
        let field =
            self.outline.fields.iter().find(|field| field.name == name).expect("the outline has every term");
        let (mut goal, mut reading) = (Goal::new(name, &field.value, Vec::new()), self.terms[name].clone());
        let is_address = |sheet: &Sheet, example: &String| {
            let is_linked = |spot: &crate::wrapper::sheet::Spot| {
                spot.value.form == Form::Href && spot.value.text == *example
            };
            example.contains("://") || sheet.spots(sheet.trial.root).iter().any(is_linked)
        };
        let mut examples = self.pages.iter().zip(sheets).flat_map(|(page, sheet)| {
            page.records
                .iter()
                .filter_map(|record| record.get(name))
                .flatten()
                .map(move |example| (sheet, example))
        });
        // Where a resource is wanted and the examples are names, each name gets an IRI.
        if matches!(goal.ending.typing, Typing::Link)
            && !examples.any(|(sheet, example)| is_address(sheet, example))
        {
            reading.insert("iri".to_owned(), format!("{}/{{}}", iri::local_name(name)).into());
        }
        if reading.contains_key("iri") {
            goal.ending.typing = Typing::Natural;
        }
        Term { name, goal, reading }
    }

    /// The selector of a list's records, and the records of each page.
    fn records<'a>(
        &self,
        terms: &[Term],
        sheets: &[Sheet<'a>],
    ) -> Result<(Option<String>, Vec<Vec<Located<'a>>>)> {
        if !self.is_list {
            return Ok((None, sheets.iter().map(|sheet| vec![(sheet.trial.root, Some(0))]).collect()));
        }
        let (mut clues, mut unwanted) = (Vec::new(), Vec::new());
        for (page, sheet) in self.pages.iter().zip(sheets) {
            for record in &page.records {
                let values = terms.iter().flat_map(|term| {
                    term.values(sheet, record).into_iter().flatten().map(|value| (&term.goal, value))
                });
                let values = values.collect_vec();
                clues.push(Clues::new(sheet, values.iter().map(|(goal, value)| (*goal, &**value))));
            }
            let rejected = terms.iter().filter_map(|term| term.values(sheet, &page.rejected)).flatten();
            let rejected = rejected.map(|value| key(&value)).collect_vec();
            let spots = sheet.spots(sheet.trial.root).iter().filter(|spot| rejected.contains(&spot.key));
            unwanted.extend(spots.filter_map(|spot| spot.node()));
        }
        let each = records::learn(&clues, &unwanted).and_then(|css| Selector::parse(&css).ok()).ok_or_else(
            || {
                Error::Failed(
                    "no kind of element holds one example record each; copy each value as the page shows it"
                        .to_owned(),
                )
            },
        )?;
        let located = sheets.iter().map(|sheet| {
            let nodes = each.select(sheet.trial.root);
            let own = clues.iter().filter(|clues| std::ptr::eq(clues.sheet, sheet));
            let own = own.map(|clues| clues.among(&nodes).map(|(node, _)| node)).collect_vec();
            nodes.iter().map(|&node| (node, own.iter().position(|&own| own == Some(node)))).collect()
        });
        Ok((Some(each.source().to_owned()), located.collect()))
    }

    fn samples<'s, 'a>(
        &self,
        term: &Term,
        sheets: &'s [Sheet<'a>],
        records: &[Vec<Located<'a>>],
    ) -> Vec<Sample<'s, 'a>> {
        let mut samples = Vec::new();
        for (number, (sheet, records)) in sheets.iter().zip(records).enumerate() {
            let page: Option<&ExamplePage> = self.pages.get(number);
            let rejected = page.and_then(|page| term.values(sheet, &page.rejected)).unwrap_or_default();
            samples.extend(records.iter().map(|&(record, example)| {
                Sample {
                    sheet,
                    record,
                    wanted: page
                        .zip(example)
                        .and_then(|(page, example)| term.values(sheet, page.records.get(example)?)),
                    rejected: rejected.iter().map(|value| key(value)).collect(),
                }
            }));
        }
        samples
    }

    /// An address stays as it is, and a path starts at the examples' folder.
    pub(super) fn locate(&self, location: &str, show: impl Fn(&Path) -> String) -> String {
        if location.contains("://") { location.to_owned() } else { show(&self.folder.join(location)) }
    }

    fn write(&self, each: Option<&str>, values: &[Option<Json>], output: &Path) -> String {
        let folder = crate::project::absolute(output).with_file_name("");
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
