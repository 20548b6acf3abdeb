//! Enters a mapping and its ontology in the next generation.

use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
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
    if let Some(other) = known.filter(|known| crate::base::project::is_other_file(known, &mapping.path)) {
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
        return Err(Error::Usage(format!(
            "the store has this mapping under the name `{name}`; write `name: {name}` in it, or first `unload {name}`"
        )));
    }
    let activity = txn.activity(None);
    let mut ontology = Vec::new();
    for document in &mapping.ontology.documents {
        if !txn.has_file(&document.file) {
            let facts = document.triples.iter().map(|triple| txn.intern(triple.clone())).collect();
            txn.put_file(&document.file, &document.contents, facts, &activity)?;
            load::note_outside_profile(&document.file, &document.triples, report);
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
        prefixes: mapping.prefixes.beyond_well_known(),
        ontology,
        pages: 0,
        records: 0,
    };
    txn.manifest.mappings.insert(mapping.name.clone(), entry);
    Ok(())
}
