//! Replaces the content of a named graph, and writes only the difference.

use std::collections::BTreeSet;

use oxigraph::model::{NamedNodeRef, NamedOrBlankNodeRef, Term, Triple};
use rustc_hash::FxHashSet;

use super::Edit;
use crate::base::error::Result;
use crate::base::vocab::{PROVENANCE, prov};
use crate::rdf::reason::Fact;
use crate::store::Transaction;
use crate::store::digests::Comparison;

impl Transaction {
    /// Makes these facts a graph's content, and says if that changed it.
    ///
    /// The description goes into the provenance graph with any change, and also if `has_new_version`.
    pub fn replace(
        &mut self,
        graph: &str,
        mut facts: Vec<Fact>,
        description: Vec<Triple>,
        has_new_version: bool,
    ) -> Result<bool> {
        self.revert(&[graph])?;
        facts.sort_unstable();
        facts.dedup();
        let is_empty = facts.is_empty();
        let Comparison { digests, changed } = self.digests.compare(graph, &mut facts, &self.reasoner);
        let name = NamedNodeRef::new_unchecked(graph);
        let mut old = FxHashSet::default();
        match &changed {
            None => old.extend(self.stored(None, name)?),
            Some(subjects) => {
                for subject in subjects {
                    old.extend(self.stored(Some(subject.as_ref()), name)?);
                }
            }
        }
        let is_new = old.is_empty() && changed.is_none();
        facts.retain(|fact| !old.remove(fact));
        let edit = Edit { added: facts, removed: old.into_iter().collect(), digests, ..Edit::default() };
        let has_changed = !edit.added.is_empty() || !edit.removed.is_empty();
        if has_changed || (has_new_version && !is_empty) {
            self.record(graph, edit, if is_empty { Vec::new() } else { description }, is_new)?;
        }
        Ok(has_changed)
    }

    /// Adds facts to a graph, and says if that changed it. A subject that `is_superseded` loses its other facts.
    pub fn append(
        &mut self,
        graph: &str,
        facts: Vec<Fact>,
        is_superseded: impl Fn(&str) -> bool,
        description: Vec<Triple>,
    ) -> Result<bool> {
        self.revert(&[graph])?;
        let (name, facts, mut edit) =
            (NamedNodeRef::new_unchecked(graph), BTreeSet::from_iter(facts), Edit::default());
        let mut subjects = FxHashSet::default();
        for &fact in &facts {
            let triple = self.reasoner.triple(fact);
            if !self.store.contains(triple.as_ref().in_graph(name))? {
                edit.added.push(fact);
            }
            if subjects.insert(fact[0]) && is_superseded(&triple.subject.to_string()) {
                edit.removed.extend(
                    self.stored(Some(triple.subject.as_ref()), name)?
                        .into_iter()
                        .filter(|old| !facts.contains(old)),
                );
            }
        }
        let has_changed = !edit.added.is_empty() || !edit.removed.is_empty();
        if has_changed {
            self.record(graph, edit, description, false)?;
        }
        Ok(has_changed)
    }

    pub fn remove(&mut self, graph: &str) -> Result<bool> {
        self.replace(graph, Vec::new(), Vec::new(), false)
    }

    fn record(&mut self, graph: &str, mut edit: Edit, description: Vec<Triple>, is_new: bool) -> Result<()> {
        let name = NamedNodeRef::new_unchecked(graph);
        edit.provenance_added = description.into_iter().map(|triple| self.intern(triple)).collect();
        let mut old = self.stored_description(name)?;
        edit.provenance_added.retain(|fact| !old.remove(fact));
        edit.provenance_removed = old.into_iter().collect();
        self.apply(name, &edit, is_new)?;
        self.edits.insert(graph.to_owned(), edit);
        Ok(())
    }

    /// What the provenance graph says of a graph, and of its members: the links of a link set.
    fn stored_description(&mut self, graph: NamedNodeRef<'_>) -> Result<FxHashSet<Fact>> {
        let (had_member, mut description) = (prov("hadMember"), FxHashSet::default());
        for fact in self.stored(Some(graph.into()), PROVENANCE)? {
            description.insert(fact);
            let triple = self.reasoner.triple(fact);
            if let (true, Term::NamedNode(member)) = (triple.predicate == had_member, &triple.object) {
                description.extend(self.stored(Some(member.into()), PROVENANCE)?);
            }
        }
        Ok(description)
    }

    /// Gives graphs back the content that they had in the previous generation.
    pub fn revert(&mut self, graphs: &[impl AsRef<str>]) -> Result<()> {
        let edits: Vec<(String, Edit)> =
            graphs.iter().filter_map(|graph| self.edits.remove_entry(graph.as_ref())).collect();
        if edits.is_empty() {
            return Ok(());
        }
        self.flush()?;
        for (graph, edit) in edits {
            let inverse = Edit {
                added: edit.removed,
                removed: edit.added,
                provenance_added: edit.provenance_removed,
                provenance_removed: edit.provenance_added,
                digests: None,
            };
            self.apply(NamedNodeRef::new_unchecked(&graph), &inverse, false)?;
        }
        self.flush()
    }

    pub(super) fn stored(
        &mut self,
        subject: Option<NamedOrBlankNodeRef<'_>>,
        graph: NamedNodeRef<'_>,
    ) -> Result<Vec<Fact>> {
        let Some(previous) = &self.previous else { return Ok(Vec::new()) };
        let quads = previous.store()?.quads_for_pattern(subject, None, None, Some(graph.into()));
        quads.map(|quad| Ok(self.reasoner.intern(quad?.into()))).collect()
    }
}
