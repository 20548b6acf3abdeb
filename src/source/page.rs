//! One page: its bytes, and what is needed to read them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::Encoding;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Fetch, Outcome, Skip, Target, bytes, sitemap};
use crate::mapping::{Format, Mapping};
use crate::project::Project;
use crate::{html, limits};

pub struct Page {
    /// As it was linked, without its fragment.
    pub address: String,
    /// Where the redirects ended.
    pub base: Url,
    pub format: Format,
    pub hash: String,
    /// When this content was first seen.
    pub fetched: Timestamp,
    pub location: Location,
    /// What the server said, and what the encoding turned out to be.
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

    /// The way to the page again, with no request.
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
    pub(super) fn from_file(mapping: &Mapping, address: &str, path: &Path) -> io::Result<Outcome> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let fetched =
            metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_else(Timestamp::now);
        let (base, location) =
            (Url::parse(address).map_err(io::Error::other)?, Location::File(path.to_owned()));
        let extension = bytes::extension(path);
        let format = mapping.source.format.or(Format::from_extension(&extension));
        if let Some(format) = format
            .filter(|format| format.is_streamed() && mapping.formats.contains(format) && metadata.is_file())
        {
            let (hash, body) = (bytes::hash_file(path)?, Body::Disk(path.to_owned()));
            return Ok(Outcome::Page(Box::new(Self {
                address: address.to_owned(),
                base,
                format,
                hash,
                fetched,
                location,
                charset: None,
                encoding: OnceLock::new(),
                body,
            })));
        }
        let body = bytes::read_at_most(file, limits::PAGE_BYTES, metadata.len())?;
        let fetch =
            Fetch { landed: address.to_owned(), hash: bytes::hash(&body), fetched, ..Fetch::default() };
        Self::from_body(mapping, address, &fetch, location, body)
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
        let base = Url::parse(&fetch.landed).map_err(io::Error::other)?;
        let media_type: Option<mime::Mime> = fetch.content_type.as_deref().and_then(|text| text.parse().ok());
        let extension = bytes::extension(if let Location::File(path) = &location {
            path
        } else {
            Path::new(base.path())
        });
        let named =
            [media_type.as_ref().and_then(Format::from_media_type), Format::from_extension(&extension)];
        let is_asset = named == [None, None]
            && is_file_extension(&extension)
            && !matches!(&*extension, "txt" | "php" | "asp" | "aspx" | "jsp");
        let shown =
            sniff(&body).filter(|&format| !is_asset && (format != Format::Csv || named == [None, None]));
        let mut formats = named.into_iter().chain([shown]).flatten();
        let readable = |format: &Format| mapping.formats.contains(format) || *format == Format::Xml;
        let given = if sitemap::is_sitemap(&body) { Some(Format::Xml) } else { mapping.source.format };
        let Some(format) = given
            .or_else(|| formats.find(readable))
            .or((shown == Some(Format::Csv) && readable(&Format::Html)).then_some(Format::Html))
        else {
            return Ok(Outcome::Skipped(Skip::Format));
        };
        let charset = media_type.and_then(|media_type| {
            Encoding::for_label(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
        });
        let (hash, fetched) = (fetch.hash.clone(), fetch.fetched);
        Ok(Outcome::Page(Box::new(Self {
            address: address.to_owned(),
            base,
            format,
            hash,
            fetched,
            location,
            charset,
            encoding: OnceLock::new(),
            body: Body::Memory(body),
        })))
    }

    /// The text of a page that is read whole, and whether some bytes were not in its encoding.
    pub fn text(&self) -> (Cow<'_, str>, bool) {
        let (text, _, is_garbled) = self.encoding().decode(self.bytes());
        (text, is_garbled)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.body {
            Body::Memory(body) => body,
            Body::Disk(_) => &[],
        }
    }

    fn encoding(&self) -> &'static Encoding {
        let label = self.charset.or_else(|| match self.format {
            Format::Html => html::declared_encoding(self.bytes()),
            Format::Xml => xml_encoding(self.bytes()),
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
        Ok(bytes::decoding(open()?, Some(bytes::encoding(&bytes::telling_sample(open()?)?, self.charset))))
    }

    /// The last name in the address's path, without its extension.
    pub fn stem(&self) -> Option<String> {
        let path = self.address.split('?').next()?.split_once("://")?.1.split_once('/')?.1;
        let name = percent_encoding::percent_decode_str(path.rsplit('/').find(|name| !name.is_empty())?)
            .decode_utf8_lossy();
        let name = name.strip_suffix(".gz").or_else(|| name.strip_suffix(".zst")).unwrap_or(&name);
        // In `St._Louis` and `v1.2` the end is no extension.
        let stem =
            name.rsplit_once('.').filter(|(_, extension)| is_file_extension(&extension.to_ascii_lowercase()));
        Some(stem.map_or(name, |(stem, _)| stem).to_owned())
    }
}

/// Whether a lower-case word is the extension of a kind of file that is common on the web.
pub fn is_file_extension(extension: &str) -> bool {
    const OTHERS: &str = "php asp aspx jsp cfm cgi txt md pdf doc docx xls xlsx zip tar css js map png jpg jpeg gif webp avif svg ico mp3 mp4 webm woff woff2 ttf yaml yml ttl rq";
    Format::from_extension(extension).is_some() || OTHERS.split(' ').any(|other| other == extension)
}

/// The format that the first bytes suggest. Text that is neither markup nor JSON may be rows.
fn sniff(body: &[u8]) -> Option<Format> {
    let mut start = body.iter().take(1024).filter(|byte| byte.is_ascii_graphic());
    match (start.next(), start.next()) {
        (Some(b'<'), Some(b'?')) => Some(Format::Xml),
        (Some(b'<'), _) => Some(Format::Html),
        (Some(b'{' | b'['), _) => Some(Format::Json),
        _ if Encoding::for_bom(body).is_none() && body.iter().take(1024).any(|&byte| byte == 0) => None,
        _ => Some(Format::Csv),
    }
}

/// The label in `<?xml … encoding="…"?>`. If it could be read as ASCII, the text is not UTF-16.
fn xml_encoding(body: &[u8]) -> Option<&'static Encoding> {
    let declaration = body.trim_ascii_start().strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    Encoding::for_label(rest.split(|byte| b"\"'".contains(byte)).nth(1)?).map(Encoding::output_encoding)
}
