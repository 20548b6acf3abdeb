//! One request and its response.

use std::error::Error as _;
use std::io::{self, Read};
use std::time::Instant;

use reqwest::Method;
use reqwest::blocking::Response;
use reqwest::header;

use super::guard::Network;
use super::pace::Pace;
use super::{Ask, Failure, Fetcher, Purpose, Reply, root_cause};
use crate::base::error::Result;
use crate::base::{bytes, limits};
use crate::extract::source::{Fetch, Link, Skip, format};

/// The time-out holds for each read; a whole body may take this many times as long.
const BODY_TIMEOUTS: u32 = 10;

impl Fetcher {
    pub(super) fn send(&self, ask: &Ask, purpose: Purpose<'_>, pace: &Pace) -> Result<Reply, Failure> {
        let mut headers = ask.headers.clone();
        self.credentials.add_to(&mut headers, &ask.url);
        if let Purpose::Page(_, Some(last)) = purpose
            && ask.method == Method::GET
            && self.has_landed(ask, last)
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
        let body = match self.body(response, purpose) {
            // Of a redirect or an error, only the head counts.
            Err(_) if !status.is_success() => Vec::new(),
            body => body?,
        };
        Ok(Reply { url: ask.url.clone(), status, headers, body, is_public })
    }

    /// Validators belong to the address that gave them, and not to those that redirect there.
    fn has_landed(&self, ask: &Ask, last: &Fetch) -> bool {
        let landed =
            last.landed.parse().ok().and_then(|url| self.secrets.reveal(Ask { url, ..ask.clone() }).ok());
        landed.is_some_and(|landed| Link::new(landed.url, None) == Link::new(ask.url.clone(), None))
    }

    fn body(&self, response: Response, purpose: Purpose<'_>) -> Result<Vec<u8>, Failure> {
        let content_type = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if matches!(purpose, Purpose::Page(..)) && content_type.is_some_and(format::is_media) {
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
