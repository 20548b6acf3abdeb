//! One published generation, open for reading.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use oxigraph::model::{NamedNodeRef, Triple};
use oxigraph::sparql::QueryResults;
use oxigraph::store::Store;

use super::catalog::{MANIFEST, PAGES};
use super::digests::{DIGESTS, Digests};
use super::folder::{optional, read_json};
use super::{KnowledgeBase, Manifest, Pages};
use crate::base::error::{At, Result};
use crate::base::prefixes::Prefixes;
use crate::base::project::Project;
use crate::base::vocab::PROVENANCE;
use crate::rdf::reason::Reasoner;
use crate::rdf::sparql::{self, Dataset, Memory, Query};

/// A state of the knowledge base that never changes. While it is held, it is not pruned.
pub struct Generation {
    number: u64,
    path: PathBuf,
    manifest: Manifest,
    store: OnceLock<Store>,
    prefixes: OnceLock<Prefixes>,
    memory: Option<Memory>,
    pub(crate) kb: KnowledgeBase,
    _lock: File,
}

impl Generation {
    /// `None` if there is no such generation, or it has just been pruned.
    pub(super) fn open(kb: &KnowledgeBase, number: u64) -> Result<Option<Self>> {
        let path = kb.generation_path(number);
        let manifest = path.join(MANIFEST);
        let Some(lock) = optional(File::open(&manifest)).at(&manifest)? else { return Ok(None) };
        lock.lock_shared().at(&manifest)?;
        Ok(read_json(&manifest)?.map(|manifest| Self {
            number,
            path,
            manifest,
            store: OnceLock::new(),
            prefixes: OnceLock::new(),
            memory: None,
            kb: kb.clone(),
            _lock: lock,
        }))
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

    /// Its Oxigraph store, read-only. Keep the generation for as long as you use the store.
    pub fn store(&self) -> Result<&Store> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = Store::open_read_only(&self.path)?;
        Ok(self.store.get_or_init(|| store))
    }

    /// Reads its default graph into memory, where queries run several times as fast.
    ///
    /// That takes about 4 seconds and 160 MB for each million facts.
    pub fn preload(&mut self) -> Result<()> {
        self.memory = Some(Memory::read(self.store()?)?);
        Ok(())
    }

    /// Answers a SPARQL query, in which the prefixes of the mappings and ontologies are predefined.
    pub fn query(&self, text: &str) -> Result<QueryResults<'_>> {
        Ok(Query::parse(text, self.prefixes())?.execute(self.dataset()?)?)
    }

    /// Writes a query's answer: without a format, as a table, or as Turtle for a graph.
    pub fn answer(&self, text: &str, format: Option<sparql::Format>, out: impl Write) -> Result<()> {
        Ok(Query::parse(text, self.prefixes())?.answer(self.dataset()?, format, self.prefixes(), out)?)
    }

    /// Hints on the terms of a query that look misspelt.
    pub fn misspellings(&self, text: &str) -> Result<Vec<String>> {
        Ok(sparql::misspellings(text, self.dataset()?, self.prefixes()))
    }

    /// The prefixes of its mappings and ontologies.
    pub fn prefixes(&self) -> &Prefixes {
        self.prefixes.get_or_init(|| self.manifest.prefixes())
    }

    pub(crate) fn dataset(&self) -> Result<Dataset<'_>> {
        Ok(Dataset {
            store: self.store()?,
            statistics: &self.manifest.statistics,
            memory: self.memory.as_ref(),
            status: Some(self),
        })
    }

    /// The triples of a named graph.
    pub(crate) fn graph(&self, name: &str) -> Result<Vec<Triple>> {
        let quads =
            self.store()?.quads_for_pattern(None, None, None, Some(NamedNodeRef::new_unchecked(name).into()));
        quads.map(|quad| Ok(quad?.into())).collect()
    }

    /// Each mapping's pages.
    pub(crate) fn pages(&self) -> Result<BTreeMap<String, Pages>> {
        serde_json::from_str(&self.unpack(PAGES)?).at(&self.path.join(PAGES))
    }

    pub(super) fn digests(&self) -> Digests {
        Digests::parse(&self.unpack(DIGESTS).unwrap_or_default())
    }

    fn unpack(&self, name: &str) -> Result<String> {
        let path = self.path.join(name);
        File::open(&path).and_then(zstd::Decoder::new).and_then(std::io::read_to_string).at(&path)
    }

    pub(crate) fn reasoner(&self) -> Result<Reasoner> {
        Ok(Reasoner::new(self.store()?.clone(), PROVENANCE, &self.manifest.rules()?)?)
    }

    pub(crate) fn project(&self) -> Project {
        self.kb.project()
    }
}
