//! Files that only make a refresh faster. Each is named by its checksum, and a page's entry refers to it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::folder::optional;
use super::{KnowledgeBase, Pages};
use crate::base::error::{At, Result};

impl KnowledgeBase {
    fn cache(&self) -> PathBuf {
        self.path.join("cache")
    }

    /// Nothing, if the file is missing or damaged.
    pub(crate) fn read_cache(&self, checksum: u64) -> Option<Vec<u8>> {
        fs::read(self.cache().join(checksum.to_string())).ok().filter(|content| xxh3_64(content) == checksum)
    }

    /// Gives the file's checksum, unless it could not be written.
    pub(crate) fn write_cache(&self, content: &[u8]) -> Option<u64> {
        let checksum = xxh3_64(content);
        let written = fs::create_dir_all(self.cache())
            .and_then(|()| fs::write(self.cache().join(checksum.to_string()), content));
        written.ok().map(|()| checksum)
    }

    /// Deletes the files that none of these pages refers to.
    pub(super) fn sweep_cache(&self, pages: &BTreeMap<String, Pages>) {
        let used: HashSet<u64> =
            pages.values().flat_map(Pages::values).filter_map(|page| page.known_rows).collect();
        for file in fs::read_dir(self.cache()).into_iter().flatten().flatten() {
            if !file.file_name().to_string_lossy().parse().is_ok_and(|checksum| used.contains(&checksum)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// The files hold ids, so they must go before terms get new ones.
    pub(super) fn clear_cache(&self) -> Result<()> {
        optional(fs::remove_dir_all(self.cache())).at(&self.cache())?;
        super::folder::sync_folder(&self.path)
    }
}
