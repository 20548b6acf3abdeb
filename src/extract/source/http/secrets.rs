//! Values from the environment. `${NAME}` becomes its value as a request leaves, and the value becomes
//! `${NAME}` again as an answer arrives, so the rest of the program never holds it.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::{Position, Url};

use super::credentials::{home, homes};
use super::{Ask, Failure};
use crate::base::error::{Error, Result};
use crate::base::iri;
use crate::extract::mapping::{Source, Template, VARIABLE};
use crate::extract::source::Request;
use crate::extract::source::body::{in_form, in_json, is_json};

/// The same in a request, where it may have been percent-encoded on its way.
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
    homes: Vec<Url>,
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
                let only = || homes(source, requests).into_iter().unique_by(Url::origin).exactly_one().ok();
                let secret = secrets.entry(name)?;
                secret.homes.extend(address.and_then(home).or_else(only));
                if secret.homes.is_empty() {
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
            self.0.push(Secret { name: name.to_owned(), value: value_of(name)?, homes: Vec::new() });
        }
        Ok(&mut self.0[known])
    }

    /// The request as it is sent.
    pub(super) fn reveal(&self, mut ask: Ask) -> Result<Ask, Failure> {
        if let Some(body) = ask.body.as_deref().and_then(|body| str::from_utf8(body).ok()) {
            let escape = if is_json(body) { in_json } else { in_form };
            ask.body = Some(self.fill(body, &ask.url, escape)?.into_owned().into_bytes());
        }
        if let Cow::Owned(address) = self.fill(ask.url.as_str(), &ask.url, in_address)? {
            ask.url = address.parse().unwrap_or(ask.url);
        }
        Ok(ask)
    }

    fn fill<'t>(&self, text: &'t str, to: &Url, escape: fn(&str) -> String) -> Result<Cow<'t, str>, Failure> {
        let named = |found: &Captures<'_>| {
            self.0.iter().find(|secret| secret.name == found[1] && !secret.homes.is_empty())
        };
        let is_home =
            |home: &Url| iri::host(home) == iri::host(to) && [home.scheme(), "https"].contains(&to.scheme());
        let mut used = ENCODED.captures_iter(text).filter_map(|found| named(&found));
        if let Some(Secret { name, homes, .. }) = used.find(|secret| !secret.homes.iter().any(is_home)) {
            let home = homes[0].origin().ascii_serialization();
            return Err(Failure::Lasting(format!("it needs `${{{name}}}`, which goes only to {home}")));
        }
        Ok(ENCODED.replace_all(text, |found: &Captures<'_>| {
            named(found).map_or_else(|| found[0].to_owned(), |secret| escape(&secret.value))
        }))
    }

    /// An answer without the keys that it repeats. A value such as `en` would be found where it is not meant.
    pub fn conceal(&self, mut text: Vec<u8>) -> Vec<u8> {
        for Secret { name, value, .. } in self.0.iter().filter(|secret| looks_like_key(&secret.value)) {
            for spelling in [value.clone(), in_address(value), in_form(value), in_json(value)].iter().unique()
            {
                let (mut concealed, mut end) = (Vec::with_capacity(text.len()), 0);
                for start in memchr::memmem::find_iter(&text, spelling) {
                    concealed.extend([&text[end..start], b"${", name.as_bytes(), b"}"].concat());
                    end = start + spelling.len();
                }
                concealed.extend(&text[end..]);
                text = concealed;
            }
        }
        text
    }

    /// Where a redirect led. Here a whole segment or parameter gives away a value of any shape.
    pub(super) fn conceal_address(&self, url: &Url) -> Url {
        const MARKS: [char; 5] = ['/', '?', '&', '=', ';'];
        let pieces = url[Position::BeforePath..].split_inclusive(MARKS).map(|piece| {
            let (word, mark) = piece.split_at(piece.trim_end_matches(MARKS).len());
            let word = percent_decode_str(word).decode_utf8_lossy();
            let secret = self.0.iter().find(|secret| secret.value == word && !secret.homes.is_empty());
            secret.map_or_else(|| piece.to_owned(), |secret| format!("${{{}}}{mark}", secret.name))
        });
        let rest = self.conceal(pieces.collect::<String>().into_bytes());
        let address = format!("{}{}", &url[..Position::BeforePath], String::from_utf8_lossy(&rest));
        address.parse().unwrap_or_else(|_| url.clone())
    }
}

/// The text of a header, with its values.
pub(super) fn expand(text: &str) -> Result<String> {
    names(text).try_for_each(|name| value_of(name).map(drop))?;
    Ok(VARIABLE
        .replace_all(text, |found: &Captures<'_>| value_of(&found[1]).unwrap_or_default())
        .into_owned())
}

/// The name of a parameter that holds a key itself, and not a `${NAME}`.
pub fn written_key(address: &str) -> Option<&str> {
    let mut parameters = KEY_PARAMETER.captures_iter(address).map(|found| found.extract().1);
    parameters.find_map(|[name, value]| (looks_like_key(value) && !value.contains('{')).then_some(name))
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    VARIABLE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// A CI service gives an empty value for a secret that it lacks.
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

fn in_address(value: &str) -> String {
    let mut escaped = String::new();
    iri::push_part(&mut escaped, value);
    escaped
}
