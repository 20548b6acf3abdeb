//! Stores the graphs that a command makes, such as statements and predictions. The manifest lists them among the files.

use itertools::Itertools;
use oxigraph::model::Triple;

use super::load::refuse_conflicts;
use crate::base::bytes;
use crate::base::error::Result;
use crate::base::prefixes::Prefixes;
use crate::base::vocab::{self, own};
use crate::extract::source;
use crate::pipeline::Report;
use crate::store::{FileEntry, KnowledgeBase, Transaction};

/// Publishes the graph `urn:ontoscrape:NAME`, with the triples that `make` gives for its earlier ones.
pub fn put_derived(
    kb: &KnowledgeBase,
    name: &str,
    command: &str,
    make: impl FnOnce(Vec<Triple>) -> Vec<Triple>,
) -> Result<Report> {
    let (mut txn, graph) = (Transaction::begin(kb)?, own(name).into_string());
    let earlier = txn.previous.as_ref().map(|previous| previous.graph(&graph)).transpose()?;
    let triples = make(earlier.unwrap_or_default()).into_iter().unique().collect_vec();
    let entry = FileEntry {
        path: "".into(),
        hash: bytes::hash(triples.iter().map(Triple::to_string).sorted().join("\n").as_bytes()),
        triples: triples.len(),
        is_loaded: true,
        prefixes: Prefixes::from_iter([("dqv", vocab::DQV)]),
        names: Vec::new(),
        imports: Vec::new(),
        rules: None,
        revision: 0,
    };
    let description = txn.activity(None).generated(&graph, own(command).as_str(), &entry.hash, source::now());
    let facts = triples.iter().map(|triple| txn.intern(triple)).collect();
    txn.replace(&graph, facts, description, false)?;
    txn.manifest.files.insert(graph, entry);
    refuse_conflicts(&mut txn, "nothing was stored, because the knowledge base would contradict itself")?;
    let (generation, facts) = txn.publish(command.to_owned())?;
    Ok(Report { generation, facts, ..Report::default() })
}
