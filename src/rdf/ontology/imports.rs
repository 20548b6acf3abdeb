//! Resolves `owl:imports` to local files. Nothing is downloaded.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use url::Url;

use super::{Contents, RdfFile};
use crate::base::bytes;
use crate::base::project::Project;

/// Tracks which imports are resolved and which are missing.
#[derive(Debug, Default)]
pub struct Imports {
    supplied: HashSet<String>,
    /// Each import that was not found, with the file that imports it.
    unresolved: BTreeMap<String, PathBuf>,
    neighbours: HashMap<PathBuf, Vec<(String, PathBuf)>>,
}

impl Imports {
    /// Records the ontology IRIs of a file that is already loaded.
    pub fn supply<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        self.supplied.extend(names.into_iter().map(|name| trim_separator(name).to_owned()));
    }

    /// Records a file that was just read, and returns the files to read for its imports.
    pub fn follow(&mut self, file: &RdfFile, contents: &Contents, project: &Project) -> Vec<PathBuf> {
        self.supply(contents.names.iter().chain([&file.address]));
        let mut found = Vec::new();
        for import in &contents.imports {
            if self.supplied.contains(trim_separator(import)) {
                continue;
            }
            match self.find(import, file.path.parent().unwrap_or(&file.path), project) {
                Some(path) => {
                    self.supply([import]);
                    found.push(path);
                }
                None => _ = self.unresolved.insert(import.clone(), file.path.clone()),
            }
        }
        found
    }

    /// A warning for each unresolved import whose IRI is not in `loaded`.
    pub fn missing<'a>(&self, loaded: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let loaded: HashSet<&str> = loaded.into_iter().map(|name| trim_separator(name)).collect();
        let is_supplied = |name| self.supplied.contains(name) || loaded.contains(name);
        let missing = self.unresolved.iter().filter(|(import, _)| !is_supplied(trim_separator(import)));
        missing
            .map(|(import, by)| {
                format!("{} imports <{import}>, which is not loaded and not in its folder", by.display())
            })
            .collect()
    }

    fn find(&mut self, import: &str, folder: &Path, project: &Project) -> Option<PathBuf> {
        let url = Url::parse(import).ok()?;
        if url.scheme() == "file" {
            return project.file(&url).filter(|path| path.is_file());
        }
        let neighbours =
            self.neighbours.entry(folder.to_owned()).or_insert_with(|| names_in(folder, project));
        neighbours.iter().find(|(name, _)| is_same_name(name, import)).map(|(_, path)| path.clone())
    }
}

/// The ontology names that the files of a folder declare.
fn names_in(folder: &Path, project: &Project) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| RdfFile::has_known_extension(path)).collect();
    // If an ontology is saved in several formats, prefer Turtle, which has the prefixes.
    paths.sort_by_key(|path| (bytes::extension(path) != "ttl", path.clone()));
    let mut names = Vec::new();
    for path in paths {
        if let Ok(contents) = RdfFile::open(&path, project).and_then(|file| file.read(drop)) {
            names.extend(contents.names.into_iter().map(|name| (name, path.clone())));
        }
    }
    names
}

/// Whether two IRIs name the same ontology. A final `#` or `/` is ignored, since authors often omit it.
pub fn is_same_name(one: &str, other: &str) -> bool {
    trim_separator(one) == trim_separator(other)
}

fn trim_separator(name: &str) -> &str {
    name.trim_end_matches(['#', '/'])
}
