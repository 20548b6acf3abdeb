//! The last steps of a transaction: its provenance, its counts, and its publication.

use oxigraph::model::NamedNode;
use rustc_hash::FxHashSet;

use super::Edit;
use crate::base::error::Result;
use crate::base::vocab::{PROVENANCE, prov};
use crate::rdf::change::Change;
use crate::rdf::reason::Fact;
use crate::store::{Generation, Transaction};

impl Transaction {
    /// Publishes the transaction as a new generation, unless nothing has changed, and gives its number.
    pub fn publish(mut self, command: String, has_new_pages: bool) -> Result<(Option<u64>, Change)> {
        let is_same = |previous: &Generation| {
            (&previous.manifest().mappings, &previous.manifest().files, &previous.manifest().links)
                == (&self.manifest.mappings, &self.manifest.files, &self.manifest.links)
        };
        if self.edits.is_empty() && !has_new_pages && self.previous.as_ref().is_some_and(is_same) {
            self.writer.prune()?;
            return Ok((None, Change::default()));
        }
        self.describe_activities()?;
        let change = self.change();
        let Self {
            mut manifest, pages, previous, reasoner, loader, store, writer, edits, mut digests, ..
        } = self;
        edits.into_iter().for_each(|(graph, edit)| digests.set(graph, edit.digests));
        manifest.facts = manifest.facts + change.added + change.axioms + change.inferred - change.removed;
        (manifest.command, manifest.change, manifest.restores) = (command, change, None);
        drop((reasoner, loader, previous));
        Ok((Some(writer.publish(store, &mut manifest, &pages, &digests)?), change))
    }

    /// Describes each activity that a graph now comes from, and forgets those that none does any more.
    fn describe_activities(&mut self) -> Result<()> {
        let generated_by = prov("wasGeneratedBy");
        let activities_in = |facts: fn(&Edit) -> &Vec<Fact>| -> FxHashSet<NamedNode> {
            let triples = self.edits.values().flat_map(facts).map(|&fact| self.reasoner.triple_ref(fact));
            triples
                .filter(|triple| triple.predicate == generated_by)
                .filter_map(|triple| triple.object.into_owned().try_into().ok())
                .collect()
        };
        let (used, left) =
            (activities_in(|edit| &edit.provenance_added), activities_in(|edit| &edit.provenance_removed));
        for triple in std::mem::take(&mut self.activities)
            .into_iter()
            .flatten()
            .filter(|triple| used.iter().any(|node| triple.subject == node.clone().into()))
        {
            self.loader.insert(triple.in_graph(PROVENANCE))?;
        }
        self.pending.is_needed = true;
        self.flush()?;
        for activity in left {
            if self
                .store
                .quads_for_pattern(
                    None,
                    Some(generated_by.as_ref()),
                    Some(activity.as_ref().into()),
                    Some(PROVENANCE.into()),
                )
                .next()
                .is_none()
            {
                let description = self.stored(Some(activity.as_ref().into()), PROVENANCE)?;
                self.loader.commit(
                    description.iter().map(|&fact| self.reasoner.triple_ref(fact).in_graph(PROVENANCE)),
                )?;
            }
        }
        Ok(())
    }

    fn change(&mut self) -> Change {
        let mut change = Change::default();
        for (graph, edit) in &self.edits {
            let is_ontology = self.manifest.files.get(graph).is_some_and(|file| !file.is_loaded);
            let count = edit.added.iter().filter(|&fact| self.net.remove(fact) == Some(true)).count() as u64;
            *(if is_ontology { &mut change.axioms } else { &mut change.added }) += count;
        }
        change.inferred = self.net.values().filter(|&&is_added| is_added).count() as u64;
        change.removed = self.net.len() as u64 - change.inferred;
        change
    }
}
