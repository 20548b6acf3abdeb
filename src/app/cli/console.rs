//! Results to standard output; progress and reports to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use super::terminal::{Harmless, harmless};
use crate::base::error::{Error, Result};
use crate::pipeline::Report;

#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
}

/// For data, which is exact unless it goes to a terminal.
pub fn stdout() -> impl Write + Send {
    let out = io::stdout();
    let out: Box<dyn Write + Send> =
        if out.is_terminal() { Box::new(Harmless::new(out)) } else { Box::new(out) };
    BufWriter::with_capacity(64 << 10, out)
}

/// It draws only on a terminal.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pages, {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Nothing can be done about a standard error that is closed.
pub fn tell(text: impl Display) {
    let _ = io::stderr().write_all(harmless(&text.to_string()).as_bytes());
}

pub fn published(generation: Option<u64>) -> String {
    generation
        .map_or_else(|| "nothing has changed".to_owned(), |number| format!("published generation {number}"))
}

impl Console {
    /// The answer of a command that reads: as text, or as JSON.
    pub fn answer(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        let mut out = BufWriter::new(Harmless::new(io::stdout()));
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

    /// The report of a command that writes.
    pub fn report(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json {
            return self.answer(value, "");
        }
        tell(text);
        Ok(())
    }

    pub fn change(self, report: &Report, has_pages: bool) -> Result<()> {
        let pages = if has_pages { format!("{}\n", report.page_summary()) } else { String::new() };
        let published = published(report.generation);
        self.report(report, format_args!("{}{pages}facts: {}\n{published}\n", report.details(), report.facts))
    }

    /// A change to the store that a command made besides its answer.
    pub fn aside(self, report: &Report) -> Result<()> {
        if self.json { Ok(()) } else { self.change(report, false) }
    }

    pub fn failure(self, error: &Error) {
        let mut value = json!({"error": error.to_string()});
        if let Error::Mapping(mistakes) = error {
            tell(mistakes);
            value["mistakes"] = json!(mistakes);
        } else {
            tell(format_args!("error: {error}\n"));
        }
        let _ = self.answer(&value, "");
    }
}
