//! Secrets from the environment. `${NAME}` is replaced by its value just before a request is sent, and the
//! value is redacted back to `${NAME}` in the response, so the rest of the program never sees it.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::{Position, Url};

use super::credentials::{site, sites};
use super::{Failure, HttpRequest};
use crate::base::error::{Error, Result};
use crate::base::iri;
use crate::extract::mapping::{Source, Template, VARIABLE};
use crate::extract::source::Request;
use crate::extract::source::body::{escape_form, escape_json, is_json};

/// `${NAME}` in a request, where it may have been percent-encoded.
static ENCODED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\$|%24)(?:\{|%7B)(\w+)(?:\}|%7D)").expect("a valid regex"));
static KEY_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)[?&]([\w-]*(?:key|token|secret|password|appid))=([^&#]+)").expect("a valid regex")
});

pub struct Secrets(Vec<Secret>);

struct Secret {
    name: String,
    value: String,
    /// The sites whose addresses and bodies may hold it. One that only a header names has none.
    sites: Vec<Url>,
}

impl Secrets {
    /// Only the names that the mapping writes are looked up, whatever a page's links may say.
    pub fn new(source: &Source, requests: &[Request]) -> Result<Self> {
        let mut secrets = Self(Vec::new());
        for name in source.headers.iter().flat_map(|header| names(&header.value)) {
            secrets.entry(name)?;
        }
        let starts = source.starts.iter().map(|start| (Some(&start.location), &start.body));
        let follows = source.follows.iter().map(|follow| (follow.address.as_ref(), &follow.body));
        for (address, body) in starts.chain(follows) {
            for name in address.into_iter().chain(body).flat_map(Template::texts).flat_map(names) {
                let only = || sites(source, requests).into_iter().unique_by(Url::origin).exactly_one().ok();
                let secret = secrets.entry(name)?;
                secret.sites.extend(address.and_then(site).or_else(only));
                if secret.sites.is_empty() {
                    return Err(Error::Usage(format!(
                        "it is not clear which host gets `${{{name}}}`; write the host in the address that needs it"
                    )));
                }
            }
        }
        Ok(secrets)
    }

    fn entry(&mut self, name: &str) -> Result<&mut Secret> {
        let known = self.0.iter().position(|secret| secret.name == name).unwrap_or(self.0.len());
        if known == self.0.len() {
            self.0.push(Secret { name: name.to_owned(), value: value_of(name)?, sites: Vec::new() });
        }
        Ok(&mut self.0[known])
    }

    /// The request with the values of its secrets filled in.
    pub(super) fn substitute(&self, mut request: HttpRequest) -> Result<HttpRequest, Failure> {
        if let Some(body) = request.body.as_deref().and_then(|body| str::from_utf8(body).ok()) {
            let escape = if is_json(body) { escape_json } else { escape_form };
            request.body = Some(self.fill(body, &request.url, escape)?.into_owned().into_bytes());
        }
        if let Cow::Owned(address) = self.fill(request.url.as_str(), &request.url, escape_address)? {
            request.url = address.parse().unwrap_or(request.url);
        }
        Ok(request)
    }

    fn fill<'t>(&self, text: &'t str, to: &Url, escape: fn(&str) -> String) -> Result<Cow<'t, str>, Failure> {
        let named = |found: &Captures<'_>| {
            self.0.iter().find(|secret| secret.name == found[1] && !secret.sites.is_empty())
        };
        let is_site =
            |site: &Url| iri::host(site) == iri::host(to) && [site.scheme(), "https"].contains(&to.scheme());
        let mut used = ENCODED.captures_iter(text).filter_map(|found| named(&found));
        if let Some(Secret { name, sites, .. }) = used.find(|secret| !secret.sites.iter().any(is_site)) {
            let site = sites[0].origin().ascii_serialization();
            return Err(Failure::Permanent(format!("it needs `${{{name}}}`, which goes only to {site}")));
        }
        Ok(ENCODED.replace_all(text, |found: &Captures<'_>| {
            named(found).map_or_else(|| found[0].to_owned(), |secret| escape(&secret.value))
        }))
    }

    /// Replaces secrets in a response with `${NAME}`. Values such as `en` are left, as they also occur by
    /// chance.
    pub fn redact(&self, mut text: Vec<u8>) -> Vec<u8> {
        for Secret { name, value, .. } in self.0.iter().filter(|secret| looks_like_key(&secret.value)) {
            for spelling in
                [value.clone(), escape_address(value), escape_form(value), escape_json(value)].iter().unique()
            {
                let (mut redacted, mut end) = (Vec::with_capacity(text.len()), 0);
                for start in memchr::memmem::find_iter(&text, spelling) {
                    redacted.extend([&text[end..start], b"${", name.as_bytes(), b"}"].concat());
                    end = start + spelling.len();
                }
                redacted.extend(&text[end..]);
                text = redacted;
            }
        }
        text
    }

    pub fn redact_failure(&self, failure: &Failure) -> String {
        String::from_utf8_lossy(&self.redact(failure.to_string().into_bytes())).into_owned()
    }

    /// Redacts the target of a redirect. A whole segment or parameter is replaced even if the value is short.
    pub(super) fn redact_address(&self, url: &Url) -> Url {
        const MARKS: [char; 5] = ['/', '?', '&', '=', ';'];
        let pieces = url[Position::BeforePath..].split_inclusive(MARKS).map(|piece| {
            let (word, mark) = piece.split_at(piece.trim_end_matches(MARKS).len());
            let word = percent_decode_str(word).decode_utf8_lossy();
            let secret = self.0.iter().find(|secret| secret.value == word && !secret.sites.is_empty());
            secret.map_or_else(|| piece.to_owned(), |secret| format!("${{{}}}{mark}", secret.name))
        });
        let rest = self.redact(pieces.collect::<String>().into_bytes());
        let address = format!("{}{}", &url[..Position::BeforePath], String::from_utf8_lossy(&rest));
        address.parse().unwrap_or_else(|_| url.clone())
    }
}

/// Replaces each `${NAME}` in a header with its value.
pub(super) fn expand(text: &str) -> Result<String> {
    names(text).try_for_each(|name| value_of(name).map(drop))?;
    let value = |found: &Captures<'_>| value_of(&found[1]).unwrap_or_default();
    Ok(VARIABLE.replace_all(text, value).into_owned())
}

/// The name of a URL parameter that holds a literal API key instead of a `${NAME}`.
pub fn literal_key_parameter(address: &str) -> Option<&str> {
    let mut parameters = KEY_PARAMETER.captures_iter(address).map(|found| found.extract().1);
    parameters.find_map(|[name, value]| (looks_like_key(value) && !value.contains('{')).then_some(name))
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    VARIABLE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// An empty value counts as unset, because CI services use it for a missing secret.
fn value_of(name: &str) -> Result<String> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| Error::MissingVariable { name: name.to_owned() })
}

/// Whether a text is unlikely to be a word, a number, a date or a locale.
fn looks_like_key(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|it: char| it.is_ascii_digit()) && run.contains(|it: char| it.is_ascii_alphabetic())
    };
    value.len() >= 20
        || value.split(|it: char| !it.is_ascii_alphanumeric()).any(|run| run.len() >= 8 && is_mixed(run))
}

fn escape_address(value: &str) -> String {
    let mut escaped = String::new();
    iri::push_part(&mut escaped, value);
    escaped
}
