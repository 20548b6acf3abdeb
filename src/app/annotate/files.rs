//! Saves the mapping and its examples. It replaces a file with other content only if the user agrees.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;

use crate::base::error::{At, Result};
use crate::base::sync::Locked;

pub struct Files {
    pub mapping: PathBuf,
    pub examples: PathBuf,
    /// What was last saved to each.
    saved: Mutex<HashMap<PathBuf, String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SaveResult {
    Written(Vec<String>),
    /// Nothing was written, because these files hold something else.
    Taken(Vec<String>),
}

impl Files {
    pub fn beside(mapping: &Path) -> Self {
        let examples = mapping.with_extension("examples.yaml");
        Self { mapping: mapping.to_owned(), examples, saved: Mutex::default() }
    }

    pub fn save(&self, mapping: &str, examples: &str, may_replace: bool) -> Result<SaveResult> {
        let mut saved = self.saved.locked();
        let files = [(&self.examples, examples), (&self.mapping, mapping)];
        let is_ours = |path: &Path| {
            saved.get(path).is_some_and(|last| fs::read(path).is_ok_and(|now| now == last.as_bytes()))
        };
        let paths = files.iter().map(|&(path, _)| path);
        let name = |path: &PathBuf| path.display().to_string();
        let taken = paths.clone().filter(|path| path.symlink_metadata().is_ok() && !is_ours(path));
        let taken: Vec<String> = taken.map(name).collect();
        if !taken.is_empty() && !may_replace {
            return Ok(SaveResult::Taken(taken));
        }
        for (path, text) in files {
            fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text)).at(path)?;
            saved.insert(path.clone(), text.to_owned());
        }
        Ok(SaveResult::Written(paths.map(name).collect()))
    }
}
