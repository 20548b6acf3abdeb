//! Helpers for responses: error statuses, required parameters, caching headers and entity tags.

use std::collections::HashMap;
use std::fmt::Display;

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};

use crate::app::service::{RequestError, Snapshot};
use crate::base::error::Error;
use crate::base::{iri, limits};

pub type Reply = Result<Response, RequestError>;
/// The parameters in the query string.
pub type Parameters = axum::extract::Query<HashMap<String, String>>;

/// A 304 must repeat these (RFC 9110, 15.4.5).
const CACHING: [(HeaderName, &str); 2] = [(header::VARY, "accept"), (header::CACHE_CONTROL, "no-cache")];

impl IntoResponse for RequestError {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Empty | Self::Busy => {
                return ([(header::RETRY_AFTER, "5")], plain(StatusCode::SERVICE_UNAVAILABLE, self))
                    .into_response();
            }
            Self::Stopped(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Gone(_) => StatusCode::GONE,
            Self::NotAcceptable(_) => StatusCode::NOT_ACCEPTABLE,
            Self::Error(error) if error.is_mistake() => StatusCode::BAD_REQUEST,
            Self::Error(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        plain(status, self)
    }
}

pub fn plain(status: StatusCode, message: impl Display) -> Response {
    (status, format!("{message}\n")).into_response()
}

/// Adds the limits to a 413 response, because axum's message does not name them.
pub async fn name_size_limits(response: Response) -> Response {
    if response.status() != StatusCode::PAYLOAD_TOO_LARGE {
        return response;
    }
    let [request, page] = [limits::REQUEST_BYTES, limits::PASTED_BYTES].map(|bytes| bytes >> 20);
    plain(
        response.status(),
        format!("the request is larger than the limit of {request} MiB, or {page} MiB for a page"),
    )
}

pub fn bad_request(message: impl Into<String>) -> RequestError {
    Error::Usage(message.into()).into()
}

pub fn required(parameters: &Parameters, name: &str) -> Result<String, RequestError> {
    parameters.get(name).cloned().ok_or_else(|| bad_request(format!("the parameter `{name}` is missing")))
}

/// Empty if there is no such header, or it is not text.
pub fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A body whose format was negotiated.
pub fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, media_type)], CACHING, body.into()).into_response()
}

/// Adds the generation's number as a header. A client can follow the change feed from there.
pub fn from_generation(snapshot: &Snapshot, mut response: Response) -> Response {
    response.headers_mut().insert("ontoscrape-generation", snapshot.generation.number().into());
    response
}

/// An HTTP entity tag: a hash of the media type and the content.
pub struct ETag(String);

impl ETag {
    pub fn of(media_type: &str, content: &[u8]) -> Self {
        let digest =
            iri::short_hash(blake3::Hasher::new().update(media_type.as_bytes()).update(content).finalize());
        Self(format!("\"{digest}\""))
    }

    /// A 304 response, if the client has this version already.
    pub fn unmodified(&self, request: &HeaderMap) -> Option<Response> {
        let mut known = header_text(request, header::IF_NONE_MATCH).split(',').map(str::trim);
        let is_known = known.any(|tag| tag == "*" || tag.trim_start_matches("W/") == self.0);
        is_known.then(|| self.mark((StatusCode::NOT_MODIFIED, CACHING)))
    }

    pub fn mark(&self, response: impl IntoResponse) -> Response {
        ([(header::ETAG, &*self.0)], response).into_response()
    }
}

/// A body with its entity tag, or 304 if the request has it already.
pub fn tagged(request: &HeaderMap, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let body = body.into();
    let tag = ETag::of(media_type, &body);
    tag.unmodified(request).unwrap_or_else(|| tag.mark(typed(media_type, body)))
}
