//! What is known of a page while its documents are read.

use std::cell::RefCell;

use url::Url;

use super::Diagnostics;
use super::survey::Survey;
use crate::base::value::Locale;
use crate::extract::mapping::{Beside, Entity, Mapping, Names};
use crate::extract::source::Page;

/// The state that all the documents of a page share.
pub struct Context<'a> {
    pub mapping: &'a Mapping,
    pub page: &'a Page,
    /// The base URL of links.
    pub base: Url,
    /// The language that the page declares, and whether some of its parts may declare their own.
    pub language: Option<Locale>,
    pub has_languages: bool,
    /// The country of the site's domain.
    pub country: Option<String>,
    /// What all the page's values say of each other, once that is needed.
    pub survey: Option<Survey>,
    pub traces: bool,
    pub diagnostics: Option<&'a RefCell<Diagnostics>>,
    /// Whether decoding may have replaced invalid bytes with U+FFFD.
    pub is_garbled: bool,
    /// In a page of rows, the row's number and its line.
    pub row: Option<(usize, u64)>,
    /// Every `label` of the mapping.
    pub labels: Vec<&'a Names>,
    /// For each entity, whether it applies to the page's address.
    pub applies: Vec<bool>,
}

impl<'a> Context<'a> {
    pub fn new(mapping: &'a Mapping, page: &'a Page, traces: bool) -> Self {
        let addresses = [page.address.as_str(), page.base.as_str()];
        let applies = |entity: &Entity| addresses.iter().any(|address| entity.applies_to(address));
        let labels = mapping.values().filter_map(|value| match &value.pick()?.beside {
            Some(Beside::Label(names)) => Some(names),
            _ => None,
        });
        Self {
            mapping,
            page,
            base: page.base.clone(),
            language: None,
            has_languages: false,
            country: country(&page.base),
            survey: None,
            traces,
            diagnostics: None,
            is_garbled: page.format.is_streamed(),
            row: None,
            labels: labels.collect(),
            applies: mapping.entities.iter().map(applies).collect(),
        }
    }
}

/// Some countries' domains are sold to the whole world.
fn country(address: &Url) -> Option<String> {
    let (_, domain) = address.domain()?.rsplit_once('.')?;
    let is_country =
        domain.len() == 2 && !["ai", "cc", "co", "fm", "io", "me", "to", "tv", "ws"].contains(&domain);
    is_country.then(|| domain.replace("uk", "gb").to_uppercase())
}
