//! What the responses have in common.

use std::collections::HashMap;
use std::fmt::Display;

use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};

use crate::app::service::{Refusal, Snapshot};
use crate::base::error::Error;
use crate::base::limits;

pub type Reply = Result<Response, Refusal>;
/// The parameters in an address.
pub type Parameters = axum::extract::Query<HashMap<String, String>>;

/// A 304 must repeat these (RFC 9110, 15.4.5).
const CACHING: [(HeaderName, &str); 2] = [(header::VARY, "accept"), (header::CACHE_CONTROL, "no-cache")];

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Empty | Self::Busy => {
                return ([(header::RETRY_AFTER, "5")], plain(StatusCode::SERVICE_UNAVAILABLE, self))
                    .into_response();
            }
            Self::Stopped(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Gone(_) => StatusCode::GONE,
            Self::Unacceptable(_) => StatusCode::NOT_ACCEPTABLE,
            Self::Error(error) if error.is_mistake() => StatusCode::BAD_REQUEST,
            Self::Error(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        plain(status, self)
    }
}

pub fn plain(status: StatusCode, message: impl Display) -> Response {
    (status, format!("{message}\n")).into_response()
}

/// The framework's own refusal of a large body does not say how large one may be.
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

pub fn mistake(message: impl Into<String>) -> Refusal {
    Error::Usage(message.into()).into()
}

pub fn required(parameters: &Parameters, name: &str) -> Result<String, Refusal> {
    parameters.get(name).cloned().ok_or_else(|| mistake(format!("the parameter `{name}` is missing")))
}

/// Empty if there is no such header, or it is not text.
pub fn header_text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A body whose format was negotiated.
pub fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, media_type)], CACHING, body.into()).into_response()
}

/// Says which generation gave a response, which is where a reader of the change feed goes on from.
pub fn from_generation(snapshot: &Snapshot, mut response: Response) -> Response {
    response.headers_mut().insert("ontoscrape-generation", snapshot.generation.number().into());
    response
}

/// An entity tag for what these parts determine.
pub struct Tag(String);

impl Tag {
    pub fn of(media_type: &str, content: &[u8]) -> Self {
        Self(format!(
            "\"{}\"",
            crate::base::iri::digest(blake3::Hasher::new().update(media_type.as_bytes()).update(content))
        ))
    }

    /// The answer to a request that has this version already.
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
    let tag = Tag::of(media_type, &body);
    tag.unmodified(request).unwrap_or_else(|| tag.mark(typed(media_type, body)))
}
