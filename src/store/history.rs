//! Comparing, restoring and rebuilding generations.

use oxigraph::model::{GraphNameRef, Triple};

use super::loader::Loader;
use super::writer::Writer;
use super::{Generation, KnowledgeBase, graphs_stating};
use crate::base::error::{Error, Result};
use crate::rdf::change::Change;

/// The facts by which two generations' default graphs differ.
#[derive(Debug, Default)]
pub struct Difference {
    /// In the later one only.
    pub added: Vec<Triple>,
    /// In the earlier one only.
    pub removed: Vec<Triple>,
}

/// What has changed between two generations, sorted.
pub fn diff(earlier: &Generation, later: &Generation) -> Result<Difference> {
    let (new, old, mut difference) = (later.store()?, earlier.store()?, Difference::default());
    let [mut news, mut olds] =
        [new, old].map(|store| store.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)));
    let (mut now, mut before) = (news.next().transpose()?, olds.next().transpose()?);
    // Both stores iterate in the same order, so a lookup is needed only where they differ.
    while now.is_some() || before.is_some() {
        if let Some(quad) = now.as_ref().filter(|_| now != before)
            && !old.contains(quad)?
        {
            difference.added.push(quad.clone().into());
            now = news.next().transpose()?;
        } else if let Some(quad) = before.as_ref().filter(|_| now != before)
            && !new.contains(quad)?
        {
            difference.removed.push(quad.clone().into());
            before = olds.next().transpose()?;
        } else {
            (now, before) = (news.next().transpose()?, olds.next().transpose()?);
        }
    }
    difference.added.sort_by_cached_key(Triple::to_string);
    difference.removed.sort_by_cached_key(Triple::to_string);
    Ok(difference)
}

/// Publishes a copy of an earlier generation, by default the one before, and gives the new number.
pub fn rollback(kb: &KnowledgeBase, to: Option<u64>) -> Result<u64> {
    kb.current()?;
    let writer = Writer::lock(kb)?;
    let current = kb.current()?;
    // A second rollback goes further back, and does not undo the first.
    let position = current.manifest().restores.unwrap_or(current.number());
    let to = to.or(kb.numbers()?.into_iter().rfind(|&number| number < position));
    let target = kb.generation(to.ok_or(Error::NoEarlierGeneration)?)?;

    let difference = diff(&current, &target)?;
    let mut change = Change { removed: difference.removed.len() as u64, ..Change::default() };
    for triple in &difference.added {
        *(if graphs_stating(target.store()?, triple.as_ref())?.is_empty() {
            &mut change.inferred
        } else {
            &mut change.added
        }) += 1;
    }
    let mut manifest = target.manifest().clone();
    (manifest.command, manifest.change) = (format!("rollback {}", target.number()), change);
    manifest.restores.get_or_insert(target.number());
    let (store, pages, digests) = (writer.copy(Some(&target))?, target.pages()?, target.digests());
    drop((current, target));
    writer.publish(store, &mut manifest, &pages, &digests)
}

/// Publishes the same quads in a fresh store, which frees what removed facts left behind, and gives its number.
pub fn compact(kb: &KnowledgeBase) -> Result<u64> {
    kb.current()?;
    let writer = Writer::lock(kb)?;
    let (current, store) = (kb.current()?, writer.copy(None)?);
    let mut loader = Loader::new(store.clone());
    current.store()?.iter().try_for_each(|quad| loader.insert(quad?))?;
    loader.commit(std::iter::empty())?;
    let (mut manifest, pages, digests) = (current.manifest().clone(), current.pages()?, current.digests());
    (manifest.command, manifest.change) = ("compact".to_owned(), Change::default());
    manifest.restores.get_or_insert(current.number());
    drop((loader, current));
    writer.publish(store, &mut manifest, &pages, &digests)
}
