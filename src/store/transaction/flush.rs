//! Writes a transaction's edits to the store, and has the reasoner update the default graph.

use oxigraph::model::{GraphName, NamedNodeRef};
use oxigraph::store::Store;

use super::Edit;
use crate::base::error::Result;
use crate::base::vocab::PROVENANCE;
use crate::rdf::sparql::Dataset;
use crate::store::Transaction;

/// How many facts go to the reasoner at once, so that loading starts before a huge page is through.
const CHUNK: usize = 16_384;

impl Transaction {
    /// A new graph's facts go to the reasoner at once. A changed graph's facts wait until its old ones are
    /// retracted, so that the two versions cannot contradict each other.
    pub(super) fn apply(&mut self, graph: NamedNodeRef<'_>, edit: &Edit, is_new: bool) -> Result<()> {
        self.pending.is_needed = true;
        for &fact in &edit.provenance_added {
            self.loader.insert(self.reasoner.triple(fact).in_graph(PROVENANCE))?;
        }
        for chunk in edit.added.chunks(CHUNK) {
            for &fact in chunk {
                self.loader.insert(self.reasoner.triple(fact).in_graph(graph))?;
            }
            if is_new {
                self.reasoner.assert(chunk)?;
                self.write_changes()?;
            } else {
                self.pending.assertions.extend(chunk);
            }
        }
        let removals = [(graph, &edit.removed), (PROVENANCE, &edit.provenance_removed)]
            .into_iter()
            .filter(|(_, facts)| !facts.is_empty());
        self.pending.removals.extend(removals.map(|(graph, facts)| (graph.into_owned(), facts.clone())));
        Ok(())
    }

    /// Hands the reasoner's changes to the loader. Removals are rare, and are written at once.
    fn write_changes(&mut self) -> Result<()> {
        let changes = self.reasoner.take_changes();
        for (facts, is_added) in [(&changes.added, true), (&changes.removed, false)] {
            for &fact in facts {
                if self.net.insert(fact, is_added).is_some() {
                    self.net.remove(&fact);
                }
                let triple = self.reasoner.triple_ref(fact);
                if is_added {
                    self.manifest.statistics.add(triple);
                    self.loader.insert(triple.into_owned().in_graph(GraphName::DefaultGraph))?;
                } else {
                    self.manifest.statistics.remove(triple);
                }
            }
        }
        if !changes.removed.is_empty() {
            self.loader.commit(changes.removed.iter().map(|&fact| {
                self.reasoner.triple_ref(fact).in_graph(oxigraph::model::GraphNameRef::DefaultGraph)
            }))?;
        }
        Ok(())
    }

    /// Runs the reasoner on all pending changes. The loader may still buffer some of the results.
    pub(super) fn reason(&mut self) -> Result<()> {
        let (removals, assertions) =
            (std::mem::take(&mut self.pending.removals), std::mem::take(&mut self.pending.assertions));
        if !removals.is_empty() {
            let reasoner = &self.reasoner;
            self.loader.commit(removals.iter().flat_map(|(graph, facts)| {
                facts.iter().map(move |&fact| reasoner.triple_ref(fact).in_graph(graph))
            }))?;
            let stated = removals.iter().filter(|(graph, _)| *graph != PROVENANCE);
            for (graph, _) in stated.clone() {
                if self.store.quads_for_pattern(None, None, None, Some(graph.into())).next().is_none() {
                    self.store.remove_named_graph(graph)?;
                }
            }
            self.reasoner.retract(&stated.flat_map(|(_, facts)| facts).copied().collect::<Vec<_>>())?;
        }
        self.reasoner.assert(&assertions)?;
        self.write_changes()
    }

    /// Brings the whole store up to date.
    pub(super) fn flush(&mut self) -> Result<()> {
        if std::mem::take(&mut self.pending.is_needed) {
            self.reason()?;
            self.loader.commit(std::iter::empty())?;
        }
        Ok(())
    }

    /// The store with every change so far.
    pub fn store(&mut self) -> Result<&Store> {
        self.flush()?;
        Ok(&self.store)
    }

    /// The same, for queries.
    pub fn dataset(&mut self) -> Result<Dataset<'_>> {
        self.flush()?;
        Ok(Dataset::new(&self.store, &self.manifest.statistics))
    }

    /// Has the reasoner follow the rule files that the manifest now lists.
    pub(in crate::store) fn update_rules(&mut self) -> Result<()> {
        self.flush()?;
        self.reasoner.set_rules(&self.manifest.rules()?)?;
        self.pending.is_needed = true;
        Ok(())
    }
}
