//! Ranks a library's mappings for a new page, and estimates how reliable each is on it.

use std::cmp::Ordering;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use oxigraph::model::NamedNodeRef;
use serde::Serialize;

use super::figures::Figure;
use super::library::{Entry, KnownPage, Library};
use super::template::Template;
use crate::base::error::{Error, Result};
use crate::base::hint::printable;
use crate::extract::mapping::Mapping;
use crate::extract::reading::read_facts;
use crate::extract::source::{self, Location, Page, PageCopy};
use crate::rdf::export::{Format, Writer};
use crate::tools::assessment::MIN_TEMPLATE_SIMILARITY;
use crate::tools::inspect::{reach, samples};

/// How many of the mappings that do not fit are printed. JSON has the rest.
const SHOWN_MISMATCHES: usize = 3;

/// A page to find a mapping for.
pub struct NewPage {
    copy: PageCopy,
    origin: Origin,
    template: Template,
}

enum Origin {
    File(PathBuf),
    Fetched,
    Pasted,
}

/// A library's mappings, ranked for one page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The page's address.
    pub page: String,
    /// The name of the first candidate, if that fits.
    pub best: Option<String>,
    /// The least similarity at which a mapping fits.
    pub threshold: f64,
    /// Those that fit come first, and then the more similar.
    pub candidates: Vec<Candidate>,
    /// Why some mappings were not tried.
    pub notes: Vec<String>,
}

/// How one mapping suits a page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Its name.
    pub mapping: String,
    /// Its file.
    pub path: String,
    /// Whether the page is similar enough, and the mapping finds records on it.
    pub fits: bool,
    /// From 0 to 1: the Jaccard similarity of the page's template to that of `nearest`.
    pub similarity: f64,
    /// The most similar of its known pages.
    pub nearest: String,
    /// Of the fields that it finds on `nearest`, the share that it finds on this page.
    pub coverage: f64,
    /// Its lowest recorded figure, preferably on data that it was not learned from.
    pub measured: Option<Figure>,
    /// The coverage, times the measured figure if there is one. None unless it fits.
    pub reliability: Option<f64>,
    /// How to fix it, if the page's address is why the mapping finds nothing.
    pub help: Option<String>,
    #[serde(skip)]
    entry: usize,
}

impl NewPage {
    /// Reads a file, or fetches a URL with no mapping's headers.
    pub fn read(input: &str) -> Result<Self> {
        let page = samples::one(&samples::any_page()?, input)?;
        match &page.location {
            Location::File(file) => Self::of(&page, Origin::File(file.clone())),
            _ => Self::of(&page, Origin::Fetched),
        }
    }

    /// A page from its text. Its links resolve against `address`.
    pub fn pasted(address: &url::Url, text: String) -> Result<Self> {
        let page = PageCopy::new(address.as_str(), Some("text/plain; charset=utf-8"), text.into_bytes())?
            .open(&samples::any_page()?)?;
        let page = page.ok_or_else(|| Error::Usage("the page is not HTML, XML, JSON or CSV".to_owned()))?;
        Self::of(&page, Origin::Pasted)
    }

    fn of(page: &Page, origin: Origin) -> Result<Self> {
        let copy = PageCopy::of(page).map_err(|cause| Error::page(&page.address, cause))?;
        Ok(Self { copy, origin, template: Template::of(page) })
    }

    /// The page as `extract` would give it to this mapping.
    fn open(&self, entry: &Entry) -> Result<Option<Page>> {
        let mut copy = self.copy.clone();
        if let Origin::File(file) = &self.origin
            && !entry.is_bundled
        {
            copy.address = source::address_of(&entry.mapping, file);
            copy.fetch.landed.clone_from(&copy.address);
        }
        copy.open(&entry.mapping)
    }
}

impl Library {
    /// Ranks the mappings by the similarity of this page's template to those of their known pages.
    pub fn suggest(&self, page: &NewPage) -> Suggestion {
        let candidates =
            self.entries.iter().enumerate().filter_map(|(number, entry)| candidate(number, entry, page));
        let rank = |candidate: &Candidate| (candidate.fits, candidate.similarity, candidate.reliability);
        let candidates = candidates
            .sorted_by(|one, other| rank(other).partial_cmp(&rank(one)).unwrap_or(Ordering::Equal))
            .collect_vec();
        Suggestion {
            page: page.copy.address.clone(),
            best: candidates.first().filter(|first| first.fits).map(|first| first.mapping.clone()),
            threshold: MIN_TEMPLATE_SIMILARITY,
            candidates,
            notes: self.notes().to_vec(),
        }
    }

    /// As [`Self::suggest`], and writes the facts that the best mapping reads, if it fits. Follows no link.
    pub fn extract(&self, page: &NewPage, format: Format, out: impl Write) -> Result<Suggestion> {
        let suggestion = self.suggest(page);
        if let Some(entry) = suggestion.fitting().map(|best| &self.entries[best.entry])
            && let Some(page) = page.open(entry)?
        {
            write(&entry.mapping, &page, format, out)?;
        }
        Ok(suggestion)
    }
}

impl Suggestion {
    /// The best candidate, unless nothing fits.
    pub fn fitting(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|first| first.fits)
    }
}

fn write(mapping: &Mapping, page: &Page, format: Format, out: impl Write) -> Result<()> {
    let (name, mut writer) = (mapping.graph(&page.address), Writer::new(format, &mapping.prefixes, out));
    let graph = NamedNodeRef::new_unchecked(&name);
    let (facts, _) = read_facts(mapping, page)?;
    let written = facts.iter().unique().try_for_each(|fact| writer.write(fact.as_ref().in_graph(graph)));
    written.and_then(|()| writer.finish()).map_err(Error::Output)
}

fn candidate(number: usize, entry: &Entry, page: &NewPage) -> Option<Candidate> {
    let compared = entry.known.iter().map(|known| (known.template.similarity(&page.template), known));
    let (similarity, nearest) = compared.max_by(|one, other| one.0.total_cmp(&other.0))?;
    let opened = (similarity >= MIN_TEMPLATE_SIMILARITY).then(|| page.open(entry).ok()?).flatten();
    let found = opened.as_ref().and_then(|page| KnownPage::fields(&entry.mapping, page));
    let coverage = found.map_or(0.0, |found| match nearest.fields.len() {
        0 => 1.0,
        count => nearest.fields.iter().filter(|field| found.contains(field)).count() as f64 / count as f64,
    });
    let (fits, measured) = (coverage > 0.0, Figure::most_conservative(&entry.figures));
    Some(Candidate {
        mapping: entry.mapping.name.clone(),
        path: entry.path.clone(),
        fits,
        similarity,
        nearest: nearest.address.clone(),
        coverage,
        reliability: fits.then(|| coverage * measured.map_or(1.0, |figure| figure.value)),
        measured: measured.cloned(),
        help: opened.filter(|_| !fits).and_then(|opened| address_help(entry, nearest, &opened, page)),
        entry: number,
    })
}

/// Names the `pages` pattern that matches the similar known page, but not the new page.
fn address_help(entry: &Entry, known: &KnownPage, opened: &Page, page: &NewPage) -> Option<String> {
    let mut entities = entry.mapping.entities.iter();
    let entity = entities.find(|entity| {
        entity.applies_to(&known.address)
            && !entity.applies_to(&opened.address)
            && !entity.applies_to(opened.base.as_str())
    })?;
    let fix = match page.origin {
        Origin::Pasted => "name the page's own address with `url`",
        Origin::File(_) if !entry.is_bundled => reach::ADDRESS_HELP,
        Origin::File(_) => "give the page's URL instead",
        Origin::Fetched => "widen `pages` if this page should count",
    };
    Some(format!("`pages: {}` does not match {}; {fix}", entity.pages.as_ref()?, opened.address))
}

impl fmt::Display for Suggestion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.best.is_none() {
            writeln!(out, "nothing fits {}", self.page)?;
        }
        let fitting = self.candidates.iter().filter(|candidate| candidate.fits).count();
        for candidate in self.candidates.iter().take(fitting + SHOWN_MISMATCHES) {
            let Candidate { path, similarity, coverage, measured, reliability, help, .. } = candidate;
            write!(out, "{}: similarity {similarity:.2}", printable(path.clone()))?;
            let measured = measured.as_ref().map_or_else(|| "never measured".to_owned(), Figure::to_string);
            let basis = format!("{:.0}% of its fields found; {measured}", coverage * 100.0);
            match reliability {
                Some(reliability) => writeln!(out, "; expected reliability {reliability:.2} ({basis})"),
                None if *similarity >= self.threshold => writeln!(out, ", but it finds nothing here"),
                None => writeln!(out, ", below {}", self.threshold),
            }?;
            if let Some(help) = help {
                writeln!(out, "    help: {}", printable(help.clone()))?;
            }
        }
        Ok(())
    }
}
