//! Escapes control characters, so that text from pages and files cannot send escape sequences to a terminal.

use std::io::{self, Write};

use crate::base::hint;

/// Replaces each control character with `\uXXXX`, except tabs and line ends.
pub fn escape_controls(text: &str) -> String {
    hint::escape(text, |at, c| c.is_control() && !matches!(c, '\t' | '\n') && !text[at..].starts_with("\r\n"))
}

/// Applies [`escape_controls`] to all that is written.
pub struct EscapingWriter<W> {
    out: W,
    /// The end of the last write, where it may have cut a character or a line end in two.
    pending: Vec<u8>,
}

impl<W: Write> EscapingWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, pending: Vec::new() }
    }

    fn write_pending(&mut self) -> io::Result<()> {
        let text = escape_controls(&String::from_utf8_lossy(&self.pending));
        self.pending.clear();
        self.out.write_all(text.as_bytes())
    }
}

impl<W: Write> Write for EscapingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end = bytes.iter().rposition(|&byte| byte.is_ascii() && byte != b'\r').map_or(0, |last| last + 1);
        if end > 0 {
            self.pending.extend(&bytes[..end]);
            self.write_pending()?;
        }
        self.pending.extend(&bytes[end..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_pending()?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped_for_any_chunk_size() {
        for size in 1..8 {
            let mut writer = EscapingWriter::new(Vec::new());
            for piece in "a\u{1b}[2J\t\u{9b}é\r\nb\r茶".as_bytes().chunks(size) {
                writer.write_all(piece).unwrap();
            }
            writer.flush().unwrap();
            assert_eq!(writer.out, "a\\u001B[2J\t\\u009Bé\r\nb\\u000D茶".as_bytes());
        }
    }
}
