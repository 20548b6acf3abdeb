//! Writes a generation again with the same content: to compact it, to migrate it, or to share more of its files.

use std::fs;
use std::path::{Path, PathBuf};

use super::catalog::{MANIFEST, OLD_MANIFEST};
use super::folder::{FORMAT, sync_folder};
use super::staging::{self, Staging};
use super::writer::Writer;
use super::{Generation, Manifest, mirror, page_layers};
use crate::base::error::{At, Error, Result};
use crate::rdf::change::Change;
use crate::rdf::index::{ANY, Dictionary, Graphs, Index, Quad, TermId, Terms, Toggles};
use crate::rdf::reason::Changes;

impl Writer {
    /// Stages the content of `source` as a change to `base`, or from nothing, and gives the folder.
    pub(super) fn rewrite(
        &self,
        source: &Generation,
        base: Option<&Generation>,
        manifest: Manifest,
    ) -> Result<PathBuf> {
        let (from, index) =
            (source.index()?, base.map(Generation::index).transpose()?.cloned().unwrap_or_default());
        let quads =
            |index: &Index, graphs| index.matching(graphs, [ANY; 4])?.collect::<Result<Vec<Quad>, _>>();
        let [mut default, mut named] = [quads(from, Graphs::Default)?, quads(from, Graphs::Named)?];

        // Only the terms in use are kept, in their old order.
        let (mut terms, mut ids) = (Terms::new(index.clone()), vec![ANY; from.term_count()]);
        for &id in default.iter().chain(&named).flatten() {
            id.position().inspect(|&position| ids[position] = id);
        }
        for id in ids.iter_mut().filter(|id| **id != ANY) {
            *id = terms.intern(from.get(*id)?.as_ref())?;
        }
        let renumber = |id: &mut TermId| *id = id.position().map_or(*id, |position| ids[position]);
        default.iter_mut().chain(&mut named).flatten().for_each(renumber);

        default.append(&mut quads(&index, Graphs::Default)?);
        named.append(&mut quads(&index, Graphs::Named)?);
        let toggles =
            Toggles { default: default.into_iter().map(|[fact @ .., _]| fact).collect(), named }.net();
        let (mut changes, mut search) = (Changes::default(), index.search());
        for &fact @ [subject, predicate, object] in &toggles.default {
            let was_there = search.exists(Graphs::Default, [subject, predicate, object, ANY])?;
            (if was_there { &mut changes.removed } else { &mut changes.added }).push(fact);
        }
        drop(search);

        // The layers of format 1 stay as they are, because a reader may be using them.
        let pages = source.pages()?;
        let pages = if source.format() == 1 {
            let size = pages.values().map(|pages| pages.len()).sum();
            page_layers::of(source).into_iter().map(|(path, _)| (path, size)).collect()
        } else {
            let all = pages
                .iter()
                .flat_map(|(mapping, pages)| pages.keys().map(|page| (mapping.clone(), page.clone())));
            page_layers::write(None, &pages, all.collect(), &self.work_path())?
        };
        Staging { base, has_mirror: true, index, toggles, terms: &terms, changes, pages }
            .write(manifest, &self.work_path())
    }

    /// Replaces each generation of format 1. A kill leaves each whole, in one format or the other.
    pub fn migrated(self) -> Result<Self> {
        let (numbers, mut base) = (self.kb.numbers()?, None);
        numbers.iter().try_for_each(|&number| self.finish_replacing(number))?;
        for old in numbers.iter().filter_map(|&number| self.kb.generation(number).ok()) {
            if old.format() > 1 {
                continue;
            }
            tracing::info!(generation = old.number(), "migrating to format 2");
            match self.rewrite(&old, base.as_ref(), old.manifest().clone()) {
                Ok(staged) => {
                    let (from, to) = (old.path().join(MANIFEST), staged.join(OLD_MANIFEST));
                    staging::link(&from, &to).and_then(|()| self.write_settings(FORMAT))?;
                    self.replace(old.number(), &staged)?;
                    base = Some(self.kb.generation(old.number())?);
                }
                // It stays as it is, and tells of its damage when it is read.
                Err(Error::Damaged { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self)
    }

    /// After the newest Oxigraph store was rebuilt, moves the older ones onto its tables, to free their own.
    ///
    /// It leaves those that have a reader, and the one before the newest, which another program may be reading.
    pub(super) fn share_tables(&self) -> Result<()> {
        let (numbers, newest) = (self.kb.numbers()?, self.kb.current()?);
        let tables =
            |generation: &Generation| generation.manifest().contents.clone().unwrap_or_default().tables();
        let (shared, mut changed) = (tables(&newest), 0);
        for (at, &number) in numbers.iter().rev().enumerate() {
            let old = self.kb.generation(number)?;
            let is_apart = mirror::loses_much(&tables(&old), |name, table| shared.get(name) != Some(table));
            let Change { added, axioms, inferred, removed } = old.manifest().change;
            if at > 1 && is_apart && 8 * changed < newest.manifest().facts && old.check().is_ok() {
                let staged = staging::rebased(&old, &newest, &self.work_path())?;
                drop(old);
                match self.lock_unread(number)? {
                    Some(_lock) => self.replace(number, &staged)?,
                    None => self.delete(&staged)?,
                }
            }
            changed += added + axioms + inferred + removed;
        }
        Ok(())
    }

    /// Puts a staged folder in the place of a generation. Readers find the one or the other at every moment.
    fn replace(&self, number: u64, staged: &Path) -> Result<()> {
        let replacement = self.kb.replacement_path(number);
        fs::rename(staged, &replacement).at(&replacement)?;
        sync_folder(&replacement.with_file_name(""))?;
        self.finish_replacing(number)
    }

    fn finish_replacing(&self, number: u64) -> Result<()> {
        let replacement = self.kb.replacement_path(number);
        let place = replacement.with_extension("");
        if replacement.exists() {
            place.exists().then(|| self.delete(&place)).transpose()?;
            fs::rename(&replacement, &place).at(&place)?;
            sync_folder(&place.with_file_name(""))?;
        }
        Ok(())
    }
}
