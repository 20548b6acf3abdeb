//! Assembles the next generation in a folder of its own. It shares all unchanged files with its base, by hard links.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::catalog::MANIFEST;
use super::checksums::{Checksum, Contents};
use super::folder::{file_names, sync_folder, write_synced};
use super::page_layers::Layers;
use super::{Generation, Manifest, mirror};
use crate::base::error::{At, Result};
use crate::base::sync;
use crate::rdf::index::{ANY, Graphs, Index, Terms, Toggles};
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
    pub fn write(self, mut manifest: Manifest, work: &Path) -> Result<PathBuf> {
        let Self { base, has_mirror, index, toggles, terms, changes, pages } = self;
        let folder = work.join("generation");
        fs::create_dir(&folder).at(&folder)?;
        let toggled = move || match toggles.default.is_empty() && toggles.named.is_empty() {
            true => Ok(index),
            false => index.toggled(terms, &toggles, Some(work)),
        };
        let mut contents = Contents::default();
        let index = if base.is_some() && !has_mirror {
            let index = toggled()?;
            let all = index.matching(Graphs::Default, [ANY; 4])?.map_ok(|[fact @ .., _]| fact);
            let added = all.process_results(|facts| facts.sorted_unstable().collect())?;
            mirror::update(&folder, &Changes { added, removed: Vec::new() }, terms).map(|()| index)?
        } else {
            let inherited = base.map(|base| link_mirror(base, &folder)).transpose()?.unwrap_or_default();
            let (index, mirrored) = std::thread::scope(|scope| {
                let indexing = scope.spawn(toggled);
                let is_same = base.is_some() && changes.added.is_empty() && changes.removed.is_empty();
                let mirrored = if is_same { Ok(()) } else { mirror::update(&folder, &changes, terms) };
                (sync::joined(indexing.join()), mirrored)
            });
            contents.files.extend(inherited.into_iter().filter(|(name, _)| folder.join(name).exists()));
            mirrored.and(index)?
        };

        let mut adopt = |path: &Path| -> Result<String> {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            link(path, &folder.join(&name))?;
            contents.files.extend(base.and_then(|base| base.checksum(path)).map(|it| (name.clone(), it)));
            Ok(name)
        };
        let segments = index.files().map(&mut adopt).try_collect()?;
        contents.pages =
            pages.iter().map(|(path, size)| adopt(path).map(|name| (name, *size))).try_collect()?;
        contents.index = segments;
        let new =
            file_names(&folder)?.into_iter().filter(|name| !contents.files.contains_key(name)).collect_vec();
        let seal = |name: &String| {
            let path = folder.join(name);
            let checksum =
                File::open(&path).and_then(|file| file.sync_all().and_then(|()| Checksum::of(file)));
            checksum.at(&path).map(|checksum| (name.clone(), checksum))
        };
        for sealed in sync::in_parallel(new.len(), 1, |part| new[part].iter().map(seal).collect_vec())
            .into_iter()
            .flatten()
        {
            contents.files.extend([sealed?]);
        }
        manifest.contents = Some(contents);
        write_synced(&folder.join(MANIFEST), &manifest.to_sealed_json().at(&folder)?)?;
        sync_folder(&folder).map(|()| folder)
    }
}

/// Links the tables of a generation's Oxigraph store, and gives their checksums. Its other files are copied,
/// since RocksDB changes them.
fn link_mirror(base: &Generation, folder: &Path) -> Result<Vec<(String, Checksum)>> {
    let (contents, mut tables) = (base.manifest().contents.clone().unwrap_or_default(), Vec::new());
    for (name, &checksum) in contents.files.iter().filter(|(name, _)| contents.is_mirror(name)) {
        let (from, to) = (base.path().join(name), folder.join(name));
        if name.ends_with(".sst") {
            link(&from, &to)?;
            tables.push((name.clone(), checksum));
        } else {
            fs::copy(&from, &to).at(&to)?;
        }
    }
    Ok(tables)
}

/// Some file systems have no hard links.
fn link(from: &Path, to: &Path) -> Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).and_then(|_| File::open(to)?.sync_all())).at(to)
}
