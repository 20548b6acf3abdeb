//! One page over HTTP, under every policy: scope, robots.txt, the address guard, pace and retries.

mod credentials;
mod exchange;
mod guard;
mod pace;
mod robots;
mod secrets;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::blocking::Client;
use reqwest::header::{self, HeaderMap};
use reqwest::{Method, StatusCode};
use url::Url;

use self::credentials::Credentials;
use self::guard::{Guard, Network};
use self::pace::Pace;
use self::robots::RobotsCell;
use self::secrets::Secrets;
pub use self::secrets::written_key;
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

pub enum Answer {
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
    Passing(String),
    #[error("{0}")]
    Lasting(String),
}

/// One request. A redirect changes it into the next.
#[derive(Clone)]
pub struct Ask {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    pub from_public: bool,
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
    /// With what the address gave last time.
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
    paces: Mutex<HashMap<String, Arc<Pace>>>,
    robots: Mutex<HashMap<url::Origin, RobotsCell>>,
}

impl Fetcher {
    pub fn new(source: &Source, starts: &[Request]) -> Result<Self> {
        let (guard, timeout) = (Arc::new(Guard::default()), source.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let client = Client::builder()
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .timeout(timeout)
            .dns_resolver(guard.clone());
        let client = client
            .build()
            .map_err(|cause| Error::Failed(format!("cannot set up HTTP: {}", root_cause(&cause))))?;
        let credentials = Credentials::new(source, starts)?;
        Ok(Self {
            client,
            guard,
            credentials,
            secrets: Secrets::new(source, starts)?,
            interval: source.interval,
            timeout,
            paces: Mutex::default(),
            robots: Mutex::default(),
        })
    }

    pub fn page(
        &self,
        link: &Link,
        from_public: bool,
        last: Option<&Fetch>,
        scope: &Scope<'_>,
    ) -> Result<Answer, Failure> {
        let written = link.url().ok_or(Failure::Skipped(Skip::Scheme))?;
        let mut ask = Ask {
            url: written.clone(),
            method: Method::GET,
            headers: HeaderMap::new(),
            body: None,
            from_public,
        };
        if let Some((_, body)) = &link.post {
            let media_type =
                if body::is_json(body) { "application/json" } else { "application/x-www-form-urlencoded" };
            ask.headers.insert(header::CONTENT_TYPE, header::HeaderValue::from_static(media_type));
            (ask.method, ask.body) = (Method::POST, Some(body.clone().into_bytes()));
        }
        let ask = self.secrets.reveal(ask)?;
        let asked = ask.url.clone();
        let reply = self.follow_redirects(ask, Purpose::Page(scope, last))?;
        let text = |name| reply.headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
        match reply.status {
            StatusCode::NOT_MODIFIED => Ok(Answer::NotModified),
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(Answer::Gone),
            StatusCode::OK
            | StatusCode::CREATED
            | StatusCode::NON_AUTHORITATIVE_INFORMATION
            | StatusCode::NO_CONTENT => {
                // A change before the clock has passed that time would go unseen (RFC 9110, 8.8.2.2).
                let time = |name| httpdate::parse_http_date(&text(name)?).ok();
                let is_past = time(header::LAST_MODIFIED)
                    .zip(time(header::DATE))
                    .is_none_or(|(modified, now)| modified < now);
                let last_modified = text(header::LAST_MODIFIED).filter(|_| is_past);
                let landed =
                    if reply.url == asked { written } else { self.secrets.conceal_address(&reply.url) };
                let landed = Link::new(landed, None).ok_or(Failure::Skipped(Skip::Scheme))?.address;
                let fetch = Fetch {
                    landed,
                    content_type: text(header::CONTENT_TYPE),
                    etag: text(header::ETAG),
                    last_modified,
                    is_public: reply.is_public,
                    ..Fetch::default()
                };
                Ok(Answer::Body(fetch, reply.body))
            }
            status => Err(Failure::Lasting(format!("the server answered {status}"))),
        }
    }

    pub fn resource(&self, ask: Ask, scope: &Scope<'_>) -> Result<Reply, Failure> {
        self.follow_redirects(self.secrets.reveal(ask)?, Purpose::Resource(scope))
    }

    /// Every hop is checked as a link would be. A cookie can end what looks like a loop, so only the count does.
    fn follow_redirects(&self, mut ask: Ask, purpose: Purpose<'_>) -> Result<Reply, Failure> {
        for hop in 0..=limits::REDIRECTS {
            if let Purpose::Page(scope, _) | Purpose::Resource(scope) = purpose {
                scope.admits(&ask.url).map_err(Failure::Skipped)?;
            }
            let reply = match self.with_retries(&ask, purpose) {
                Err(Failure::Skipped(Skip::Robots)) if hop > 0 => {
                    Err(Failure::Skipped(Skip::RobotsAfterRedirect))
                }
                reply => reply,
            }?;
            let location = reply
                .headers
                .get(header::LOCATION)
                .filter(|_| matches!(reply.status.as_u16(), 301..=303 | 307 | 308));
            let Some(location) = location else { return Ok(reply) };
            ask.url = ask
                .url
                .join(&String::from_utf8_lossy(location.as_bytes()))
                .map_err(|_| Failure::Lasting("it redirects to an invalid address".to_owned()))?;
            ask.url.set_fragment(None);
            ask.from_public |= reply.is_public;
            if iri::host(&ask.url) != iri::host(&reply.url) {
                ask.headers.remove(header::AUTHORIZATION);
            }
            if reply.status.as_u16() <= 303 {
                (ask.method, ask.body) = (Method::GET, None);
                ask.headers.remove(header::CONTENT_TYPE);
            }
        }
        Err(Failure::Lasting(format!("it redirects in a loop, or more than {} times", limits::REDIRECTS)))
    }

    fn with_retries(&self, ask: &Ask, purpose: Purpose<'_>) -> Result<Reply, Failure> {
        let network = self.guard.network(&ask.url);
        if ask.from_public && network != Network::Public {
            return Err(Failure::Skipped(Skip::PrivateAddress));
        }
        let interval = self.interval.unwrap_or(if network == Network::Loopback {
            Duration::ZERO
        } else {
            DEFAULT_INTERVAL
        });
        let pace = self
            .paces
            .locked()
            .entry(iri::host(&ask.url))
            .or_insert_with(|| Arc::new(Pace::new(interval)))
            .clone();
        if !matches!(purpose, Purpose::Robots) {
            self.check_robots(ask, &pace)?;
        }
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(200))
            .with_max_times(RETRIES)
            .with_jitter();
        let reply = (|| self.send(ask, purpose, &pace))
            .retry(backoff)
            .when(|failure| matches!(failure, Failure::Passing(_)))
            .call();
        pace.note(!matches!(reply, Err(Failure::Passing(_) | Failure::Lasting(_))));
        reply
    }
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
