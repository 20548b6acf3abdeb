//! Keeps the text of pages and files from commanding a terminal.

use std::io::{self, Write};

use crate::base::hint;

/// Spells out, as `\uXXXX`, each control character but tabs and line ends.
pub fn harmless(text: &str) -> String {
    hint::escape(text, |at, c| c.is_control() && !matches!(c, '\t' | '\n') && !text[at..].starts_with("\r\n"))
}

/// Passes on what is written as [`harmless`] text.
pub struct Harmless<W> {
    out: W,
    /// The end of the last write, where it may have cut a character or a line end in two.
    unfinished: Vec<u8>,
}

impl<W: Write> Harmless<W> {
    pub fn new(out: W) -> Self {
        Self { out, unfinished: Vec::new() }
    }

    fn pass_on(&mut self) -> io::Result<()> {
        let text = harmless(&String::from_utf8_lossy(&self.unfinished));
        self.unfinished.clear();
        self.out.write_all(text.as_bytes())
    }
}

impl<W: Write> Write for Harmless<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end = bytes.iter().rposition(|&byte| byte.is_ascii() && byte != b'\r').map_or(0, |last| last + 1);
        if end > 0 {
            self.unfinished.extend(&bytes[..end]);
            self.pass_on()?;
        }
        self.unfinished.extend(&bytes[end..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on()?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out_however_the_text_is_cut() {
        for size in 1..8 {
            let mut writer = Harmless::new(Vec::new());
            for piece in "a\u{1b}[2J\t\u{9b}é\r\nb\r茶".as_bytes().chunks(size) {
                writer.write_all(piece).unwrap();
            }
            writer.flush().unwrap();
            assert_eq!(writer.out, "a\\u001B[2J\t\\u009Bé\r\nb\\u000D茶".as_bytes());
        }
    }
}
