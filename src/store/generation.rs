//! One published generation, open for reading.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use itertools::Itertools;
use oxigraph::model::{NamedNodeRef, Triple};
use oxigraph::sparql::QueryResults;
use oxigraph::store::{StorageError, Store};

use super::catalog::MANIFEST;
use super::checksums::Checksum;
use super::folder::{FORMAT, optional};
use super::{KnowledgeBase, Manifest, Pages, page_layers};
use crate::base::error::{At, Damage, Error, Result};
use crate::base::prefixes::Prefixes;
use crate::base::project::Project;
use crate::base::sync;
use crate::rdf::index::Index;
use crate::rdf::reason::Reasoner;
use crate::rdf::sparql::{self, Cancellation, Dataset, Query};

/// A state of the knowledge base that never changes. While it is held, it is not pruned.
pub struct Generation {
    number: u64,
    path: PathBuf,
    manifest: Manifest,
    index: OnceLock<Index>,
    store: OnceLock<Store>,
    prefixes: OnceLock<Prefixes>,
    pub(crate) kb: KnowledgeBase,
    _lock: File,
}

impl Generation {
    /// `None` if there is no such generation, or it has just been pruned.
    pub(super) fn open(kb: &KnowledgeBase, number: u64) -> Result<Option<Self>> {
        let path = kb.generation_path(number);
        let file = path.join(MANIFEST);
        let Some(lock) = optional(File::open(&file)).at(&file)? else { return Ok(None) };
        lock.lock_shared().at(&file)?;
        let Some(json) = optional(std::fs::read(&file)).at(&file)? else { return Ok(None) };
        // It may have been replaced while we waited for the lock.
        if std::io::read_to_string(&lock).is_ok_and(|locked| locked.as_bytes() != json) {
            return Self::open(kb, number);
        }
        let (manifest, (index, store, prefixes)) =
            (Manifest::from_sealed_json(&json, &file)?, Default::default());
        Ok(Some(Self { number, path, manifest, index, store, prefixes, kb: kb.clone(), _lock: lock }))
    }

    /// Generations count up from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The folder of its plain Oxigraph store.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds, and what made it.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The version of its layout on disk.
    pub fn format(&self) -> u32 {
        if self.manifest.contents.is_some() { FORMAT } else { 1 }
    }

    /// Its default graph as an Oxigraph store, read-only. Keep the generation for as long as you use the store.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        self.check()?.map_or(Ok(()), Err)?;
        let store = Store::open_read_only(&self.path)?;
        Ok(self.store.get_or_init(|| store))
    }

    pub(crate) fn index(&self) -> Result<&Index> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let index = match &self.manifest.contents {
            Some(contents) => {
                let files = contents.index.iter().map(|name| self.file(name));
                files
                    .clone()
                    .try_for_each(|path| self.checksum(&path).map_or(Ok(()), |it| it.check_size(&path)))?;
                Index::open(files)?
            }
            None => self.read_format_1()?,
        };
        Ok(self.index.get_or_init(|| index))
    }

    /// Format 1 has all its graphs in the Oxigraph store, and no index, so one is built in memory.
    fn read_format_1(&self) -> Result<Index> {
        let damage = |cause: StorageError| match cause {
            // RocksDB tells a missing file from a lack of resources only in words.
            StorageError::Io(_) if !cause.to_string().contains("No such file") => Error::from(cause),
            _ => Damage::new(&self.path, cause).into(),
        };
        let store = Store::open_read_only(&self.path).map_err(damage);
        let index = store.and_then(|store| Index::of(store.iter().map(|quad| quad.map_err(damage))));
        // A writer may have migrated it meanwhile.
        let now = self.kb.generation(self.number)?;
        if now.format() == 1 { index } else { now.index().cloned() }
    }

    /// A writer may have renamed the folder, if it was waiting to replace another.
    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.kb.generation_path(self.number).join(name)
    }

    /// The checksum of one of its files.
    pub(super) fn checksum(&self, path: &Path) -> Option<Checksum> {
        let name = path.file_name().filter(|_| path.starts_with(self.file("")))?.to_str()?;
        self.manifest.contents.as_ref()?.files.get(name).copied()
    }

    /// Each damaged file, with whether it belongs to the Oxigraph store. It reads all files that `is_wanted`.
    pub(super) fn damage(&self, mut is_wanted: impl FnMut(&Path) -> bool) -> Vec<(Damage, bool)> {
        let Some(contents) = &self.manifest.contents else {
            return Vec::from_iter(
                self.index().and_then(|_| self.pages()).err().map(|it| (Damage::of(it, &self.path), false)),
            );
        };
        let files = contents.files.iter().filter(|(name, _)| is_wanted(&self.file(name))).collect_vec();
        let check = |&(name, checksum): &(&String, &Checksum)| {
            checksum.check(&self.file(name)).err().map(|damage| (damage, contents.is_mirror(name)))
        };
        sync::in_parallel(files.len(), 1, |part| files[part].iter().filter_map(check).collect_vec()).concat()
    }

    /// Fails if something that cannot be made again is damaged. Gives any damage to the Oxigraph store.
    pub(super) fn check(&self) -> Result<Option<Damage>> {
        match self.damage(|_| true).into_iter().min_by_key(|(_, is_mirror)| *is_mirror) {
            Some((damage, false)) => Err(damage.into()),
            found => Ok(found.map(|(damage, _)| damage)),
        }
    }

    /// Answers a SPARQL query, in which the prefixes of the mappings and ontologies are predefined.
    pub fn query(&self, text: &str) -> Result<QueryResults<'_>> {
        Ok(Query::parse(text, self.prefixes())?.execute(self.dataset()?)?)
    }

    /// Writes a query's answer: without a format, as a table, or as Turtle for a graph.
    pub fn answer(&self, text: &str, format: Option<sparql::Format>, out: impl Write) -> Result<()> {
        Ok(Query::parse(text, self.prefixes())?.answer(
            self.dataset()?,
            format,
            self.prefixes(),
            &Cancellation::default(),
            out,
        )?)
    }

    /// Hints on the terms of a query that look misspelt.
    pub fn misspellings(&self, text: &str) -> Result<Vec<String>> {
        Ok(sparql::misspellings(text, self.index()?, self.prefixes()))
    }

    /// The prefixes of its mappings and ontologies.
    pub fn prefixes(&self) -> &Prefixes {
        self.prefixes.get_or_init(|| self.manifest.prefixes())
    }

    pub(crate) fn dataset(&self) -> Result<Dataset<'_>> {
        Ok(Dataset { index: self.index()?, status: Some(self) })
    }

    /// The triples of a named graph.
    pub(crate) fn graph(&self, name: &str) -> Result<Vec<Triple>> {
        let quads =
            self.index()?.quads_for_pattern(None, None, None, Some(NamedNodeRef::new_unchecked(name).into()));
        quads.map(|quad| Ok(quad?.into())).collect()
    }

    /// Each mapping's pages.
    pub(crate) fn pages(&self) -> Result<BTreeMap<String, Pages>> {
        page_layers::read(self)
    }

    pub(crate) fn reasoner(&self) -> Result<Reasoner> {
        Ok(Reasoner::new(self.index()?, &self.manifest.rules()?)?)
    }

    pub(crate) fn project(&self) -> Project {
        self.kb.project()
    }
}
