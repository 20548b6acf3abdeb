//! Calls the library for each command.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::{Arguments, Command};
use super::console::{self, Console};
use super::state::{self, open};
use super::{Outcome, annotate, extract, inspect, learn, link, push, serve};
use crate::app::mcp;
use crate::base::error::{At, Error, Result};
use crate::base::{bytes, limits};
use crate::extract::mapping::{Mapping, json_schema, linkage_schema};
use crate::pipeline::{self, RunOptions};
use crate::rdf::sparql;
use crate::store::{self, KnowledgeBase};

pub fn run(arguments: Arguments, console: Console) -> Result<Outcome> {
    let kb = KnowledgeBase::at(arguments.store);
    let with_keep =
        |keep: Option<NonZeroUsize>| keep.map_or(kb.clone(), |keep| kb.clone().with_keep(keep.get()));
    match arguments.command {
        Command::Run { mappings, inputs, offline, accept, accept_pages, wait, keep } => {
            let (mappings, bar) = (load_mappings(&mappings)?, console::progress_bar());
            let options = RunOptions { inputs, offline, accept, accept_pages };
            let kb = if wait { with_keep(keep).waiting() } else { with_keep(keep) };
            let report = pipeline::run(&kb, &mappings, &options, &|done, known| {
                bar.set_length(known as u64);
                bar.set_position(done as u64);
            });
            drop(bar);
            let report = report?;
            console.change(&report, true)?;
            return Ok(Outcome::of(report.is_clean()));
        }
        Command::Extract(arguments) => return extract::run(arguments, console),
        Command::Init { folder, from } => inspect::init(&folder, from.as_deref(), console),
        Command::Check { mapping, examples: Some(examples), record, .. } => {
            return learn::score(&mapping, &examples, record.then_some(&kb), console);
        }
        Command::Check { mapping, inputs, flagged, .. } => {
            return inspect::check(&mapping, &[inputs, flagged].concat(), console);
        }
        Command::Learn { examples, output, record } => {
            return learn::learn(&examples, output.as_deref(), record.then_some(&kb), console);
        }
        Command::Repair { mapping, write, record } => {
            return learn::repair(&kb, &mapping, write, record, console);
        }
        Command::Annotate(arguments) => annotate::run(&arguments, console),
        Command::Load { files, accept } => console.change(&pipeline::load(&kb, &files, accept)?, false),
        Command::Unload { targets } => console.change(&pipeline::unload(&kb, &targets)?, false),
        Command::Query { query, format, at } => {
            let (text, generation) = (query_text(&query)?, open(&kb, at)?);
            let format = format.or(console.json.then_some(sparql::Format::Json));
            generation.answer(&text, format, console::stdout())?;
            for hint in generation.misspellings(&text)? {
                console::print_stderr(format_args!("note: {hint}\n"));
            }
            Ok(())
        }
        Command::Link(arguments) => return link::link(&kb, &arguments, console),
        Command::Serve(arguments) => {
            serve::serve(kb, load_mappings(&arguments.mappings)?, *arguments, console)
        }
        Command::Mcp(limits) => mcp::serve(kb, limits.into()),
        Command::Export { site: Some(folder), at, .. } => serve::site(open(&kb, at)?, &folder, console),
        Command::Export { format, only, at, .. } => {
            store::export(&open(&kb, at)?, format, only, console::stdout())
        }
        Command::Verify => return state::verify(&kb, console),
        Command::Why { subject, predicate, object } => {
            let explanation = pipeline::why(&kb.current()?, &subject, &predicate, &object)?;
            let explanation = explanation.ok_or_else(|| {
                Error::Failed(format!("the knowledge base does not hold {subject} {predicate} {object}"))
            })?;
            console.answer(&explanation, &explanation)
        }
        Command::Recommend(recommend) => recommend.run(&kb, console),
        Command::Pack(pack) => pack.run(&kb, console),
        Command::Suggest(suggest) => suggest.run(&kb, console),
        Command::Status => state::status(&kb, console),
        Command::History => state::history(&kb, console),
        Command::Diff { from, to } => state::diff(&kb, from, to, console),
        Command::Rollback { generation } => state::published(&kb, store::rollback(&kb, generation)?, console),
        Command::Compact { keep } => state::published(&kb, store::compact(&with_keep(keep))?, console),
        Command::Push(arguments) => return push::run(&kb, arguments, console),
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
            Console { json: false }.answer(&(), String::from_utf8_lossy(&script))
        }
        Command::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .at(&folder),
        Command::Schema { linkage } => {
            let schema = if linkage { linkage_schema() } else { json_schema() };
            Console { json: true }.answer(&schema, "")
        }
    }?;
    Ok(Outcome::Done)
}

/// Loads all the mappings, so that the errors of each are shown. The caller prints the last error.
fn load_mappings(paths: &[PathBuf]) -> Result<Vec<Mapping>> {
    let (mut mappings, mut last_error) = (Vec::new(), None);
    for path in paths {
        match Mapping::load(path) {
            Ok(mapping) => mappings.push(mapping),
            Err(error) => {
                last_error.replace(error).iter().for_each(|earlier| Console { json: false }.failure(earlier))
            }
        }
    }
    last_error.map_or(Ok(mappings), Err)
}

pub fn query_text(argument: &str) -> Result<String> {
    let path = Path::new(argument);
    let content = if argument == "-" {
        bytes::read_at_most(std::io::stdin(), limits::QUERY_BYTES as u64, 0)
    } else if path.exists() {
        File::open(path).and_then(|file| bytes::read_at_most(file, limits::QUERY_BYTES as u64, 0))
    } else if argument.contains([' ', '{', '<']) {
        return Ok(argument.to_owned());
    } else {
        return Err(Error::Usage(format!("`{argument}` is neither a file nor a query")));
    };
    let content =
        content.map_err(|cause| Error::Usage(format!("cannot read the query {argument}: {cause}")))?;
    Ok(bytes::decode(&content).into_owned())
}
