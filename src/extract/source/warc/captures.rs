//! The captures of pages in one WARC file.

use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use jiff::Timestamp;
use url::Url;
use warc::WarcHeader;

use super::Record;
use super::response::Response;
use crate::base::bytes;
use crate::extract::mapping::Mapping;
use crate::extract::source::loader::or_failed;
use crate::extract::source::{Fetch, Link, Location, Outcome, Page, Request, Root, Skip, Target};

type Stream = BufReader<Box<dyn Read + Send>>;

pub struct Captures<'a> {
    mapping: &'a Mapping,
    path: PathBuf,
    address: String,
    root: Option<Root>,
    /// `None` once the file has ended or has failed.
    reader: Option<io::Result<Stream>>,
}

impl<'a> Captures<'a> {
    pub fn open(mapping: &'a Mapping, path: PathBuf, address: String, root: Option<Root>) -> Self {
        Self { mapping, reader: Some(bytes::open(&path).map(BufReader::new)), path, address, root }
    }

    /// The next capture with its address.
    fn read(&self, stream: &mut Stream) -> io::Result<Option<(String, Outcome)>> {
        while let Some(record) = Record::read(stream)? {
            let uri = record.header(WarcHeader::TargetURI);
            let url = uri.and_then(|uri| Url::parse(uri.trim_matches(['<', '>'])).ok());
            let link =
                url.filter(|url| url.scheme().starts_with("http")).and_then(|url| Link::new(url, None));
            if let Some(Link { address, .. }) = link
                && let Some(outcome) = self.outcome(&address, record).transpose()
            {
                return Ok(Some((address, or_failed(outcome))));
            }
        }
        Ok(None)
    }

    /// `None` if the record is not a capture, or says that there is no page at the address.
    fn outcome(&self, address: &str, record: Record) -> io::Result<Option<Outcome>> {
        let is_partial =
            record.header(WarcHeader::Truncated).or(record.header(WarcHeader::SegmentNumber)).is_some();
        let mut response = match record.header(WarcHeader::WarcType).as_deref() {
            Some("response") => Response::parse(record.block?)?,
            Some("resource") => Response::of_resource(record.header(WarcHeader::ContentType), record.block?),
            Some("revisit") => return Ok(Some(Outcome::Skipped(Skip::Revisit))),
            _ => return Ok(None),
        };
        response.is_partial |= is_partial;
        match response.status {
            200 | 203 => self.page(address, record.date, response).map(Some),
            301 | 308 | 404 | 410 => Ok(None),
            _ => Ok(Some(Outcome::Skipped(Skip::Unsuccessful))),
        }
    }

    /// A truncated capture is an error only if the mapping reads its format: crawlers often truncate images.
    fn page(&self, address: &str, fetched: Timestamp, response: Response) -> io::Result<Outcome> {
        let (is_partial, content_type) = (response.is_partial, response.content_type.clone());
        let page = response.decoded().and_then(|body| {
            let (landed, hash) = (address.to_owned(), bytes::hash(&body));
            let fetch = Fetch { landed, hash, fetched, content_type, ..Fetch::default() };
            Page::from_body(self.mapping, address, &fetch, Location::Warc(self.path.clone()), body)
        });
        match page {
            Ok(Outcome::Page(_)) | Err(_) if is_partial => {
                Err(io::Error::other("only the start of it was recorded"))
            }
            page => page,
        }
    }
}

impl Iterator for Captures<'_> {
    type Item = Request;

    fn next(&mut self) -> Option<Request> {
        let next = self.reader.take()?.and_then(|mut reader| {
            let page = self.read(&mut reader)?;
            self.reader = page.is_some().then_some(Ok(reader));
            Ok(page)
        });
        let (address, outcome) = next.unwrap_or_else(|cause| {
            Some((self.address.clone(), Outcome::Broken(format!("this WARC file is broken: {cause}"))))
        })?;
        Some(Request { address, target: Target::Read(outcome), root: self.root.clone() })
    }
}
