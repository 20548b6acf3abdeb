//! The one writer of a knowledge base: its lock, its work folder, and the rename that publishes a generation.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::catalog::{MANIFEST, OLD_MANIFEST};
use super::folder::{FORMAT, Settings, optional, sync_folder, write_synced};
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
        let Settings { format, keep, .. } = stored.unwrap_or_default();
        let writer =
            Self { kb: kb.clone(), settings: Settings::new(format, kb.keep.unwrap_or(keep)), _lock: lock };
        if stored.is_none_or(|stored| stored.keep != writer.settings.keep) {
            writer.write_settings(format)?;
        }
        // A writer that was killed leaves its work behind.
        writer.clear()?;
        fs::create_dir(writer.work_path()).at(folder)?;
        Ok(writer)
    }

    /// With the newest format, older releases refuse the store. So that is set before its first generation is placed.
    pub(super) fn write_settings(&self, format: u32) -> Result<()> {
        let (folder, settings) = (&self.kb.path, Settings::new(format, self.settings.keep));
        if self.kb.settings()? != Some(settings) {
            write_synced(&folder.join(NEW_SETTINGS), &serde_json::to_vec(&settings).at(folder)?)?;
            fs::rename(folder.join(NEW_SETTINGS), folder.join(STORE_SETTINGS)).at(folder)?;
            sync_folder(folder)?;
        }
        Ok(())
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
        self.place(staged).inspect(|_| self.tidy())
    }

    /// Frees disk space. If that fails, the next writer does it.
    pub fn tidy(&self) {
        if let Err(error) = self.prune().and_then(|()| self.share_tables()) {
            tracing::warn!(%error, "could not free disk space");
        }
    }

    /// The same, but nothing is pruned.
    pub fn place(&self, staged: &Path) -> Result<u64> {
        self.write_settings(FORMAT)?;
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
    fn prune(&self) -> Result<()> {
        let (mut older, mut has_pruned) = (self.kb.numbers()?.into_iter().rev(), false);
        // One that cannot be opened takes the place of no sound one.
        older
            .by_ref()
            .filter(|&number| self.kb.generation(number).is_ok())
            .take(self.settings.keep.max(1))
            .for_each(drop);
        for number in older {
            if let Some(_lock) = self.lock_unread(number)? {
                self.delete(&self.kb.generation_path(number))?;
                tracing::debug!(generation = number, "pruned");
                has_pruned = true;
            }
        }
        if has_pruned { Archive::sweep(&self.kb.path, || page_layers::archived(&self.kb)) } else { Ok(()) }
    }

    /// Keeps readers from a generation for as long as the result lives, unless it has one now.
    pub(super) fn lock_unread(&self, number: u64) -> Result<Option<impl Sized + use<>>> {
        let folder = self.kb.generation_path(number);
        let files = [MANIFEST, OLD_MANIFEST].map(|name| optional(File::open(folder.join(name))).at(&folder));
        let files: Vec<Option<File>> = files.into_iter().collect::<Result<_>>()?;
        Ok(Some(files).filter(|files| files.iter().flatten().all(|file| file.try_lock().is_ok())))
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
