//! Has the reasoner update the default graph after a transaction's edits, and writes both to the index.

use std::mem::take;

use super::Edit;
use crate::base::error::Result;
use crate::rdf::index::fixed::PROVENANCE;
use crate::rdf::index::{Fact, Index, TermId};
use crate::rdf::reason::Changes;
use crate::store::Transaction;

impl Transaction {
    /// A new graph's facts go to the reasoner at once. A changed graph's facts wait until its old ones are
    /// retracted, so that the two versions cannot contradict each other.
    pub(super) fn apply(&mut self, edit: &Edit, is_new: bool) -> Result<()> {
        [&edit.added, &edit.removed].into_iter().for_each(|facts| self.toggle(facts, edit.name));
        edit.provenance.iter().for_each(|facts| self.toggle(facts, PROVENANCE));
        let is_plain = |fact: &&Fact| !fact[2].is_subtyped();
        self.removals.extend(edit.removed.iter().filter(is_plain));
        let added = edit.added.iter().filter(is_plain).copied();
        if is_new {
            self.reasoner.assert(&added.collect::<Vec<_>>())?;
        } else {
            self.assertions.extend(added);
        }
        Ok(())
    }

    pub(super) fn toggle(&mut self, facts: &[Fact], graph: TermId) {
        self.toggles
            .named
            .extend(facts.iter().map(|&[subject, predicate, object]| [subject, predicate, object, graph]));
    }

    /// Runs the reasoner on all pending changes.
    pub(super) fn reason(&mut self) -> Result<()> {
        if !self.removals.is_empty() {
            self.write_index()?;
            self.removals.sort_unstable_by_key(|&[subject, predicate, object]| [predicate, subject, object]);
            self.removals.dedup();
            let mut gone = Vec::new();
            for fact in take(&mut self.removals) {
                gone.extend(self.index.sources(fact)?.next().transpose()?.is_none().then_some(fact));
            }
            self.reasoner.retract(&gone)?;
        }
        self.reasoner.assert(&take(&mut self.assertions))?;
        let Changes { mut added, removed } = self.reasoner.take_changes();
        // The longer list stays in place, since a first run has one entry for each fact.
        if added.len() > self.toggles.default.len() {
            std::mem::swap(&mut added, &mut self.toggles.default);
        }
        self.toggles.default.extend(added.into_iter().chain(removed));
        Ok(())
    }

    fn write_index(&mut self) -> Result<()> {
        if !self.toggles.default.is_empty() || !self.toggles.named.is_empty() {
            let written =
                self.index.toggled(self.reasoner.terms(), &self.toggles, Some(&self.writer.work_path()));
            self.has_failed |= written.is_err();
            (self.index, self.toggles) = (written?, Default::default());
        }
        Ok(())
    }

    /// The index with every change so far.
    pub fn index(&mut self) -> Result<&Index> {
        self.reason()?;
        self.write_index()?;
        Ok(&self.index)
    }

    /// Has the reasoner follow the rule files that the manifest now lists.
    pub(in crate::store) fn update_rules(&mut self) -> Result<()> {
        self.reason()?;
        Ok(self.reasoner.set_rules(&self.manifest.rules()?)?)
    }
}
