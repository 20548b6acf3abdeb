//! Writes a generation's default graph to its Oxigraph store, which other programs can open.

use std::fs;
use std::path::Path;

use oxigraph::model::{GraphName, Quad};
use oxigraph::store::Store;

use crate::base::error::{At, Error, Result};
use crate::base::sync;
use crate::rdf::index::{Dictionary, Fact, Terms};
use crate::rdf::reason::Changes;

/// Below this, a transaction is quicker than building and adding files.
const FEW: usize = 4_000;
/// The facts that become one file for each of Oxigraph's indexes. Sorting them takes about 600 bytes each.
const BATCH: usize = 500_000;
/// With more files than this in an index, RocksDB would make the next write wait while it merges them.
const UNMERGED_BATCHES: usize = 12;

/// Applies the changes to the store in a folder, which is made if there is none.
pub fn update(folder: &Path, changes: &Changes, terms: &Terms) -> Result<()> {
    let store = Store::open(folder)?;
    let quad = |&fact: &Fact| -> Result<Quad> {
        Ok(terms.triple(fact)?.expect("only triples are stored").in_graph(GraphName::DefaultGraph))
    };
    let Changes { added, removed } = changes;
    let (few, many) = added.split_at(if added.len() < FEW { added.len() } else { 0 });
    if !many.is_empty() {
        let threads = sync::cores().min(8);
        let batches = many.len().div_ceil(BATCH).next_multiple_of(threads).min(many.len() / FEW);
        let mut loader = store.bulk_loader().with_num_threads(threads);
        for batch in many.chunks(many.len().div_ceil(batches)) {
            loader.load_ok_quads::<Error, Error>(batch.iter().map(quad))?;
        }
        loader.commit()?;
        if batches > UNMERGED_BATCHES {
            store.optimize()?;
        }
    }
    let parts =
        few.chunks(FEW).map(|part| (part, true)).chain(removed.chunks(16 * FEW).map(|part| (part, false)));
    for (facts, is_added) in parts {
        let mut transaction = store.start_transaction()?;
        for quad in facts.iter().map(quad) {
            if is_added { transaction.insert(&quad?) } else { transaction.remove(&quad?) }
        }
        transaction.commit()?;
    }
    store.flush()?;
    drop(store);
    remove_leftovers(folder)
}

/// Once a store is flushed and closed, RocksDB's diagnostics, logs and older settings only take up space.
fn remove_leftovers(store: &Path) -> Result<()> {
    let names = super::folder::file_names(store)?;
    let settings = names.iter().filter(|name| name.starts_with("OPTIONS-")).max();
    let is_leftover = |name: &&String| {
        name.starts_with("LOG")
            || name.ends_with(".log")
            || (name.starts_with("OPTIONS-") && Some(*name) != settings)
    };
    names.iter().filter(is_leftover).try_for_each(|name| fs::remove_file(store.join(name))).at(store)
}
