//! Files that only make a refresh faster. Each is named by its checksum, and a page's entry refers to it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::folder::optional;
use super::{KnowledgeBase, Pages};
use crate::base::error::{At, Result};

fn folder(kb: &KnowledgeBase) -> PathBuf {
    kb.path.join("cache")
}

/// Nothing, if the file is missing or damaged.
pub fn read(kb: &KnowledgeBase, checksum: u64) -> Option<Vec<u8>> {
    fs::read(folder(kb).join(checksum.to_string())).ok().filter(|content| xxh3_64(content) == checksum)
}

/// Gives the file's checksum, unless it could not be written.
pub fn write(kb: &KnowledgeBase, content: &[u8]) -> Option<u64> {
    let checksum = xxh3_64(content);
    let written = fs::create_dir_all(folder(kb))
        .and_then(|()| fs::write(folder(kb).join(checksum.to_string()), content));
    written.ok().map(|()| checksum)
}

/// Deletes the files that none of these pages refers to.
pub fn sweep(kb: &KnowledgeBase, pages: &BTreeMap<String, Pages>) {
    let used: HashSet<u64> =
        pages.values().flat_map(Pages::values).filter_map(|page| page.known_rows).collect();
    for file in fs::read_dir(folder(kb)).into_iter().flatten().flatten() {
        if !file.file_name().to_string_lossy().parse().is_ok_and(|checksum| used.contains(&checksum)) {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// The files hold ids, so they must go before terms get new ones.
pub fn clear(kb: &KnowledgeBase) -> Result<()> {
    optional(fs::remove_dir_all(folder(kb))).at(&folder(kb))?;
    super::folder::sync_folder(&kb.path)
}
