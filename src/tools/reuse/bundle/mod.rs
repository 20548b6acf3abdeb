//! A knowledge base with all that it was made from, as an RO-Crate that anyone can repeat.
//!
//! `pack` writes one, `open` checks one and keeps it from reaching outside its folder, and `repeat` builds it again.

mod canonical;
mod digest;
mod metadata;
mod open;
mod pack;
mod pages;
mod recipe;
mod repeat;

use std::fmt;

use serde::Serialize;

pub use self::metadata::is_bundle;
pub use self::open::Bundle;
pub(crate) use self::pack::pack;

/// What a bundle holds, and what it gives.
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
