//! Fetches a page, renders it if the mapping asks for that, redacts secrets, and stores it in the archive.

use super::http::{Failure, Fetcher, PageReply};
use super::loader::{Loader, OnSkip};
use super::render::Renderer;
use super::scope::Scope;
use super::{Fetch, Link, Outcome, Request, Skip, format, now};
use crate::base::error::Result;
use crate::base::{bytes, iri};
use crate::extract::mapping::{Format, Source};

pub struct Web<'a> {
    fetcher: Fetcher,
    renderer: Option<Renderer<'a>>,
    /// A cached response is reused only for the same request headers (RFC 9111, 4.1).
    pub variant: Option<String>,
}

impl<'a> Web<'a> {
    pub fn new(source: &'a Source, starts: &[Request]) -> Result<Self> {
        let fetcher = Fetcher::new(source, starts)?;
        let renderer = source.render.as_ref().map(Renderer::new).transpose()?;
        Ok(Self { fetcher, renderer, variant: variant(source) })
    }

    /// Requests a page, conditionally if the archive has it, and records the answer there.
    pub fn fetch(
        &self,
        loader: &Loader<'_>,
        link: &Link,
        from_public: bool,
        scope: &Scope<'_>,
        skip: OnSkip<'_>,
    ) -> Result<Outcome> {
        let last = loader.archive.and_then(|archive| archive.last(&link.address)).flatten();
        // A rendered page can change while the document that starts its scripts does not.
        let cached = last
            .filter(|last| self.renderer.is_none() && last.variant == self.variant)
            .and_then(|last| Some((last, loader.archive?.body(&last.hash)?)));
        let record = |answer: Option<&Fetch>, body: Option<&[u8]>| {
            loader.archive.map_or(Ok(()), |archive| archive.add(&link.address, answer, body))
        };
        let answer = self.fetcher.page(link, from_public, cached.as_ref().map(|(last, _)| *last), scope);
        match (answer.and_then(|answer| self.rendered(answer, scope, skip)), cached) {
            (Ok(PageReply::Body(fetch, body)), cached) => {
                let body = self.fetcher.secrets.redact(body);
                let hash = bytes::hash(&body);
                let is_new = cached.is_none_or(|(last, _)| last.hash != hash);
                let fetched = last.filter(|last| last.hash == hash).map_or_else(now, |last| last.fetched);
                let fetch = Fetch { hash, fetched, variant: self.variant.clone(), ..fetch };
                record(Some(&fetch), is_new.then_some(&body))?;
                Ok(loader.page(&link.address, &fetch, body))
            }
            (Ok(PageReply::NotModified), Some((last, body))) => {
                record(Some(last), None).map(|()| loader.page(&link.address, last, body))
            }
            (Ok(PageReply::NotModified), None) => {
                Ok(Outcome::Failed("the server answered 304 to an unconditional request".to_owned()))
            }
            (Ok(PageReply::Gone), _) => record(None, None).map(|()| Outcome::Gone),
            // A replay must not bring back what the site has since forbidden.
            (Err(Failure::Skipped(Skip::Robots)), _) if last.is_some() => {
                record(None, None).map(|()| Outcome::Skipped(Skip::Robots))
            }
            (Err(Failure::Skipped(reason)), _) => Ok(Outcome::Skipped(reason)),
            (Err(failure), _) => Ok(Outcome::Failed(self.fetcher.secrets.redact_failure(&failure))),
        }
    }

    fn rendered(&self, answer: PageReply, scope: &Scope<'_>, skip: OnSkip<'_>) -> Result<PageReply, Failure> {
        let is_html = |fetch: &Fetch| {
            let format = fetch.content_type.as_deref().and_then(format::of_content_type);
            format.is_none_or(|format| format == Format::Html)
        };
        match (answer, &self.renderer) {
            (PageReply::Body(fetch, body), Some(renderer)) if is_html(&fetch) => {
                let html =
                    renderer.render(&fetch, &body, &self.fetcher, scope, skip).map_err(Failure::Permanent)?;
                let content_type = Some("text/html; charset=utf-8".to_owned());
                Ok(PageReply::Body(Fetch { content_type, ..fetch }, html.into_bytes()))
            }
            (answer, _) => Ok(answer),
        }
    }
}

/// Hashes the headers with their `${NAME}` unexpanded, so that no hash of a secret is stored.
fn variant(source: &Source) -> Option<String> {
    let headers = source.headers.iter().map(|header| (&header.host, &header.name, &header.value));
    let settings = serde_json::json!([headers.collect::<Vec<_>>(), source.render.is_some()]).to_string();
    let is_plain = source.headers.is_empty() && source.render.is_none();
    (!is_plain).then(|| iri::digest(settings))
}
