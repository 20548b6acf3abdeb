//! Turns web pages into a reasoned knowledge base that answers SPARQL.
//!
//! A [`Mapping`] says what to read. [`read`] applies it to the bytes of a page, and gives typed
//! records and triples. [`infer`] adds what follows from the ontology.
//!
//! ```
#![doc = include_str!("../examples/bytes.rs")]
//! ```
//!
//! A `KnowledgeBase` runs mappings and publishes a `Generation`, which answers queries.
//!
#![cfg_attr(feature = "store", doc = concat!("```\n", include_str!("../examples/golf.rs"), "```"))]
//!
//! | to | call | feature |
//! |---|---|---|
//! | Read a page that you have fetched | [`read`], [`infer`] | none |
//! | Stream the facts of many files | [`extract()`] | none, or `http` for URLs |
//! | Learn or test a mapping | [`learn::Examples`], [`Mapping::check`] | none |
//! | Change a knowledge base | `KnowledgeBase::run`, `load`, `unload`, `link`, `rollback` | `store` |
//! | Query it | `Generation::query`, `why`, `export`, `verify` | `store` |
//!
//! The default feature, `cli`, includes the others and builds the program.
//!
//! Every call blocks, so from async code use a thread that may block. A failure is an [`Error`] that
//! you can match. Progress is logged through the `tracing` crate.

// The fuzz targets reach internals, which need no public docs.
#![cfg_attr(not(feature = "fuzzing"), warn(missing_docs))]
// A smaller build leaves some shared code without callers. The full build finds what is really dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The layers. Each imports only from those before it, which `tests/layers.rs` checks.
mod base;

mod rdf;

mod extract;

#[cfg(feature = "store")]
mod store;

mod pipeline;

mod tools;

#[cfg(feature = "cli")]
mod app;

mod api;

pub use oxigraph;

pub use self::api::{Extracted, Record, infer, read};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use self::app::cli;
pub use self::base::error::{Error, Result};
pub use self::base::prefixes::Prefixes;
pub use self::extract::mapping::Mapping;
pub use self::pipeline::{ExtractOptions, Output, Report, extract, extract_with};
pub use self::rdf::export::Format as RdfFormat;
pub use self::rdf::sparql::Format as AnswerFormat;
pub use self::tools::{inspect, learn};
#[cfg(feature = "store")]
pub use self::{
    pipeline::{Progress, RunOptions, link},
    store::{Generation, KnowledgeBase, Part},
    tools::{push, recommend, reuse},
};

/// The parts of reports, answers and errors.
pub mod details {
    pub use crate::base::error::{Claim, Mistake, Mistakes, QueryError, ReasonError, Violation};
    pub use crate::extract::source::Skip;
    pub use crate::extract::verify::{Code, Held};
    pub use crate::extract::wrapper::Problem;
    pub use crate::pipeline::PageCounts;
    pub use crate::rdf::change::Change;
    #[cfg(feature = "store")]
    pub use crate::{
        pipeline::{Explanation, Statement},
        store::{Difference, FileEntry, Grounds, LinkSetEntry, Manifest, MappingEntry, Unmet, Verdict},
    };
}

/// For the benchmarks and the fuzz targets. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::rdf::index::{Index, Toggles};
    pub use crate::rdf::reason::{Fact, Reasoner};
    #[cfg(feature = "fuzzing")]
    pub use crate::{
        base::{html, iri, value},
        extract::mapping::{Names, Part, Source, Template, split_atom},
        extract::source::fill_body,
        extract::wrapper::rows::Rows,
    };
}
