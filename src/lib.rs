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
//!
//! | to | call |
//! |---|---|
//! | Change the facts | [`KnowledgeBase::run`], [`load`](KnowledgeBase::load), [`unload`](KnowledgeBase::unload), [`rollback`](KnowledgeBase::rollback) |
//! | Ask | [`Generation::query`], [`why`](Generation::why), [`export`](Generation::export), [`verify`](Generation::verify) |
//! | Ask many times | [`Generation::preload`] first |
//! | Get facts with no store | [`extract`] |
//!
//! Every call blocks, so from async code use a thread that may. Each module serves a further
//! command of the program.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
// For benches/reason.rs.
pub mod inspect;
pub mod learn;
pub mod link;
pub mod push;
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
mod iri;
mod kb;
mod limits;
mod mapping;
mod mcp;
mod ontology;
mod prefixes;
mod project;
mod server;
mod source;
mod sparql;
mod sync;
mod translate;
mod value;
mod verify;
mod wrapper;

pub use oxigraph;

pub use self::channel::{ExtractOptions, Output, Progress, Report, RunOptions, extract, extract_with};
pub use self::error::{Error, Result};
pub use self::export::Format as RdfFormat;
pub use self::kb::{Generation, KnowledgeBase, Part};
pub use self::mapping::Mapping;
pub use self::prefixes::Prefixes;
pub use self::sparql::Format as AnswerFormat;

/// The parts of reports, answers and errors.
pub mod details {
    pub use crate::channel::{Explanation, Held, PageCounts, Statement};
    pub use crate::kb::{
        Change, Claim, Difference, FileEntry, Grounds, LinkSetEntry, Manifest, MappingEntry, Violation,
    };
    pub use crate::mapping::{Mistake, Mistakes};
    pub use crate::reason::Error as ReasonError;
    pub use crate::source::Skip;
    pub use crate::sparql::Error as QueryError;
    pub use crate::verify::{Unmet, Verdict};
    pub use crate::wrapper::Problem;
}
