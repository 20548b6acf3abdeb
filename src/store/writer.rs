//! The one writer of a knowledge base: its lock, its unpublished copy, and the rename that publishes it.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use oxigraph::store::Store;

use super::catalog::{MANIFEST, PAGES};
use super::digests::{DIGESTS, Digests};
use super::folder::{Settings, optional, sync_folder, write_synced};
use super::{Generation, KnowledgeBase, Manifest, Pages};
use crate::base::error::{At, Error, Result};
use crate::base::project::{STORE_SETTINGS, is_store};
use crate::base::sync;
use crate::extract::source::{self, Archive, Location};

const LOCK: &str = "lock";
const NEW_SETTINGS: &str = "ontoscrape.new";

pub struct Writer {
    pub kb: KnowledgeBase,
    settings: Settings,
    _lock: File,
}

impl Writer {
    pub fn lock(kb: &KnowledgeBase) -> Result<Self> {
        let folder = &kb.path;
        fs::create_dir_all(folder).at(folder)?;
        let is_foreign = |entry: fs::DirEntry| {
            ![LOCK, NEW_SETTINGS, "lost+found"].iter().any(|own| entry.file_name() == *own)
        };
        if fs::read_dir(folder).at(folder)?.flatten().any(is_foreign) && !is_store(folder) {
            return Err(Error::NotAKnowledgeBase { folder: folder.clone() });
        }
        kb.settings()?;
        let lock = File::create(folder.join(LOCK)).at(folder)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if kb.waits => {
                tracing::info!("waiting for another writer");
                lock.lock().at(folder)?
            }
            Err(TryLockError::WouldBlock) => return Err(Error::Locked { store: folder.clone() }),
            locked => locked.at(folder)?,
        }
        let stored = kb.settings()?;
        let settings =
            Settings { keep: kb.keep.unwrap_or(stored.unwrap_or_default().keep), ..Settings::default() };
        if stored != Some(settings) {
            write_synced(&folder.join(NEW_SETTINGS), &serde_json::to_vec(&settings).at(folder)?)?;
            fs::rename(folder.join(NEW_SETTINGS), folder.join(STORE_SETTINGS)).at(folder)?;
        }
        let writer = Self { kb: kb.clone(), settings, _lock: lock };
        // A writer that was killed leaves its copy behind.
        writer.clear()?;
        fs::create_dir(writer.work_path()).at(folder)?;
        Ok(writer)
    }

    /// Holds everything that is not published yet, including RocksDB's temporary folders.
    fn work_path(&self) -> PathBuf {
        self.kb.path.join("work")
    }

    fn copy_path(&self) -> PathBuf {
        self.work_path().join("copy")
    }

    fn trash_path(&self) -> PathBuf {
        self.work_path().join("trash")
    }

    fn clear(&self) -> Result<()> {
        optional(fs::remove_dir_all(self.work_path())).map(drop).at(&self.work_path())
    }

    /// A store that can be changed: a checkpoint of a generation, or an empty one.
    pub fn copy(&self, from: Option<&Generation>) -> Result<Store> {
        if let Some(generation) = from {
            generation.store()?.backup(self.copy_path())?;
        }
        Ok(Store::open(self.copy_path())?)
    }

    /// Makes the copy the newest generation. `store` must be the last handle on it.
    pub fn publish(
        &self,
        store: Store,
        manifest: &mut Manifest,
        pages: &BTreeMap<String, Pages>,
        digests: &Digests,
    ) -> Result<u64> {
        let (copy, numbers) = (self.copy_path(), self.kb.numbers()?);
        manifest.created = source::now();
        let write_packed = |name, content: &[u8]| {
            write_synced(&copy.join(name), &zstd::bulk::compress(content, 1).at(&copy)?)
        };
        std::thread::scope(|scope| {
            let closing = scope.spawn(move || store.flush());
            write_packed(PAGES, &serde_json::to_vec(pages).at(&copy)?)?;
            write_packed(DIGESTS, digests.to_text().as_bytes())?;
            write_synced(&copy.join(MANIFEST), &serde_json::to_vec(manifest).at(&copy)?)?;
            Ok::<_, Error>(sync::joined(closing.join())?)
        })?;
        remove_leftovers(&copy)?;
        sync_folder(&copy)?;

        let number = numbers.last().map_or(1, |last| last + 1);
        let published = self.kb.generation_path(number);
        let generations = published.with_file_name("");
        fs::create_dir_all(&generations).and_then(|()| fs::rename(&copy, &published)).at(&published)?;
        sync_folder(&generations)?;
        if numbers.is_empty() {
            sync_folder(&self.kb.path)?;
        }
        tracing::info!(generation = number, facts = manifest.facts, "published");
        // The generation is published. If pruning fails now, the next writer does it.
        let _ = self.prune();
        Ok(number)
    }

    /// Deletes the oldest generations, but none under a reader, and then the pages that only they needed.
    pub fn prune(&self) -> Result<()> {
        let numbers = self.kb.numbers()?;
        let mut has_pruned = false;
        for &number in numbers.iter().rev().skip(self.settings.keep.max(1)) {
            let path = self.kb.generation_path(number);
            let manifest = File::open(path.join(MANIFEST)).at(&path)?;
            if manifest.try_lock().is_ok() {
                fs::rename(&path, self.trash_path())
                    .and_then(|()| fs::remove_dir_all(self.trash_path()))
                    .at(&path)?;
                tracing::debug!(generation = number, "pruned");
                has_pruned = true;
            }
        }
        if has_pruned { Archive::sweep(&self.kb.path, || self.archived_pages()) } else { Ok(()) }
    }

    fn archived_pages(&self) -> Result<HashSet<String>> {
        let mut hashes = HashSet::new();
        for number in self.kb.numbers()? {
            let pages = self.kb.generation(number)?.pages()?.into_values().flat_map(Pages::into_values);
            hashes
                .extend(pages.filter(|page| matches!(page.location, Location::Web(_))).map(|page| page.hash));
        }
        Ok(hashes)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.clear();
    }
}

/// Once a store is flushed and closed, RocksDB's diagnostics, logs and older settings only take up space.
fn remove_leftovers(store: &Path) -> Result<()> {
    let names: Vec<String> = fs::read_dir(store)
        .at(store)?
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let settings = names.iter().filter(|name| name.starts_with("OPTIONS-")).max();
    let is_leftover = |name: &&String| {
        name.starts_with("LOG")
            || name.ends_with(".log")
            || (name.starts_with("OPTIONS-") && Some(*name) != settings)
    };
    names.iter().filter(is_leftover).try_for_each(|name| fs::remove_file(store.join(name))).at(store)
}
