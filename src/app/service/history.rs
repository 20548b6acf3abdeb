//! The kept generations and the changes between them, as `history`, `diff` and the server report them.

use oxigraph::model::Triple;
use serde::Serialize;

use crate::base::error::Result;
use crate::store::{self, Generation, KnowledgeBase};

/// The facts that were added and removed between two generations, as lines of N-Triples.
#[derive(Default, Serialize)]
pub struct Changes {
    pub from: u64,
    pub to: u64,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub fn changes(earlier: &Generation, later: &Generation) -> Result<Changes> {
    let difference = store::diff(earlier, later)?;
    let lines = |triples: &[Triple]| triples.iter().map(|triple| format!("{triple} .")).collect();
    let (added, removed) = (lines(&difference.added), lines(&difference.removed));
    Ok(Changes { from: earlier.number(), to: later.number(), added, removed })
}

/// Skips a generation that a writer prunes after it was listed.
pub fn newest_first(kb: &KnowledgeBase) -> Result<impl Iterator<Item = Generation>> {
    Ok(kb.numbers()?.into_iter().rev().filter_map(|number| kb.generation(number).ok()))
}
