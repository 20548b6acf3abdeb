//! Errors and warnings in a mapping file. All are shown at once with their source lines, as a compiler
//! does.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The byte range in the file.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    /// Whether the mapping can still run.
    pub is_warning: bool,
}

impl Mistake {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, is_warning: false }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help(help);
        self
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }
}

/// The mistakes of one file, in the order of its lines.
#[derive(Clone, Debug, Default)]
pub struct Mistakes {
    path: String,
    source: String,
    list: Vec<Mistake>,
}

impl Mistakes {
    pub(crate) fn new(path: String, source: String, mut list: Vec<Mistake>) -> Self {
        list.sort_by_key(|mistake| mistake.span.start);
        // A YAML anchor that is used twice is compiled twice, and reports the same mistake twice.
        list.dedup();
        Self { path, source, list }
    }

    /// Each mistake, with its line (from 1).
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Mistake)> {
        let ends: Vec<usize> = memchr::memchr_iter(b'\n', self.source.as_bytes()).collect();
        self.list
            .iter()
            .map(move |mistake| (ends.partition_point(|&end| end < mistake.span.start) + 1, mistake))
    }

    pub(crate) fn only(&self, keep: impl FnMut(&Mistake) -> bool) -> Self {
        let mut kept = self.clone();
        kept.list.retain(keep);
        kept
    }

    /// Whether there are no errors and no warnings.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 100;
        for mistake in self.list.iter().take(SHOWN) {
            let span = self.source.floor_char_boundary(mistake.span.start)
                ..self.source.floor_char_boundary(mistake.span.end);
            let snippet =
                Snippet::source(&self.source).path(&self.path).annotation(AnnotationKind::Primary.span(span));
            let level = if mistake.is_warning { Level::WARNING } else { Level::ERROR };
            let help = mistake.help.iter().map(|help| Level::HELP.message(help));
            let group = level.primary_title(&mistake.message).element(snippet).elements(help);
            writeln!(out, "{}\n", Renderer::plain().render(&[group]))?;
        }
        if self.list.len() > SHOWN {
            writeln!(out, "and {} more", self.list.len() - SHOWN)?;
        }
        Ok(())
    }
}

impl serde::Serialize for Mistakes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(line, Mistake { message, help, is_warning, .. })| {
            serde_json::json!({"line": line, "message": message, "help": help, "is_warning": is_warning})
        }))
    }
}

impl std::error::Error for Mistakes {}
