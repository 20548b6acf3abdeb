//! The knowledge base: generations, page graphs and provenance. The only code that writes the store.
//!
//! A published generation is never written again. A writer checkpoints the current one, changes
//! the copy, and publishes it by a rename.

mod catalog;
mod digests;
mod draft;
mod dump;
mod files;
mod folder;
mod generation;
mod history;
mod links;
mod loader;
mod made;
mod page_graph;
mod provenance;
mod sources;
mod writer;

pub use self::catalog::{Change, FileEntry, LinkSetEntry, Manifest, MappingEntry};
pub(crate) use self::catalog::{PageEntry, Pages};
pub(crate) use self::draft::Draft;
pub use self::dump::Part;
pub(crate) use self::folder::is_store;
pub use self::folder::{FORMAT, KnowledgeBase};
pub use self::generation::Generation;
pub use self::history::Difference;
pub use self::links::Grounds;
pub(crate) use self::links::link_graph;
pub(crate) use self::page_graph::PageGraph;
pub(crate) use self::provenance::{Activity, PROVENANCE, about, own, prov};
pub use self::sources::{Claim, Violation};
pub(crate) use self::sources::{graphs_stating, violation};
