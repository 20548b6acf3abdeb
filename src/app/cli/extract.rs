//! The `extract` command.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use itertools::Itertools;

use super::Outcome;
use super::console::{self, Console};
use crate::base::bytes;
use crate::base::error::{At, Result};
use crate::extract::mapping::Mapping;
use crate::pipeline::{ExtractOptions, Output, extract_with};
use crate::rdf::export;

/// How many lines of `--inputs-from` are read at once.
const BATCH: usize = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The mapping file
    mapping: PathBuf,
    /// Pages to start from in place of `source.start`; `-` is a WARC file on standard input
    #[arg(value_name = "INPUT")]
    inputs: Vec<String>,
    /// The same as INPUT
    #[arg(long = "input", value_name = "PATH_OR_URL")]
    flagged: Vec<String>,
    /// Take the inputs from this file, one to a line; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["inputs", "flagged"])]
    inputs_from: Option<PathBuf>,
    /// `records` writes each record's values as a line of JSON
    #[arg(long, default_value = "turtle", ignore_case = true, value_parser = output())]
    format: Output,
    /// Add what follows from one fact and the ontology
    #[arg(long)]
    infer: bool,
    /// Do not fail if no record is found, for example in one part of a larger job
    #[arg(long)]
    allow_empty: bool,
}

pub fn run(arguments: Arguments, console: Console) -> Result<Outcome> {
    let Arguments { mapping, inputs, flagged, inputs_from, format, infer, allow_empty } = arguments;
    let (mapping, options) = (Mapping::load(mapping)?, ExtractOptions { output: format, infer, allow_empty });
    let report = match inputs_from {
        None => extract_with(&mapping, [Ok([inputs, flagged].concat())], options, console::stdout()),
        Some(list) => {
            let list = if list == Path::new("-") { Path::new("/dev/stdin") } else { &list };
            let lines = BufReader::new(bytes::decoding(bytes::open(list).at(list)?, None)).lines();
            let inputs = lines
                .map_ok(|line| line.split('\r').map(|input| input.trim().to_owned()).collect_vec())
                .flatten_ok()
                .filter_ok(|input| !input.is_empty())
                .chunks(BATCH);
            let batches = inputs.into_iter().map(|batch| batch.collect::<Result<_, _>>().at(list));
            extract_with(&mapping, batches, options, console::stdout())
        }
    }?;
    let facts = report.facts.added + report.facts.inferred;
    let text = format_args!("{}{}; facts: {facts}\n", report.details(), report.page_summary());
    console.report_to_stderr(&report, text);
    Ok(Outcome::of(report.is_clean()))
}

fn output() -> impl TypedValueParser<Value = Output> {
    let formats = export::Format::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(formats.chain([PossibleValue::new("records")]))
        .map(|name| export::Format::from_str(&name, true).map_or(Output::Records, Output::Facts))
}
