//! A bundle: all the inputs of a knowledge base as an RO-Crate, from which anyone can rebuild it.
//!
//! `pack` writes a bundle. `open` checks one, keeps it from reading outside its folder, and rebuilds it.
//! Two builds are equal if their facts have the same RDFC-1.0 hash (`canonical`).

mod canonical;
mod digest;
mod metadata;
mod open;
mod pack;
mod pages;
mod recipe;

use std::fmt;

use serde::Serialize;

pub use self::metadata::is_bundle;
pub use self::open::Bundle;
pub(crate) use self::pack::pack;

/// The contents of a bundle, and the facts that it produces.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Packed {
    /// How many mappings it has.
    pub mappings: usize,
    /// How many linkages.
    pub linkages: usize,
    /// How many pages.
    pub pages: usize,
    /// How many facts they give, with those that are inferred.
    pub facts: u64,
    /// The SHA-256 hash of those facts as RDFC-1.0 writes them.
    pub hash: String,
    /// What was left out, or is packed as data because it cannot be repeated.
    pub notes: Vec<String>,
}

impl fmt::Display for Packed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mappings, linkages, pages, facts, hash, notes } = self;
        notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        writeln!(out, "mappings: {mappings}; linkages: {linkages}; pages: {pages}; facts: {facts}")?;
        writeln!(out, "RDFC-1.0 hash: {hash}")
    }
}
