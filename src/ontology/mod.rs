//! Terms, ranges and axioms read from RDF files.

mod file;
mod imports;
mod jsonld;
mod rdfxml;
mod vocabulary;

use std::path::{Path, PathBuf};

use oxigraph::model::Triple;

pub use self::file::{Contents, RdfFile};
pub use self::imports::{Imports, is_same_name};
pub use self::vocabulary::{Range, Vocabulary, is_about_vocabulary, is_built_in};
use crate::error::Result;
use crate::project::Project;

/// One file of an ontology, read whole.
#[derive(Debug)]
pub struct Document {
    /// Where it came from.
    pub file: RdfFile,
    /// Its prefixes, names and rules.
    pub contents: Contents,
    /// Its axioms.
    pub triples: Vec<Triple>,
}

/// The files that a mapping names, with those that they import.
#[derive(Debug, Default)]
pub struct Ontology {
    /// Each file once, in the order of mention.
    pub documents: Vec<Document>,
    imports: Imports,
}

impl Ontology {
    /// Adds a file and the neighbouring files that it imports.
    pub fn add(&mut self, path: &Path, project: &Project) -> Result<()> {
        let mut pending: Vec<PathBuf> = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            let file = RdfFile::open(&path, project)?;
            if self.documents.iter().any(|known| known.file.address == file.address) {
                continue;
            }
            let mut triples = Vec::new();
            let contents = file.read(|triple| triples.push(triple))?;
            pending.extend(self.imports.follow(&file, &contents, project));
            self.documents.push(Document { file, contents, triples });
        }
        Ok(())
    }

    /// One sentence for each import that no file supplies, not even a loaded one with these names.
    pub fn missing_imports<'a>(&self, loaded: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        self.imports.missing(loaded)
    }

    /// What the files say about classes and properties.
    pub fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary::new(self.documents.iter().flat_map(|document| &document.triples))
    }
}
