//! The `load` and `unload` commands, for files of axioms, data and rules.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use oxigraph::model::{NamedOrBlankNode, Triple};

use super::{Report, link};
use crate::base::error::{At, Error, Result};
use crate::base::{hint, project};
use crate::extract::mapping::PageGraph;
use crate::rdf::ontology::{self, Contents, Imports, RdfFile};
use crate::rdf::reason;
use crate::store::{self, KnowledgeBase, Transaction};

/// Loads files, or the RDF files in folders, with the neighbours that they import. Each replaces its earlier version.
///
/// What would contradict the knowledge base is refused whole, unless `accept` is set.
pub fn load(kb: &KnowledgeBase, paths: &[impl AsRef<Path>], accept: bool) -> Result<Report> {
    let project = kb.project();
    let named: Vec<PathBuf> =
        paths.iter().map(|path| files_at(path.as_ref())).flatten_ok().collect::<Result<_>>()?;
    let (mut txn, mut report, mut imports) = (Transaction::begin(kb)?, Report::default(), Imports::default());
    // A file that is here only as an import is looked for again, since it may have been edited.
    imports.supply(txn.manifest.files.values().filter(|file| file.is_loaded).flat_map(|file| &file.names));
    let activity = txn.activity(None);
    let mut pending: VecDeque<(PathBuf, bool)> = named.into_iter().map(|path| (path, true)).collect();
    let (mut done, mut read) = (HashSet::new(), Vec::new());
    while let Some((path, is_named)) = pending.pop_front() {
        let file = RdfFile::open(&path, &project)?;
        if done.insert(file.path.clone()) {
            if !txn.has_file(&file) {
                let (mut facts, mut axioms) = (Vec::new(), Vec::new());
                let contents = file.read(|triple| {
                    if ontology::is_about_vocabulary(&triple)
                        || matches!(triple.subject, NamedOrBlankNode::BlankNode(_))
                    {
                        axioms.push(triple.clone());
                    }
                    facts.push(txn.intern(&triple));
                })?;
                txn.put_file(&file, &contents, facts, &activity)?;
                report.notes.extend(outside_profile(&file, &axioms, true));
            }
            let graph = txn.graph_of(&file);
            if let Some(entry) = txn.manifest.files.get_mut(&graph) {
                entry.is_loaded |= is_named;
                imports.supply(&entry.names);
                read.push((
                    file,
                    Contents {
                        names: entry.names.clone(),
                        imports: entry.imports.clone(),
                        ..Contents::default()
                    },
                ));
            }
        }
        // Neighbours are searched only for what none of the named files supplies.
        if pending.is_empty() {
            pending.extend(
                read.drain(..)
                    .flat_map(|(file, contents)| imports.follow(&file, &contents, &project))
                    .map(|path| (path, false)),
            );
        }
    }
    report.notes.extend(imports.missing(txn.manifest.files.values().flat_map(|file| &file.names)));
    txn.remove_unneeded_files()?;
    if !accept {
        refuse_conflicts(&mut txn, "nothing was loaded, because the knowledge base would contradict itself")?;
    }
    link::publish_linked(kb, txn, format!("load {}", names(paths)), report)
}

/// Takes out files, mappings and link sets, given by path or name, with all that followed from them.
pub fn unload(kb: &KnowledgeBase, targets: &[impl AsRef<Path>]) -> Result<Report> {
    kb.current()?;
    let (project, mut txn, mut report) = (kb.project(), Transaction::begin(kb)?, Report::default());
    let mut mappings = Vec::new();
    // A folder stands for the files that were loaded from it.
    let loaded = |target: &Path| {
        let files = txn.manifest.files.values().filter(|file| file.is_loaded && !file.is_made());
        let paths = files.map(|file| project.locate(&file.path));
        let inside =
            paths.filter(|path| target.is_dir() && path.starts_with(project::absolute(target))).collect_vec();
        let is_name = |name: &String| Path::new(name) == target;
        let is_named = txn.manifest.mappings.keys().chain(txn.manifest.links.keys()).any(is_name);
        if is_named || inside.is_empty() { vec![target.to_owned()] } else { inside }
    };
    for target in &targets.iter().flat_map(|target| loaded(target.as_ref())).collect_vec() {
        let is_target = |name: &str, path: &Path| {
            target == Path::new(name)
                || (path != Path::new("") && project.locate(path) == project::absolute(target))
        };
        let file = txn
            .manifest
            .files
            .iter()
            .find(|(graph, file)| is_target(graph, &file.path))
            .map(|(graph, _)| graph.clone());
        let mapping = txn
            .manifest
            .mappings
            .iter()
            .find(|(name, mapping)| is_target(name, &mapping.path))
            .map(|(name, _)| name.clone());
        let links = (txn.manifest.links.iter())
            .find(|(name, links)| {
                is_target(name, &links.path) || target == Path::new(&store::link_graph(name))
            })
            .map(|(name, _)| name.clone());
        if mapping.is_some() && links.is_some() {
            let target = target.display();
            return Err(Error::Usage(format!(
                "`{target}` names both a mapping and links; give the file's path"
            )));
        }
        if let Some(name) = links {
            txn.manifest.links.remove(&name);
            txn.remove(&store::link_graph(&name))?;
        } else if let Some(graph) = file {
            txn.remove_file(&graph)?;
            let users = txn.manifest.mappings.iter().filter(|(_, mapping)| mapping.ontology.contains(&graph));
            report.notes.extend(users.map(|(name, _)| {
                format!("the mapping `{name}` names {graph}, so its next run loads it again")
            }));
        } else if let Some(name) = mapping {
            txn.manifest.mappings.remove(&name);
            let pages = txn.pages.remove(&name).unwrap_or_default();
            report.pages.gone += pages.len();
            txn.set_pages(&name, &pages, Default::default());
            mappings.push(name);
        } else {
            let known = txn
                .manifest
                .mappings
                .keys()
                .chain(txn.manifest.files.keys())
                .chain(txn.manifest.links.keys())
                .map(String::as_str);
            let target = target.to_string_lossy();
            return Err(Error::Usage(format!(
                "the store has no file or mapping `{target}`; {}",
                hint::choices(&target, known)
            )));
        }
    }
    // Kept facts outlast their page's entry, so the store itself is asked for the graphs.
    if !mappings.is_empty() {
        for graph in txn.base.named_graphs()? {
            let page_graph = PageGraph::parse(graph.as_str());
            if page_graph.is_some_and(|graph| mappings.iter().any(|name| name == graph.mapping)) {
                txn.remove(graph.as_str())?;
            }
        }
    }
    txn.remove_unneeded_files()?;
    link::publish_linked(kb, txn, format!("unload {}", names(targets)), report)
}

/// Fails if the transaction's changes contradict each other or the store. `context` opens the message.
pub fn refuse_conflicts(txn: &mut Transaction, context: &'static str) -> Result<()> {
    let violations = txn.conflicts()?.into_iter().map(|conflict| conflict.violation).collect_vec();
    if violations.is_empty() { Ok(()) } else { Err(Error::Contradiction { context, violations }) }
}

/// A note for each kind of axiom that the reasoner does not fully use.
pub(super) fn outside_profile(file: &RdfFile, triples: &[Triple], with_checked: bool) -> Vec<String> {
    let kinds = reason::outside_profile(triples, with_checked).into_iter();
    kinds.map(|(kind, count)| format!("{}: outside OWL 2 RL ({count} found): {kind}", file.address)).collect()
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().at(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
        files.extend(
            Some(entry.at(path)?.into_path())
                .filter(|file| file.is_file() && RdfFile::has_known_extension(file)),
        );
    }
    if files.is_empty() {
        Err(Error::NoInput { path: path.to_owned(), cause: "there is no RDF file here".to_owned() })
    } else {
        Ok(files)
    }
}

fn names(paths: &[impl AsRef<Path>]) -> String {
    const SHOWN: usize = 3;
    let names = paths
        .iter()
        .take(SHOWN)
        .map(|path| path.as_ref().file_name().unwrap_or_default().to_string_lossy())
        .join(" ");
    if paths.len() > SHOWN { format!("{names} …") } else { names }
}
