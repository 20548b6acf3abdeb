//! A copy of a page that does not depend on a mapping, to pack in a bundle or to try with several mappings.

use std::io;

use url::Url;

use super::{Fetch, Link, Location, Outcome, Page, now};
use crate::base::error::{Error, Result};
use crate::base::{bytes, limits};
use crate::extract::mapping::{Format, Mapping};

/// All that a page's facts depend on.
#[derive(Clone, Debug)]
pub struct PageCopy {
    pub address: String,
    /// Its base, time and media type.
    pub fetch: Fetch,
    pub body: Vec<u8>,
}

impl PageCopy {
    /// A page that someone else has fetched.
    pub fn new(address: &str, content_type: Option<&str>, body: Vec<u8>) -> Result<Self> {
        if body.len() as u64 > limits::PAGE_BYTES {
            return Err(Error::page(address, bytes::too_large(limits::PAGE_BYTES)));
        }
        let link = Url::parse(address).ok().and_then(|url| Link::new(url, None));
        let address =
            link.ok_or_else(|| Error::Usage(format!("`{address}` is not an absolute IRI")))?.address;
        let (landed, content_type) = (address.clone(), content_type.map(str::to_owned));
        Ok(Self { address, fetch: Fetch { landed, fetched: now(), content_type, ..Fetch::default() }, body })
    }

    pub fn of(page: &Page) -> io::Result<Self> {
        let media_type = match page.format {
            Format::Html if page.is_xhtml => "application/xhtml+xml",
            Format::Html => "text/html",
            Format::Json => "application/json",
            Format::JsonLines => "application/x-ndjson",
            Format::Xml => "application/xml",
            Format::Csv => "text/csv",
            Format::Sheet => "application/octet-stream",
            Format::ICalendar => "text/calendar",
        };
        let charset = page.charset.map(|charset| format!("; charset={}", charset.name())).unwrap_or_default();
        let (body, content_type) = (page.read_whole()?, Some(format!("{media_type}{charset}")));
        let (landed, fetched) = (page.base.to_string(), page.fetched);
        let fetch = Fetch { landed, hash: bytes::hash(&body), fetched, content_type, ..Fetch::default() };
        Ok(Self { address: page.address.clone(), fetch, body })
    }

    /// The page as a mapping sees it, unless the mapping reads nothing in its format.
    pub fn open(self, mapping: &Mapping) -> Result<Option<Page>> {
        let Self { address, fetch, body } = self;
        match Page::from_body(mapping, &address, &fetch, Location::Web(fetch.clone()), body) {
            Ok(Outcome::Page(page)) => Ok(Some(*page)),
            Ok(_) => Ok(None),
            Err(cause) => Err(Error::page(&address, cause)),
        }
    }
}
