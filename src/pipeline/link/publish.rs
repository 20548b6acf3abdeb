//! Writes links to the knowledge base, except those that would cause a contradiction.

use oxigraph::model::Triple;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matcher::Scored;
use super::tables::Tables;
use super::{Linkage, Refusal};
use crate::base::error::Result;
use crate::base::project::Project;
use crate::extract::source;
use crate::store::{self, Activity, LinkSetEntry, Transaction};

/// A linkage's graph in a transaction.
pub struct Publisher<'a> {
    txn: &'a mut Transaction,
    linkage: &'a Linkage,
    tables: &'a Tables,
    project: Project,
    activity: Activity,
    /// The hash of the links and their reasons, as last added to the transaction.
    hash: String,
}

impl<'a> Publisher<'a> {
    pub fn new(txn: &'a mut Transaction, linkage: &'a Linkage, tables: &'a Tables, project: Project) -> Self {
        Self { activity: txn.activity(None), txn, linkage, tables, project, hash: String::new() }
    }

    fn triple(&self, link: &Scored) -> Triple {
        let [left, right] = self.tables.names(link.pair);
        Triple::new(left.clone(), self.linkage.predicate.clone(), right.clone())
    }

    /// The links' reasons and origin, for the provenance graph.
    fn describe(&mut self, graph: &str, links: &[Scored]) -> Vec<Triple> {
        let (mut description, mut hasher) = (Vec::new(), blake3::Hasher::new());
        for link in links {
            let (triple, grounds) = (self.triple(link), self.tables.to_link(link).grounds);
            hasher.update(format!("{triple} {} {}\n", grounds.score, grounds.compared.join("\n")).as_bytes());
            description.extend(grounds.describe(graph, &triple));
        }
        self.hash = hasher.finalize().to_string();
        let address = self.project.address(&self.linkage.path);
        description.extend(self.activity.generated(graph, &address, &self.hash, source::now()));
        description
    }

    /// Adds the links, and removes the lowest-scoring link of each contradiction until none is left.
    pub fn add_consistent(&mut self, links: &mut Vec<Scored>, with_reasons: bool) -> Result<Vec<Refusal>> {
        let (graph, mut refusals) = (store::link_graph(&self.linkage.name), Vec::new());
        loop {
            let stated: FxHashMap<_, _> =
                links.iter().map(|link| (self.txn.intern(&self.triple(link)), link)).collect();
            let description = if with_reasons { self.describe(&graph, links) } else { Vec::new() };
            self.txn.replace(&graph, stated.keys().copied().collect(), description, with_reasons)?;
            let mut dropped = FxHashSet::default();
            for conflict in self.txn.conflicts()? {
                let involved = conflict.supports.iter().filter_map(|fact| stated.get(fact));
                if involved.clone().all(|link| !dropped.contains(&link.pair))
                    && let Some(weakest) = involved.min_by(|a, b| a.score.total_cmp(&b.score))
                {
                    dropped.insert(weakest.pair);
                    refusals
                        .push(Refusal { link: self.tables.to_link(weakest), violation: conflict.violation });
                }
            }
            if dropped.is_empty() {
                return Ok(refusals);
            }
            links.retain(|link| !dropped.contains(&link.pair));
        }
    }

    /// Lists the links in the manifest. If the store has exactly these, their description stays as it is.
    pub fn finish(self, links: usize) -> Result<()> {
        let Self { txn, linkage, project, hash, .. } = self;
        let (path, prefixes) = (project.relative(&linkage.path), linkage.prefixes.without_well_known());
        let entry = LinkSetEntry { path, hash, links, prefixes };
        if txn.manifest.links.insert(linkage.name.clone(), entry.clone()) == Some(entry) {
            txn.revert(&[store::link_graph(&linkage.name)])?;
        }
        Ok(())
    }
}
