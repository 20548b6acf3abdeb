//! Builds a bundle's knowledge base again, from nothing but the bundle.

use super::metadata::Role;
use super::{Bundle, Packed, canonical};
use crate::base::error::{At, Error, Result};
use crate::pipeline;
use crate::store::KnowledgeBase;

impl Bundle {
    /// Repeats the extraction with no network, and fails unless the facts have the hash that was packed.
    pub fn verify(&self) -> Result<Packed> {
        let (repeated, packed) = (self.repeat()?, &self.metadata.hash);
        if repeated.hash == *packed {
            return Ok(repeated);
        }
        Err(Error::Bundle(format!(
            "the bundle gives facts with the hash {}, but was packed with {packed}",
            repeated.hash
        )))
    }

    pub(super) fn repeat(&self) -> Result<Packed> {
        let home = self.locate(&self.metadata.home);
        let folder = std::fs::create_dir_all(&home).and_then(|()| tempfile::tempdir_in(&home)).at(&home)?;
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
}
