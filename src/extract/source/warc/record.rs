//! One record of a WARC file.

use std::io::{self, BufRead, Read};

use jiff::Timestamp;
use warc::{RawRecordHeader, WarcHeader, WarcReader};

use crate::base::{bytes, limits};

pub struct Record {
    pub date: Timestamp,
    /// An error if the block was too large and was skipped.
    pub block: io::Result<Vec<u8>>,
    /// Raw, because the `warc` crate's accessors panic on invalid UTF-8 and do not report truncation.
    headers: RawRecordHeader,
}

impl Record {
    /// The next record, unless the file has ended.
    pub fn read(stream: &mut impl BufRead) -> io::Result<Option<Self>> {
        while stream.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            stream.consume(1);
        }
        match stream.fill_buf()?.first() {
            None => return Ok(None),
            Some(b'W') => {}
            Some(_) => return Err(io::Error::other("a record does not start with `WARC/`")),
        }
        // The crate's iterator borrows its reader, so it cannot be kept from one record to the next.
        let mut reader = WarcReader::new(io::Cursor::new(header(stream)?).chain(stream));
        let mut records = reader.stream_records();
        let mut record =
            records.next_item().ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)?;
        let length = record.content_length();
        let block = match bytes::read_at_most(&mut record, limits::PAGE_BYTES, length) {
            Err(cause) if cause.kind() != io::ErrorKind::FileTooLarge => return Err(cause),
            block => block,
        };
        if block.as_ref().map_or(0, Vec::len) as u64 + io::copy(record.by_ref(), &mut io::sink())? < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let date =
            Timestamp::new(record.date().timestamp(), record.date().timestamp_subsec_nanos().cast_signed());
        let headers = record.into_buffered()?.into_raw_parts().0;
        Ok(Some(Self { date: date.unwrap_or_default(), block, headers }))
    }

    pub fn header(&self, name: impl Into<WarcHeader>) -> Option<String> {
        self.headers.headers.get(&name.into()).map(|value| String::from_utf8_lossy(value).into_owned())
    }
}

/// The lines up to the first empty one. The crate would read them without bound.
fn header(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut stream, mut header) = (stream.take(limits::WARC_HEADER_BYTES), Vec::new());
    while stream.read_until(b'\n', &mut header)? > "\r\n".len() {}
    if stream.limit() == 0 {
        let most = limits::WARC_HEADER_BYTES >> 20;
        return Err(io::Error::other(format!("a record's header is larger than the limit of {most} MiB")));
    }
    Ok(header)
}
