//! Protects a local server from other sites' pages in the user's browser (DNS rebinding and cross-site
//! request forgery). It checks `Host` and `Origin`, sets the CORS and security headers, and checks the token.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodRouter;
use url::Url;

use super::reply::{header_text, plain};
use crate::base::error::{Error, Result};

/// The Content Security Policy. Only our own script files run, even if scraped text gets into the markup.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'self'";

/// Checks `Host` and `Origin`. The default allows only the server's own pages.
#[derive(Default)]
pub struct Guard {
    /// The host name and the origin of the server behind a reverse proxy.
    public: Option<(String, String)>,
    /// The other origins that may read.
    allowed_origins: Vec<String>,
    /// Whether the command has flags for those two, which a message can then name.
    has_flags: bool,
}

impl Guard {
    pub fn new(public_url: Option<&Url>, allowed_origins: &[Url]) -> Self {
        let origin = |url: &Url| url.origin().ascii_serialization();
        Self {
            public: public_url.map(|url| (url.host_str().unwrap_or_default().to_owned(), origin(url))),
            allowed_origins: allowed_origins.iter().map(origin).collect(),
            has_flags: true,
        }
    }

    pub fn protect(self, routes: Router) -> Router {
        routes.layer(from_fn_with_state(Arc::new(self), check))
    }

    /// DNS rebinding needs a host name that the other site controls, so IP addresses and `localhost` are safe.
    fn knows_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || self.public.as_ref().is_some_and(|(public, _)| name.eq_ignore_ascii_case(public))
    }

    /// Returns the origin of an allowed cross-origin request, or a message if the request is refused.
    fn admit(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>, String> {
        let refuse = |fault: &str, remedy| {
            Err(if self.has_flags { format!("{fault}; {remedy}") } else { fault.to_owned() })
        };
        let host = header_text(headers, header::HOST);
        if !self.knows_host(host) {
            return refuse("this server does not accept that host name", "set it with `--public-url`");
        }
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(None) };
        let is_own = origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes())
            || self.public.as_ref().is_some_and(|(_, public)| origin == public);
        if is_own {
            Ok(None)
        } else if self.allowed_origins.iter().any(|reader| origin == reader) {
            Ok(Some(origin.clone()))
        } else {
            refuse("pages of other sites may not use this server", "allow a site with `--allow-origin`")
        }
    }
}

async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let reader = match guard.admit(request.headers()) {
        Ok(reader) => reader,
        Err(message) => return plain(StatusCode::FORBIDDEN, message),
    };
    let mut response = if reader.is_some() && request.method() == Method::OPTIONS {
        let allowed = [(header::ACCESS_CONTROL_ALLOW_HEADERS, "accept, content-type, last-event-id")];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    if !guard.allowed_origins.is_empty() {
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    if let Some(reader) = reader {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, reader);
        // Without this, its scripts could not see which generation answered.
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    }
    response
}

/// The secret that a request must send to change anything.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn new(secret: String) -> Self {
        Self(secret)
    }

    pub fn random() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|cause| Error::system("make a token")(io::Error::other(cause)))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    pub fn secret(&self) -> &str {
        &self.0
    }

    /// Lets only requests with `Authorization: Bearer TOKEN` through to a route.
    pub fn protect<S: Clone + Send + Sync + 'static>(&self, route: MethodRouter<S>) -> MethodRouter<S> {
        route.route_layer(from_fn_with_state(blake3::hash(self.0.as_bytes()), authorize))
    }
}

/// Hashes are compared in constant time.
async fn authorize(State(expected): State<blake3::Hash>, request: Request, next: Next) -> Response {
    let given = header_text(request.headers(), header::AUTHORIZATION).split_once(' ');
    if given.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer") && blake3::hash(token.as_bytes()) == expected
    }) {
        return next.run(request).await;
    }
    let message =
        plain(StatusCode::UNAUTHORIZED, "this needs the server's token, as `Authorization: Bearer TOKEN`");
    ([(header::WWW_AUTHENTICATE, "Bearer")], message).into_response()
}
