//! The graphs and rules that come from files.

use std::collections::BTreeSet;

use super::{Activity, FileEntry, Manifest, Transaction};
use crate::base::error::{Error, Result};
use crate::base::project::Project;
use crate::extract::reading::REVISION;
use crate::rdf::ontology::{Contents, RdfFile};
use crate::rdf::reason::{Fact, Rules};

impl Manifest {
    pub(super) fn rules(&self) -> Result<Vec<Rules>> {
        let texts = self.files.iter().filter_map(|(address, file)| Some((address, file.rules.as_ref()?)));
        texts.map(|(address, text)| Rules::parse(text, address, address).map_err(Error::Failed)).collect()
    }
}

impl Transaction {
    /// The name of a file's graph: that of the same file if it is here already, and never that of another file.
    pub fn graph_of(&self, file: &RdfFile) -> String {
        let project = self.writer.kb.project();
        let real = |(graph, entry): (&String, &FileEntry)| {
            Some((project.locate(&entry.path).canonicalize().ok()?, graph.clone()))
        };
        let graphs =
            self.real_paths.get_or_init(|| self.manifest.files.iter().rev().filter_map(real).collect());
        let same = file.path.canonicalize().ok().and_then(|path| graphs.get(&path));
        let is_other = |entry: &FileEntry| entry.hash != file.hash && project.locate(&entry.path).exists();
        match same {
            Some(graph) => graph.clone(),
            None if self.manifest.files.get(&file.address).is_some_and(is_other) => {
                Project::outside(&file.path)
            }
            None => file.address.clone(),
        }
    }

    /// Whether the graph already holds this version of the file.
    pub fn has_file(&self, file: &RdfFile) -> bool {
        self.manifest
            .files
            .get(&self.graph_of(file))
            .is_some_and(|entry| entry.hash == file.hash && entry.revision == REVISION)
    }

    pub fn put_file(
        &mut self,
        file: &RdfFile,
        contents: &Contents,
        facts: Vec<Fact>,
        activity: &Activity,
    ) -> Result<()> {
        let graph = self.graph_of(file);
        if let (Some(graphs), Ok(path)) = (self.real_paths.get_mut(), file.path.canonicalize()) {
            graphs.insert(path, graph.clone());
        }
        let Contents { prefixes, names, imports, rules } = contents.clone();
        let old = self.manifest.files.remove(&graph);
        let has_new_rules = old.as_ref().and_then(|old| old.rules.as_ref()) != rules.as_ref();
        let (path, is_loaded) =
            (self.writer.kb.project().relative(&file.path), old.is_some_and(|old| old.is_loaded));
        self.manifest.files.insert(
            graph.clone(),
            FileEntry {
                path,
                hash: file.hash.clone(),
                triples: facts.len(),
                is_loaded,
                prefixes,
                names,
                imports,
                rules,
                revision: REVISION,
            },
        );
        self.replace(
            &graph,
            facts,
            activity.generated(&graph, &graph, &file.hash, crate::extract::source::now()),
            true,
        )?;
        if has_new_rules { self.update_rules() } else { Ok(()) }
    }

    pub fn remove_file(&mut self, graph: &str) -> Result<()> {
        self.remove(graph)?;
        self.real_paths.take();
        if self.manifest.files.remove(graph).is_some_and(|file| file.rules.is_some()) {
            self.update_rules()
        } else {
            Ok(())
        }
    }

    /// Removes the files that were not loaded for their own sake, and that no mapping or import needs any more.
    pub fn remove_unneeded_files(&mut self) -> Result<()> {
        let files = &self.manifest.files;
        let mut pending: Vec<&String> =
            self.manifest.mappings.values().flat_map(|mapping| &mapping.ontology).collect();
        pending.extend(files.iter().filter(|(_, file)| file.is_loaded).map(|(graph, _)| graph));
        let mut needed = BTreeSet::new();
        while let Some(graph) = pending.pop() {
            let Some(file) = files.get(graph).filter(|_| needed.insert(graph)) else { continue };
            for import in &file.imports {
                let supplies = |(graph, file): &(&String, &FileEntry)| {
                    file.names
                        .iter()
                        .chain([*graph])
                        .any(|name| crate::rdf::ontology::is_same_name(name, import))
                };
                pending.extend(files.iter().filter(supplies).map(|(graph, _)| graph));
            }
        }
        let unneeded: Vec<String> = files.keys().filter(|graph| !needed.contains(graph)).cloned().collect();
        unneeded.iter().try_for_each(|graph| self.remove_file(graph))
    }
}
