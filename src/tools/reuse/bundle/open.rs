//! Opens an untrusted bundle, and rebuilds its knowledge base.
//!
//! The listed files are checked and copied to a temporary folder, so no other file in the bundle is read.
//! Every path that they name must stay inside that folder; this is checked before anything is compiled.

use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;
use url::Url;

use super::metadata::{METADATA, Metadata, Part, Role};
use super::recipe::Recipe;
use super::{Packed, canonical, digest, pages};
use crate::base::error::{At, Error, Result};
use crate::base::project::{self, Project};
use crate::extract::mapping::Mapping;
use crate::extract::source::PageCopy;
use crate::pipeline;
use crate::rdf::index::Index;
use crate::rdf::ontology::RdfFile;
use crate::store::KnowledgeBase;
use crate::tools::assessment;
use itertools::Itertools;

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
        let file = regular_file(folder, METADATA)?;
        let json = serde_json::from_slice(&fs::read(&file).at(&file)?).at(&file)?;
        let metadata = Metadata::from_json(&json)
            .map_err(|cause| Error::Bundle(format!("{}: {cause}", file.display())))?;
        let copy = tempfile::tempdir().at(&std::env::temp_dir())?;
        let bundle = Self { folder: folder.to_owned(), metadata, copy };
        relative_path(&bundle.metadata.home)?;
        bundle.metadata.parts.iter().try_for_each(|part| bundle.check_and_copy(part))?;
        bundle.metadata.parts.iter().try_for_each(|part| bundle.check_paths(part))?;
        Ok(bundle)
    }

    /// Repeats the extraction with no network, and fails unless the facts have the hash that was packed.
    pub fn verify(&self) -> Result<Packed> {
        let rebuilt = self.rebuild()?;
        let (hash, packed) = (&rebuilt.hash, &self.metadata.hash);
        let mismatch = format!("the bundle gives facts with the hash {hash}, but was packed with {packed}");
        if hash == packed { Ok(rebuilt) } else { Err(Error::Bundle(mismatch)) }
    }

    pub(super) fn rebuild(&self) -> Result<Packed> {
        let home = self.locate(&self.metadata.home);
        let folder = fs::create_dir_all(&home).and_then(|()| tempfile::tempdir_in(&home)).at(&home)?;
        let (kb, mut report) = (KnowledgeBase::at(folder.path()).with_keep(1), Packed::default());
        pipeline::load(&kb, &[self.files(&Role::Data), self.files(&Role::Statements)].concat(), true)?;
        for bundled in self.mappings()? {
            pipeline::replay(&kb, &bundled.mapping, bundled.pages()?.inspect(|_| report.pages += 1))?;
            report.mappings += 1;
        }
        for linkage in self.files(&Role::Linkage) {
            pipeline::link::link(&kb, linkage, false)?;
            report.linkages += 1;
        }
        let generation = kb.current()?;
        Ok(Packed { facts: generation.manifest().facts, hash: canonical::hash(&generation)?, ..report })
    }

    fn check_and_copy(&self, part: &Part) -> Result<()> {
        let mut file = regular_file(&self.folder, &part.path)?;
        if part.role == Role::Pages {
            pages::read(&file)?.try_for_each(|page| page.map(drop))?;
        } else {
            let copy = self.locate(&part.path);
            fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::copy(&file, &copy)).at(&file)?;
            file = copy;
        }
        if digest::of_file(&file)? != part.sha256 {
            let path = self.folder.join(&part.path);
            return Err(Error::Bundle(format!("{} has changed since it was packed", path.display())));
        }
        Ok(())
    }

    fn check_paths(&self, part: &Part) -> Result<()> {
        let (file, root) = (self.locate(&part.path), self.locate(""));
        let mut named = Vec::new();
        if matches!(part.role, Role::Mapping { .. } | Role::Linkage) {
            named = Recipe::read(&file)?.files();
        }
        // Any file may be named as an ontology, whatever its role, so every RDF file is checked. Relative
        // imports reach furthest from an address outside the project; `file://project/` stays in the copy.
        let project = Project::around(&file);
        if let Ok(rdf) = RdfFile::open(&file, &project) {
            for address in [rdf.address.clone(), Project::outside(&file)] {
                let imports = RdfFile { address, ..rdf.clone() }.read(drop).unwrap_or_default().imports;
                let urls = imports.iter().filter_map(|import| Url::parse(import).ok());
                named.extend(urls.filter(|url| url.scheme() == "file").filter_map(|url| project.file(&url)));
            }
        }
        if let Some(path) =
            named.iter().map(|path| project::absolute(path)).find(|path| !path.starts_with(&root))
        {
            let (name, path) = (&part.path, path.display());
            return Err(Error::Bundle(format!("{name} names {path}, which is outside the bundle")));
        }
        Ok(())
    }

    /// The checked copy of a file.
    pub(super) fn locate(&self, path: &str) -> PathBuf {
        project::absolute(&self.copy.path().join(path))
    }

    pub(super) fn files(&self, role: &Role) -> Vec<PathBuf> {
        let parts = self.metadata.parts.iter().filter(|part| part.role == *role);
        parts.map(|part| self.locate(&part.path)).collect()
    }

    pub(crate) fn mappings(&self) -> Result<Vec<BundledMapping>> {
        let mut mappings = Vec::new();
        for Part { path, role, .. } in &self.metadata.parts {
            let Role::Mapping { pages, program_hash: hash } = role else { continue };
            let (mapping, pages) = (Mapping::load(self.locate(path))?, regular_file(&self.folder, pages)?);
            mappings.push(BundledMapping { mapping, path: path.clone(), hash: hash.clone(), pages });
        }
        Ok(mappings)
    }

    pub(crate) fn statements(&self) -> Result<Index> {
        let mut triples = Vec::new();
        for file in self.files(&Role::Statements) {
            RdfFile::open(&file, &Project::around(&file))?.read(|triple| triples.push(triple))?;
        }
        let graph = assessment::graph();
        Index::of(triples.into_iter().unique().map(|triple| Ok(triple.in_graph(graph.clone()))))
    }
}

fn relative_path(path: &str) -> Result<&Path> {
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    if is_plain { Ok(Path::new(path)) } else { Err(Error::Bundle(format!("`{path}` is outside the bundle"))) }
}

/// The path of a file in the folder. Symbolic links, pipes and devices are refused.
fn regular_file(folder: &Path, path: &str) -> Result<PathBuf> {
    let mut file = folder.to_owned();
    for name in relative_path(path)? {
        file.push(name);
        if file.symlink_metadata().at(&file)?.is_symlink() {
            let link = file.display();
            return Err(Error::Bundle(format!("{link} is a link, which may lead outside the bundle")));
        }
    }
    if file.is_file() { Ok(file) } else { Err(Error::Bundle(format!("{} is not a file", file.display()))) }
}
