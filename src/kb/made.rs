//! Graphs that a command makes, such as statements and predictions. The manifest lists them among the files.

use itertools::Itertools;
use oxigraph::model::{NamedNodeRef, Triple};

use super::provenance::own;
use super::{Draft, FileEntry, Generation, KnowledgeBase};
use crate::channel::{Report, refuse_conflicts};
use crate::error::Result;
use crate::prefixes::Prefixes;
use crate::source::{self, bytes};

impl FileEntry {
    /// Whether a command made the graph, so that there is no file of it.
    pub fn is_made(&self) -> bool {
        self.path.as_os_str().is_empty()
    }
}

impl Generation {
    /// The triples of a named graph.
    pub(crate) fn graph(&self, name: &str) -> Result<Vec<Triple>> {
        let quads =
            self.store()?.quads_for_pattern(None, None, None, Some(NamedNodeRef::new_unchecked(name).into()));
        quads.map(|quad| Ok(quad?.into())).collect()
    }
}

impl KnowledgeBase {
    /// Publishes the graph `urn:ontoscrape:NAME`, with the triples that `make` gives for its earlier ones.
    pub(crate) fn put_made(
        &self,
        name: &str,
        command: &str,
        make: impl FnOnce(Vec<Triple>) -> Vec<Triple>,
    ) -> Result<Report> {
        let (mut draft, graph) = (Draft::begin(self)?, own(name).into_string());
        let earlier = draft.previous.as_ref().map(|previous| previous.graph(&graph)).transpose()?;
        let triples = make(earlier.unwrap_or_default()).into_iter().unique().collect_vec();
        let entry = FileEntry {
            path: "".into(),
            hash: bytes::hash(triples.iter().map(Triple::to_string).sorted().join("\n").as_bytes()),
            triples: triples.len(),
            is_loaded: true,
            prefixes: Prefixes::from_iter([("dqv", crate::reuse::DQV)]),
            names: Vec::new(),
            imports: Vec::new(),
            rules: None,
        };
        let description =
            draft.activity(None).generated(&graph, own(command).as_str(), &entry.hash, source::now());
        let facts = triples.into_iter().map(|triple| draft.intern(triple)).collect();
        draft.replace(&graph, facts, description, false)?;
        draft.manifest.files.insert(graph, entry);
        refuse_conflicts(
            &mut draft,
            "nothing was stored, because the knowledge base would contradict itself",
        )?;
        let (generation, facts) = draft.publish(command.to_owned(), false)?;
        Ok(Report { generation, facts, ..Report::default() })
    }
}
