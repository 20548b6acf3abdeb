//! Loads a sample of a mapping's pages, without following links.

use std::sync::Mutex;

use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::extract::mapping::Mapping;
use crate::extract::source::{Crawl, Outcome, Page, Target, starts};

/// The most pages that are sampled.
const PAGES: usize = 40;

#[derive(Default)]
pub struct Samples {
    /// Sorted by address.
    pub pages: Vec<Page>,
    /// The addresses that gave no page, each with the reason.
    pub failures: Vec<(String, String)>,
    /// How many there were to choose from.
    pub known: usize,
}

/// A mapping that accepts pages of every format, because it picks no value.
pub fn any_page() -> Result<Mapping> {
    Mapping::parse("base: https://example.org/id/\nentities: {page: {a: owl:Thing}}", "mapping.yaml")
}

/// The one page that an input names.
pub fn one(mapping: &Mapping, input: &str) -> Result<Page> {
    let Samples { mut pages, failures, .. } = take(mapping, &[input.to_owned()])?;
    match (pages.pop(), failures.first()) {
        (Some(page), None) if pages.is_empty() => Ok(page),
        (None, Some((_, reason))) => Err(Error::page(input, reason)),
        _ => Err(Error::Usage(format!("{input} is not exactly one page; name a single file or URL"))),
    }
}

/// Takes pages evenly from the inputs, or else from those starts of the mapping that need no request.
pub fn take(mapping: &Mapping, inputs: &[String]) -> Result<Samples> {
    if inputs.is_empty() && (mapping.source.starts.is_empty() || mapping.source.query.is_some()) {
        return Ok(Samples::default());
    }
    let mut starts = starts::expand(mapping, inputs, None)?;
    starts.retain(|start| !inputs.is_empty() || !matches!(start.target, Target::Web { .. }));
    let known = starts.len();
    let chosen = starts.into_iter().enumerate().filter(|(index, _)| index * PAGES % known < PAGES);
    let starts: Vec<_> = chosen.map(|(_, start)| start).collect();
    if starts.is_empty() {
        return Ok(Samples::default());
    }

    // A WARC file holds everything that a crawler fetched, including images and dead links.
    let has_warc = starts.iter().any(|start| matches!(start.target, Target::Warc(_)));
    let samples = Mutex::new(Samples::default());
    let crawl = Crawl::new(mapping, &starts, None, false)?;
    crawl.run(starts, &|visit| {
        let mut samples = samples.locked();
        let reason = match visit.outcome {
            Outcome::Page(page) => {
                samples.pages.push(*page);
                if has_warc && samples.pages.len() >= PAGES {
                    crawl.stop();
                }
                return Ok(());
            }
            Outcome::Skipped(_) | Outcome::Gone if has_warc => return Ok(()),
            Outcome::Gone => "there is no such page".to_owned(),
            Outcome::Skipped(reason) => format!("it is {reason}"),
            Outcome::Failed(reason) | Outcome::Broken(reason) => reason,
        };
        samples.failures.push((visit.address, reason));
        Ok(())
    })?;
    let mut samples = std::mem::take(&mut *samples.locked());
    samples.pages.sort_by(|one, other| one.address.cmp(&other.address));
    samples.failures.sort();
    samples.known = known.max(samples.pages.len());
    Ok(samples)
}
