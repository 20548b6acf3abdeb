//! Layer 4: the knowledge base on disk. This is the only code that writes to it.
//!
//! A [`KnowledgeBase`] is a folder of immutable [`Generation`]s. Each has an index of all its graphs, which we
//! read, and a plain Oxigraph store of its default graph (`mirror`). A [`Transaction`] takes the write lock,
//! collects changes, assembles the next generation (`staging`), and publishes it with an atomic rename. Callers
//! replace named graphs, one for each page or file. The reasoner keeps the default graph equal to their union
//! and all that follows from it.

pub mod cache;

mod catalog;
mod checksums;
mod consistency;
mod export;
mod files;
mod folder;
mod generation;
mod history;
mod links;
mod mirror;
mod page_layers;
mod provenance;
mod rewrite;
mod sources;
mod staging;
mod status;
mod transaction;
mod writer;

pub use self::catalog::{FileEntry, LinkSetEntry, Manifest, MappingEntry, PageEntry, Pages};
pub use self::consistency::{Unmet, Verdict, verify};
pub use self::export::{Part, export};
pub use self::folder::KnowledgeBase;
pub use self::generation::Generation;
pub use self::history::{Difference, compact, diff, rollback};
pub use self::links::{Grounds, grounds, link_graph};
pub use self::provenance::Activity;
pub use self::sources::{facts_of, graphs_stating, violation};
pub use self::status::{held_pages, write_checked, write_held};
pub use self::transaction::Transaction;
