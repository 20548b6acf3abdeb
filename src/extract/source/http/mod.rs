//! A polite HTTP client.
//!
//! [`Fetcher`] follows redirects itself, so that every hop is checked against the crawl's scope, the SSRF
//! guard (`guard`), robots.txt and the host's rate limit. Transient failures are retried with exponential
//! backoff and jitter. `exchange` sends one request; `credentials` and `secrets` decide what it may carry.

mod credentials;
mod exchange;
mod guard;
mod rate_limit;
mod robots;
mod secrets;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::blocking::Client;
use reqwest::header::{self, HeaderMap};
use reqwest::{Method, StatusCode};
use tracing::{debug, info};
use url::Url;

use self::credentials::Credentials;
use self::guard::{Guard, Network};
use self::rate_limit::RateLimiter;
use self::robots::RobotsCell;
use self::secrets::Secrets;
pub use self::secrets::literal_key_parameter;
use super::scope::Scope;
use super::{Fetch, Link, Request, Skip, body};
use crate::base::error::{Error, Result};
use crate::base::sync::Locked;
use crate::base::{iri, limits};
use crate::extract::mapping::Source;

pub const USER_AGENT: &str = concat!("ontoscrape/", env!("CARGO_PKG_VERSION"));
const DEFAULT_INTERVAL: Duration = Duration::from_millis(250);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const RETRIES: usize = 3;

pub enum PageReply {
    Body(Fetch, Vec<u8>),
    NotModified,
    Gone,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Skipped(Skip),
    /// Worth another try.
    #[error("{0}")]
    Transient(String),
    #[error("{0}")]
    Permanent(String),
}

/// One request. A redirect changes it into the next.
#[derive(Clone)]
pub struct HttpRequest {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    pub from_public: bool,
    /// What logs show in place of `url`, which may hold the value of a secret.
    pub label: String,
}

impl HttpRequest {
    fn get(url: Url, from_public: bool, label: String) -> Self {
        Self { url, method: Method::GET, headers: HeaderMap::new(), body: None, from_public, label }
    }
}

/// One response, read to its end.
pub struct Reply {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub is_public: bool,
}

/// What the reply is for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// A page, with its archived response for a conditional request.
    Page(&'a Scope<'a>, Option<&'a Fetch>),
    /// Something that a page's scripts ask for.
    Resource(&'a Scope<'a>),
    Robots,
}

pub struct Fetcher {
    client: Client,
    guard: Arc<Guard>,
    credentials: Credentials,
    pub secrets: Secrets,
    interval: Option<Duration>,
    pub timeout: Duration,
    limiters: Mutex<HashMap<String, Arc<RateLimiter>>>,
    robots: Mutex<HashMap<url::Origin, RobotsCell>>,
}

impl Fetcher {
    pub fn new(source: &Source, starts: &[Request]) -> Result<Self> {
        let (guard, timeout) = (Arc::new(Guard::default()), source.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let client = Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout)
            .dns_resolver(guard.clone())
            .build()
            .map_err(|cause| Error::system("set up HTTP")(io::Error::other(root_cause(&cause))))?;
        Ok(Self {
            client,
            guard,
            credentials: Credentials::new(source, starts)?,
            secrets: Secrets::new(source, starts)?,
            interval: source.interval,
            timeout,
            limiters: Mutex::default(),
            robots: Mutex::default(),
        })
    }

    pub fn page(
        &self,
        link: &Link,
        from_public: bool,
        last: Option<&Fetch>,
        scope: &Scope<'_>,
    ) -> Result<PageReply, Failure> {
        let written = link.url().ok_or(Failure::Skipped(Skip::Scheme))?;
        let mut request = HttpRequest::get(written.clone(), from_public, written.to_string());
        if let Some((_, body)) = &link.post {
            let media_type =
                if body::is_json(body) { "application/json" } else { "application/x-www-form-urlencoded" };
            request.headers.insert(header::CONTENT_TYPE, header::HeaderValue::from_static(media_type));
            (request.method, request.body) = (Method::POST, Some(body.clone().into_bytes()));
        }
        let request = self.secrets.substitute(request)?;
        let asked = request.url.clone();
        let reply = self.follow_redirects(request, Purpose::Page(scope, last))?;
        let text = |name| reply.headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
        match reply.status {
            StatusCode::NOT_MODIFIED => Ok(PageReply::NotModified),
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(PageReply::Gone),
            StatusCode::OK
            | StatusCode::CREATED
            | StatusCode::NON_AUTHORITATIVE_INFORMATION
            | StatusCode::NO_CONTENT => {
                // A second change within the same second would go unnoticed (RFC 9110, 8.8.2.2).
                let time = |name| httpdate::parse_http_date(&text(name)?).ok();
                let is_past = time(header::LAST_MODIFIED)
                    .zip(time(header::DATE))
                    .is_none_or(|(modified, now)| modified < now);
                let last_modified = text(header::LAST_MODIFIED).filter(|_| is_past);
                let landed =
                    if reply.url == asked { written } else { self.secrets.redact_address(&reply.url) };
                let landed = Link::new(landed, None).ok_or(Failure::Skipped(Skip::Scheme))?.address;
                let fetch = Fetch {
                    landed,
                    content_type: text(header::CONTENT_TYPE),
                    etag: text(header::ETAG),
                    last_modified,
                    is_public: reply.is_public,
                    ..Fetch::default()
                };
                Ok(PageReply::Body(fetch, reply.body))
            }
            status => Err(Failure::Permanent(format!("the server answered {status}"))),
        }
    }

    pub fn resource(&self, request: HttpRequest, scope: &Scope<'_>) -> Result<Reply, Failure> {
        self.follow_redirects(self.secrets.substitute(request)?, Purpose::Resource(scope))
    }

    /// Checks every hop like a link. Loops are not detected, only counted: a cookie may end an apparent loop.
    fn follow_redirects(&self, mut request: HttpRequest, purpose: Purpose<'_>) -> Result<Reply, Failure> {
        let label = request.label.clone();
        for hop in 0..=limits::REDIRECTS {
            if let Purpose::Page(scope, _) | Purpose::Resource(scope) = purpose {
                scope.admits(&request.url).map_err(Failure::Skipped)?;
            }
            let reply = match self.with_retries(&request, purpose) {
                Err(Failure::Skipped(Skip::Robots)) if hop > 0 => {
                    Err(Failure::Skipped(Skip::RobotsAfterRedirect))
                }
                reply => reply,
            }?;
            let is_redirect = matches!(reply.status.as_u16(), 301..=303 | 307 | 308);
            let Some(location) = reply.headers.get(header::LOCATION).filter(|_| is_redirect) else {
                return Ok(reply);
            };
            let target = request.url.join(&String::from_utf8_lossy(location.as_bytes()));
            request.url =
                target.map_err(|_| Failure::Permanent("it redirects to an invalid address".to_owned()))?;
            // The target may repeat a secret in any form, so it is never logged.
            request.label = format!("{label} (redirect {})", hop + 1);
            request.url.set_fragment(None);
            request.from_public |= reply.is_public;
            if iri::host(&request.url) != iri::host(&reply.url) {
                request.headers.remove(header::AUTHORIZATION);
            }
            if reply.status.as_u16() <= 303 {
                (request.method, request.body) = (Method::GET, None);
                request.headers.remove(header::CONTENT_TYPE);
            }
        }
        Err(Failure::Permanent(format!("it redirects in a loop, or more than {} times", limits::REDIRECTS)))
    }

    fn with_retries(&self, request: &HttpRequest, purpose: Purpose<'_>) -> Result<Reply, Failure> {
        let network = self.guard.network(&request.url);
        if request.from_public && network != Network::Public {
            return Err(Failure::Skipped(Skip::PrivateAddress));
        }
        let default = if network == Network::Loopback { Duration::ZERO } else { DEFAULT_INTERVAL };
        let new_limiter = || Arc::new(RateLimiter::new(self.interval.unwrap_or(default)));
        let limiter =
            self.limiters.locked().entry(iri::host(&request.url)).or_insert_with(new_limiter).clone();
        if !matches!(purpose, Purpose::Robots) {
            self.check_robots(request, &limiter)?;
        }
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(200))
            .with_max_times(RETRIES)
            .with_jitter();
        let (method, address) = (request.method.as_str(), request.label.as_str());
        let cause = |failure: &Failure| self.secrets.redact_failure(failure);
        let send = || {
            self.send(request, purpose, &limiter)
                .inspect(|reply| debug!(method, address, status = reply.status.as_u16(), "request"))
                .inspect_err(|failure| debug!(method, address, failure = cause(failure), "request"))
        };
        let reply = send
            .retry(backoff)
            .notify(|failure, delay| info!(address, failure = cause(failure), ?delay, "retrying"))
            .when(|failure| matches!(failure, Failure::Transient(_)))
            .call();
        limiter.record_result(!matches!(reply, Err(Failure::Transient(_) | Failure::Permanent(_))));
        reply
    }
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
