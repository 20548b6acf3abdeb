//! One page over HTTP, under every policy: scope, robots.txt, the address guard, pace and retries.

mod credentials;
mod guard;
mod pace;
mod robots;

use std::collections::HashMap;
use std::error::Error as _;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::blocking::{Client, Response};
use reqwest::header::{self, HeaderMap};
use reqwest::{Method, StatusCode};
use url::Url;

use self::credentials::Credentials;
use self::guard::{Guard, Network};
use self::pace::Pace;
use self::robots::Robots;
use super::scope::Scope;
use super::{Fetch, Link, Request, Skip, bytes, request, starts};
use crate::error::{Error, Result};
use crate::limits;
use crate::mapping::{Format, Source};
use crate::sync::Locked;

pub const USER_AGENT: &str = concat!("ontoscrape/", env!("CARGO_PKG_VERSION"));
const DEFAULT_INTERVAL: Duration = Duration::from_millis(250);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// The time-out holds for each read; a whole body may take this many times as long.
const BODY_TIMEOUTS: u32 = 10;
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

/// Filled by the first request to a site, while the others wait.
type RobotsCell = Arc<OnceLock<Result<Robots, Failure>>>;

pub struct Fetcher {
    client: Client,
    guard: Arc<Guard>,
    credentials: Credentials,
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
        let mut ask = Ask {
            url: link.url().ok_or(Failure::Skipped(Skip::Scheme))?,
            method: Method::GET,
            headers: HeaderMap::new(),
            body: None,
            from_public,
        };
        if let Some((_, body)) = &link.post {
            let media_type =
                if request::is_json(body) { "application/json" } else { "application/x-www-form-urlencoded" };
            ask.headers.insert(header::CONTENT_TYPE, header::HeaderValue::from_static(media_type));
            (ask.method, ask.body) = (Method::POST, Some(body.clone().into_bytes()));
        }
        let reply = self.follow_redirects(ask, Purpose::Page(scope, last))?;
        let text = |name| reply.headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
        match reply.status {
            StatusCode::NOT_MODIFIED => Ok(Answer::NotModified),
            StatusCode::NOT_FOUND | StatusCode::GONE => Ok(Answer::Gone),
            StatusCode::OK
            | StatusCode::CREATED
            | StatusCode::NON_AUTHORITATIVE_INFORMATION
            | StatusCode::NO_CONTENT => {
                // A change within the same second as the last would go unseen (RFC 9110, 8.8.2.2).
                let last_modified = text(header::LAST_MODIFIED)
                    .filter(|modified| Some(modified) != text(header::DATE).as_ref());
                let landed =
                    Link::new(reply.url.clone(), None).ok_or(Failure::Skipped(Skip::Scheme))?.address;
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
        self.follow_redirects(ask, Purpose::Resource(scope))
    }

    /// Every hop is checked as a link would be. A cookie can end what looks like a loop, so only the count does.
    fn follow_redirects(&self, mut ask: Ask, purpose: Purpose<'_>) -> Result<Reply, Failure> {
        for _ in 0..=limits::REDIRECTS {
            if let Purpose::Page(scope, _) | Purpose::Resource(scope) = purpose {
                scope.admits(&ask.url).map_err(Failure::Skipped)?;
            }
            let reply = self.with_retries(&ask, purpose)?;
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
            if starts::host(&ask.url) != starts::host(&reply.url) {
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
            .entry(starts::host(&ask.url))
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

    fn check_robots(&self, ask: &Ask, pace: &Pace) -> Result<(), Failure> {
        let cell = self.robots.locked().entry(ask.url.origin()).or_default().clone();
        let robots = cell.get_or_init(|| {
            let url = ask.url.join("/robots.txt").map_err(|_| Failure::Skipped(Skip::Scheme))?;
            let ask = Ask {
                url,
                method: Method::GET,
                headers: HeaderMap::new(),
                body: None,
                from_public: ask.from_public,
            };
            // RFC 9309: if the file is unavailable all is allowed, and if it is unreachable nothing is.
            let robots = match self.follow_redirects(ask, Purpose::Robots) {
                Ok(reply) if reply.status.is_success() => Robots::parse("ontoscrape", &reply.body),
                Ok(reply) if reply.status.is_server_error() => {
                    return Err(Failure::Lasting(format!("robots.txt answered {}", reply.status)));
                }
                Ok(_) | Err(Failure::Skipped(_)) => Robots::default(),
                Err(failure) => {
                    return Err(Failure::Lasting(format!("robots.txt could not be read: {failure}")));
                }
            };
            pace.slow_to(robots.delay());
            Ok(robots)
        });
        if robots.as_ref().map_err(Clone::clone)?.allows(ask.url.as_str()) {
            Ok(())
        } else {
            Err(Failure::Skipped(Skip::Robots))
        }
    }

    fn send(&self, ask: &Ask, purpose: Purpose<'_>, pace: &Pace) -> Result<Reply, Failure> {
        let mut headers = ask.headers.clone();
        self.credentials.add_to(&mut headers, &ask.url);
        if let Purpose::Page(_, Some(last)) = purpose
            && ask.method == Method::GET
            && Link::new(ask.url.clone(), None).is_some_and(|link| link.address == last.landed)
        {
            let validators =
                [(header::IF_NONE_MATCH, &last.etag), (header::IF_MODIFIED_SINCE, &last.last_modified)];
            headers.extend(validators.into_iter().find_map(|(name, value)| {
                Some((name, value.as_ref()?.parse::<header::HeaderValue>().ok()?))
            }));
        }
        let mut request = self.client.request(ask.method.clone(), ask.url.clone()).headers(headers);
        if let Some(body) = &ask.body {
            request = request.body(body.clone());
        }
        pace.wait().map_err(Failure::Lasting)?;
        let response = request.send().map_err(|cause| match cause {
            _ if cause.is_timeout() => {
                Failure::Lasting(format!("the server gave no answer within {:?}", self.timeout))
            }
            _ if cause.is_builder() => Failure::Skipped(Skip::Scheme),
            _ => Failure::Passing(root_cause(&cause)),
        })?;
        self.credentials.remember(response.headers(), &ask.url);
        let (status, headers) = (response.status(), response.headers().clone());
        if matches!(status.as_u16(), 408 | 429 | 500 | 502..=504) {
            pace.back_off(status, &headers);
            return Err(Failure::Passing(format!("the server answered {status}")));
        }
        let is_public = self.guard.network(&ask.url) == Network::Public;
        Ok(Reply { url: ask.url.clone(), status, headers, body: self.body(response, purpose)?, is_public })
    }

    fn body(&self, response: Response, purpose: Purpose<'_>) -> Result<Vec<u8>, Failure> {
        let media_type = response
            .headers()
            .get(header::CONTENT_TYPE)
            .and_then(|value| value.to_str().ok()?.parse::<mime::Mime>().ok());
        let is_media = |media_type: mime::Mime| {
            Format::from_media_type(&media_type).is_none()
                && (matches!(media_type.type_().as_str(), "image" | "audio" | "video" | "font")
                    || matches!(media_type.subtype().as_str(), "pdf" | "zip"))
        };
        if matches!(purpose, Purpose::Page(..))
            && response.status().is_success()
            && media_type.is_some_and(is_media)
        {
            return Err(Failure::Skipped(Skip::Format));
        }
        let (length, limit) = match purpose {
            Purpose::Robots => (0, limits::ROBOTS_BYTES as u64),
            _ => (response.content_length().unwrap_or(0), u64::MAX),
        };
        let reader =
            Deadline { inner: response.take(limit), end: Instant::now() + self.timeout * BODY_TIMEOUTS };
        bytes::read_at_most(reader, limits::PAGE_BYTES, length).map_err(|cause| {
            let timed_out = cause
                .get_ref()
                .and_then(|inner| inner.downcast_ref())
                .is_some_and(reqwest::Error::is_timeout);
            match cause.kind() {
                io::ErrorKind::FileTooLarge => Failure::Lasting(cause.to_string()),
                kind if timed_out || kind == io::ErrorKind::TimedOut => {
                    Failure::Lasting("the body did not arrive in time".to_owned())
                }
                _ => Failure::Passing(format!(
                    "the body is cut short or damaged: {}",
                    cause.source().map_or_else(|| cause.to_string(), root_cause)
                )),
            }
        })
    }
}

/// Stops a server that sends a byte now and then for ever.
struct Deadline<R> {
    inner: R,
    end: Instant,
}

impl<R: Read> Read for Deadline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.end { Err(io::ErrorKind::TimedOut.into()) } else { self.inner.read(buffer) }
    }
}

pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
