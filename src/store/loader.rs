//! Writes quads to a store: many through the bulk loader on other threads, and a few directly.

use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use oxigraph::model::{Quad, QuadRef};
use oxigraph::store::{StorageError, Store};
use rayon::prelude::*;

use crate::base::sync;

/// Below this, a transaction is quicker than building and adding files.
const FEW: usize = 4_000;
/// Up to this many quads become one file for each index, which needs no merging afterwards.
const FIRST_BATCH: usize = 1_000_000;
/// Beyond that the files are merged anyway, and smaller batches sort faster in less memory.
const LATER_BATCH: usize = 200_000;

pub struct Loader {
    store: Store,
    /// The default graph and the named graphs have their own indexes, so they are loaded side by side.
    queues: [Queue; 2],
}

#[derive(Default)]
struct Queue {
    quads: Vec<Quad>,
    bulk: Option<Bulk>,
}

struct Bulk {
    sender: Sender<Vec<Quad>>,
    /// Gives the number of batches.
    thread: JoinHandle<Result<usize, StorageError>>,
}

impl Loader {
    pub fn new(store: Store) -> Self {
        Self { store, queues: Default::default() }
    }

    pub fn insert(&mut self, quad: Quad) -> Result<(), StorageError> {
        let queue = &mut self.queues[usize::from(quad.graph_name.is_default_graph())];
        queue.quads.push(quad);
        if queue.quads.len() < FEW {
            return Ok(());
        }
        let bulk = queue.bulk.take().map_or_else(|| Bulk::start(self.store.clone()), Ok)?;
        match bulk.sender.send(std::mem::replace(&mut queue.quads, Vec::with_capacity(FEW))) {
            Ok(()) => queue.bulk = Some(bulk),
            // The thread leaves early only with an error.
            Err(_) => _ = sync::joined(bulk.thread.join())?,
        }
        Ok(())
    }

    /// Writes all that was inserted, and then removes these quads.
    pub fn commit<'q>(&mut self, removals: impl Iterator<Item = QuadRef<'q>>) -> Result<(), StorageError> {
        let (mut few, mut threads) = (Vec::new(), Vec::new());
        for Queue { quads, bulk } in std::mem::take(&mut self.queues) {
            match bulk {
                Some(Bulk { sender, thread }) => {
                    let _ = sender.send(quads);
                    threads.push(thread);
                }
                None => few.extend(quads),
            }
        }
        let batches: Vec<_> = threads.into_iter().map(|thread| sync::joined(thread.join())).collect();
        // Files left unmerged would slow every query, and every later refresh would start on them in vain.
        if batches.into_iter().collect::<Result<Vec<_>, _>>()?.iter().any(|&count| count > 1) {
            self.store.optimize()?;
        }
        // No one reads an unpublished copy, so these changes need no Oxigraph transaction.
        self.store.extend(few)?;
        let removals: Vec<_> = removals.collect();
        removals.into_par_iter().with_min_len(FEW).try_for_each(|quad| self.store.remove(quad))
    }
}

impl Bulk {
    fn start(store: Store) -> std::io::Result<Self> {
        let (sender, receiver) = crossbeam_channel::bounded::<Vec<Quad>>(4);
        let thread = std::thread::Builder::new().spawn(move || {
            let mut loader =
                store.bulk_loader().with_num_threads(sync::cores().div_ceil(2).min(4)).without_atomicity();
            let (mut quads, mut batches) = (receiver.into_iter().flatten().peekable(), 0);
            while quads.peek().is_some() {
                loader.load_quads(quads.by_ref().take(if batches == 0 {
                    FIRST_BATCH
                } else {
                    LATER_BATCH
                }))?;
                batches += 1;
            }
            loader.commit().map(|()| batches)
        })?;
        Ok(Self { sender, thread })
    }
}

impl Drop for Loader {
    /// The folder is deleted next, so no thread may still be writing to it.
    fn drop(&mut self) {
        for Bulk { sender, thread } in self.queues.iter_mut().filter_map(|queue| queue.bulk.take()) {
            drop(sender);
            let _ = thread.join();
        }
    }
}
