//! The main job: fetch, extract, reason, verify, publish.

use std::sync::Arc;

use itertools::Itertools;
use oxigraph::model::Term;
use oxigraph::sparql::QueryResults;
use oxigraph::store::Store;

use super::refresh::{Refresh, kept_graph};
use super::{Report, load};
use crate::error::{Error, Result};
use crate::kb::{Draft, Generation, KnowledgeBase, MappingEntry, Pages};
use crate::mapping::Mapping;
use crate::source::starts::{self, Row};
use crate::source::{Archive, Fetch, Location, Request, Target};
use crate::sparql::{Query, Statistics};

/// Is told how many pages are done, and how many are known so far.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// How a run departs from what its mappings say.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Files, folders, globs or URLs in place of `source.start`. Other pages are left as they are.
    pub inputs: Vec<String>,
    /// Replays the page archive, and makes no request.
    pub offline: bool,
    /// Takes pages that the verifier would hold.
    pub accept: bool,
}

impl KnowledgeBase {
    /// Runs mappings, and publishes a new generation if anything has changed.
    pub fn run(&self, mappings: &[Mapping], options: &RunOptions) -> Result<Report> {
        self.run_with_progress(mappings, options, &|_, _| {})
    }

    /// Like [`Self::run`], and tells how far it has come.
    pub fn run_with_progress(
        &self,
        mappings: &[Mapping],
        options: &RunOptions,
        progress: Progress<'_>,
    ) -> Result<Report> {
        self.run_on(mappings, options, progress, None)
    }

    /// With `fetched`, the one mapping's pages come from there.
    pub(super) fn run_on(
        &self,
        mappings: &[Mapping],
        options: &RunOptions,
        progress: Progress<'_>,
        mut fetched: Option<Arc<Archive>>,
    ) -> Result<Report> {
        refuse_equal_names(mappings)?;
        if options.inputs.iter().any(|input| input == starts::STANDARD_INPUT) {
            return Err(Error::Usage(
                "a store's pages must be there to read again, so only `extract` takes standard input"
                    .to_owned(),
            ));
        }
        // A mistyped path should not leave an empty store behind.
        let needs_store = |mapping: &Mapping| mapping.source.query.is_some() && options.inputs.is_empty();
        let early = mappings.iter().map(|mapping| {
            (!needs_store(mapping)).then(|| starts::expand(mapping, &options.inputs, None)).transpose()
        });
        let early: Vec<_> = early.collect::<Result<_>>()?;

        let (mut draft, mut report) = (Draft::begin(self)?, Report::default());
        for mapping in mappings {
            self.register(mapping, &mut draft, &mut report)?;
        }
        draft.remove_unneeded_files()?;
        let old: Vec<Pages> =
            mappings.iter().map(|mapping| draft.pages.remove(&mapping.name).unwrap_or_default()).collect();
        // With no page in the store, a contradiction is the ontology's own, and no crawl can mend it.
        if old.iter().all(Pages::is_empty) {
            load::refuse_conflicts(&mut draft, "the ontology contradicts itself or the knowledge base")?;
        }
        let (mut refreshes, mut failures) = (Vec::new(), Vec::new());
        for ((mapping, old), starts) in mappings.iter().zip(&old).zip(early) {
            let mut starts = starts
                .map_or_else(|| starts::expand(mapping, &[], Some(&draft_rows(mapping, &mut draft)?)), Ok)?;
            trust_private_starts(mapping, &mut starts, draft.previous.as_ref(), &refreshes);
            let mut refresh = Refresh::new(mapping, old, self, options, fetched.take(), &mut draft);
            failures.extend(refresh.run(starts, &mut draft, &mut report, progress)?);
            refreshes.push(refresh);
        }
        reconcile(&mut refreshes, &mut draft, &mut report)?;

        let mut has_new_pages = false;
        for (Refresh { mapping, ledger, held, .. }, old) in refreshes.into_iter().zip(&old) {
            // What this run did not look at is still held.
            let mut still = self.held(&mapping.name).unwrap_or_default();
            still.retain(|held| {
                !options.inputs.is_empty()
                    && !ledger.visited.contains_key(&held.page)
                    && !ledger.changes.contains_key(&held.page)
            });
            self.write_journal(&held_journal(&mapping.name), &held.values().chain(&still).collect_vec())?;
            let pages = ledger.into_pages();
            has_new_pages |= pages != *old;
            if let Some(entry) = draft.manifest.mappings.get_mut(&mapping.name) {
                (entry.pages, entry.records) =
                    (pages.len(), pages.values().map(|page| page.profile.records).sum());
            }
            draft.pages.insert(mapping.name.clone(), pages);
            report.held.extend(held.into_values());
        }
        report.sort();
        if !failures.is_empty() && failures.len() == mappings.len() {
            return Err(Error::Failed(failures.join("\n")));
        }
        (report.generation, report.facts) = draft
            .publish(format!("run {}", mappings.iter().map(Mapping::name).format(" ")), has_new_pages)?;
        Ok(report)
    }

    /// The pages that a mapping's last run held.
    pub fn held(&self, mapping: &str) -> Result<Vec<super::Held>> {
        Ok(self.read_journal(&held_journal(mapping))?.unwrap_or_default())
    }

    /// Puts the mapping and its ontology into the draft.
    pub(super) fn register(&self, mapping: &Mapping, draft: &mut Draft, report: &mut Report) -> Result<()> {
        let project = self.project();
        let known = draft.manifest.mappings.get(&mapping.name).map(|entry| project.locate(&entry.path));
        if let Some(other) = known.filter(|known| crate::project::is_other_file(known, &mapping.path)) {
            return Err(Error::Usage(format!(
                "the store has another mapping named `{}`, from {}; give this one a `name`, or `unload` that one",
                mapping.name,
                other.display()
            )));
        }
        let is_renamed = |(name, entry): &(&String, &MappingEntry)| {
            let path = project.locate(&entry.path);
            **name != mapping.name && (path == mapping.path || (entry.hash == mapping.hash && !path.exists()))
        };
        if let Some((name, _)) = draft.manifest.mappings.iter().find(is_renamed) {
            return Err(Error::Usage(format!(
                "the store has this mapping under the name `{name}`; write `name: {name}` in it, or first `unload {name}`"
            )));
        }
        let activity = draft.activity(None);
        let mut ontology = Vec::new();
        for document in &mapping.ontology.documents {
            if !draft.has_file(&document.file) {
                let facts = document.triples.iter().map(|triple| draft.intern(triple.clone())).collect();
                draft.put_file(&document.file, &document.contents, facts, &activity)?;
                load::note_outside_profile(&document.file, &document.triples, report);
            }
            ontology.push(draft.graph_of(&document.file));
        }
        report.notes.extend(
            mapping.ontology.missing_imports(draft.manifest.files.values().flat_map(|file| &file.names)),
        );
        let entry = MappingEntry {
            path: project.relative(&mapping.path),
            hash: mapping.hash.clone(),
            base: mapping.base.clone(),
            prefixes: mapping.prefixes.beyond_well_known(),
            ontology,
            pages: 0,
            records: 0,
        };
        draft.manifest.mappings.insert(mapping.name.clone(), entry);
        Ok(())
    }
}

/// Starts that a query gave may lead to a private host only if no page came from the public web.
pub(super) fn trust_private_starts(
    mapping: &Mapping,
    starts: &mut [Request],
    previous: Option<&Generation>,
    refreshes: &[Refresh<'_>],
) {
    if mapping.source.query.is_some() && !has_public_page(refreshes, previous) {
        for start in starts {
            if let Target::Web { from_public, .. } = &mut start.target {
                *from_public = false;
            }
        }
    }
}

/// Whether an address in the store may have come from the public web, and so must not lead to a private host.
fn has_public_page(refreshes: &[Refresh<'_>], previous: Option<&Generation>) -> bool {
    let stored = previous
        .iter()
        .flat_map(|previous| previous.pages())
        .flat_map(|pages| pages.into_values().flat_map(Pages::into_values));
    let mut pages =
        stored.chain(refreshes.iter().flat_map(|refresh| refresh.ledger.changes.values().flatten().cloned()));
    pages
        .any(|page| matches!(page.location, Location::Web(Fetch { is_public: true, .. }) | Location::Warc(_)))
}

pub(super) fn refuse_equal_names(mappings: &[Mapping]) -> Result<()> {
    if let Some(name) = mappings.iter().map(Mapping::name).duplicates().next() {
        return Err(Error::Usage(format!(
            "two mappings are named `{name}`; give one of them another `name`"
        )));
    }
    Ok(())
}

fn held_journal(mapping: &str) -> String {
    format!("{mapping}.held.json")
}

/// Judges the run's changes together: holds every page whose new facts take part in a contradiction.
fn reconcile(refreshes: &mut [Refresh<'_>], draft: &mut Draft, report: &mut Report) -> Result<()> {
    loop {
        let conflicts = draft.conflicts()?;
        let mut has_held = false;
        for refresh in refreshes.iter_mut() {
            let mut pages = Vec::new();
            for (conflict, graph) in conflicts
                .iter()
                .flat_map(|conflict| conflict.graphs.iter().map(move |graph| (conflict, graph)))
            {
                let own = |page: &&str| {
                    [refresh.mapping.graph(page), kept_graph(&refresh.mapping.graph(page))].contains(graph)
                };
                let Some(page) = graph.split('#').next().filter(own) else { continue };
                if let Some(Some(entry)) = refresh.ledger.changes.remove(page) {
                    refresh.ledger.followed.insert(page.to_owned(), entry.links);
                    refresh.hold(
                        page.to_owned(),
                        format!("it would bring a contradiction: {}", conflict.violation),
                        false,
                    );
                    pages.push(page.to_owned());
                }
            }
            if !pages.is_empty() {
                refresh.revert(&pages, draft)?;
                refresh.reconsider(draft, report)?;
                has_held = true;
            }
        }
        if !has_held {
            return load::refuse_conflicts(
                draft,
                "the ontology contradicts facts that are in the knowledge base",
            );
        }
    }
}

/// The rows of `source.query`, over the draft, so that it sees what earlier mappings of this run found.
fn draft_rows(mapping: &Mapping, draft: &mut Draft) -> Result<Vec<Row>> {
    let statistics = draft.manifest.statistics.clone();
    query_rows(mapping, draft.store()?, &statistics)
}

pub(super) fn query_rows(mapping: &Mapping, store: &Store, statistics: &Statistics) -> Result<Vec<Row>> {
    let query = Query::parse(mapping.source.query.as_deref().unwrap_or_default(), &mapping.prefixes)?;
    let QueryResults::Solutions(solutions) = query.execute(store, statistics)? else {
        return Ok(Vec::new());
    };
    let text = |term: &Term| match term {
        Term::NamedNode(node) => Some(node.as_str().to_owned()),
        Term::Literal(literal) => Some(literal.value().to_owned()),
        Term::BlankNode(_) => None,
    };
    let rows = solutions.map(|solution| {
        let solution = solution.map_err(|cause| Error::Failed(format!("`source.query` failed: {cause}")))?;
        Ok(solution
            .iter()
            .filter_map(|(variable, term)| Some((variable.as_str().to_owned(), text(term)?)))
            .collect())
    });
    rows.collect()
}
