//! Comparing, restoring and rebuilding generations.

use oxigraph::model::Triple;

use super::staging::Staging;
use super::writer::Writer;
use super::{Generation, KnowledgeBase, cache, page_layers};
use crate::base::error::{Error, Result};
use crate::rdf::change::Change;
use crate::rdf::index::{ANY, Fact, Graphs, Terms};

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
    let [added, removed] = later.index()?.difference(earlier.index()?)?;
    let sorted = |generation: &Generation, facts: Vec<Fact>| -> Result<Vec<Triple>> {
        let triple = |[subject, predicate, object]: Fact| {
            Ok(generation.index()?.as_stated(Graphs::Default, [subject, predicate, object, ANY])?.into())
        };
        let mut triples = facts.into_iter().map(triple).collect::<Result<Vec<Triple>>>()?;
        triples.sort_by_cached_key(Triple::to_string);
        Ok(triples)
    };
    Ok(Difference { added: sorted(later, added)?, removed: sorted(earlier, removed)? })
}

/// Publishes a copy of an earlier generation, by default the newest sound one, and gives the new number.
///
/// The damaged generations that it passes over are set aside.
pub fn rollback(kb: &KnowledgeBase, to: Option<u64>) -> Result<u64> {
    if kb.numbers()?.is_empty() {
        kb.current()?;
    }
    let (writer, mut damaged) = (Writer::lock(kb)?.migrated()?, Vec::new());
    let numbers = kb.numbers()?;
    let open = |number| kb.generation(number).and_then(|it| Ok((it.check()?.is_none(), it)));
    let mut open_if_sound = |number| match open(number) {
        Err(Error::Damaged { .. }) => {
            damaged.push(number);
            Ok(None)
        }
        opened => opened.map(Some),
    };
    let newest = numbers.last().copied().unwrap_or_default();
    let current = open_if_sound(newest)?.map(|(_, generation)| generation);
    // A second rollback goes further back, and does not undo the first.
    let position = current.as_ref().and_then(|it| it.manifest().restores).unwrap_or(newest);
    let mut earlier = numbers.iter().copied().rev().filter(|&number| number < position);
    let found = to.map(open).or_else(|| earlier.find_map(|number| open_if_sound(number).transpose()));
    let (has_mirror, target) = found.unwrap_or_else(|| Err(match damaged.is_empty() {
        true => Error::NoEarlierGeneration,
        false => Error::Failed(format!(
            "no earlier generation is sound; restore {} from a backup, or move its `generations` folder away \
             and run the mappings and loads again, with `--offline` for archived pages",
            kb.path().display()
        )),
    }))?;

    let (index, mut manifest, mut change) = (target.index()?, target.manifest().clone(), Change::default());
    // The change is counted from the generation that `history` will list before it.
    let before = current.or_else(|| {
        numbers.iter().rev().filter(|it| !damaged.contains(it)).find_map(|&it| Some(open(it).ok()?.1))
    });
    if let Some(current) = before {
        let [added, removed] = index.difference(current.index()?)?;
        change.removed = removed.len() as u64;
        for fact in added {
            *(if index.sources(fact)?.next().transpose()?.is_some() {
                &mut change.added
            } else {
                &mut change.inferred
            }) += 1;
        }
    }
    (manifest.command, manifest.change) = (format!("rollback {}", target.number()), change);
    manifest.restores.get_or_insert(target.number());
    let (terms, pages, (toggles, changes)) =
        (&Terms::new(index.clone()), page_layers::of(&target), Default::default());
    let staging =
        Staging { base: Some(&target), has_mirror, index: index.clone(), toggles, terms, changes, pages };
    let number = writer.place(&staging.write(manifest.dated_now(), &writer.work_path())?)?;
    drop(target);
    damaged.into_iter().try_for_each(|number| writer.set_aside(number))?;
    writer.tidy();
    Ok(number)
}

/// Publishes the same quads in fresh files, which frees what removed facts left behind, and gives its number.
pub fn compact(kb: &KnowledgeBase) -> Result<u64> {
    kb.current()?;
    let (writer, current) = (Writer::lock(kb)?.migrated()?, kb.current()?);
    let mut manifest = current.manifest().clone();
    (manifest.command, manifest.change) = ("compact".to_owned(), Change::default());
    manifest.restores.get_or_insert(current.number());
    cache::clear(kb)?;
    let staged = writer.rewrite(&current, None, manifest.dated_now())?;
    drop(current);
    writer.publish(&staged)
}
