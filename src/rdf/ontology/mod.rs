//! Reads ontologies, other RDF files and files of rules.
//!
//! [`RdfFile`] parses one file, after `jsonld` or `rdfxml` has checked it against the limits. [`Imports`]
//! resolves `owl:imports` to local files. [`Vocabulary`] indexes classes, properties and ranges, so that a
//! mapping can be checked against them.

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
use crate::base::error::Result;
use crate::base::project::Project;
use crate::rdf::index::Index;
use crate::rdf::reason::{Reasoner, Rules};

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

    /// A warning for each unresolved import whose IRI is not in `loaded`.
    pub fn missing_imports<'a>(&self, loaded: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        self.imports.missing(loaded)
    }

    /// The rules in its files.
    pub fn rules(&self) -> Result<Vec<Rules>> {
        let texts = self.documents.iter().filter_map(|it| Some((&it.file, it.contents.rules.as_ref()?)));
        texts.map(|(file, text)| file.rules(text)).collect()
    }

    /// A reasoner in memory, which starts with the axioms.
    pub fn reasoner(&self, rules: &[Rules]) -> Result<Reasoner> {
        let mut reasoner = Reasoner::new(&Index::default(), rules)?;
        let axioms: Vec<_> = self.axioms().map(|axiom| reasoner.intern(axiom.as_ref())).collect();
        reasoner.assert(&axioms)?;
        Ok(reasoner)
    }

    /// The triples of all its files.
    pub fn axioms(&self) -> impl Iterator<Item = &Triple> + Clone {
        self.documents.iter().flat_map(|document| &document.triples)
    }

    /// What the files say about classes and properties.
    pub fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary::new(self.axioms())
    }
}
