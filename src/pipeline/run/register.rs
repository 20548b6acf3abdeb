//! Adds a mapping and its ontology to a transaction, and refuses clashes of names.

use oxigraph::model::NamedNodeRef;

use crate::base::error::{Error, Result};
use crate::base::project::is_other_file;
use crate::extract::mapping::{Mapping, PageGraph};
use crate::extract::source::Location;
use crate::pipeline::{Report, load};
use crate::store::{KnowledgeBase, MappingEntry, Transaction};

pub fn register(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    txn: &mut Transaction,
    report: &mut Report,
) -> Result<()> {
    let project = kb.project();
    let known = txn.manifest.mappings.get(&mapping.name).map(|entry| project.locate(&entry.path));
    if let Some(other) = known.filter(|known| is_other_file(known, &mapping.path)) {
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
    if let Some((name, _)) = txn.manifest.mappings.iter().find(is_renamed) {
        return Err(renamed(name));
    }
    let activity = txn.activity(None);
    let mut ontology = Vec::new();
    for document in &mapping.ontology.documents {
        if !txn.has_file(&document.file) {
            let facts = document.triples.iter().map(|triple| txn.intern(triple)).collect();
            txn.put_file(&document.file, &document.contents, facts, &activity)?;
            report.notes.extend(load::outside_profile(&document.file, &document.triples, false));
        }
        ontology.push(txn.graph_of(&document.file));
    }
    report
        .notes
        .extend(mapping.ontology.missing_imports(txn.manifest.files.values().flat_map(|file| &file.names)));
    let entry = MappingEntry {
        path: project.relative(&mapping.path),
        hash: mapping.hash.clone(),
        base: mapping.base.clone(),
        prefixes: mapping.prefixes.without_well_known(),
        ontology,
        pages: 0,
        records: 0,
    };
    txn.manifest.mappings.insert(mapping.name.clone(), entry);
    Ok(())
}

/// Under a new name, a mapping would store all its facts a second time.
fn renamed(name: &str) -> Error {
    Error::Usage(format!(
        "the store seems to have this mapping under the name `{name}`; write `name: {name}` in it, or first `unload {name}`"
    ))
}

/// Refuses a run in which two mappings share a page address by accident. `is_new` says that the
/// store had no page of this mapping.
pub fn refuse_name_clashes(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    is_new: bool,
    txn: &mut Transaction,
) -> Result<()> {
    let (project, mut clashes) = (kb.project(), Vec::new());
    for (name, entry) in txn.manifest.mappings.iter().filter(|(name, _)| **name != mapping.name) {
        let (Some(own), Some(others)) = (txn.pages.get(&mapping.name), txn.pages.get(name)) else { continue };
        for (address, own, other) in
            own.iter().filter_map(|(address, page)| Some((address, page, others.get(address)?)))
        {
            // A mapping that was both moved and edited is recognised only by its pages.
            if is_new && mapping.path.exists() && !project.locate(&entry.path).exists() {
                return Err(renamed(name));
            }
            if let (Location::File(one), Location::File(two)) = (&own.location, &other.location)
                && address.starts_with("file:")
                && own.hash != other.hash
                && is_other_file(&project.locate(one), &project.locate(two))
            {
                clashes.push((address.clone(), name.clone()));
            }
        }
    }
    for (address, other) in clashes {
        let (index, page) = (txn.index()?, NamedNodeRef::new_unchecked(&address));
        let describes = |mapping| {
            let graph = PageGraph::new(&address, mapping).to_string();
            let graph = NamedNodeRef::new_unchecked(&graph).into();
            index.quads_for_pattern(Some(page.into()), None, None, Some(graph)).next().transpose()
        };
        if describes(&mapping.name)?.is_some() && describes(&other)?.is_some() {
            return Err(Error::Usage(format!(
                "`{}` and `{other}` describe different files as one thing, {address}; \
                 give either one a `source.address`, or another `id`",
                mapping.name
            )));
        }
    }
    Ok(())
}
