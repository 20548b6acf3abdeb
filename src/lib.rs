//! Turns web pages into a reasoned knowledge base that answers SPARQL.
//!
//! ```text
//! source ─Page─▶ wrapper ─Records─▶ translate ─Facts─▶ verify, reason ─▶ kb ─▶ sparql, export
//! ```
//!
//! A [`Mapping`] says what to read. A [`KnowledgeBase`] runs it and publishes a [`Generation`],
//! which answers queries.
//!
//! ```
#![doc = include_str!("../examples/golf.rs")]
//! ```

#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
// For benches/reason.rs.
#[doc(hidden)]
pub mod reason;
pub mod recommend;
pub mod reuse;

mod annotate;
mod channel;
#[cfg(test)]
mod corpus;
mod error;
mod export;
mod hint;
mod html;
mod inquiry;
mod inspect;
mod iri;
mod kb;
mod learn;
mod limits;
mod link;
mod mapping;
mod mcp;
mod ontology;
mod prefixes;
mod project;
mod push;
mod server;
mod source;
mod sparql;
mod sync;
mod translate;
mod value;
mod verify;
mod wrapper;

pub use oxigraph;

pub use self::channel::{
    Explanation, ExtractOptions, Held, Output, PageCounts, Progress, Report, RunOptions, Statement, extract,
    extract_with,
};
pub use self::error::{Error, Result};
pub use self::export::Format as RdfFormat;
pub use self::inspect::{Coverage, EntityCoverage, Miss, Starter, ValueCoverage};
pub use self::kb::{
    Change, Claim, Difference, FileEntry, Generation, Grounds, KnowledgeBase, LinkSetEntry, Manifest,
    MappingEntry, Part, Violation,
};
pub use self::learn::{Examples, Learned, Match, Mended, Repair, Score, Unexplained};
pub use self::link::{Link, LinkReport, Quality, Refusal};
pub use self::mapping::{Mapping, Mistake, Mistakes};
pub use self::prefixes::Prefixes;
pub use self::push::{Pushed, Remote};
pub use self::reason::Error as ReasonError;
pub use self::source::Skip;
pub use self::sparql::{Error as QueryError, Format as AnswerFormat};
pub use self::verify::{Unmet, Verdict};
pub use self::wrapper::Problem;
