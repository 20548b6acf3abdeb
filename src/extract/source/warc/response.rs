//! An HTTP response as it was recorded. Some recorders decode the body and leave the headers as they were.

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use httparse::Status;

use crate::base::{bytes, limits};

#[derive(Default)]
pub struct Response {
    pub status: u16,
    pub content_type: Option<String>,
    /// Whether the body ends before its own headers or chunks say that it does.
    pub is_partial: bool,
    coding: Option<String>,
    body: Vec<u8>,
}

impl Response {
    /// A body that was recorded with no HTTP around it.
    pub fn of_resource(content_type: Option<String>, body: Vec<u8>) -> Self {
        Self { status: 200, content_type, body, ..Self::default() }
    }

    pub fn parse(mut block: Vec<u8>) -> io::Result<Self> {
        // Later versions are recorded in the syntax of 1.1, which is the last that the parser knows.
        let later =
            ["HTTP/2 ", "HTTP/2.0 ", "HTTP/3 "].into_iter().find(|name| block.starts_with(name.as_bytes()));
        if let Some(version) = later {
            block.splice(..version.len(), *b"HTTP/1.1 ");
        }
        let mut headers = [httparse::EMPTY_HEADER; 256];
        let mut head = httparse::Response::new(&mut headers);
        let mut lenient = httparse::ParserConfig::default();
        lenient.ignore_invalid_headers_in_responses(true).allow_obsolete_multiline_headers_in_responses(true);
        let Status::Complete(start) = lenient.parse_response(&mut head, &block).map_err(io::Error::other)?
        else {
            return Err(io::Error::other("the response ends within its headers"));
        };
        let header = |name: &str| {
            let header = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(String::from_utf8_lossy(header.value).to_lowercase())
        };
        let (sent, coding) = (&block[start..], header("content-encoding"));
        let length = header("content-length").and_then(|length| length.parse().ok());
        let (body, is_partial) = match header("transfer-encoding") {
            Some(_) if chunk_size(sent).is_some() => unchunked(sent),
            None if coding.is_none() => (sent.to_vec(), length.is_some_and(|length| sent.len() < length)),
            _ => (sent.to_vec(), false),
        };
        let (status, content_type) = (head.code.unwrap_or_default(), header("content-type"));
        Ok(Self { status, content_type, is_partial, coding, body })
    }

    /// Decodes Brotli and deflate, which only a header announces. Gzip and zstd are detected later.
    pub fn decoded(self) -> io::Result<Vec<u8>> {
        let body = &self.body[..];
        let decoder: Box<dyn Read> = match self.coding.as_deref() {
            Some("br" | "deflate") if str::from_utf8(body).is_ok() => return Ok(self.body),
            Some("br") => Box::new(brotli::Decompressor::new(body, 32 << 10)),
            Some("deflate") if body[0] & 0x0f == 8 => Box::new(ZlibDecoder::new(body)),
            // Some servers leave the zlib wrapper out.
            Some("deflate") => Box::new(DeflateDecoder::new(body)),
            _ => return Ok(self.body),
        };
        bytes::read_at_most(decoder, limits::PAGE_BYTES, 0)
    }
}

/// Where the chunk starts, and its size. The parser would take an empty line for the last chunk.
fn chunk_size(rest: &[u8]) -> Option<(usize, usize)> {
    match httparse::parse_chunk_size(rest).ok()? {
        Status::Complete((start, size)) if rest[0].is_ascii_hexdigit() => {
            Some((start, size.try_into().ok()?))
        }
        _ => None,
    }
}

/// The chunks joined, and whether the last chunk is missing.
fn unchunked(mut rest: &[u8]) -> (Vec<u8>, bool) {
    let mut body = Vec::new();
    while let Some((start, size)) = chunk_size(rest) {
        if size == 0 {
            return (body, false);
        }
        let (chunk, after) = rest[start..].split_at(size.min(rest.len() - start));
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n").unwrap_or_default();
    }
    (body, true)
}
