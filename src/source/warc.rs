//! The pages in a WARC file, one at a time.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use url::Url;
use warc::{RecordType, WarcHeader, WarcReader};

use super::{Fetch, Link, Location, Outcome, Page, Request, Root, Skip, Target, bytes};
use crate::limits;
use crate::mapping::Mapping;

type Stream = BufReader<Box<dyn Read + Send>>;

pub struct Pages<'a> {
    mapping: &'a Mapping,
    path: PathBuf,
    address: String,
    root: Option<Root>,
    /// Addresses that were recorded with a fault. They come last, since a second try may follow.
    unsuccessful: BTreeSet<String>,
    /// Gone once the file has ended or proved broken.
    reader: Option<io::Result<Stream>>,
}

impl<'a> Pages<'a> {
    pub fn open(mapping: &'a Mapping, path: &Path, address: String, root: Option<Root>) -> Self {
        let reader = bytes::open(path).map(BufReader::new);
        Self {
            mapping,
            path: path.to_owned(),
            address,
            root,
            unsuccessful: BTreeSet::new(),
            reader: Some(reader),
        }
    }

    /// The next page with its address.
    fn read(&mut self, stream: &mut Stream) -> io::Result<Option<(String, Outcome)>> {
        loop {
            while stream.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
                stream.consume(1);
            }
            match stream.fill_buf()?.first() {
                None => {
                    return Ok(self
                        .unsuccessful
                        .pop_first()
                        .map(|address| (address, Outcome::Skipped(Skip::Unsuccessful))));
                }
                Some(b'W') => {}
                Some(_) => return Err(io::Error::other("a record does not start with `WARC/`")),
            }
            // The crate's iterator borrows its reader, so it cannot be kept from one page to the next.
            let mut reader = WarcReader::new(&mut *stream);
            let mut records = reader.stream_records();
            let mut record =
                records.next_item().ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)?;
            let length = record.content_length();
            let mut block = Vec::new();
            let read = record
                .by_ref()
                .take(if length > limits::PAGE_BYTES { 0 } else { length })
                .read_to_end(&mut block)?;
            if read as u64 + io::copy(&mut record, &mut io::sink())? < length {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            let url = record
                .header(WarcHeader::TargetURI)
                .and_then(|uri| Url::parse(uri.trim_matches(['<', '>'])).ok());
            let Some(link) =
                url.filter(|url| url.scheme().starts_with("http")).and_then(|url| Link::new(url, None))
            else {
                continue;
            };
            let mut fetch = Fetch {
                landed: link.address.clone(),
                fetched: jiff::Timestamp::from_second(record.date().timestamp()).unwrap_or_default(),
                content_type: record.header(WarcHeader::ContentType).map(String::from),
                ..Fetch::default()
            };
            let body = match record.warc_type() {
                kind if !matches!(kind, RecordType::Response | RecordType::Resource) => continue,
                _ if length > limits::PAGE_BYTES => Err(bytes::too_large(limits::PAGE_BYTES)),
                _ if record.truncated_type().is_some() => {
                    Err(io::Error::other("only the start of it was recorded"))
                }
                RecordType::Response => payload(&block, &mut fetch),
                _ => Ok(Ok(block)),
            };
            let body = match body {
                Ok(Err(status)) => {
                    if !matches!(status, 301 | 308 | 404 | 410)
                        && self.unsuccessful.len() < limits::CRAWL_PAGES
                    {
                        self.unsuccessful.insert(link.address);
                    }
                    continue;
                }
                Ok(Ok(body)) => Ok(body),
                Err(cause) => Err(cause),
            };
            self.unsuccessful.remove(&link.address);
            let outcome = body.and_then(|body| {
                fetch.hash = bytes::hash(&body);
                Page::from_body(self.mapping, &link.address, &fetch, Location::Warc(self.path.clone()), body)
            });
            return Ok(Some((
                link.address,
                outcome.unwrap_or_else(|cause| Outcome::Failed(cause.to_string())),
            )));
        }
    }
}

impl Iterator for Pages<'_> {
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

/// The body of a recorded HTTP response, or its status if that is no success.
fn payload(block: &[u8], fetch: &mut Fetch) -> io::Result<Result<Vec<u8>, u16>> {
    let mut headers = [httparse::EMPTY_HEADER; 256];
    let mut response = httparse::Response::new(&mut headers);
    let mut lenient = httparse::ParserConfig::default();
    lenient.ignore_invalid_headers_in_responses(true).allow_obsolete_multiline_headers_in_responses(true);
    let httparse::Status::Complete(start) =
        lenient.parse_response(&mut response, block).map_err(io::Error::other)?
    else {
        return Err(io::Error::other("the response ends within its headers"));
    };
    if response.code != Some(200) {
        return Ok(Err(response.code.unwrap_or_default()));
    }
    let header = |name: &str| {
        response
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| String::from_utf8_lossy(header.value).to_lowercase())
    };
    fetch.content_type = header("content-type");
    // Some recorders decode the body and leave the headers as they were.
    let body = header("transfer-encoding")
        .and_then(|_| unchunked(&block[start..]))
        .unwrap_or_else(|| block[start..].to_vec());
    match header("content-encoding").as_deref() {
        Some(coding @ ("br" | "deflate")) if std::str::from_utf8(&body).is_err() => {
            Err(io::Error::other(format!("the body is recorded in the `{coding}` coding, which is not read")))
        }
        _ => Ok(Ok(body)),
    }
}

fn unchunked(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let httparse::Status::Complete((start, size)) = httparse::parse_chunk_size(rest).ok()? else {
            return None;
        };
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = rest[start..].split_at_checked(usize::try_from(size).ok()?)?;
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
}
