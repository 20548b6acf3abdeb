//! The `link` command.

use std::io::{self, Write};
use std::path::PathBuf;

use super::Outcome;
use super::console::{self, Console};
use crate::base::error::{Error, Result};
use crate::pipeline::link::{self, Link};
use crate::store::KnowledgeBase;
use crate::tools::{assessment, reuse};

#[derive(clap::Args)]
pub struct Arguments {
    /// The linkage file
    linkage: PathBuf,
    /// Show the links, and leave the store as it is
    #[arg(long)]
    dry_run: bool,
    /// Write the links to standard output [default with --dry-run: text]
    #[arg(long, ignore_case = true, conflicts_with = "json")]
    format: Option<Format>,
    /// Write the pairs for review in place of the links, as a CSV file of decisions to fill in
    #[arg(long, conflicts_with_all = ["json", "format"])]
    review: bool,
    /// Store the share that was linked, and the measures against the reference, as a statement
    #[arg(long, conflicts_with = "dry_run")]
    record: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each link with the compared values
    Text,
    /// The columns left, right and score
    Csv,
}

pub fn link(kb: &KnowledgeBase, arguments: &Arguments, console: Console) -> Result<Outcome> {
    let report = link::link(kb, &arguments.linkage, arguments.dry_run)?;
    let mut out = console::stdout();
    let written = match arguments.format.or((arguments.dry_run && !console.json).then_some(Format::Text)) {
        _ if arguments.review => write_csv(&report.review, 5, &mut out),
        Some(Format::Csv) => write_csv(&report.links, 3, &mut out),
        Some(Format::Text) => report.links.iter().try_for_each(|link| writeln!(out, "{link}")),
        None => Ok(()),
    };
    written.and_then(|()| out.flush()).map_err(Error::Output)?;
    let result = match arguments.dry_run {
        true => "a dry run changes nothing".to_owned(),
        false => format!("facts: {}\n{}", report.facts, console::published(report.generation)),
    };
    console.report(&report, format_args!("{report}{result}\n"))?;
    if arguments.record {
        let measures = reuse::assess_links(&kb.current()?, &arguments.linkage, &report)?;
        console.side_effect(&assessment::record(kb, &measures)?)?;
    }
    Ok(Outcome::of(report.left_out.is_empty()))
}

/// Writes the first `width` columns.
fn write_csv(links: &[Link], width: usize, out: &mut impl Write) -> io::Result<()> {
    // Through a buffer, so that a closed pipe is still seen as one.
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(&["left", "right", "score", "decision", "compared"][..width])?;
    for Link { left, right, grounds } in links {
        let (score, compared) = (format!("{:.3}", grounds.score), grounds.compared.join("; "));
        table.write_record(&[left, right, &score, "", &compared][..width])?;
    }
    table.flush()?;
    out.write_all(table.get_ref())
}
