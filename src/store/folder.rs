//! The folder that holds a knowledge base.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Generation;
use crate::base::error::{At, Error, Result};
use crate::base::project::{Project, STORE_SETTINGS, is_store};
use itertools::Itertools;

/// The version of the layout on disk that this release writes.
pub const FORMAT: u32 = 2;
const REPLACEMENT: &str = ".next";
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
    pub keep: usize,
    /// A wrong `keep` would delete generations. Format 1 has no checksum.
    checksum: Option<u32>,
}

impl Settings {
    pub fn new(format: u32, keep: usize) -> Self {
        Self { format, keep, checksum: Some(xxhash_rust::xxh3::xxh3_64(keep.to_string().as_bytes()) as u32) }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(FORMAT, DEFAULT_KEEP)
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
        match Generation::open(self, number)? {
            None if self.generation_path(number).exists() => Err(self.lacks_manifest(number)),
            found => found.ok_or(Error::NoGeneration { number, kept }),
        }
    }

    fn lacks_manifest(&self, number: u64) -> Error {
        Error::Damaged { path: self.generation_path(number), cause: "it has no manifest".to_owned() }
    }

    pub(crate) fn newest(&self) -> Result<Option<Generation>> {
        let mut missed = None;
        // A writer may prune the generation between our listing and our lock.
        while let Some(&number) = self.numbers()?.last() {
            if let Some(generation) = Generation::open(self, number)? {
                return Ok(Some(generation));
            } else if missed.replace(number) == Some(number) {
                return Err(self.lacks_manifest(number));
            }
        }
        Ok(None)
    }

    /// The numbers of the generations that are kept, oldest first.
    pub fn numbers(&self) -> Result<Vec<u64>> {
        self.settings()?;
        let folder = self.path.join("generations");
        let Some(entries) = optional(fs::read_dir(&folder)).at(&folder)? else { return Ok(Vec::new()) };
        let number =
            |entry: fs::DirEntry| entry.file_name().to_str()?.trim_end_matches(REPLACEMENT).parse().ok();
        Ok(entries.flatten().filter_map(number).sorted().dedup().collect())
    }

    pub(super) fn settings(&self) -> Result<Option<Settings>> {
        /// A newer format may have other settings.
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = self.path.join(STORE_SETTINGS);
        match read_json(&path)? {
            Some(Version { format }) if format > FORMAT => {
                Err(Error::NewerFormat { store: self.path.clone(), format, supported: FORMAT })
            }
            _ => match read_json::<Settings>(&path)? {
                Some(it) if it.checksum.is_some() && it != Settings::new(it.format, it.keep) => {
                    Err(io::Error::other(
                        "its checksum is wrong; remove the key `checksum` if its `keep` is right",
                    ))
                    .at(&path)
                }
                settings => Ok(settings),
            },
        }
    }

    pub(super) fn generation_path(&self, number: u64) -> PathBuf {
        let replacement = self.replacement_path(number);
        let path = replacement.with_extension("");
        if !path.exists() && replacement.exists() { replacement } else { path }
    }

    /// Where a migrated generation waits while the old one is taken away.
    pub(super) fn replacement_path(&self, number: u64) -> PathBuf {
        self.path.join("generations").join(format!("{number:06}{REPLACEMENT}"))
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

pub(super) fn file_names(folder: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(folder).at(folder)?;
    entries.map(|entry| Ok(entry.at(folder)?.file_name().to_string_lossy().into_owned())).collect()
}
