//! Finds the neighbouring files that `owl:imports` names. Nothing is fetched.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use url::Url;

use super::{Contents, RdfFile};
use crate::base::bytes;
use crate::base::project::Project;

/// Which imports have been asked for, and which have been met.
#[derive(Debug, Default)]
pub struct Imports {
    supplied: HashSet<String>,
    /// Each import that no neighbour supplies, with the file that wants it.
    unfound: BTreeMap<String, PathBuf>,
    neighbours: HashMap<PathBuf, Vec<(String, PathBuf)>>,
}

impl Imports {
    /// Notes the names of a file that is loaded already.
    pub fn supply<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        self.supplied.extend(names.into_iter().map(|name| bare(name).to_owned()));
    }

    /// Notes a file that was just read, and gives the further files to read for its imports.
    pub fn follow(&mut self, file: &RdfFile, contents: &Contents, project: &Project) -> Vec<PathBuf> {
        self.supply(contents.names.iter().chain([&file.address]));
        let mut found = Vec::new();
        for import in &contents.imports {
            if self.supplied.contains(bare(import)) {
                continue;
            }
            match self.find(import, file.path.parent().unwrap_or(&file.path), project) {
                Some(path) => {
                    self.supply([import]);
                    found.push(path);
                }
                None => _ = self.unfound.insert(import.clone(), file.path.clone()),
            }
        }
        found
    }

    /// One sentence for each import that no file supplies, not even one with these names.
    pub fn missing<'a>(&self, loaded: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let loaded: HashSet<&str> = loaded.into_iter().map(|name| bare(name)).collect();
        let missing = self
            .unfound
            .iter()
            .filter(|(import, _)| !self.supplied.contains(bare(import)) && !loaded.contains(bare(import)));
        missing
            .map(|(import, by)| {
                format!("{} imports <{import}>, which is neither loaded nor beside it", by.display())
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
    // Where one ontology is saved in several formats, Turtle has the prefixes.
    paths.sort_by_key(|path| (bytes::extension(path) != "ttl", path.clone()));
    let mut names = Vec::new();
    for path in paths {
        if let Ok(contents) = RdfFile::open(&path, project).and_then(|file| file.read(drop)) {
            names.extend(contents.names.into_iter().map(|name| (name, path.clone())));
        }
    }
    names
}

/// Whether two IRIs name one ontology. Authors are careless about a final `#` or `/`.
pub fn is_same_name(one: &str, other: &str) -> bool {
    bare(one) == bare(other)
}

fn bare(name: &str) -> &str {
    name.trim_end_matches(['#', '/'])
}
