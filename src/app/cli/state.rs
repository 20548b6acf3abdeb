//! The commands that show the state of a store and its generations.

use std::fmt;

use serde_json::{Value as Json, json};

use super::Outcome;
use super::console::Console;
use crate::app::service::history;
use crate::base::error::{Error, Result};
use crate::store::{self, Generation, KnowledgeBase, Manifest, MappingEntry};
use crate::tools::reuse;

/// Every mapping has this many stars, so the text of `status` shows only a higher count.
const STARS_WITHOUT_STATEMENT: u8 = 5;

pub fn status(kb: &KnowledgeBase, console: Console) -> Result<()> {
    let (generation, kept) = (kb.current()?, kb.numbers()?.len());
    let (number, manifest) = (generation.number(), generation.manifest());
    let mut lines = vec![
        format!("generation {number} of {:.0} ({}), {kept} kept", manifest.created, manifest.command),
        format!("store: {}\nfacts: {}", generation.path().display(), manifest.facts),
    ];
    let (mut mappings, mut files, mut links, mut held) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, entry @ MappingEntry { path, pages, records, .. }) in &manifest.mappings {
        let stars = reuse::stars(&generation, entry, false)?;
        lines.push(format!("mapping {name}: {}, pages: {pages}, records: {records}", path.display()));
        lines.extend((stars.count > STARS_WITHOUT_STATEMENT).then(|| format!("  {stars}")));
        mappings
            .push(json!({"name": name, "path": path, "pages": pages, "records": records, "stars": stars}));
        held.extend(store::held_pages(kb, name)?);
    }
    for (graph, entry) in &manifest.files {
        lines.push(format!("file {graph}: {} triples", entry.triples));
        files.push(json!({"graph": graph, "path": entry.path, "triples": entry.triples}));
    }
    for (name, entry) in &manifest.links {
        lines.push(format!("linkage {name}: {}, links: {}", entry.path.display(), entry.links));
        links.push(json!({"name": name, "path": entry.path, "links": entry.links}));
    }
    lines.extend(held.iter().map(|held| format!("held: {}: {}", held.page, held.reason)));
    let mut value = summary(&generation);
    (value["format"], value["generations"], value["path"]) =
        (generation.format().into(), kept.into(), json!(generation.path()));
    (value["mappings"], value["files"], value["held"], value["links"]) =
        (mappings.into(), files.into(), json!(held), links.into());
    console.answer(&value, lines.join("\n") + "\n")
}

pub fn history(kb: &KnowledgeBase, console: Console) -> Result<()> {
    kb.current()?;
    let (mut text, mut summaries) = (String::new(), Vec::new());
    for generation in history::newest_first(kb)? {
        let Manifest { created, command, facts, change, .. } = generation.manifest();
        text += &format!("{:>4}  {created:.0}  {command}: {facts} facts ({change})\n", generation.number());
        summaries.push(summary(&generation));
    }
    for number in kb.numbers()? {
        if let Err(Error::Damaged { path, cause }) = kb.generation(number) {
            text += &format!("{number:>4}  {} is damaged: {cause}\n", path.display());
        }
    }
    console.answer(&json!({"generations": summaries}), text)
}

pub fn published(kb: &KnowledgeBase, number: u64, console: Console) -> Result<()> {
    let generation = kb.generation(number)?;
    console.report(
        &summary(&generation),
        format_args!("facts: {}\npublished generation {number}\n", generation.manifest().change),
    )
}

pub fn diff(kb: &KnowledgeBase, from: Option<u64>, to: Option<u64>, console: Console) -> Result<()> {
    let later = open(kb, to)?;
    let from = from.or(kb.numbers()?.into_iter().rfind(|&number| number < later.number()));
    let earlier = kb.generation(from.ok_or(Error::NoEarlierGeneration)?)?;
    let changes = history::changes(&earlier, &later)?;
    let text = fmt::from_fn(|out| {
        changes.removed.iter().try_for_each(|line| writeln!(out, "- {line}"))?;
        changes.added.iter().try_for_each(|line| writeln!(out, "+ {line}"))
    });
    console.answer(&changes, text)
}

pub fn verify(kb: &KnowledgeBase, console: Console) -> Result<Outcome> {
    let verdict = store::verify(&kb.current()?)?;
    let (contradictions, unmet) = (&verdict.contradictions, &verdict.unmet);
    let text = fmt::from_fn(|out| {
        verdict.damaged.iter().try_for_each(|damage| writeln!(out, "{damage}"))?;
        contradictions.iter().try_for_each(|violation| writeln!(out, "contradiction: {violation}"))?;
        unmet.iter().try_for_each(|unmet| writeln!(out, "expected: {unmet}"))?;
        writeln!(out, "contradictions: {}; expectations not met: {}", contradictions.len(), unmet.len())
    });
    console.answer(&verdict, text)?;
    Ok(Outcome::of(verdict.is_clean()))
}

fn summary(generation: &Generation) -> Json {
    let manifest = generation.manifest();
    json!({"generation": generation.number(), "created": manifest.created, "command": manifest.command, "facts": manifest.facts, "change": manifest.change})
}

/// The generation with this number, or else the current one.
pub fn open(kb: &KnowledgeBase, number: Option<u64>) -> Result<Generation> {
    number.map_or_else(|| kb.current(), |number| kb.generation(number))
}
