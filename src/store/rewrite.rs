//! Writes a generation again from its quads: to compact it, or to migrate it from format 1.

use std::fs;
use std::path::PathBuf;

use super::folder::sync_folder;
use super::staging::Staging;
use super::writer::Writer;
use super::{Generation, Manifest, page_layers};
use crate::base::error::{At, Error, Result};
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
            source.page_layers().into_iter().map(|(path, _)| (path, size)).collect()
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
    pub(super) fn migrate(&self) -> Result<()> {
        let (numbers, mut base) = (self.kb.numbers()?, None);
        numbers.iter().try_for_each(|&number| self.finish_replacing(number))?;
        for old in numbers.iter().filter_map(|&number| self.kb.generation(number).ok()) {
            if old.format() > 1 {
                continue;
            }
            tracing::info!(generation = old.number(), "migrating to format 2");
            match self.rewrite(&old, base.as_ref(), old.manifest().clone()) {
                Ok(staged) => {
                    let replacement = self.kb.replacement_path(old.number());
                    fs::rename(staged, &replacement).at(&replacement)?;
                    sync_folder(&replacement.with_file_name(""))?;
                    self.finish_replacing(old.number())?;
                    base = Some(self.kb.generation(old.number())?);
                }
                // The newest stays, so that the user is told, and can roll back.
                Err(Error::Damaged { .. }) if numbers.last() == Some(&old.number()) => {}
                Err(Error::Damaged { .. }) => self.set_aside(old.number())?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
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
