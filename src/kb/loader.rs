//! Gets quads into a store: many in bulk on other threads, a few in a transaction.

use std::collections::VecDeque;
use std::thread::JoinHandle;

use oxigraph::model::{Quad, QuadRef};
use oxigraph::store::{StorageError, Store};

use crate::sync;

/// Below this, a transaction is quicker than building and adding files.
const FEW: usize = 2_000;
/// Batches start small, so that loading overlaps extraction, and grow, so that a large store has few files.
const FIRST_BATCH: usize = 32_000;
const LARGEST_BATCH: usize = 512_000;

pub struct Loader {
    store: Store,
    /// The default graph and the named graphs have their own indexes, so they are batched apart.
    batches: [Batch; 2],
    running: VecDeque<JoinHandle<Result<(), StorageError>>>,
}

struct Batch {
    quads: Vec<Quad>,
    limit: usize,
}

impl Loader {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            batches: [(); 2].map(|()| Batch { quads: Vec::new(), limit: FIRST_BATCH }),
            running: VecDeque::new(),
        }
    }

    pub fn insert(&mut self, quad: Quad) -> Result<(), StorageError> {
        let batch = &mut self.batches[usize::from(quad.graph_name.is_default_graph())];
        batch.quads.push(quad);
        if batch.quads.len() < batch.limit {
            return Ok(());
        }
        batch.limit = (batch.limit * 2).min(LARGEST_BATCH);
        let quads = std::mem::take(&mut batch.quads);
        self.start(quads)
    }

    fn start(&mut self, quads: Vec<Quad>) -> Result<(), StorageError> {
        self.wait_until(sync::cores().min(4))?;
        let store = self.store.clone();
        self.running.push_back(std::thread::Builder::new().spawn(move || {
            let mut loader = store.bulk_loader();
            loader.load_quads(quads)?;
            loader.commit()
        })?);
        Ok(())
    }

    fn wait_until(&mut self, running: usize) -> Result<(), StorageError> {
        while self.running.len() > running
            && let Some(oldest) = self.running.pop_front()
        {
            sync::joined(oldest.join())?;
        }
        Ok(())
    }

    /// Writes all that was inserted, and then removes these quads.
    pub fn commit<'q>(&mut self, removals: impl Iterator<Item = QuadRef<'q>>) -> Result<(), StorageError> {
        let mut few = Vec::new();
        for quads in self.batches.each_mut().map(|batch| std::mem::take(&mut batch.quads)) {
            if quads.len() < FEW { few.extend(quads) } else { self.start(quads)? }
        }
        self.wait_until(0)?;
        let mut transaction = self.store.start_transaction()?;
        transaction.extend(&few);
        for (count, quad) in (1..).zip(removals) {
            transaction.remove(quad);
            if count % LARGEST_BATCH == 0 {
                std::mem::replace(&mut transaction, self.store.start_transaction()?).commit()?;
            }
        }
        transaction.commit()
    }
}

impl Drop for Loader {
    /// The folder is deleted next, so no thread may still be writing to it.
    fn drop(&mut self) {
        self.running.drain(..).for_each(|thread| drop(thread.join()));
    }
}
