//! Stores the facts that outlast their page: versions under `keep`, and the newest records under `incremental`.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::refresh::Refresh;
use crate::base::error::Result;
use crate::base::iri;
use crate::base::vocab::own;
use crate::extract::mapping::PageGraph;
use crate::extract::translate::KeptRecord;
use crate::rdf::reason::Fact;
use crate::store::{PageEntry, Transaction};

/// A page's incremental records, each with its id, its version and its facts. A tombstone has none.
pub struct Harvest {
    entry: PageEntry,
    records: Vec<(String, f64, Vec<Fact>)>,
}

impl Refresh<'_> {
    /// Adds the kept records whose values have changed, and says whether there were any.
    pub(super) fn keep(
        &mut self,
        address: &str,
        entry: &mut PageEntry,
        records: Vec<KeptRecord>,
        facts: Vec<(usize, Fact)>,
        txn: &mut Transaction,
    ) -> Result<bool> {
        let (old, mut facts) = (self.table.old.get(address), facts.into_iter().into_group_map());
        let (mut added, mut harvest) = (Vec::new(), Vec::new());
        for (position, KeptRecord { node, identity, values, is_timestamped, version }) in
            records.into_iter().enumerate()
        {
            let facts = facts.remove(&position).unwrap_or_default();
            if let Some(version) = version {
                harvest.push((node, version, facts));
                continue;
            }
            let latest =
                old.and_then(|old| old.kept.get(&identity)).or_else(|| self.latest.get(&identity).copied());
            let unchanged = latest.filter(|(known, _)| is_timestamped && *known == values);
            added.extend(facts.into_iter().filter(|_| unchanged.is_none()));
            entry.kept.insert(identity, unchanged.cloned().unwrap_or((values, node)));
        }
        entry.harvested = old.map(|old| old.harvested.clone()).unwrap_or_default();
        if !harvest.is_empty() {
            self.harvests.insert(address.to_owned(), Harvest { entry: entry.clone(), records: harvest });
        }
        // What an edited mapping reads from the same version of a page replaces the record of that version.
        let graph = PageGraph::new(address, &self.mapping.name).kept().to_string();
        let version = iri::time_part(entry.fetched);
        let description = || self.activity.generated(&graph, address, &entry.hash, entry.fetched);
        Ok(!added.is_empty()
            && txn.append(&graph, added, |subject| subject.contains(&version), description())?)
    }

    /// Each incremental record has a graph of its own, which a record with the same id replaces unless it is older.
    pub(super) fn apply_harvests(&mut self, txn: &mut Transaction) -> Result<()> {
        let mut harvests = std::mem::take(&mut self.harvests);
        harvests.retain(|page, _| !self.held.contains_key(page));
        let mut newest = BTreeMap::new();
        for (page, Harvest { records, .. }) in
            harvests.iter_mut().sorted_by_key(|(page, _)| (page.len(), *page))
        {
            for (id, version, facts) in std::mem::take(records) {
                if newest.get(&id).is_none_or(|(known, _, _)| version >= *known) {
                    newest.insert(id, (version, page.clone(), facts));
                }
            }
        }
        let mut stored = HashMap::new();
        for (id, &version) in self
            .table
            .old
            .values()
            .flat_map(|page| &page.harvested)
            .filter(|(id, _)| newest.contains_key(*id))
        {
            stored.entry(id).and_modify(|known: &mut f64| *known = known.max(version)).or_insert(version);
        }
        let has_versions =
            self.mapping.entities.iter().any(|it| it.incremental.is_some_and(|it| it.modified.is_some()));
        for (id, (version, page, facts)) in newest {
            let (known, entry) = (stored.get(&id).copied(), &harvests[&page].entry);
            if known.is_some_and(|known| known > version) {
                continue;
            }
            let record = own(&format!("record:{}", iri::digest(&id)));
            let graph = PageGraph::new(record.as_str(), &self.mapping.name).kept().to_string();
            let description = self.activity.generated(&graph, &page, &entry.hash, entry.fetched);
            if txn.replace(&graph, facts, description, false)?
                || known.is_none_or(|known| has_versions && known < version)
            {
                let change =
                    self.table.changes.entry(page.clone()).or_default().get_or_insert_with(|| entry.clone());
                change.harvested.insert(id, version);
                self.record_graphs.insert(graph, page);
            }
        }
        Ok(())
    }
}
