//! Assembles the next generation in a folder of its own. It shares all unchanged files with its base, by hard links.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::catalog::MANIFEST;
use super::checksums::{Checksum, Contents};
use super::folder::{file_names, sync_folder, write_synced};
use super::mirror::Tables;
use super::page_layers::{self, Layers};
use super::{Generation, Manifest, mirror};
use crate::base::error::{At, Result};
use crate::base::sync;
use crate::rdf::index::{Index, Terms, Toggles};
use crate::rdf::reason::Changes;

pub struct Staging<'a> {
    /// The generation that it differs from. Its index and pages must have been checked.
    pub base: Option<&'a Generation>,
    /// Whether the Oxigraph store of the base is sound. If not, a new one is made.
    pub has_mirror: bool,
    /// An index, and what it still lacks.
    pub index: Index,
    pub toggles: Toggles,
    pub terms: &'a Terms,
    /// How the default graph differs from the base's.
    pub changes: Changes,
    pub pages: Layers,
}

impl Staging<'_> {
    /// Writes the generation to a new folder inside `work`, and syncs it.
    pub fn write(self, manifest: Manifest, work: &Path) -> Result<PathBuf> {
        let Self { base, has_mirror, index, toggles, terms, changes: Changes { added, removed }, pages } =
            self;
        let (folder, mut inherited) = begin(base.filter(|_| has_mirror), work)?;
        let is_lost = base.is_some() && !has_mirror;
        let (index, mirrored) = std::thread::scope(|scope| {
            let indexing =
                scope.spawn(move || match toggles.default.is_empty() && toggles.named.is_empty() {
                    true => Ok(index),
                    false => index.toggled(terms, &toggles, Some(work)),
                });
            let is_needed = !is_lost && (base.is_none() || !added.is_empty() || !removed.is_empty());
            let mirrored = is_needed.then(|| mirror::update(&folder, (&added, terms), (&removed, terms)));
            (sync::joined(indexing.join()), mirrored.transpose())
        });
        let index = mirrored.and(index)?;
        let is_small_change = 8 * (added.len() + removed.len()) < manifest.facts as usize;
        if is_lost || is_small_change && mirror::is_worn(&folder, &inherited, manifest.facts)? {
            tracing::info!("rebuilding the Oxigraph store");
            mirror::rebuild(&folder, &index)?;
            inherited.clear();
        }
        finish(folder, inherited, base, &index, &pages, manifest)
    }
}

/// The same generation, with an Oxigraph store that shares the tables of a newer one.
pub fn rebased(old: &Generation, newest: &Generation, work: &Path) -> Result<PathBuf> {
    let (folder, inherited) = begin(Some(newest), work)?;
    let [added, removed] = old.index()?.difference(newest.index()?)?;
    mirror::update(&folder, (&added, old.index()?), (&removed, newest.index()?))?;
    finish(folder, inherited, Some(old), old.index()?, &page_layers::of(old), old.manifest().clone())
}

/// Makes the folder, with links to the tables of a generation's Oxigraph store. Its other files are copied,
/// since RocksDB changes them.
fn begin(base: Option<&Generation>, work: &Path) -> Result<(PathBuf, Tables)> {
    let folder = work.join("generation");
    fs::create_dir(&folder).at(&folder)?;
    let Some(base) = base else { return Ok((folder, Tables::new())) };
    let contents = base.manifest().contents.clone().unwrap_or_default();
    for name in contents.files.keys().filter(|name| contents.is_mirror(name)) {
        let (from, to) = (base.path().join(name), folder.join(name));
        if mirror::is_table(name) { link(&from, &to)? } else { fs::copy(&from, &to).map(drop).at(&to)? }
    }
    Ok((folder, contents.tables()))
}

/// Adds the index, the pages and the manifest. Only new files are read for their checksums.
fn finish(
    folder: PathBuf,
    mut inherited: Tables,
    base: Option<&Generation>,
    index: &Index,
    pages: &Layers,
    mut manifest: Manifest,
) -> Result<PathBuf> {
    inherited.retain(|name, _| folder.join(name).exists());
    let mut contents = Contents { files: inherited, ..Contents::default() };
    let mut adopt = |path: &Path| -> Result<String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        link(path, &folder.join(&name))?;
        contents.files.extend(base.and_then(|base| base.checksum(path)).map(|it| (name.clone(), it)));
        Ok(name)
    };
    let segments = index.files().map(&mut adopt).try_collect()?;
    contents.pages = pages.iter().map(|(path, size)| adopt(path).map(|name| (name, *size))).try_collect()?;
    contents.index = segments;
    let new =
        file_names(&folder)?.into_iter().filter(|name| !contents.files.contains_key(name)).collect_vec();
    let seal = |name: &String| {
        let path = folder.join(name);
        let checksum = File::open(&path).and_then(|file| file.sync_all().and_then(|()| Checksum::of(file)));
        checksum.at(&path).map(|checksum| (name.clone(), checksum))
    };
    for sealed in
        sync::in_parallel(new.len(), 1, |part| new[part].iter().map(seal).collect_vec()).into_iter().flatten()
    {
        contents.files.extend([sealed?]);
    }
    manifest.contents = Some(contents);
    write_synced(&folder.join(MANIFEST), &manifest.to_sealed_json().at(&folder)?)?;
    sync_folder(&folder).map(|()| folder)
}

/// Some file systems have no hard links.
pub fn link(from: &Path, to: &Path) -> Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).and_then(|_| File::open(to)?.sync_all())).at(to)
}
