//! Links, requests, and the reasons for skipping them.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Fetch, Outcome};
use crate::base::iri;
use crate::extract::mapping::row;

/// In the address of a POST request, this key carries the hash of the body.
const POST_KEY: &str = "ontoscrape-post";

/// A link to a page, from another page or from the mapping.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Link {
    /// The page's identity.
    pub address: String,
    /// The URL and the body, if the request is a POST.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub post: Option<(String, String)>,
}

impl Link {
    pub fn new(mut url: Url, body: Option<String>) -> Option<Self> {
        url.set_fragment(None);
        // Credentials would end up in the store, as part of a graph's name.
        let _ = (url.set_username(""), url.set_password(None));
        let post = body.map(|body| (url.to_string(), body));
        if let Some((_, body)) = &post {
            url.query_pairs_mut().append_pair(POST_KEY, &iri::digest(body));
        }
        Some(Self { address: iri::from_url(&url)?, post })
    }

    /// The same request, made for a row of `source.query`.
    pub fn with_row(self, cells: &str) -> Self {
        Self { address: row::attach(&self.address, cells), ..self }
    }

    /// Whether an address encodes a POST body or a query row, besides its URL.
    pub fn has_body_or_row(address: &str) -> bool {
        address.contains(POST_KEY) || !row::split(address).1.is_empty()
    }

    pub fn url(&self) -> Option<Url> {
        Url::parse(self.post.as_ref().map_or(row::split(&self.address).0, |(url, _)| url)).ok()
    }
}

/// Why a crawl starts at a page.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Root {
    /// The mapping's `source.start`.
    Start,
    /// This `--input`: a URL, or the address of a file, folder or glob.
    Input(String),
}

pub struct Request {
    pub address: String,
    pub target: Target,
    pub root: Option<Root>,
}

impl Request {
    pub fn web(link: Link, from_public: bool, root: Option<Root>) -> Self {
        Self { address: link.address.clone(), target: Target::Web { link, from_public }, root }
    }

    /// Its link, if it is a request to the web.
    pub fn link(&self) -> Option<&Link> {
        if let Target::Web { link, .. } = &self.target { Some(link) } else { None }
    }
}

pub enum Target {
    File(PathBuf),
    /// A file that holds many pages.
    Warc(PathBuf),
    /// `from_public` is whether a page on a public address led here.
    Web {
        link: Link,
        from_public: bool,
    },
    /// This version, from the page archive.
    Archived(Fetch),
    /// Already read, usually from a WARC file.
    Read(Outcome),
}

/// Why a link or page was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    /// The site's robots.txt disallows it.
    Robots,
    /// It redirects to an address that robots.txt disallows, as a login page often is.
    RobotsAfterRedirect,
    /// It is on a host that the mapping does not name.
    OtherHost,
    /// A public page led to a private address.
    PrivateAddress,
    /// A web page led to a file, or a saved page to a file outside its folder.
    LocalFile,
    /// It is neither a web address nor a file, such as `mailto:`.
    Scheme,
    /// A saved page leads to one that was not saved.
    NotSaved,
    /// `--offline` found no copy.
    NotArchived,
    /// The mapping reads nothing in its format.
    Format,
    /// Another address leads to the same page.
    Duplicate,
    /// A WARC file has only a failed capture of it.
    Unsuccessful,
    /// A WARC file says that it was seen again, and leaves its body to another file.
    Revisit,
    /// The address is longer than the limit.
    TooLong,
    /// The crawl had reached `max_pages`.
    PageLimit,
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Robots => "disallowed by robots.txt",
            Self::RobotsAfterRedirect => "disallowed by robots.txt after a redirect",
            Self::OtherHost => "on another host",
            Self::PrivateAddress => "at a private address",
            Self::LocalFile => "a local file that the page may not link to",
            Self::Scheme => "not a web address",
            Self::NotSaved => "not among the saved pages",
            Self::NotArchived => "not in the archive",
            Self::Format => "in a format that the mapping does not read",
            Self::Duplicate => "the same as another page",
            Self::Unsuccessful => "recorded only with an error",
            Self::Revisit => "recorded only as a revisit",
            Self::TooLong => "too long an address",
            Self::PageLimit => "past max_pages",
        })
    }
}
