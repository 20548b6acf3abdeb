//! The mapping's headers and the cookie jar. A secret goes to its own host, and nowhere else.

use std::collections::HashMap;
use std::sync::Mutex;

use itertools::Itertools;
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use url::Url;

use super::secrets;
use crate::base::error::{Error, Result};
use crate::base::iri;
use crate::base::sync::Locked;
use crate::extract::mapping::{Header, Part, Source, Template, VARIABLE};
use crate::extract::source::{Request, Target};

pub struct Credentials {
    headers: Vec<Sent>,
    /// One jar for each port: browsers share cookies between ports, but here another port is another host.
    jars: Mutex<HashMap<Option<u16>, Jar>>,
}

struct Sent {
    /// Left out, every host gets it.
    host: Option<String>,
    /// What was meant for HTTPS is not sent in the clear after a redirect.
    needs_tls: bool,
    name: HeaderName,
    value: HeaderValue,
}

impl Credentials {
    pub fn new(source: &Source, requests: &[Request]) -> Result<Self> {
        let credentials = Self { headers: Vec::new(), jars: Mutex::default() };
        source
            .headers
            .iter()
            .try_fold(credentials, |credentials, header| credentials.with(header, &homes(source, requests)))
    }

    fn with(mut self, header: &Header, homes: &[Url]) -> Result<Self> {
        let is_harmless =
            matches!(&*header.name, "user-agent" | "accept" | "accept-language" | "content-type")
                && !VARIABLE.is_match(&header.value);
        let host = match (&header.host, &homes.iter().map(iri::host).unique().collect::<Vec<_>>()[..]) {
            (Some(host), _) => Some(host.clone()),
            (None, _) if is_harmless => None,
            (None, []) => {
                let name = &header.name;
                return Err(Error::Usage(format!(
                    "`start` names no host, so say which gets the `{name}` header: `headers: {{example.org: {{{name}: …}}}}`"
                )));
            }
            (None, [host]) => Some(host.clone()),
            (None, [first, ..]) => {
                let name = &header.name;
                return Err(Error::Usage(format!(
                    "`start` has several hosts, so say which gets the `{name}` header: `headers: {{'{first}': {{{name}: …}}}}`"
                )));
            }
        };
        let is_plain = |home: &Url| home.scheme() == "http" && Some(iri::host(home)) == host;
        let is_home = |home: &Url| Some(iri::host(home)) == host;
        // A host that no start names is expected to be as secure as those that one does.
        let needs_tls = if homes.iter().any(is_home) {
            !homes.iter().any(is_plain)
        } else {
            host.is_some() && !homes.is_empty() && homes.iter().all(|home| home.scheme() == "https")
        };
        let text = secrets::expand(&header.value)?;
        let invalid = || {
            Error::Usage(format!(
                "the value of the `{}` header holds a character that HTTP does not allow",
                header.name
            ))
        };
        let mut value = HeaderValue::try_from(&text).map_err(|_| invalid())?;
        value.set_sensitive(!is_harmless);
        match host.as_ref().and_then(|host| {
            Url::parse(&format!("{}://{host}/", if needs_tls { "https" } else { "http" })).ok()
        }) {
            Some(home) if header.name == "cookie" => {
                for cookie in text.split(';') {
                    self.jars.locked().entry(home.port()).or_default().add_cookie_str(
                        &format!("{cookie}; Path=/{}", if needs_tls { "; Secure" } else { "" }),
                        &home,
                    );
                }
            }
            _ => self.headers.push(Sent {
                host,
                needs_tls,
                name: header.name.parse().map_err(|_| invalid())?,
                value,
            }),
        }
        Ok(self)
    }

    pub fn add_to(&self, headers: &mut HeaderMap, url: &Url) {
        let host = iri::host(url);
        let is_for_here = |sent: &&Sent| {
            sent.host.as_ref().is_none_or(|own| *own == host) && (!sent.needs_tls || url.scheme() == "https")
        };
        for sent in self.headers.iter().filter(is_for_here) {
            headers.insert(sent.name.clone(), sent.value.clone());
        }
        if let Some(cookies) = self.jars.locked().get(&url.port()).and_then(|jar| jar.cookies(url)) {
            headers.insert(COOKIE, cookies);
        }
    }

    pub fn remember(&self, headers: &HeaderMap, url: &Url) {
        self.jars
            .locked()
            .entry(url.port())
            .or_default()
            .set_cookies(&mut headers.get_all(SET_COOKIE).iter(), url);
    }
}

/// The sites that the headers were written for: those that the mapping names, even when `--input` leads elsewhere.
pub fn homes(source: &Source, requests: &[Request]) -> Vec<Url> {
    let written = source.starts.iter().filter_map(|start| home(&start.location));
    let saved = source.addresses.iter().filter_map(|(_, address)| Url::parse(address).ok());
    let written: Vec<Url> = written.chain(saved).collect();
    if !written.is_empty() || source.query.is_some() {
        return written;
    }
    let given = requests
        .iter()
        .filter_map(|request| if let Target::Web { link, .. } = &request.target { link.url() } else { None });
    given.unique_by(Url::origin).collect()
}

/// The site that a template of addresses names, if it starts with one.
pub fn home(template: &Template) -> Option<Url> {
    match template.parts.first()? {
        Part::Text(text) => iri::web_address(text).ok(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_for_a_further_host_of_a_secure_site_is_not_sent_in_the_clear() {
        let header = Header { host: Some("api.test".into()), name: "x-key".into(), value: "k".into() };
        let credentials = Credentials::new(&Source::default(), &[]).unwrap();
        let credentials = credentials.with(&header, &["https://shop.test/".parse().unwrap()]).unwrap();
        for (url, count) in [("https://api.test/", 1), ("http://api.test/", 0)] {
            let mut headers = HeaderMap::new();
            credentials.add_to(&mut headers, &url.parse().unwrap());
            assert_eq!(headers.len(), count, "{url}");
        }
    }
}
