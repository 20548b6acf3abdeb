//! A mapping's pages as a WARC file. No HTTP header was kept, so each is a `resource` record.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use warc::{WarcHeader, WarcReader};

use super::digest;
use crate::error::{At, Error, Result};
use crate::limits;
use crate::source::{Fetch, PageCopy, bytes};

/// Where the redirects ended, which is what the page's links resolve against.
const BASE: &str = "ontoscrape-base";

/// Written by hand: the `warc` crate's writer can lose the end of a long body.
pub fn write(page: &PageCopy, out: &mut impl Write) -> io::Result<()> {
    let PageCopy { address, fetch: Fetch { landed, fetched, content_type, .. }, body } = page;
    let digest = digest::of([body]);
    let id = digest::of([address, &digest]);
    let headers = [
        "WARC/1.1".to_owned(),
        "WARC-Type: resource".to_owned(),
        format!("WARC-Record-ID: <urn:ontoscrape:page:{id}>"),
        format!("WARC-Target-URI: {address}"),
        format!("WARC-Date: {fetched}"),
        format!("WARC-Block-Digest: sha256:{digest}"),
        format!("{BASE}: {landed}"),
        format!("Content-Type: {}", content_type.as_deref().unwrap_or_default()),
        format!("Content-Length: {}", body.len()),
    ];
    write!(out, "{}\r\n\r\n", headers.join("\r\n"))?;
    out.write_all(body)?;
    out.write_all(b"\r\n\r\n")
}

/// The pages of a file that [`write`] wrote. One that is not as it was packed is an error, by name.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<PageCopy>> + use<>> {
    let (mut stream, path) = (BufReader::new(File::open(path).at(path)?), path.to_owned());
    Ok(std::iter::from_fn(move || {
        next(&mut stream).map_err(|cause| Error::Failed(format!("{}: {cause}", path.display()))).transpose()
    }))
}

fn next(stream: &mut impl BufRead) -> io::Result<Option<PageCopy>> {
    while stream.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
        stream.consume(1);
    }
    let mut reader = WarcReader::new(stream);
    let mut records = reader.stream_records();
    let Some(mut record) = records.next_item().transpose().map_err(io::Error::other)? else {
        return Ok(None);
    };
    let length = record.content_length();
    let body = bytes::read_at_most(record.by_ref().take(length), limits::PAGE_BYTES, 0)?;
    let header = |name: WarcHeader| record.header(name).map(String::from).unwrap_or_default();
    let address = header(WarcHeader::TargetURI);
    if !crate::iri::is_valid(&address) {
        return Err(io::Error::other("a page has no valid address"));
    } else if header(WarcHeader::BlockDigest) != format!("sha256:{}", digest::of([&body])) {
        return Err(io::Error::other(format!("the page {address} has changed since it was packed")));
    }
    let date = record.date();
    let fetch = Fetch {
        landed: header(BASE.into()),
        hash: bytes::hash(&body),
        fetched: jiff::Timestamp::new(date.timestamp(), date.timestamp_subsec_nanos().cast_signed())
            .map_err(io::Error::other)?,
        content_type: Some(header(WarcHeader::ContentType)),
        ..Fetch::default()
    };
    Ok(Some(PageCopy { address, fetch, body }))
}
