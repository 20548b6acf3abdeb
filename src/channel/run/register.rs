//! Enters a mapping and its ontology in the next generation.

use crate::channel::{Report, load};
use crate::error::{Error, Result};
use crate::kb::{Draft, KnowledgeBase, MappingEntry};
use crate::mapping::Mapping;

impl KnowledgeBase {
    pub(in crate::channel) fn register(
        &self,
        mapping: &Mapping,
        draft: &mut Draft,
        report: &mut Report,
    ) -> Result<()> {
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
