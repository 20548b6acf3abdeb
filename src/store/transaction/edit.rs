//! Replaces the content of a named graph, and writes only the difference.

use itertools::{EitherOrBoth, Itertools};
use oxigraph::model::{NamedNodeRef, Triple};
use rayon::slice::ParallelSliceMut;

use super::Edit;
use crate::base::error::Result;
use crate::base::vocab::prov;
use crate::rdf::index::fixed::PROVENANCE;
use crate::rdf::index::{ANY, Dictionary, Fact, Graphs, TermId};
use crate::store::Transaction;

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
        let (name, is_empty) = (self.graph_id(graph)?, facts.is_empty());
        self.add_base_types(&mut facts)?;
        let old = self.stored(ANY, name)?;
        let is_new = old.is_empty();
        let [added, removed] = difference(facts, old);
        let has_changed = !added.is_empty() || !removed.is_empty();
        if has_changed || (has_new_version && !is_empty) {
            let edit = Edit { name, added, removed, provenance: Default::default() };
            self.record(graph, edit, if is_empty { Vec::new() } else { description }, is_new)?;
        }
        Ok(has_changed)
    }

    /// Adds facts to a graph, and says if that changed it. A subject that `is_superseded` loses its other facts.
    pub fn append(
        &mut self,
        graph: &str,
        mut facts: Vec<Fact>,
        is_superseded: impl Fn(&str) -> bool,
        description: Vec<Triple>,
    ) -> Result<bool> {
        self.revert(&[graph])?;
        let (name, mut old) = (self.graph_id(graph)?, Vec::new());
        self.add_base_types(&mut facts)?;
        for subject in facts.iter().map(|fact| fact[0]).unique().collect_vec() {
            let stored = self.stored(subject, name)?;
            if !is_superseded(&self.reasoner.terms().get(subject)?.as_ref().to_string()) {
                facts.extend(&stored);
            }
            old.extend(stored);
        }
        let [added, removed] = difference(facts, old);
        let has_changed = !added.is_empty() || !removed.is_empty();
        if has_changed {
            self.record(
                graph,
                Edit { name, added, removed, provenance: Default::default() },
                description,
                false,
            )?;
        }
        Ok(has_changed)
    }

    pub fn remove(&mut self, graph: &str) -> Result<bool> {
        self.replace(graph, Vec::new(), Vec::new(), false)
    }

    fn graph_id(&mut self, graph: &str) -> Result<TermId> {
        Ok(self.reasoner.terms().intern(NamedNodeRef::new_unchecked(graph).into())?)
    }

    /// A fact whose value has a derived type is stated in the base type too, which is all that queries see.
    fn add_base_types(&mut self, facts: &mut Vec<Fact>) -> Result<()> {
        for at in facts.iter().positions(|fact| fact[2].is_subtyped()).collect_vec() {
            facts.push(self.reasoner.terms().in_base_type(facts[at])?);
        }
        Ok(())
    }

    fn record(&mut self, graph: &str, mut edit: Edit, description: Vec<Triple>, is_new: bool) -> Result<()> {
        // The old description includes those of the graph's members: the links of a link set.
        let (had_member, mut old) =
            (self.base.find(prov("hadMember").as_ref().into())?, self.stored(edit.name, PROVENANCE)?);
        for member in old.iter().filter(|fact| Some(fact[1]) == had_member).map(|fact| fact[2]).collect_vec()
        {
            old.extend(self.stored(member, PROVENANCE)?);
        }
        edit.provenance = difference(description.iter().map(|triple| self.intern(triple)).collect(), old);
        self.apply(&edit, is_new)?;
        self.edits.insert(graph.to_owned(), edit);
        Ok(())
    }

    /// Gives graphs back the content that they had in the previous generation.
    pub fn revert(&mut self, graphs: &[impl AsRef<str>]) -> Result<()> {
        let edits = graphs.iter().filter_map(|graph| self.edits.remove(graph.as_ref())).collect_vec();
        if edits.is_empty() {
            return Ok(());
        }
        self.reason()?;
        for Edit { name, added, removed, provenance } in edits {
            self.apply(&Edit { name, added: removed, removed: added, provenance }, false)?;
        }
        self.reason()
    }

    /// What a graph of the previous generation says about a subject, or about all.
    pub(super) fn stored(&self, subject: TermId, graph: TermId) -> Result<Vec<Fact>> {
        if [subject, graph].iter().any(|id| id.position() >= Some(self.base.term_count())) {
            return Ok(Vec::new());
        }
        let quads = self.base.matching(Graphs::Named, [subject, ANY, ANY, graph])?;
        Ok(quads.map_ok(|[fact @ .., _]| fact).try_collect()?)
    }
}

/// The facts that are only new, and those that are only old, sorted.
fn difference(mut new: Vec<Fact>, mut old: Vec<Fact>) -> [Vec<Fact>; 2] {
    // The index gives a graph's facts in this order, so the old ones need no sorting.
    let key = |&[subject, predicate, object]: &Fact| {
        u128::from(predicate.0) << 64 | u128::from(subject.0) << 32 | u128::from(object.0)
    };
    if !old.is_empty() {
        [&mut new, &mut old].into_iter().for_each(|facts| facts.par_sort_unstable_by_key(key));
        let pairs = new.into_iter().dedup().merge_join_by(old, |a, b| key(a).cmp(&key(b)));
        (new, old) = (Vec::new(), Vec::new());
        pairs.for_each(|pair| match pair {
            EitherOrBoth::Left(fact) => new.push(fact),
            EitherOrBoth::Right(fact) => old.push(fact),
            EitherOrBoth::Both(..) => {}
        });
    }
    [new, old].map(|mut facts| {
        facts.par_sort_unstable();
        facts.dedup();
        facts
    })
}
