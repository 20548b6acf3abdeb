//! One page: its bytes, and what is needed to read them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Fetch, Outcome, Skip, Target, format};
use crate::base::project::Project;
use crate::base::{bytes, html, limits};
use crate::extract::mapping::{Format, Mapping};

pub struct Page {
    /// As it was linked, without its fragment.
    pub address: String,
    /// Where the redirects ended.
    pub base: Url,
    pub format: Format,
    /// Whether its HTML is written as XML.
    pub is_xhtml: bool,
    pub hash: String,
    /// When this content was first seen.
    pub fetched: Timestamp,
    pub location: Location,
    /// The encoding from `Content-Type`. `encoding` is the one that is used.
    pub(super) charset: Option<&'static Encoding>,
    encoding: OnceLock<&'static Encoding>,
    body: Body,
}

/// Where a page can be read again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    File(PathBuf),
    Warc(PathBuf),
    /// In the page archive.
    Web(Fetch),
}

impl Location {
    /// Whether the same bytes from there would be read in the same way.
    pub fn is_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Web(one), Self::Web(other)) => {
                (&one.landed, &one.content_type) == (&other.landed, &other.content_type)
            }
            _ => self == other,
        }
    }

    /// Where to read the page again, with no request.
    pub fn target(&self, project: &Project) -> Target {
        match self {
            Self::File(path) => Target::File(project.locate(path)),
            Self::Warc(path) => Target::Warc(project.locate(path)),
            Self::Web(fetch) => Target::Archived(fetch.clone()),
        }
    }
}

enum Body {
    Memory(Vec<u8>),
    /// A file of rows, read as it is needed.
    Disk(PathBuf),
}

impl Page {
    fn assemble(
        address: &str,
        fetch: &Fetch,
        location: Location,
        format: Format,
        body: Body,
    ) -> io::Result<Outcome> {
        let is_xhtml = match &fetch.content_type {
            Some(content_type) => content_type.to_ascii_lowercase().contains("xhtml+xml"),
            None => matches!(&location, Location::File(path) if bytes::extension(path) == "xhtml"),
        };
        Ok(Outcome::Page(Box::new(Self {
            is_xhtml,
            address: address.to_owned(),
            base: Url::parse(&fetch.landed).map_err(io::Error::other)?,
            format,
            hash: fetch.hash.clone(),
            fetched: fetch.fetched,
            location,
            charset: fetch.content_type.as_deref().and_then(format::charset),
            encoding: OnceLock::new(),
            body,
        })))
    }

    pub(super) fn from_file(mapping: &Mapping, address: &str, path: &Path) -> io::Result<Outcome> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let fetched =
            metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_else(Timestamp::now);
        let fetch = |hash| Fetch { landed: address.to_owned(), hash, fetched, ..Fetch::default() };
        let location = Location::File(path.to_owned());
        match mapping.source.format.or(Format::from_extension(&bytes::extension(path))) {
            Some(format)
                if format.is_streamed() && mapping.formats.contains(&format) && metadata.is_file() =>
            {
                let fetch = fetch(bytes::hash_file(path)?);
                Self::assemble(address, &fetch, location, format, Body::Disk(path.to_owned()))
            }
            _ => {
                let body = bytes::read_at_most(file, limits::PAGE_BYTES, metadata.len())?;
                Self::from_body(mapping, address, &fetch(bytes::hash(&body)), location, body)
            }
        }
    }

    /// A page, or a skip if the mapping cannot read what this is.
    pub(super) fn from_body(
        mapping: &Mapping,
        address: &str,
        fetch: &Fetch,
        location: Location,
        mut body: Vec<u8>,
    ) -> io::Result<Outcome> {
        if bytes::is_compressed(&body) {
            body = bytes::read_at_most(bytes::decompressed(io::Cursor::new(body))?, limits::PAGE_BYTES, 0)?;
        }
        let extension = match &location {
            Location::File(path) => bytes::extension(path),
            _ => bytes::extension(Path::new(Url::parse(&fetch.landed).map_err(io::Error::other)?.path())),
        };
        match format::of_page(mapping, fetch.content_type.as_deref(), &extension, &body) {
            Some(format) => Self::assemble(address, fetch, location, format, Body::Memory(body)),
            None => Ok(Outcome::Skipped(Skip::Format)),
        }
    }

    /// The text of a page that is read whole, and whether some bytes were not in its encoding.
    pub fn text(&self) -> (Cow<'_, str>, bool) {
        let (text, _, is_garbled) = self.encoding().decode(self.bytes());
        (text, is_garbled)
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Memory(body) => body,
            Body::Disk(_) => &[],
        }
    }

    fn encoding(&self) -> &'static Encoding {
        let label = self.charset.or_else(|| match self.format {
            Format::Html
                if self.is_xhtml
                    && let Some(label) = format::xml_encoding(self.bytes()) =>
            {
                Some(label)
            }
            Format::Html => html::declared_encoding(self.bytes()),
            Format::Xml => format::xml_encoding(self.bytes()),
            _ => None,
        });
        self.encoding.get_or_init(|| bytes::encoding(self.bytes(), label))
    }

    /// Resolves a link on the page. A browser writes its query in the page's own encoding.
    pub fn join(&self, base: &Url, link: &str) -> Option<Url> {
        if link.is_ascii() || self.format != Format::Html {
            return base.join(link).ok();
        }
        Url::options()
            .base_url(Some(base))
            .encoding_override(Some(&|query| self.encoding().encode(query).0))
            .parse(link)
            .ok()
    }

    /// Its bytes, decompressed, even if they are otherwise streamed.
    pub(super) fn read_whole(&self) -> io::Result<Vec<u8>> {
        match &self.body {
            Body::Memory(body) => Ok(body.clone()),
            Body::Disk(path) => bytes::read_at_most(bytes::open(path)?, limits::PAGE_BYTES, 0),
        }
    }

    /// The text of a page of rows.
    pub fn stream(&self) -> io::Result<impl Read + '_> {
        let open = || -> io::Result<Box<dyn Read + '_>> {
            Ok(match &self.body {
                Body::Memory(body) => Box::new(&body[..]),
                Body::Disk(path) => bytes::open(path)?,
            })
        };
        Ok(bytes::decoding(open()?, Some(bytes::encoding(&bytes::non_ascii_sample(open()?)?, self.charset))))
    }

    /// Whether it ends as a whole page does. JSON, XML and compressed files do not parse otherwise.
    pub fn is_terminated(&self) -> bool {
        let last_byte = |path: &Path| {
            let (mut file, mut first, mut last) = (File::open(path)?, [0; 4], [0; 2]);
            file.read_exact(&mut first)?;
            file.seek(io::SeekFrom::End(-2))?;
            file.read_exact(&mut last).map(|()| bytes::is_compressed(&first) || ends_line(&last))
        };
        match (self.format, &self.body) {
            // Caches and hosts often add a comment or a script after the end.
            (Format::Html, Body::Memory(body)) => memchr::memrchr_iter(b'<', body)
                .any(|at| body[at..].get(..6).is_some_and(|tag| tag.eq_ignore_ascii_case(b"</html"))),
            (Format::Csv, Body::Memory(body)) => ends_line(body),
            (Format::Csv, Body::Disk(path)) => last_byte(path).unwrap_or(false),
            _ => true,
        }
    }

    /// The last name in the address's path, without its extension.
    pub fn stem(&self) -> Option<String> {
        let path = self.address.split('?').next()?.split_once("://")?.1.split_once('/')?.1;
        let name = percent_encoding::percent_decode_str(path.rsplit('/').find(|name| !name.is_empty())?)
            .decode_utf8_lossy();
        let name = name.strip_suffix(".gz").or_else(|| name.strip_suffix(".zst")).unwrap_or(&name);
        // In `St._Louis` and `v1.2`, the last part is not an extension.
        let stem = name
            .rsplit_once('.')
            .filter(|(_, extension)| format::is_file_extension(&extension.to_ascii_lowercase()));
        Some(stem.map_or(name, |(stem, _)| stem).to_owned())
    }
}

/// In UTF-16, a zero byte may follow the line break.
fn ends_line(text: &[u8]) -> bool {
    matches!(text.strip_suffix(b"\0").unwrap_or(text).last(), Some(b'\n' | b'\r'))
}
