//! Loads the page for one request: from disk, from the archive, or from the web.

use std::io;

use jiff::Timestamp;

use super::scope::Scope;
use super::web::Web;
use super::{Archive, Fetch, Location, Miss, Outcome, Page, Skip, Target};
use crate::base::error::Result;
use crate::extract::mapping::Mapping;

/// Called for each address that a page's scripts are not allowed to fetch.
pub type OnSkip<'s> = &'s dyn Fn(&str, Skip);

pub struct Loader<'a> {
    pub mapping: &'a Mapping,
    pub archive: Option<&'a Archive>,
    /// `None` when offline.
    pub web: Option<Web<'a>>,
}

impl Loader<'_> {
    pub fn is_online(&self) -> bool {
        self.web.is_some()
    }

    /// The outcome, and whether it was resumed from an interrupted run. Only an archive error is an `Err`.
    pub fn get(
        &self,
        address: &str,
        target: Target,
        scope: &Scope<'_>,
        skip: OnSkip<'_>,
    ) -> Result<(Outcome, bool)> {
        let outcome = match target {
            Target::Read(outcome) => outcome,
            Target::File(path) | Target::Warc(path) => {
                or_failed(Page::from_file(self.mapping, address, &path))
            }
            Target::Archived(fetch) => {
                self.archived(address, &fetch).unwrap_or(Outcome::Skipped(Skip::NotArchived))
            }
            Target::Web { .. } if let Some(miss) = self.archive.and_then(|archive| archive.miss(address)) => {
                match miss {
                    Miss::Failed(reason) => Outcome::Failed(reason),
                    Miss::Skipped(reason) => Outcome::Skipped(reason),
                }
            }
            Target::Web { link, from_public } => match (self.replayed(address), &self.web) {
                (Some(outcome), _) => return Ok((outcome, self.is_online())),
                (None, Some(web)) => web.fetch(self, &link, from_public, scope, skip)?,
                (None, None) => Outcome::Skipped(Skip::NotArchived),
            },
        };
        Ok((outcome, false))
    }

    /// The archived response, if it may be used instead of a request.
    fn replayed(&self, address: &str) -> Option<Outcome> {
        let archive = self.archive.filter(|archive| !self.is_online() || archive.can_resume(address))?;
        let Some(last) = archive.last(address)? else { return Some(Outcome::Gone) };
        let is_same_variant = self.web.as_ref().is_none_or(|web| web.variant == last.variant);
        is_same_variant.then(|| self.archived(address, last))?
    }

    fn archived(&self, address: &str, fetch: &Fetch) -> Option<Outcome> {
        Some(self.page(address, fetch, self.archive?.body(&fetch.hash)?))
    }

    pub fn page(&self, address: &str, fetch: &Fetch, body: Vec<u8>) -> Outcome {
        or_failed(Page::from_body(self.mapping, address, fetch, Location::Web(fetch.clone()), body))
    }
}

pub fn or_failed(outcome: io::Result<Outcome>) -> Outcome {
    outcome.unwrap_or_else(|cause| Outcome::Failed(cause.to_string()))
}

/// The time in milliseconds: exact enough to tell two runs apart, and short enough for an IRI.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
