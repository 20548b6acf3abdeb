//! The commands that learn, score or repair a mapping from examples.

use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::Outcome;
use super::console::{self, Console};
use crate::base::error::{At, Error, Result};
use crate::extract::mapping::Mapping;
use crate::store::KnowledgeBase;
use crate::tools::assessment;
use crate::tools::learn::{self, Examples};

pub fn learn(
    path: &Path,
    output: Option<&Path>,
    record_in: Option<&KnowledgeBase>,
    console: Console,
) -> Result<Outcome> {
    let examples = Examples::load(path)?;
    let learned = examples.learn(output.unwrap_or(Path::new("learned.yaml")))?;
    if let Some(output) = output {
        if output.canonicalize().is_ok_and(|output| path.canonicalize().ok() == Some(output)) {
            return Err(Error::Usage(
                "the mapping would overwrite its own examples; name another output".to_owned(),
            ));
        }
        std::fs::create_dir_all(output.with_file_name(""))
            .and_then(|()| std::fs::write(output, &learned.mapping))
            .at(output)?;
    }
    console.answer(&learned, if output.is_some() { "" } else { &learned.mapping })?;
    if !console.json {
        let unexplained =
            learned.unexplained.iter().map(|example| format!("unexplained: {example}\n")).join("");
        let warnings = learned.doubts.iter().map(|warning| format!("warning: {warning}\n")).join("");
        let help = "if one is wrong, add its record to the examples, or its value to `rejected`\n";
        let help = if warnings.is_empty() { "" } else { help };
        let written = output.map(|output| format!("wrote {}\n", output.display())).unwrap_or_default();
        let (records, values) = (learned.records, learned.matches.len());
        console::print_stderr(format_args!(
            "{unexplained}{warnings}{help}on the example pages: records: {records}; values: {values}\n{written}"
        ));
    }
    if let Some((kb, output)) = record_in.zip(output) {
        console
            .side_effect(&assessment::record(kb, &examples.score(&Mapping::load(output)?)?.assessment)?)?;
    }
    Ok(Outcome::of(learned.unexplained.is_empty()))
}

pub fn score(
    mapping: &Path,
    path: &Path,
    record_in: Option<&KnowledgeBase>,
    console: Console,
) -> Result<Outcome> {
    let score = Examples::load(path)?.score(&Mapping::load(mapping)?)?;
    if let Some(kb) = record_in {
        console.side_effect(&assessment::record(kb, &score.assessment)?)?;
    }
    console.answer(&score, &score)?;
    Ok(Outcome::of(score.unexplained.is_empty()))
}

pub fn repair(
    kb: &KnowledgeBase,
    mapping: &Path,
    write: bool,
    record: bool,
    console: Console,
) -> Result<Outcome> {
    let Some(repair) = learn::repair(kb, &Mapping::load(mapping)?)? else {
        console.report(
            &json!({"mended": []}),
            "nothing to repair: the mapping fits every held page that can be read\n",
        )?;
        return Ok(Outcome::Done);
    };
    if write {
        repair.write()?;
    }
    if record {
        console.side_effect(&assessment::record(kb, &repair.assessment)?)?;
    }
    console.answer(&repair, &repair.diff)?;
    if !console.json {
        let fixes = repair.mended.iter().map(|fix| format!("repaired: {}: {}", fix.field, fix.evidence));
        let next = match write {
            true => format!("wrote {}; run it again to update the held pages", mapping.display()),
            false => "nothing was written; add `--write` to make this change".to_owned(),
        };
        console::print_stderr(fixes.chain(repair.remaining.iter().cloned()).chain([next]).join("\n") + "\n");
    }
    Ok(Outcome::of(repair.remaining.is_empty()))
}
