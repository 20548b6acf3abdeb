//! The metadata of a generation: its mappings, files, link sets and pages. A rollback restores it with the facts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use oxigraph::model::Triple;
use serde::{Deserialize, Serialize};

use super::checksums::Contents;
use crate::base::prefixes::Prefixes;
use crate::extract::reading::REVISION;
use crate::extract::source::{Link, Location, Root};
use crate::extract::verify::{Listing, Profile, Version};
use crate::rdf::change::Change;

pub(super) const MANIFEST: &str = "manifest.json";
/// A migrated generation keeps its old manifest, because a reader may hold its lock on that.
pub(super) const OLD_MANIFEST: &str = "manifest-1.json";

/// The small part of a generation's catalog, which every reader loads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// When it was published.
    pub created: Timestamp,
    /// What made it, such as `run golf`.
    pub command: String,
    /// The generation that it is a copy of, if a rollback made it.
    pub restores: Option<u64>,
    /// How it differs from the one before.
    pub change: Change,
    /// The size of the default graph.
    pub facts: u64,
    /// By name.
    pub mappings: BTreeMap<String, MappingEntry>,
    /// By the name of their graph.
    pub files: BTreeMap<String, FileEntry>,
    /// By name.
    #[serde(default)]
    pub links: BTreeMap<String, LinkSetEntry>,
    /// None in format 1.
    #[serde(default)]
    pub(super) contents: Option<Contents>,
}

/// A mapping that has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MappingEntry {
    /// From the store's parent folder. The text is not kept, because it may hold secrets.
    pub path: PathBuf,
    /// The hash of the mapping and its ontology.
    pub hash: String,
    /// The start of the IRIs that it mints.
    pub base: String,
    /// Its prefixes, without the well-known ones.
    pub prefixes: Prefixes,
    /// The graphs of its ontology's files.
    pub ontology: Vec<String>,
    /// How many pages it has facts or links from.
    pub pages: usize,
    /// How many records those gave.
    pub records: usize,
}

/// A file of axioms, data or rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileEntry {
    /// From the store's parent folder.
    pub path: PathBuf,
    /// The hash of its bytes.
    pub hash: String,
    /// How many triples it has.
    pub triples: usize,
    /// Whether `load` was given it. Otherwise it stays only while a mapping or an import needs it.
    pub is_loaded: bool,
    pub(crate) prefixes: Prefixes,
    pub(crate) names: Vec<String>,
    pub(crate) imports: Vec<String>,
    pub(crate) rules: Option<String>,
    /// The [`REVISION`] that read it.
    #[serde(default)]
    pub(crate) revision: u32,
}

impl FileEntry {
    /// Whether a command made the graph, so that there is no file of it.
    pub fn is_made(&self) -> bool {
        self.path.as_os_str().is_empty()
    }
}

/// The links that one linkage file gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkSetEntry {
    /// The linkage file, from the store's parent folder.
    pub path: PathBuf,
    /// The hash of the links and their reasons.
    pub hash: String,
    /// How many there are.
    pub links: usize,
    pub(crate) prefixes: Prefixes,
}

/// One mapping's pages, by address.
pub type Pages = BTreeMap<String, PageEntry>;

/// The version of a page whose facts the generation holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageEntry {
    pub hash: String,
    pub fetched: Timestamp,
    pub location: Location,
    /// The hash of the mapping that read it.
    pub mapping: String,
    /// The [`REVISION`] that read it.
    #[serde(default)]
    pub revision: u32,
    pub root: Option<Root>,
    pub links: Vec<Link>,
    /// The links that were followed from a newer, held version of the page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_links: Vec<Link>,
    pub profile: Profile,
    #[serde(default)]
    pub listing: Listing,
    /// For each thing that a kept record is about, a hash of its latest values and that version's node.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<u64, (u64, String)>,
    /// The version of each incremental record that this page has replaced or deleted.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub harvested: BTreeMap<String, f64>,
    /// The file in the cache that tells what each of its rows gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_rows: Option<u64>,
    /// Whether every run reads it again: to repeat its problems, or to see if it still duplicates another.
    pub is_unsettled: bool,
}

impl PageEntry {
    pub fn version<'a>(&'a self, facts: &'a [Triple]) -> Version<'a> {
        let Self { hash, mapping, profile, listing, links, .. } = self;
        Version { hashes: (hash, mapping), profile, listing, links, facts }
    }

    /// Whether this version of the program may read the same page differently.
    pub fn is_outdated(&self) -> bool {
        self.revision != REVISION
    }

    /// Whether it only redirects to another page, which holds the facts.
    pub fn is_duplicate(&self) -> bool {
        self.is_unsettled && self.links.len() == 1 && self.profile == Profile::default()
    }
}

impl Manifest {
    pub(super) fn dated_now(self) -> Self {
        Self { created: crate::extract::source::now(), ..self }
    }

    /// The prefixes that queries and exports can use without declaring them.
    pub fn prefixes(&self) -> Prefixes {
        let mut prefixes = Prefixes::well_known();
        prefixes.insert("ontoscrape", crate::base::vocab::ONTOSCRAPE);
        let files = self.files.values().map(|file| &file.prefixes);
        (self.links.values().map(|links| &links.prefixes))
            .chain(files)
            .for_each(|more| prefixes.extend(more));
        prefixes.extend_with_agreed(self.mappings.values().map(|mapping| &mapping.prefixes));
        prefixes
    }
}
