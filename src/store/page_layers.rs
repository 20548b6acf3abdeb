//! Stores the table of pages in layers, so that a refresh writes only the entries that have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, hash_map};
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Generation, KnowledgeBase, Pages};
use crate::base::error::{At, Damage, Result};
use crate::extract::source::Location;

/// The one layer of format 1.
const FIRST_LAYER: &str = "pages.json.zst";

/// A new layer absorbs those before it, unless they have this many times as many entries.
const GROWTH: usize = 8;

/// By mapping and address. An entry that is null removes that of an earlier layer.
type Layer<T> = BTreeMap<String, BTreeMap<String, Option<T>>>;

/// The files of a table, each with its number of entries.
pub type Layers = Vec<(PathBuf, usize)>;

/// The mapping and address of each entry that has changed.
pub type ChangedPages = BTreeSet<(String, String)>;

pub fn of(generation: &Generation) -> Layers {
    match &generation.manifest().contents {
        Some(contents) => contents.pages.iter().map(|(name, size)| (generation.file(name), *size)).collect(),
        None => vec![(generation.file(FIRST_LAYER), 0)],
    }
}

fn read_layer<T: DeserializeOwned>(generation: &Generation, path: &Path) -> Result<Layer<T>> {
    generation.checksum(path).map_or(Ok(()), |checksum| checksum.check(path))?;
    let json = File::open(path).and_then(zstd::Decoder::new).and_then(std::io::read_to_string);
    Ok(json
        .and_then(|json| Ok(serde_json::from_str(&json)?))
        .map_err(|cause| Damage::unreadable(path, cause))?)
}

/// Each mapping's pages.
pub fn read(generation: &Generation) -> Result<BTreeMap<String, Pages>> {
    let mut all = BTreeMap::<String, Pages>::new();
    for (path, _) in of(generation) {
        for (mapping, entries) in read_layer(generation, &path)? {
            let pages = all.entry(mapping).or_default();
            for (address, entry) in entries {
                match entry {
                    Some(entry) => pages.insert(address, entry),
                    None => pages.remove(&address),
                };
            }
        }
    }
    all.retain(|mapping, _| generation.manifest().mappings.contains_key(mapping));
    Ok(all)
}

/// The layers of `pages`, which differ from those of `base` in `changed`. A new layer is written to the folder.
pub fn write(
    base: Option<&Generation>,
    pages: &BTreeMap<String, Pages>,
    mut changed: ChangedPages,
    folder: &Path,
) -> Result<Layers> {
    let mut layers = base.map(of).unwrap_or_default();
    if changed.is_empty() {
        return Ok(layers);
    }
    while let Some(((path, _), base)) = layers.pop_if(|layer| layer.1 <= GROWTH * changed.len()).zip(base) {
        for (mapping, entries) in read_layer::<IgnoredAny>(base, &path)? {
            changed.extend(entries.into_keys().map(|address| (mapping.clone(), address)));
        }
    }
    let mut layer = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (mapping, address) in &changed {
        let entry = pages.get(mapping).and_then(|pages| pages.get(address));
        layer
            .entry(mapping)
            .or_default()
            .extend((entry.is_some() || !layers.is_empty()).then_some((address, entry)));
    }
    let path = folder.join(format!("{:016x}.pages.zst", fastrand::u64(..)));
    let packed = zstd::bulk::compress(&serde_json::to_vec(&layer).at(&path)?, 1);
    packed.and_then(|packed| std::fs::write(&path, packed)).at(&path)?;
    layers.push((path, layer.values().map(BTreeMap::len).sum()));
    Ok(layers)
}

/// The hashes of the fetched pages that some generation has facts from. Each layer is read once.
pub fn archived(kb: &KnowledgeBase) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    struct Entry {
        hash: String,
        location: Location,
    }
    let generations: Vec<_> =
        kb.numbers()?.into_iter().map(|number| kb.generation(number)).collect::<Result<_>>()?;
    let mut layers = HashMap::<_, Layer<Entry>>::new();
    let key = |generation: &Generation, path: &Path| generation.checksum(path).ok_or(path.to_owned());
    for generation in &generations {
        for (path, _) in of(generation) {
            if let hash_map::Entry::Vacant(unread) = layers.entry(key(generation, &path)) {
                unread.insert(read_layer(generation, &path)?);
            }
        }
    }
    let mut hashes = HashSet::new();
    for generation in &generations {
        let mut replaced = HashSet::new();
        for (at, (path, _)) in of(generation).into_iter().enumerate().rev() {
            for (mapping, entries) in &layers[&key(generation, &path)] {
                for (address, entry) in entries {
                    let is_current = if at == 0 {
                        !replaced.contains(&(mapping, address))
                    } else {
                        replaced.insert((mapping, address))
                    };
                    let fetched =
                        entry.as_ref().filter(|it| is_current && matches!(it.location, Location::Web(_)));
                    hashes.extend(fetched.map(|entry| &entry.hash));
                }
            }
        }
    }
    Ok(hashes.into_iter().cloned().collect())
}
