//! What recorders write into WARC files.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateEncoder, ZlibEncoder};

use crate::formats::record;
use crate::sandbox::{Sandbox, extract};

const ENTITIES: &str = "entities: {e: {id: '{$stem}', properties: {ex:p: p}}}";
const PAGE: &[u8] = b"<p>Cup</p><p>Cup</p><p>Cup</p><p>Cup</p>";

fn capture(path: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    record(
        path,
        &[format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{headers}\r\n").as_bytes(), body].concat(),
    )
}

/// A capture whose `WARC-Type` line is replaced.
fn retyped(lines: &[u8]) -> Vec<u8> {
    let capture = capture("cup", "", PAGE);
    [b"WARC/1.1\r\n", lines, capture.strip_prefix(b"WARC/1.0\r\nWARC-Type: response").unwrap()].concat()
}

fn coded(coding: &str, mut encoder: impl Read) -> Vec<u8> {
    let mut body = Vec::new();
    encoder.read_to_end(&mut body).unwrap();
    capture("cup", &format!("Content-Encoding: {coding}\r\n"), &body)
}

#[test]
fn a_body_is_read_however_it_was_recorded() {
    for warc in [
        coded("br", brotli::CompressorReader::new(PAGE, 4096, 5, 22)),
        coded("deflate", ZlibEncoder::new(PAGE, Compression::best())),
        coded("deflate", DeflateEncoder::new(PAGE, Compression::best())),
        coded("zstd", zstd::stream::read::Encoder::new(PAGE, 1).unwrap()),
        coded("br", PAGE),
        capture("cup", "Transfer-Encoding: chunked\r\n", b"\r\n<p>Cup"),
        record("cup", b"HTTP/2 200\r\n\r\n<p>Cup"),
        retyped(b"WARC-Type: response\r\nContent-Type: caf\xe9"),
    ] {
        assert_eq!(extract("a.warc", warc, ENTITIES).exits(0).objects(), [r#""Cup""#]);
    }
}

#[test]
fn a_part_of_a_page_or_a_revisit_changes_no_fact_and_yields_to_a_sound_capture() {
    let partial = "only the start of it was recorded";
    for (unsound, complaint) in [
        (retyped(b"WARC-Type: response\r\nWARC-Truncated: length"), partial),
        (retyped(b"WARC-Type: response\r\nWARC-Segment-Number: 1"), partial),
        (capture("cup", "Content-Length: 99\r\n", b"<p>Cu"), partial),
        (capture("cup", "Transfer-Encoding: chunked\r\n", b"4\r\n<p>C\r\n9\r\nu"), partial),
        (retyped(b"WARC-Type: revisit"), "only as a revisit"),
        (record("cup", b"HTTP/1.1 503 Busy\r\n\r\n"), "only with an error"),
    ] {
        let (sandbox, jug) = (Sandbox::new(), capture("jug", "", b"<p>Jug"));
        sandbox.mapping(&format!("source: {{start: '*.warc'}}\n{ENTITIES}"));
        sandbox.write("a.warc", [unsound, jug].concat()).write("b.warc", capture("cup", "", b"<p>Mug"));
        sandbox.run("run m.yaml").exits(0);
        sandbox.write("b.warc", "").run("run m.yaml").exits(3).says(complaint);
        assert_eq!(sandbox.facts(), [r#"<cup> <p> "Mug""#, r#"<jug> <p> "Jug""#]);
    }
}
