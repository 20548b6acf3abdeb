//! The commands and their flags. The doc comments are the help texts.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand};

use super::{annotate, extract, link, push, recommend, reuse, serve};
use crate::rdf::{export, sparql};
use crate::store::Part;

const EXIT_CODES: &str = "Exit codes: 0 done; 1 failed, and the store is unchanged; 2 an error in the arguments, \
    the mapping or the query; 3 done, but the report needs attention, such as a held page or a refused value.";

/// Turns web pages into a reasoned knowledge base that answers SPARQL
#[derive(Parser)]
#[command(version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The folder of the knowledge base
    #[arg(long, global = true, value_name = "FOLDER", default_value = "kb")]
    pub store: PathBuf,
    /// Write the report or the error as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Log to standard error: -v info, -vv debug, -vvv trace. It overrides RUST_LOG
    #[arg(long, short, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run mappings: fetch, extract, reason, verify and publish
    Run {
        /// The mapping files
        #[arg(required = true, value_name = "MAPPING")]
        mappings: Vec<PathBuf>,
        /// Pages to start from in place of `source.start`; other pages are left as they are
        #[arg(long = "input", value_name = "PATH_OR_URL", num_args = 1..)]
        inputs: Vec<String>,
        /// Replay the page archive, and make no request
        #[arg(long)]
        offline: bool,
        /// Accept the pages that verification would hold
        #[arg(long)]
        accept: bool,
        /// Accept only this page, by its address in the report; may be repeated
        #[arg(long = "accept-page", value_name = "ADDRESS")]
        accept_pages: Vec<String>,
        /// If another process is writing to the store, wait for it in place of failing
        #[arg(long)]
        wait: bool,
        /// Keep this many generations from now on [initially: 10]
        #[arg(long, value_name = "COUNT")]
        keep: Option<NonZeroUsize>,
    },
    /// Write a mapping's facts to standard output, with no store
    Extract(extract::Arguments),
    /// Create a starter project that is ready to run
    Init {
        /// Where to write it; no file is ever overwritten
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Start from the data of this page, or of a CSV, JSON or XML file
        #[arg(long, value_name = "PATH_OR_URL")]
        from: Option<String>,
    },
    /// Show a mapping's errors, and what each field finds on sample pages
    Check {
        /// The mapping file
        mapping: PathBuf,
        /// Pages to sample in place of the local files of `source.start`
        #[arg(value_name = "INPUT")]
        inputs: Vec<String>,
        /// The same as INPUT
        #[arg(long = "input", value_name = "PATH_OR_URL")]
        flagged: Vec<String>,
        /// Measure it against the values in this examples file instead
        #[arg(long, value_name = "FILE", conflicts_with_all = ["inputs", "flagged"])]
        examples: Option<PathBuf>,
        /// Store those measures as a statement
        #[arg(long, requires = "examples")]
        record: bool,
    },
    /// Learn a mapping from example values on a few pages
    Learn {
        /// The examples file
        examples: PathBuf,
        /// Where to write the mapping [default: standard output]
        #[arg(long, short, value_name = "MAPPING")]
        output: Option<PathBuf>,
        /// Store how well it reads the examples as a statement
        #[arg(long, requires = "output")]
        record: bool,
    },
    /// Repair a mapping whose pages are held, using their old facts as examples
    Repair {
        /// The mapping file
        mapping: PathBuf,
        /// Edit the file; without this, only show the change
        #[arg(long)]
        write: bool,
        /// Store how many of the held pages it fits as a statement
        #[arg(long, requires = "write")]
        record: bool,
    },
    /// Make a mapping by clicking on values in the browser
    Annotate(annotate::Annotate),
    /// Load ontologies, data or rules; a file that was loaded before is replaced
    Load {
        /// Files of RDF or of SPARQL CONSTRUCT rules (.rq), or folders of RDF files
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Load even what contradicts the knowledge base, to study it with `verify`
        #[arg(long)]
        accept: bool,
    },
    /// Remove a file, a mapping or a link set, and the facts inferred from it
    Unload {
        /// Paths, names of mappings or linkages, or names of graphs
        #[arg(required = true, value_name = "FILE_OR_MAPPING")]
        targets: Vec<PathBuf>,
    },
    /// Answer a SPARQL query; the prefixes of mappings and ontologies are predefined
    Query {
        /// The query, its file, or `-` for standard input
        #[arg(value_name = "FILE_OR_TEXT")]
        query: String,
        /// [default: table, or turtle for a graph]
        #[arg(long, ignore_case = true)]
        format: Option<sparql::Format>,
        /// Query an earlier generation
        #[arg(long, value_name = "GENERATION")]
        at: Option<u64>,
    },
    /// Write the knowledge base as Linked Data
    Export {
        /// nquads and trig also carry the page graphs and provenance
        #[arg(long, default_value = "turtle", ignore_case = true)]
        format: export::Format,
        /// Write only one part
        #[arg(long, value_name = "PART")]
        only: Option<Part>,
        /// Write a page for each IRI under a mapping's base, for a static host
        #[arg(long, value_name = "FOLDER", conflicts_with_all = ["format", "only"])]
        site: Option<PathBuf>,
        /// Write an earlier generation
        #[arg(long, value_name = "GENERATION")]
        at: Option<u64>,
    },
    /// Find and link the matching entities in two sets
    Link(link::Arguments),
    /// Serve SPARQL, Linked Data and a web page, and run mappings on a schedule
    Serve(Box<serve::Serve>),
    /// Serve the Model Context Protocol to an agent, on standard input and output
    Mcp(serve::QueryLimits),
    /// Report contradictions, and values that the ontology expects but no page gives
    Verify,
    /// Explain a fact: show its page, element and mapping line, or its proof
    Why {
        /// An IRI or a prefixed name
        subject: String,
        /// An IRI, a prefixed name, or `a`
        predicate: String,
        /// An IRI, a prefixed name, or a literal
        #[arg(allow_negative_numbers = true)]
        object: String,
    },
    /// Learn from ratings: test a model, recommend items, or compare sets of ratings
    Recommend(recommend::Recommend),
    /// Write a bundle that reproduces the knowledge base, or verify one
    Pack(reuse::Pack),
    /// Find the mapping whose known pages have the same template as this one
    Suggest(reuse::Suggest),
    /// Show what the knowledge base holds, and which pages are held
    Status,
    /// List the generations that are kept
    History,
    /// Show the facts that were added and removed between two generations
    Diff {
        /// [default: the one before the newest]
        from: Option<u64>,
        /// [default: the newest]
        to: Option<u64>,
    },
    /// Make an earlier generation the current one again
    Rollback {
        /// [default: the one before]
        generation: Option<u64>,
    },
    /// Rebuild the store, which frees the space of removed facts
    Compact {
        /// Keep this many generations from now on [initially: 10]
        #[arg(long, value_name = "COUNT")]
        keep: Option<NonZeroUsize>,
    },
    /// Upload the facts to a SPARQL server; a later push sends only the difference
    Push(push::Arguments),
    /// Write the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Man {
        /// Such as /usr/local/share/man/man1
        folder: PathBuf,
    },
    /// Write the JSON Schema of mapping files, for editors
    Schema {
        /// Write the schema of linkage files instead
        #[arg(long)]
        linkage: bool,
    },
}
