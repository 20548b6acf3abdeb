//! The folder that holds a knowledge base.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Generation;
use crate::base::error::{At, Error, Result};
use crate::base::project::{Project, STORE_SETTINGS, is_store};

/// The version of the layout on disk that this release writes.
pub const FORMAT: u32 = 1;
const DEFAULT_KEEP: usize = 10;

/// A knowledge base on disk. Nothing is created until something is written to it.
#[derive(Clone, Debug)]
pub struct KnowledgeBase {
    pub(super) path: PathBuf,
    pub(super) keep: Option<usize>,
    /// Whether a write waits for another writer, in place of failing.
    pub(super) waits: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub format: u32,
    /// How many generations are kept.
    #[serde(default)]
    pub keep: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { format: FORMAT, keep: DEFAULT_KEEP }
    }
}

impl KnowledgeBase {
    /// The knowledge base in this folder.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), keep: None, waits: false }
    }

    /// From the next write on, keeps this many generations (at least one).
    #[must_use]
    pub fn with_keep(mut self, generations: usize) -> Self {
        self.keep = Some(generations.max(1));
        self
    }

    /// The same knowledge base, but a write waits for another writer, in place of failing with [`Error::Locked`].
    #[must_use]
    pub fn waiting(&self) -> Self {
        Self { waits: true, ..self.clone() }
    }

    /// Makes the folder a knowledge base, if it is none yet.
    pub(crate) fn create(&self) -> Result<()> {
        if is_store(&self.path) { Ok(()) } else { super::writer::Writer::lock(&self.waiting()).map(drop) }
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the newest generation. It stays whole and unchanged for as long as it is held.
    pub fn current(&self) -> Result<Generation> {
        self.newest()?.ok_or_else(|| Error::NoKnowledgeBase { store: self.path.clone() })
    }

    /// Opens an earlier generation.
    pub fn generation(&self, number: u64) -> Result<Generation> {
        let kept = self.numbers()?;
        Generation::open(self, number)?.ok_or(Error::NoGeneration { number, kept })
    }

    pub(crate) fn newest(&self) -> Result<Option<Generation>> {
        let mut missed = None;
        // A writer may prune the generation between our listing and our lock.
        while let Some(&number) = self.numbers()?.last() {
            if let Some(generation) = Generation::open(self, number)? {
                return Ok(Some(generation));
            } else if missed.replace(number) == Some(number) {
                return Err(Error::Damaged {
                    path: self.generation_path(number),
                    cause: "it has no manifest".to_owned(),
                });
            }
        }
        Ok(None)
    }

    /// The numbers of the generations that are kept, oldest first.
    pub fn numbers(&self) -> Result<Vec<u64>> {
        self.settings()?;
        let folder = self.path.join("generations");
        let Some(entries) = optional(fs::read_dir(&folder)).at(&folder)? else { return Ok(Vec::new()) };
        let mut numbers: Vec<u64> =
            entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub(super) fn settings(&self) -> Result<Option<Settings>> {
        match read_json::<Settings>(&self.path.join(STORE_SETTINGS))? {
            Some(Settings { format, .. }) if format > FORMAT => {
                Err(Error::NewerFormat { store: self.path.clone(), format, supported: FORMAT })
            }
            settings => Ok(settings),
        }
    }

    pub(super) fn generation_path(&self, number: u64) -> PathBuf {
        self.path.join("generations").join(format!("{number:06}"))
    }

    /// Paths are recorded from the store's parent folder, so that the two can move together.
    pub(crate) fn project(&self) -> Project {
        Project::around(&self.path)
    }

    /// Reads what a run left in the journal.
    pub(crate) fn read_journal<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        read_json(&self.path.join("journal").join(name))
    }

    /// Keeps other processes from one entry of the journal, for as long as the result lives.
    pub(crate) fn lock_journal(&self, name: &str) -> Result<fs::File> {
        let folder = self.path.join("journal");
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| fs::File::create(folder.join(format!("{name}.lock"))))
            .at(&folder)?;
        lock.lock().at(&folder)?;
        Ok(lock)
    }

    /// Writes a file of the journal, which is outside the generations: a run that publishes nothing can write it too.
    pub(crate) fn write_journal(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let (folder, content) = (self.path.join("journal"), serde_json::to_vec_pretty(value).at(&self.path)?);
        let temporary = folder.join(format!("{name}.next"));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&temporary, content))
            .and_then(|()| fs::rename(&temporary, folder.join(name)))
            .at(&folder)
    }
}

pub(super) fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    optional(fs::read(path)).at(path)?.map(|content| serde_json::from_slice(&content).at(path)).transpose()
}

pub(super) fn write_synced(path: &Path, content: &[u8]) -> Result<()> {
    fs::File::create(path)
        .and_then(|mut file| file.write_all(content).and_then(|()| file.sync_all()))
        .at(path)
}

pub(super) fn sync_folder(path: &Path) -> Result<()> {
    fs::File::open(path).and_then(|folder| folder.sync_all()).at(path)
}
