//! Sends one request and reads its response.

use std::error::Error as _;
use std::io::{self, Read};
use std::time::Instant;

use reqwest::Method;
use reqwest::blocking::Response;
use reqwest::header;
use tracing::info;

use super::guard::Network;
use super::rate_limit::RateLimiter;
use super::{Failure, Fetcher, HttpRequest, Purpose, Reply, root_cause};
use crate::base::error::Result;
use crate::base::{bytes, limits};
use crate::extract::source::{Fetch, Link, Skip, format};

/// The time-out holds for each read; a whole body may take this many times as long.
const BODY_TIMEOUTS: u32 = 10;

impl Fetcher {
    pub(super) fn send(
        &self,
        request: &HttpRequest,
        purpose: Purpose<'_>,
        limiter: &RateLimiter,
    ) -> Result<Reply, Failure> {
        let mut headers = request.headers.clone();
        self.credentials.add_to(&mut headers, &request.url);
        if let Purpose::Page(_, Some(last)) = purpose
            && request.method == Method::GET
            && self.is_final_url(request, last)
        {
            let validators =
                [(header::IF_NONE_MATCH, &last.etag), (header::IF_MODIFIED_SINCE, &last.last_modified)];
            headers.extend(validators.into_iter().find_map(|(name, value)| {
                Some((name, value.as_ref()?.parse::<header::HeaderValue>().ok()?))
            }));
        }
        let mut builder = self.client.request(request.method.clone(), request.url.clone()).headers(headers);
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        limiter.wait().map_err(Failure::Permanent)?;
        let response = builder.send().map_err(|cause| match cause {
            _ if cause.is_timeout() => {
                Failure::Permanent(format!("the server gave no answer within {:?}", self.timeout))
            }
            _ if cause.is_builder() => Failure::Skipped(Skip::Scheme),
            _ => Failure::Transient(root_cause(&cause.without_url())),
        })?;
        self.credentials.remember(response.headers(), &request.url);
        let (status, headers) = (response.status(), response.headers().clone());
        if matches!(status.as_u16(), 408 | 429 | 500 | 502..=504) {
            if let Some(pause) = limiter.back_off(status, &headers) {
                info!(address = request.label, ?pause, "the server asks for a pause");
            }
            return Err(Failure::Transient(format!("the server answered {status}")));
        }
        let is_public = self.guard.network(&request.url) == Network::Public;
        let body = match self.body(response, purpose) {
            // The body of a redirect or an error is not needed.
            Err(_) if !status.is_success() => Vec::new(),
            body => body?,
        };
        Ok(Reply { url: request.url.clone(), status, headers, body, is_public })
    }

    /// Validators belong to the address that gave them, and not to those that redirect there.
    fn is_final_url(&self, request: &HttpRequest, last: &Fetch) -> bool {
        let landed = last
            .landed
            .parse()
            .ok()
            .and_then(|url| self.secrets.substitute(HttpRequest { url, ..request.clone() }).ok());
        landed.is_some_and(|landed| Link::new(landed.url, None) == Link::new(request.url.clone(), None))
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
            let inner = cause.get_ref().and_then(|inner| inner.downcast_ref());
            let timed_out = inner.is_some_and(reqwest::Error::is_timeout);
            match cause.kind() {
                io::ErrorKind::FileTooLarge => Failure::Permanent(cause.to_string()),
                kind if timed_out || kind == io::ErrorKind::TimedOut => {
                    Failure::Permanent("the body did not arrive in time".to_owned())
                }
                _ => Failure::Transient(format!(
                    "the body is cut short or damaged: {}",
                    cause.source().map_or_else(|| cause.to_string(), root_cause)
                )),
            }
        })
    }
}

/// Limits the total time of a read, against a server that sends its bytes very slowly.
struct Deadline<R> {
    inner: R,
    end: Instant,
}

impl<R: Read> Read for Deadline<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.end { Err(io::ErrorKind::TimedOut.into()) } else { self.inner.read(buffer) }
    }
}
