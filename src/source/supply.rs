//! Gets the page for one request: from the disk, from the archive, or from the web into the archive.

use std::io;

use jiff::Timestamp;

use super::http::{Answer, Failure, Fetcher};
use super::render::Renderer;
use super::scope::Scope;
use super::{Archive, Fetch, Link, Location, Miss, Outcome, Page, Request, Skip, Target, bytes, format};
use crate::error::Result;
use crate::iri;
use crate::mapping::{Format, Mapping, Source};

/// Is told of each address that a page's scripts may not have.
type Skipping<'s> = &'s dyn Fn(&str, Skip);

pub struct Supply<'a> {
    mapping: &'a Mapping,
    pub archive: Option<&'a Archive>,
    web: Option<Web<'a>>,
}

struct Web<'a> {
    fetcher: Fetcher,
    renderer: Option<Renderer<'a>>,
    /// An answer to other headers does not stand for an answer to these (RFC 9111, 4.1).
    variant: Option<String>,
}

impl<'a> Supply<'a> {
    pub fn offline(mapping: &'a Mapping, archive: Option<&'a Archive>) -> Self {
        Self { mapping, archive, web: None }
    }

    pub fn online(mapping: &'a Mapping, starts: &[Request], archive: Option<&'a Archive>) -> Result<Self> {
        let fetcher = Fetcher::new(&mapping.source, starts)?;
        let renderer = mapping.source.render.as_ref().map(Renderer::new).transpose()?;
        Ok(Self { mapping, archive, web: Some(Web { fetcher, renderer, variant: variant(&mapping.source) }) })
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
                (None, Some(web)) => self.fetch(web, &link, from_public, scope, skip)?,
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

    fn page(&self, address: &str, fetch: &Fetch, body: Vec<u8>) -> Outcome {
        or_failed(Page::from_body(self.mapping, address, fetch, Location::Web(fetch.clone()), body))
    }

    fn fetch(
        &self,
        web: &Web<'_>,
        link: &Link,
        from_public: bool,
        scope: &Scope<'_>,
        skip: Skipping<'_>,
    ) -> Result<Outcome> {
        let last = self.archive.and_then(|archive| archive.last(&link.address)).flatten();
        // A rendered page can change while the document that starts its scripts does not.
        let cached = last
            .filter(|last| web.renderer.is_none() && last.variant == web.variant)
            .and_then(|last| Some((last, self.archive?.body(&last.hash)?)));
        let record = |answer: Option<&Fetch>, body: Option<&[u8]>| {
            self.archive.map_or(Ok(()), |archive| archive.record(&link.address, answer, body))
        };
        let answer = web.fetcher.page(link, from_public, cached.as_ref().map(|(last, _)| *last), scope);
        match (answer.and_then(|answer| web.rendered(answer, scope, skip)), cached) {
            (Ok(Answer::Body(fetch, body)), cached) => {
                let body = web.fetcher.secrets.conceal(body);
                let hash = bytes::hash(&body);
                let is_new = cached.is_none_or(|(last, _)| last.hash != hash);
                let fetched = last.filter(|last| last.hash == hash).map_or_else(now, |last| last.fetched);
                let fetch = Fetch { hash, fetched, variant: web.variant.clone(), ..fetch };
                record(Some(&fetch), is_new.then_some(&body))?;
                Ok(self.page(&link.address, &fetch, body))
            }
            (Ok(Answer::NotModified), Some((last, body))) => {
                record(Some(last), None).map(|()| self.page(&link.address, last, body))
            }
            (Ok(Answer::NotModified), None) => {
                Ok(Outcome::Failed("the server says 304, but was asked no question".to_owned()))
            }
            (Ok(Answer::Gone), _) => record(None, None).map(|()| Outcome::Gone),
            // A replay must not bring back what the site has since forbidden.
            (Err(Failure::Skipped(Skip::Robots)), _) if last.is_some() => {
                record(None, None).map(|()| Outcome::Skipped(Skip::Robots))
            }
            (Err(Failure::Skipped(reason)), _) => Ok(Outcome::Skipped(reason)),
            (Err(failure), _) => {
                let reason = web.fetcher.secrets.conceal(failure.to_string().into_bytes());
                Ok(Outcome::Failed(String::from_utf8_lossy(&reason).into_owned()))
            }
        }
    }
}

impl Web<'_> {
    fn rendered(&self, answer: Answer, scope: &Scope<'_>, skip: Skipping<'_>) -> Result<Answer, Failure> {
        let is_html = |fetch: &Fetch| {
            fetch
                .content_type
                .as_deref()
                .and_then(format::of_content_type)
                .is_none_or(|format| format == Format::Html)
        };
        match (answer, &self.renderer) {
            (Answer::Body(fetch, body), Some(renderer)) if is_html(&fetch) => {
                let html =
                    renderer.render(&fetch, &body, &self.fetcher, scope, skip).map_err(Failure::Lasting)?;
                let content_type = Some("text/html; charset=utf-8".to_owned());
                Ok(Answer::Body(Fetch { content_type, ..fetch }, html.into_bytes()))
            }
            (answer, _) => Ok(answer),
        }
    }
}

/// Headers count as they are written, so no value from the environment is hashed into the store.
fn variant(source: &Source) -> Option<String> {
    let headers = source.headers.iter().map(|header| (&header.host, &header.name, &header.value));
    let settings = serde_json::json!([headers.collect::<Vec<_>>(), source.render.is_some()]).to_string();
    let is_plain = source.headers.is_empty() && source.render.is_none();
    (!is_plain).then(|| iri::digest(blake3::Hasher::new().update(settings.as_bytes())))
}

fn or_failed(outcome: io::Result<Outcome>) -> Outcome {
    outcome.unwrap_or_else(|cause| Outcome::Failed(cause.to_string()))
}

/// To the millisecond: exact enough that two runs never share a time, and short enough for an IRI.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
