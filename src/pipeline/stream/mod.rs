//! The `extract` command: writes a mapping's facts or records to a stream, with no store.
//!
//! Pages are read on many threads (`extraction`) and written in a fixed order (`output`), so memory
//! stays level and the same pages always give the same bytes.

mod consequences;
mod extraction;
mod output;
mod records;

use std::io::Write;

use self::extraction::Extraction;
use super::Report;
use crate::base::error::Result;
use crate::extract::mapping::Mapping;
use crate::rdf::export;

/// What [`extract`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The facts. Formats with graphs carry the page graphs.
    Facts(export::Format),
    /// One JSON object a line for each record, with the values of its fields.
    Records,
}

/// How [`extract_with`] works.
#[derive(Clone, Copy, Debug)]
pub struct ExtractOptions {
    /// What it writes.
    pub output: Output,
    /// Adds what follows from one fact and the ontology.
    pub infer: bool,
    /// Finding no record is no failure, which suits one shard of a larger job.
    pub allow_empty: bool,
}

/// Reads the inputs, or else the mapping's own starts. The same pages always give the same bytes.
pub fn extract(
    mapping: &Mapping,
    inputs: &[String],
    output: Output,
    out: impl Write + Send,
) -> Result<Report> {
    extract_with(
        mapping,
        [Ok(inputs.to_vec())],
        ExtractOptions { output, infer: false, allow_empty: false },
        out,
    )
}

/// Like [`extract`], for inputs that come in batches: only one batch is in memory at a time.
pub fn extract_with(
    mapping: &Mapping,
    batches: impl IntoIterator<Item = Result<Vec<String>>>,
    options: ExtractOptions,
    out: impl Write + Send,
) -> Result<Report> {
    let extraction = Extraction::new(mapping, options, out)?;
    batches.into_iter().try_for_each(|inputs| extraction.batch(&inputs?))?;
    extraction.finish()
}
