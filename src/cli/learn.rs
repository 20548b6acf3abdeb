//! The commands that write or mend a mapping from examples.

use std::path::Path;

use itertools::Itertools;

use super::Ending;
use super::console::{self, Console};
use crate::error::At;
use crate::{Examples, Result};

pub fn learn(examples: &Path, output: Option<&Path>, console: Console) -> Result<Ending> {
    let learned = Examples::load(examples)?.learn(output.unwrap_or(Path::new("learned.yaml")))?;
    if let Some(output) = output {
        std::fs::write(output, &learned.mapping).at(output)?;
    }
    console.answer(&learned, if output.is_some() { "" } else { &learned.mapping })?;
    if !console.json {
        let unexplained =
            learned.unexplained.iter().map(|example| format!("unexplained: {example}\n")).join("");
        let written = output.map(|output| format!("wrote {}\n", output.display())).unwrap_or_default();
        let (records, values) = (learned.records, learned.matches.len());
        console::tell(format_args!(
            "{unexplained}on the example pages: records: {records}; values: {values}\n{written}"
        ));
    }
    Ok(Ending::of(learned.unexplained.is_empty()))
}
