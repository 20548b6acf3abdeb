//! The last steps of a transaction: its provenance, its counts, and its publication.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::vocab::prov;
use crate::rdf::change::Change;
use crate::rdf::index::fixed::PROVENANCE;
use crate::rdf::index::{ANY, Graphs, TermId};
use crate::store::staging::Staging;
use crate::store::{Generation, Transaction, cache, page_layers};

impl Transaction {
    /// Whether publishing it would make a new generation.
    pub fn has_changed(&self) -> bool {
        let is_same = |previous: &Generation| {
            (&previous.manifest().mappings, &previous.manifest().files, &previous.manifest().links)
                == (&self.manifest.mappings, &self.manifest.files, &self.manifest.links)
        };
        let is_untouched = self.edits.is_empty() && self.changed_pages.is_empty() && self.repaired.is_none();
        !(is_untouched && self.previous.as_ref().is_some_and(is_same))
    }

    /// Publishes the transaction as a new generation, unless nothing has changed, and gives its number.
    pub fn publish(mut self, command: String) -> Result<(Option<u64>, Change)> {
        if !self.has_changed() {
            self.writer.tidy();
            return Ok((None, Change::default()));
        }
        self.describe_activities()?;
        self.reason()?;
        let Self {
            mut manifest,
            pages,
            changed_pages,
            previous,
            reasoner,
            index,
            toggles,
            repaired,
            writer,
            edits,
            ..
        } = self;
        let layers = page_layers::write(previous.as_ref(), &pages, changed_pages, &writer.work_path())?;
        cache::sweep(&writer.kb, &pages);
        drop(pages);
        let ontologies =
            edits.into_iter().filter(|(graph, _)| manifest.files.get(graph).is_some_and(|it| !it.is_loaded));
        let axioms = ontologies
            .flat_map(|(_, edit)| edit.added)
            .filter(|&fact| reasoner.is_new(fact))
            .unique()
            .count();
        let (terms, changes, stated) = reasoner.finish();
        let [added, inferred, removed] =
            [stated - axioms, changes.added.len() - stated, changes.removed.len()].map(|n| n as u64);
        let change = Change { added, axioms: axioms as u64, inferred, removed };
        manifest.facts = manifest.facts + changes.added.len() as u64 - removed;
        (manifest.command, manifest.change, manifest.restores) = (command, change, None);

        let (base, terms) = (previous.as_ref(), &terms);
        let staging =
            Staging { base, has_mirror: repaired.is_none(), index, toggles, terms, changes, pages: layers };
        let staged = staging.write(manifest.dated_now(), &writer.work_path())?;
        drop(previous);
        Ok((Some(writer.publish(&staged)?), change))
    }

    /// Describes each activity that a graph now comes from, and forgets those that none does any more.
    fn describe_activities(&mut self) -> Result<()> {
        let generated_by = self.reasoner.terms().intern(prov("wasGeneratedBy").as_ref().into())?;
        let [used, left] = [0, 1].map(|side| {
            let facts = self.edits.values().flat_map(|edit| &edit.provenance[side]);
            let mut counts = FxHashMap::<TermId, usize>::default();
            facts
                .filter(|fact| fact[1] == generated_by)
                .for_each(|fact| *counts.entry(fact[2]).or_default() += 1);
            counts
        });
        let mut described = FxHashSet::default();
        for description in std::mem::take(&mut self.activities) {
            let facts = description.iter().map(|triple| self.intern(triple)).collect_vec();
            if used.contains_key(&facts[0][0]) && described.insert(facts[0][0]) {
                self.toggle(&facts, PROVENANCE);
            }
        }
        for (activity, lost) in left {
            let graphs = self.base.matching(Graphs::Named, [ANY, generated_by, activity, PROVENANCE])?;
            if graphs.take(lost + 1).process_results(|graphs| graphs.count())? == lost {
                self.toggle(&self.stored(activity, PROVENANCE)?, PROVENANCE);
            }
        }
        Ok(())
    }
}
