//! A writer that keeps XML output well formed.

use std::io::{self, Write};

/// Passes XML on, with carriage returns escaped: a parser would read them as line feeds.
/// A character that XML 1.0 forbids is an [`io::ErrorKind::InvalidData`] error.
pub struct XmlChecker<W>(pub W);

impl<W: Write> Write for XmlChecker<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        for (at, &byte) in bytes.iter().enumerate() {
            let forbidden = match byte {
                b'\t' | b'\n' => continue,
                b'\r' => {
                    self.0.write_all(&bytes[written..at])?;
                    self.0.write_all(b"&#13;")?;
                    written = at + 1;
                    continue;
                }
                ..b' ' => u32::from(byte),
                0xBE if bytes[..at].ends_with(b"\xEF\xBF") => 0xFFFE,
                0xBF if bytes[..at].ends_with(b"\xEF\xBF") => 0xFFFF,
                _ => continue,
            };
            return Err(cannot_hold(&format!("the character U+{forbidden:04X}")));
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The error for something that XML cannot represent.
pub fn cannot_hold(what: &str) -> io::Error {
    let message = format!("XML cannot hold {what}; choose another format");
    io::Error::new(io::ErrorKind::InvalidData, message)
}
