//! Gets the page for one request: from the disk, from the archive, or from the web into the archive.

use std::io;

use jiff::Timestamp;

use super::scope::Scope;
use super::web::Web;
use super::{Archive, Fetch, Location, Miss, Outcome, Page, Request, Skip, Target};
use crate::base::error::Result;
use crate::extract::mapping::Mapping;

/// Is told of each address that a page's scripts may not have.
pub type Skipping<'s> = &'s dyn Fn(&str, Skip);

pub struct Supply<'a> {
    mapping: &'a Mapping,
    pub archive: Option<&'a Archive>,
    web: Option<Web<'a>>,
}

impl<'a> Supply<'a> {
    pub fn offline(mapping: &'a Mapping, archive: Option<&'a Archive>) -> Self {
        Self { mapping, archive, web: None }
    }

    pub fn online(mapping: &'a Mapping, starts: &[Request], archive: Option<&'a Archive>) -> Result<Self> {
        Ok(Self { mapping, archive, web: Some(Web::new(&mapping.source, starts)?) })
    }

    pub fn is_online(&self) -> bool {
        self.web.is_some()
    }

    /// The outcome, and whether it comes from a stopped run. An error is the archive's, and stops this run.
    pub fn get(
        &self,
        address: &str,
        target: Target,
        scope: &Scope<'_>,
        skip: Skipping<'_>,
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

    /// What the address last gave, if that may stand in for a request.
    fn replayed(&self, address: &str) -> Option<Outcome> {
        let archive = self.archive.filter(|archive| !self.is_online() || archive.can_resume(address))?;
        let Some(last) = archive.last(address)? else { return Some(Outcome::Gone) };
        self.web
            .as_ref()
            .is_none_or(|web| web.variant == last.variant)
            .then(|| self.archived(address, last))?
    }

    fn archived(&self, address: &str, fetch: &Fetch) -> Option<Outcome> {
        Some(self.page(address, fetch, self.archive?.body(&fetch.hash)?))
    }

    pub fn page(&self, address: &str, fetch: &Fetch, body: Vec<u8>) -> Outcome {
        or_failed(Page::from_body(self.mapping, address, fetch, Location::Web(fetch.clone()), body))
    }
}

fn or_failed(outcome: io::Result<Outcome>) -> Outcome {
    outcome.unwrap_or_else(|cause| Outcome::Failed(cause.to_string()))
}

/// To the millisecond: exact enough that two runs never share a time, and short enough for an IRI.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
