//! The one writer of a knowledge base: its lock, its work folder, and the rename that publishes a generation.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::catalog::MANIFEST;
use super::folder::{Settings, optional, sync_folder, write_synced};
use super::{KnowledgeBase, page_layers};
use crate::base::error::{At, Error, Result};
use crate::base::project::{STORE_SETTINGS, is_store};
use crate::extract::source::Archive;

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
        // A writer that was killed leaves its work behind.
        writer.clear()?;
        fs::create_dir(writer.work_path()).at(folder)?;
        writer.migrate()?;
        Ok(writer)
    }

    /// Holds everything that is not published yet.
    pub fn work_path(&self) -> PathBuf {
        self.kb.path.join("work")
    }

    fn clear(&self) -> Result<()> {
        optional(fs::remove_dir_all(self.work_path())).map(drop).at(&self.work_path())
    }

    /// Makes a staged generation the newest one.
    pub fn publish(&self, staged: &Path) -> Result<u64> {
        let number = self.place(staged)?;
        // The generation is published. If pruning fails now, the next writer does it.
        let _ = self.prune();
        Ok(number)
    }

    /// The same, but nothing is pruned.
    pub fn place(&self, staged: &Path) -> Result<u64> {
        let numbers = self.kb.numbers()?;
        let number = numbers.last().map_or(1, |last| last + 1);
        let published = self.kb.generation_path(number);
        let generations = published.with_file_name("");
        fs::create_dir_all(&generations).and_then(|()| fs::rename(staged, &published)).at(&published)?;
        sync_folder(&generations)?;
        if numbers.is_empty() {
            sync_folder(&self.kb.path)?;
        }
        tracing::info!(generation = number, "published");
        Ok(number)
    }

    /// Deletes the oldest generations, but none under a reader, and then the pages that only they needed.
    pub fn prune(&self) -> Result<()> {
        let numbers = self.kb.numbers()?;
        let mut has_pruned = false;
        for &number in numbers.iter().rev().skip(self.settings.keep.max(1)) {
            let path = self.kb.generation_path(number);
            let manifest = optional(File::open(path.join(MANIFEST))).at(&path)?;
            if manifest.as_ref().is_none_or(|manifest| manifest.try_lock().is_ok()) {
                self.delete(&path)?;
                tracing::debug!(generation = number, "pruned");
                has_pruned = true;
            }
        }
        if has_pruned { Archive::sweep(&self.kb.path, || page_layers::archived(&self.kb)) } else { Ok(()) }
    }

    /// The folder goes at once, and not file by file.
    pub(super) fn delete(&self, generation: &Path) -> Result<()> {
        let trash = self.work_path().join("trash");
        fs::rename(generation, &trash).and_then(|()| fs::remove_dir_all(&trash)).at(generation)
    }

    /// Moves a damaged generation to `damaged/`, so that it takes the place of no sound one.
    pub(super) fn set_aside(&self, number: u64) -> Result<()> {
        let (folder, path) = (self.kb.path.join("damaged"), self.kb.generation_path(number));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::rename(&path, folder.join(format!("{number:06}"))))
            .at(&path)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.clear();
    }
}
