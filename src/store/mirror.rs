//! Writes a generation's default graph to its Oxigraph store, which other programs can open.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use oxigraph::model::{GraphName, Quad};
use oxigraph::store::Store;

use super::checksums::Checksum;
use super::folder::file_names;
use crate::base::error::{At, Error, Result};
use crate::base::sync;
use crate::rdf::index::{ANY, Dictionary, Fact, Graphs, Index};
use itertools::Itertools;
use rayon::slice::ParallelSliceMut;

/// Below this, a transaction is quicker than building and adding files.
const FEW: usize = 4_000;
/// The facts that become one file for each of Oxigraph's indexes. Sorting them takes about 600 bytes each.
const BATCH: usize = 500_000;
/// With more files than this in an index, RocksDB would make the next write wait while it merges them.
const UNMERGED_BATCHES: usize = 12;

/// Tables smaller than this together are not worth rebuilding or sharing.
const SMALL_BYTES: u64 = 1 << 20;
/// RocksDB makes a write wait once one of Oxigraph's four indexes has 20 unmerged tables.
const SPARE_TABLES: usize = 4 * 12;

/// The tables of a store, by name.
pub type Tables = BTreeMap<String, Checksum>;

pub fn is_table(name: &str) -> bool {
    name.ends_with(".sst")
}

/// Whether a tenth or more of the bytes in these tables are in ones that `is_lost`.
pub fn loses_much(tables: &Tables, is_lost: impl Fn(&str, &Checksum) -> bool) -> bool {
    let bytes = |all| {
        tables.iter().filter(|(name, it)| all || is_lost(name, it)).map(|(_, it)| it.bytes).sum::<u64>()
    };
    bytes(false) > SMALL_BYTES.max(bytes(true) / 10)
}

/// Whether a store is better made anew. RocksDB merges tables without compression, and the bulk loader
/// compresses them. So it is, once RocksDB has merged many of the inherited tables, or is about to.
pub fn is_worn(folder: &Path, inherited: &Tables, facts: u64) -> Result<bool> {
    let tables = file_names(folder)?.iter().filter(|name| is_table(name)).count();
    let is_crowded = tables > SPARE_TABLES + 4 * batches(facts as usize);
    Ok(is_crowded || loses_much(inherited, |name, _| !folder.join(name).exists()))
}

fn threads() -> usize {
    sync::cores().min(8)
}

/// Makes the store in a folder anew, from an index.
pub fn rebuild(folder: &Path, index: &Index) -> Result<()> {
    fs::remove_dir_all(folder).at(folder)?;
    let facts = index.matching(Graphs::Default, [ANY; 4])?.map_ok(|[fact @ .., _]| fact);
    let mut facts: Vec<Fact> = facts.try_collect()?;
    facts.par_sort_unstable();
    // RocksDB leaves a single table alone until a twentieth of it has changed. Several it soon merges.
    let batches = if facts.len() <= 2 * BATCH { 1 } else { batches(facts.len()) };
    let store = Store::open(folder)?;
    load(&store, &facts, index, batches)?;
    close(store, folder)
}

/// Changes the store in a folder, which is made if there is none. Each list of facts comes with its dictionary.
pub fn update<D: Dictionary>(
    folder: &Path,
    (added, new): (&[Fact], &D),
    (removed, old): (&[Fact], &D),
) -> Result<()> {
    let store = Store::open(folder)?;
    let (few, many) = added.split_at(if added.len() < FEW { added.len() } else { 0 });
    load(&store, many, new, batches(many.len()))?;
    let parts =
        few.chunks(FEW).map(|part| (part, true)).chain(removed.chunks(16 * FEW).map(|part| (part, false)));
    for (facts, is_added) in parts {
        let mut transaction = store.start_transaction()?;
        for &fact in facts {
            if is_added {
                transaction.insert(&quad(new, fact)?)
            } else {
                transaction.remove(&quad(old, fact)?)
            }
        }
        transaction.commit()?;
    }
    close(store, folder)
}

fn quad(terms: &impl Dictionary, fact: Fact) -> Result<Quad> {
    Ok(terms.triple(fact)?.expect("only triples are stored").in_graph(GraphName::DefaultGraph))
}

/// Enough batches to keep every thread busy.
fn batches(facts: usize) -> usize {
    facts.div_ceil(BATCH).next_multiple_of(threads()).min(facts / FEW).max(1)
}

fn load(store: &Store, facts: &[Fact], terms: &impl Dictionary, batches: usize) -> Result<()> {
    let mut loader = store.bulk_loader().with_num_threads(threads());
    for batch in facts.chunks(facts.len().div_ceil(batches).max(1)) {
        loader.load_ok_quads::<Error, Error>(batch.iter().map(|&fact| quad(terms, fact)))?;
    }
    loader.commit()?;
    if batches > UNMERGED_BATCHES {
        store.optimize()?;
    }
    Ok(())
}

/// Once a store is flushed and closed, RocksDB's diagnostics, logs, lock and settings only take up space.
fn close(store: Store, folder: &Path) -> Result<()> {
    store.flush()?;
    drop(store);
    let is_leftover = |name: &&String| {
        ["LOG", "LOCK", "OPTIONS-"].iter().any(|it| name.starts_with(it)) || name.ends_with(".log")
    };
    file_names(folder)?
        .iter()
        .filter(is_leftover)
        .try_for_each(|name| fs::remove_file(folder.join(name)))
        .at(folder)
}
