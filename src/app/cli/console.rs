//! Results to standard output; progress and reports to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use super::terminal::{EscapingWriter, escape_controls};
use crate::base::error::{Error, Result};
use crate::pipeline::Report;

#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
}

/// Standard output for data. Control characters are escaped only if it is a terminal.
pub fn stdout() -> impl Write + Send {
    let out = io::stdout();
    let out: Box<dyn Write + Send> =
        if out.is_terminal() { Box::new(EscapingWriter::new(out)) } else { Box::new(out) };
    BufWriter::with_capacity(64 << 10, out)
}

/// It is drawn only on a terminal, and not between log lines.
pub fn progress_bar() -> ProgressBar {
    if tracing::enabled!(tracing::Level::INFO) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pages, {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Writes to standard error, with control characters escaped. It ignores a closed stream.
pub fn print_stderr(text: impl Display) {
    let _ = io::stderr().write_all(escape_controls(&text.to_string()).as_bytes());
}

pub fn published(generation: Option<u64>) -> String {
    generation
        .map_or_else(|| "nothing has changed".to_owned(), |number| format!("published generation {number}"))
}

impl Console {
    /// Prints the answer of a command that reads to standard output, as text or as JSON.
    pub fn answer(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        let mut out = BufWriter::new(EscapingWriter::new(io::stdout()));
        if self.json {
            serde_json::to_writer_pretty(&mut out, value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        } else {
            write!(out, "{text}")
        }
        .and_then(|()| out.flush())
        .map_err(Error::Output)
    }

    /// Prints the report of a command that writes: as text to standard error, or as JSON to standard output.
    pub fn report(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json {
            return self.answer(value, "");
        }
        print_stderr(text);
        Ok(())
    }

    /// The report of a command whose data goes to standard output. Even as JSON, it goes to standard error.
    pub fn report_to_stderr(self, value: &impl Serialize, text: impl Display) {
        if self.json { print_stderr(format_args!("{}\n", json!(value))) } else { print_stderr(text) }
    }

    pub fn change(self, report: &Report, has_pages: bool) -> Result<()> {
        let pages = if has_pages { format!("{}\n", report.page_summary()) } else { String::new() };
        let published = published(report.generation);
        self.report(report, format_args!("{}{pages}facts: {}\n{published}\n", report.details(), report.facts))
    }

    /// Reports a secondary change to the store, such as that of `--record`. JSON output leaves it out.
    pub fn side_effect(self, report: &Report) -> Result<()> {
        if self.json { Ok(()) } else { self.change(report, false) }
    }

    pub fn failure(self, error: &Error) {
        let mut value = json!({"error": error.to_string()});
        if let Error::Mapping(mistakes) = error {
            print_stderr(mistakes);
            value["mistakes"] = json!(mistakes);
        } else {
            print_stderr(format_args!("error: {error}\n"));
        }
        let _ = self.answer(&value, "");
    }
}
