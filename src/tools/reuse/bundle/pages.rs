//! A mapping's pages as a WARC file. No HTTP header was kept, so each is a `resource` record.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use warc::WarcHeader;

use super::digest;
use crate::base::error::{At, Error, Result};
use crate::base::{bytes, iri};
use crate::extract::source::{Fetch, PageCopy, WarcRecord};

/// The header for the URL after redirects, against which the page's links resolve.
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

/// The pages of a file that [`write`] wrote. A page that does not match its digest is an error.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<PageCopy>> + use<>> {
    let (mut stream, path) = (BufReader::new(File::open(path).at(path)?), path.to_owned());
    Ok(std::iter::from_fn(move || {
        next(&mut stream).map_err(|cause| Error::Bundle(format!("{}: {cause}", path.display()))).transpose()
    }))
}

fn next(stream: &mut impl BufRead) -> io::Result<Option<PageCopy>> {
    let Some(record) = WarcRecord::read(stream)? else { return Ok(None) };
    let [address, listed, landed, content_type] =
        [WarcHeader::TargetURI, WarcHeader::BlockDigest, BASE.into(), WarcHeader::ContentType]
            .map(|name| record.header(name).unwrap_or_default());
    let body = record.block?;
    if !iri::is_valid(&address) {
        return Err(io::Error::other("a page has no valid address"));
    } else if listed != format!("sha256:{}", digest::of([&body])) {
        return Err(io::Error::other(format!("the page {address} has changed since it was packed")));
    }
    let (hash, content_type) = (bytes::hash(&body), Some(content_type));
    let fetch = Fetch { landed, hash, fetched: record.date, content_type, ..Fetch::default() };
    Ok(Some(PageCopy { address, fetch, body }))
}
