//! The mapping's headers and the cookie jar. A header that may be secret is sent only to its own host.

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
use crate::extract::source::Request;

pub struct Credentials {
    headers: Vec<HostHeader>,
    /// One jar for each port: browsers share cookies between ports, but here another port is another host.
    jars: Mutex<HashMap<Option<u16>, Jar>>,
}

struct HostHeader {
    /// With `None`, every host gets it.
    host: Option<String>,
    /// What was meant for HTTPS is not sent in the clear after a redirect.
    needs_tls: bool,
    name: HeaderName,
    value: HeaderValue,
}

impl Credentials {
    pub fn new(source: &Source, requests: &[Request]) -> Result<Self> {
        let credentials = Self { headers: Vec::new(), jars: Mutex::default() };
        let sites = sites(source, requests);
        source.headers.iter().try_fold(credentials, |credentials, header| credentials.with(header, &sites))
    }

    fn with(mut self, header: &Header, sites: &[Url]) -> Result<Self> {
        let name = &header.name;
        let is_harmless = matches!(&**name, "user-agent" | "accept" | "accept-language" | "content-type")
            && !VARIABLE.is_match(&header.value);
        let host = match (&header.host, &sites.iter().map(iri::host).unique().collect::<Vec<_>>()[..]) {
            (Some(host), _) => Some(host.clone()),
            (None, _) if is_harmless => None,
            (None, []) => {
                return Err(Error::Usage(format!(
                    "`start` names no host, so say which gets the `{name}` header: `headers: {{example.org: {{{name}: …}}}}`"
                )));
            }
            (None, [host]) => Some(host.clone()),
            (None, [first, ..]) => {
                return Err(Error::Usage(format!(
                    "`start` has several hosts, so say which gets the `{name}` header: `headers: {{'{first}': {{{name}: …}}}}`"
                )));
            }
        };
        let is_plain = |site: &Url| site.scheme() == "http" && Some(iri::host(site)) == host;
        let is_site = |site: &Url| Some(iri::host(site)) == host;
        // A host that no start names is expected to be as secure as those that one does.
        let needs_tls = if sites.iter().any(is_site) {
            !sites.iter().any(is_plain)
        } else {
            host.is_some() && !sites.is_empty() && sites.iter().all(|site| site.scheme() == "https")
        };
        let text = secrets::expand(&header.value)?;
        let invalid = || {
            Error::Usage(format!("the value of the `{name}` header has a character that HTTP does not allow"))
        };
        let mut value = HeaderValue::try_from(&text).map_err(|_| invalid())?;
        value.set_sensitive(!is_harmless);
        let (scheme, secure) = if needs_tls { ("https", "; Secure") } else { ("http", "") };
        match host.as_ref().and_then(|host| Url::parse(&format!("{scheme}://{host}/")).ok()) {
            Some(site) if name == "cookie" => {
                let mut jars = self.jars.locked();
                let jar = jars.entry(site.port()).or_default();
                text.split(';')
                    .for_each(|cookie| jar.add_cookie_str(&format!("{cookie}; Path=/{secure}"), &site));
            }
            _ => self.headers.push(HostHeader {
                host,
                needs_tls,
                name: name.parse().map_err(|_| invalid())?,
                value,
            }),
        }
        Ok(self)
    }

    pub fn add_to(&self, headers: &mut HeaderMap, url: &Url) {
        let host = iri::host(url);
        let applies = |header: &&HostHeader| {
            header.host.as_ref().is_none_or(|own| *own == host)
                && (!header.needs_tls || url.scheme() == "https")
        };
        for header in self.headers.iter().filter(applies) {
            headers.insert(header.name.clone(), header.value.clone());
        }
        if let Some(cookies) = self.jars.locked().get(&url.port()).and_then(|jar| jar.cookies(url)) {
            headers.insert(COOKIE, cookies);
        }
    }

    pub fn remember(&self, headers: &HeaderMap, url: &Url) {
        let mut cookies = headers.get_all(SET_COOKIE).iter();
        self.jars.locked().entry(url.port()).or_default().set_cookies(&mut cookies, url);
    }
}

/// The sites that the headers were written for: those that the mapping names, even when `--input` leads elsewhere.
pub fn sites(source: &Source, requests: &[Request]) -> Vec<Url> {
    let written = source.starts.iter().filter_map(|start| site(&start.location));
    let saved = source.addresses.iter().filter_map(|(_, address)| Url::parse(address).ok());
    let written: Vec<Url> = written.chain(saved).collect();
    if !written.is_empty() || source.query.is_some() {
        return written;
    }
    requests.iter().filter_map(|request| request.link()?.url()).unique_by(Url::origin).collect()
}

/// The site that a template of addresses names, if it starts with one.
pub fn site(template: &Template) -> Option<Url> {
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
