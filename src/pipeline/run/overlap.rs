//! Refuses a run in which two mappings have one page address by accident.

use oxigraph::model::NamedNodeRef;
use oxigraph::store::Store;

use crate::base::error::{Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::source::Location;
use crate::store::{KnowledgeBase, Transaction};

/// `is_new` says that the store had no page of this mapping.
pub(super) fn refuse_overlap(
    kb: &KnowledgeBase,
    mapping: &Mapping,
    is_new: bool,
    txn: &mut Transaction,
) -> Result<()> {
    let mut namesakes = Vec::new();
    for (name, entry) in txn.manifest.mappings.iter().filter(|(name, _)| **name != mapping.name) {
        let (Some(own), Some(others)) = (txn.pages.get(&mapping.name), txn.pages.get(name)) else {
            continue;
        };
        let mut shared = own.iter().filter_map(|(address, page)| Some((address, page, others.get(address)?)));
        let is_gone = mapping.path.exists() && !kb.project().locate(&entry.path).exists();
        if is_new && is_gone && shared.next().is_some() {
            return Err(Error::Usage(format!(
                "the store has these pages' facts from `{name}`, whose file is gone; \
                 if this is that mapping, write `name: {name}` in it, or first `unload {name}`"
            )));
        }
        let is_other_file = |one: &Location, other: &Location| match (one, other) {
            (Location::File(one), Location::File(other)) => {
                let [one, other] = [one, other].map(|path| kb.project().locate(path));
                crate::base::project::is_other_file(&one, &other)
            }
            _ => false,
        };
        let different = shared.filter(|(address, own, other)| {
            address.starts_with("file:")
                && own.hash != other.hash
                && is_other_file(&own.location, &other.location)
        });
        namesakes.extend(different.map(|(address, ..)| (address.clone(), name.clone())));
    }
    for (address, other) in namesakes {
        let store = txn.store()?;
        if describes(store, &address, &mapping.name)? && describes(store, &address, &other)? {
            return Err(Error::Usage(format!(
                "`{}` and `{other}` describe different files as one thing, {address}; \
                 give either one a `source.address`, or another `id`",
                mapping.name
            )));
        }
    }
    Ok(())
}

/// Whether a mapping takes a page's address for the name of a thing on it.
fn describes(store: &Store, address: &str, mapping: &str) -> Result<bool> {
    let graph = crate::extract::mapping::PageGraph::new(address, mapping).to_string();
    let [page, graph] = [address, &graph].map(NamedNodeRef::new_unchecked);
    Ok(store
        .quads_for_pattern(Some(page.into()), None, None, Some(graph.into()))
        .next()
        .transpose()?
        .is_some())
}
