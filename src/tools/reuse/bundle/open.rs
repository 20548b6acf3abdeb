//! Opens a bundle that anyone may have written.
//!
//! Its listed files are checked and copied to a folder of their own, so nothing else in it is ever
//! seen. Every path that they name must lead into that folder, before anything is compiled.

use std::fs;
use std::path::{Component, Path, PathBuf};

use oxigraph::store::Store;
use tempfile::TempDir;
use url::Url;

use super::metadata::{METADATA, Metadata, Part, Role};
use super::recipe::Recipe;
use super::{digest, pages};
use crate::base::error::{At, Error, Result};
use crate::base::project::{self, Project};
use crate::extract::mapping::Mapping;
use crate::extract::source::PageCopy;
use crate::rdf::ontology::RdfFile;

/// A bundle whose files are as they were packed, and name nothing outside it.
pub struct Bundle {
    folder: PathBuf,
    pub(super) metadata: Metadata,
    copy: TempDir,
}

/// A mapping in a bundle.
pub struct BundledMapping {
    pub mapping: Mapping,
    /// Its path in the bundle.
    pub path: String,
    /// Its hash when it was packed.
    pub hash: String,
    pages: PathBuf,
}

impl BundledMapping {
    pub fn pages(&self) -> Result<impl Iterator<Item = Result<PageCopy>> + use<>> {
        pages::read(&self.pages)
    }
}

impl Bundle {
    /// Checks each file, and each page, against its hash.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let described = plain_file(folder, METADATA)?;
        let json = serde_json::from_slice(&fs::read(&described).at(&described)?).at(&described)?;
        let metadata = Metadata::from_json(&json)
            .map_err(|cause| Error::Bundle(format!("{}: {cause}", described.display())))?;
        let bundle = Self {
            folder: folder.to_owned(),
            metadata,
            copy: tempfile::tempdir().at(&std::env::temp_dir())?,
        };
        inside(&bundle.metadata.home)?;
        bundle.metadata.parts.iter().try_for_each(|part| bundle.take(part))?;
        bundle.metadata.parts.iter().try_for_each(|part| bundle.confine(part))?;
        Ok(bundle)
    }

    fn take(&self, part: &Part) -> Result<()> {
        let mut file = plain_file(&self.folder, &part.path)?;
        if part.role == Role::Pages {
            pages::read(&file)?.try_for_each(|page| page.map(drop))?;
        } else {
            let copy = self.locate(&part.path);
            fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(&file, &copy)).at(&file)?;
            file = copy;
        }
        if digest::of_file(&file)? == part.sha256 {
            return Ok(());
        }
        Err(Error::Bundle(format!(
            "{} has changed since it was packed",
            self.folder.join(&part.path).display()
        )))
    }

    fn confine(&self, part: &Part) -> Result<()> {
        let (file, root) = (self.locate(&part.path), self.locate(""));
        let mut named = Vec::new();
        if matches!(part.role, Role::Mapping { .. } | Role::Linkage) {
            named = Recipe::read(&file)?.files();
        }
        // Any file may be named as an ontology, whatever its role. An address outside any project lets
        // its relative imports lead furthest, and `file://project/` never leaves the copy.
        let project = Project::around(&file);
        if let Ok(rdf) = RdfFile::open(&file, &project) {
            for address in [rdf.address.clone(), Project::outside(&file)] {
                let imports = RdfFile { address, ..rdf.clone() }.read(drop).unwrap_or_default().imports;
                let urls = imports.iter().filter_map(|import| Url::parse(import).ok());
                named.extend(urls.filter(|url| url.scheme() == "file").filter_map(|url| project.file(&url)));
            }
        }
        match named.iter().map(|path| project::absolute(path)).find(|path| !path.starts_with(&root)) {
            Some(path) => Err(Error::Bundle(format!(
                "{} names {}, which is outside the bundle",
                part.path,
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// The checked copy of a file.
    pub(super) fn locate(&self, path: &str) -> PathBuf {
        project::absolute(&self.copy.path().join(path))
    }

    pub(super) fn files(&self, role: &Role) -> Vec<PathBuf> {
        self.metadata
            .parts
            .iter()
            .filter(|part| part.role == *role)
            .map(|part| self.locate(&part.path))
            .collect()
    }

    pub(crate) fn mappings(&self) -> Result<Vec<BundledMapping>> {
        let mut mappings = Vec::new();
        for Part { path, role, .. } in &self.metadata.parts {
            if let Role::Mapping { pages, program_hash } = role {
                let (mapping, pages) = (Mapping::load(self.locate(path))?, plain_file(&self.folder, pages)?);
                mappings.push(BundledMapping {
                    mapping,
                    path: path.clone(),
                    hash: program_hash.clone(),
                    pages,
                });
            }
        }
        Ok(mappings)
    }

    pub(crate) fn statements(&self) -> Result<Store> {
        let (store, mut triples) = (Store::new()?, Vec::new());
        for file in self.files(&Role::Statements) {
            RdfFile::open(&file, &Project::around(&file))?.read(|triple| triples.push(triple))?;
        }
        let graph = crate::tools::assessment::graph();
        store.extend(triples.into_iter().map(|triple| triple.in_graph(graph.clone())))?;
        Ok(store)
    }
}

fn inside(path: &str) -> Result<&Path> {
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    is_plain
        .then_some(Path::new(path))
        .ok_or_else(|| Error::Bundle(format!("`{path}` is outside the bundle")))
}

/// A file in the folder, if no symbolic link is on the way to it and it is no pipe or device.
fn plain_file(folder: &Path, path: &str) -> Result<PathBuf> {
    let mut file = folder.to_owned();
    for name in inside(path)? {
        file.push(name);
        if file.symlink_metadata().at(&file)?.is_symlink() {
            return Err(Error::Bundle(format!(
                "{} is a link, which may lead outside the bundle",
                file.display()
            )));
        }
    }
    if file.is_file() { Ok(file) } else { Err(Error::Bundle(format!("{} is not a file", file.display()))) }
}
