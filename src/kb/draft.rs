//! The next generation, while it is being made. Callers change named graphs; the default graph follows.

use std::collections::{BTreeMap, BTreeSet};

use oxigraph::model::{GraphName, NamedNode, NamedNodeRef, NamedOrBlankNodeRef, Term, Triple};
use oxigraph::store::Store;
use rustc_hash::{FxHashMap, FxHashSet};

use super::digests::{Comparison, Digests};
use super::loader::Loader;
use super::provenance::prov;
use super::writer::Writer;
use super::{Activity, Change, Generation, KnowledgeBase, Manifest, PROVENANCE, Pages, Violation, sources};
use crate::error::Result;
use crate::reason::{Fact, Reasoner};

/// How many facts go to the reasoner at once, so that loading starts before a huge page is through.
const CHUNK: usize = 16_384;

/// Dropping it leaves the knowledge base as it was.
pub struct Draft {
    pub manifest: Manifest,
    pub pages: BTreeMap<String, Pages>,
    /// The generation that it started from.
    pub previous: Option<Generation>,
    pub(super) reasoner: Reasoner,
    loader: Loader,
    store: Store,
    /// How each graph differs from the previous generation's.
    edits: FxHashMap<String, Edit>,
    digests: Digests,
    pending: Pending,
    /// The facts that entered (true) or left (false) the default graph.
    net: FxHashMap<Fact, bool>,
    activities: Vec<Vec<Triple>>,
    /// Last, so that the store is closed before its folder is deleted.
    pub(super) writer: Writer,
}

#[derive(Default)]
struct Edit {
    added: Vec<Fact>,
    removed: Vec<Fact>,
    described: Vec<Fact>,
    undescribed: Vec<Fact>,
    digests: Option<String>,
}

/// What waits for the named graphs to be up to date.
#[derive(Default)]
struct Pending {
    removals: Vec<(NamedNode, Vec<Fact>)>,
    assertions: Vec<Fact>,
    is_needed: bool,
}

/// A violation, with the graphs whose new facts take part in it.
pub struct Conflict {
    pub violation: Violation,
    pub graphs: BTreeSet<String>,
    /// The stated facts that it rests on, old and new.
    pub supports: Vec<Fact>,
}

impl Draft {
    pub fn begin(kb: &KnowledgeBase) -> Result<Self> {
        let writer = Writer::lock(kb)?;
        let previous = kb.newest()?;
        let store = writer.copy(previous.as_ref())?;
        let manifest = previous.as_ref().map(|generation| generation.manifest().clone()).unwrap_or_default();
        Ok(Self {
            pages: previous.as_ref().map(Generation::pages).transpose()?.unwrap_or_default(),
            reasoner: Reasoner::new(store.clone(), PROVENANCE, &manifest.rules()?)?,
            loader: Loader::new(store.clone()),
            edits: FxHashMap::default(),
            digests: previous.as_ref().map(Generation::digests).unwrap_or_default(),
            pending: Pending::default(),
            net: FxHashMap::default(),
            activities: Vec::new(),
            manifest,
            previous,
            store,
            writer,
        })
    }

    /// Starts a run of a mapping, given by name and hash, or else a load.
    pub fn activity(&mut self, mapping: Option<(&str, &str)>) -> Activity {
        let activity =
            Activity::new(self.previous.as_ref().map_or(1, |previous| previous.number() + 1), mapping);
        self.activities.push(activity.description());
        activity
    }

    pub fn intern(&mut self, triple: Triple) -> Fact {
        self.reasoner.intern(triple)
    }

    /// Makes these facts a graph's content, and says if that changed it.
    ///
    /// The description goes into the provenance graph with any change, and also if `is_news`.
    pub fn replace(
        &mut self,
        graph: &str,
        mut facts: Vec<Fact>,
        description: Vec<Triple>,
        is_news: bool,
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
        if has_changed || (is_news && !is_empty) {
            self.record(graph, edit, if is_empty { Vec::new() } else { description }, is_new)?;
        }
        Ok(has_changed)
    }

    /// Adds facts to a graph, and says if that changed it. Of their subjects, those that are superseded lose all other facts.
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
        edit.described = description.into_iter().map(|triple| self.intern(triple)).collect();
        let mut old = self.stored_description(name)?;
        edit.described.retain(|fact| !old.remove(fact));
        edit.undescribed = old.into_iter().collect();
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
        self.settle()?;
        for (graph, edit) in edits {
            let inverse = Edit {
                added: edit.removed,
                removed: edit.added,
                described: edit.undescribed,
                undescribed: edit.described,
                digests: None,
            };
            self.apply(NamedNodeRef::new_unchecked(&graph), &inverse, false)?;
        }
        self.settle()
    }

    fn stored(
        &mut self,
        subject: Option<NamedOrBlankNodeRef<'_>>,
        graph: NamedNodeRef<'_>,
    ) -> Result<Vec<Fact>> {
        let Some(previous) = &self.previous else { return Ok(Vec::new()) };
        let quads = previous.store()?.quads_for_pattern(subject, None, None, Some(graph.into()));
        quads.map(|quad| Ok(self.reasoner.intern(quad?.into()))).collect()
    }

    /// A new graph's facts are reasoned about at once. A changed one's wait, so that old and new never meet.
    fn apply(&mut self, graph: NamedNodeRef<'_>, edit: &Edit, is_new: bool) -> Result<()> {
        self.pending.is_needed = true;
        for &fact in &edit.described {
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
        let removals = [(graph, &edit.removed), (PROVENANCE, &edit.undescribed)]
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

    /// Draws all consequences. The loader may still hold some of them.
    fn reason(&mut self) -> Result<()> {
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
    fn settle(&mut self) -> Result<()> {
        if std::mem::take(&mut self.pending.is_needed) {
            self.reason()?;
            self.loader.commit(std::iter::empty())?;
        }
        Ok(())
    }

    /// The store with every change so far.
    pub fn store(&mut self) -> Result<&Store> {
        self.settle()?;
        Ok(&self.store)
    }

    /// Has the reasoner follow the rule files that the manifest now lists.
    pub(super) fn update_rules(&mut self) -> Result<()> {
        self.settle()?;
        self.reasoner.set_rules(&self.manifest.rules()?)?;
        self.pending.is_needed = true;
        Ok(())
    }

    /// The contradictions that the changes so far have brought.
    pub fn conflicts(&mut self) -> Result<Vec<Conflict>> {
        self.reason()?;
        let contradictions = self.reasoner.contradictions()?;
        if contradictions.is_empty() {
            return Ok(Vec::new());
        }
        self.settle()?;
        let (prefixes, mut conflicts) = (self.manifest.prefixes(), Vec::new());
        for contradiction in contradictions {
            let mut graphs = BTreeSet::new();
            let supports = self.reasoner.supports(&contradiction.facts)?;
            for &support in &supports {
                let is_new_in = |graph: &String| {
                    self.edits.get(graph).is_some_and(|edit| edit.added.binary_search(&support).is_ok())
                };
                graphs.extend(
                    sources::graphs_stating(&self.store, self.reasoner.triple_ref(support))?
                        .into_iter()
                        .filter(is_new_in),
                );
            }
            conflicts.push(Conflict {
                violation: sources::violation(&mut self.reasoner, &self.store, &prefixes, &contradiction)?,
                graphs,
                supports,
            });
        }
        Ok(conflicts)
    }

    /// Publishes the draft as a new generation, unless nothing has changed, and gives its number.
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
        let (used, left) = (activities_in(|edit| &edit.described), activities_in(|edit| &edit.undescribed));
        for triple in std::mem::take(&mut self.activities)
            .into_iter()
            .flatten()
            .filter(|triple| used.iter().any(|node| triple.subject == node.clone().into()))
        {
            self.loader.insert(triple.in_graph(PROVENANCE))?;
        }
        self.pending.is_needed = true;
        self.settle()?;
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
