//! The commands that show the state of a store and its generations.

use std::fmt;

use oxigraph::model::Triple;
use serde_json::{Value as Json, json};

use super::Ending;
use super::console::Console;
use crate::base::error::{Error, Result};
use crate::pipeline::{self, Held};
use crate::store::{self, Generation, KnowledgeBase};
use crate::tools::reuse;

pub fn status(kb: &KnowledgeBase, console: Console) -> Result<()> {
    let generation = kb.current()?;
    let manifest = generation.manifest();
    let held: Vec<Vec<Held>> =
        manifest.mappings.keys().map(|name| pipeline::held_pages(kb, name)).collect::<Result<_>>()?;
    let kept = kb.numbers()?.len();
    let stars: Vec<_> = manifest
        .mappings
        .values()
        .map(|entry| reuse::stars(&generation, entry, false))
        .collect::<Result<_>>()?;
    let mappings = manifest.mappings.iter().zip(&stars).map(|((name, entry), stars)| {
        json!({"name": name, "path": entry.path, "pages": entry.pages, "records": entry.records, "stars": stars})
    });
    let files = manifest
        .files
        .iter()
        .map(|(graph, entry)| json!({"graph": graph, "path": entry.path, "triples": entry.triples}));
    let mut value = summary(&generation);
    (value["format"], value["generations"], value["path"]) =
        (crate::store::FORMAT.into(), kept.into(), json!(generation.path()));
    (value["mappings"], value["files"], value["held"]) =
        (mappings.collect(), files.collect(), json!(held.concat()));
    let links = manifest.links.iter();
    value["links"] =
        links.map(|(name, entry)| json!({"name": name, "path": entry.path, "links": entry.links})).collect();
    let text = fmt::from_fn(|out| {
        writeln!(
            out,
            "generation {} of {:.0} ({}), {kept} kept",
            generation.number(),
            manifest.created,
            manifest.command
        )?;
        writeln!(out, "store: {}\nfacts: {}", generation.path().display(), manifest.facts)?;
        for ((name, entry), stars) in manifest.mappings.iter().zip(&stars) {
            writeln!(
                out,
                "mapping {name}: {}, pages: {}, records: {}\n  {stars}",
                entry.path.display(),
                entry.pages,
                entry.records
            )?;
        }
        manifest
            .files
            .iter()
            .try_for_each(|(graph, entry)| writeln!(out, "file {graph}: {} triples", entry.triples))?;
        for (name, entry) in &manifest.links {
            writeln!(out, "linkage {name}: {}, links: {}", entry.path.display(), entry.links)?;
        }
        held.iter().flatten().try_for_each(|held| writeln!(out, "held: {}: {}", held.page, held.reason))
    });
    console.answer(&value, text)
}

pub fn history(kb: &KnowledgeBase, console: Console) -> Result<()> {
    kb.current()?;
    // A writer may prune one between the listing and the opening.
    let generations: Vec<Generation> =
        kb.numbers()?.into_iter().rev().filter_map(|number| kb.generation(number).ok()).collect();
    let text = fmt::from_fn(|out| {
        generations.iter().try_for_each(|generation| writeln!(out, "{}", line(generation)))
    });
    console.answer(&json!({"generations": generations.iter().map(summary).collect::<Json>()}), text)
}

pub fn published(kb: &KnowledgeBase, number: u64, console: Console) -> Result<()> {
    let generation = kb.generation(number)?;
    console.report(
        &summary(&generation),
        format_args!("facts: {}\npublished generation {number}\n", generation.manifest().change),
    )
}

pub fn diff(kb: &KnowledgeBase, from: Option<u64>, to: Option<u64>, console: Console) -> Result<()> {
    let later = to.map_or_else(|| kb.current(), |number| kb.generation(number))?;
    let from = from.or(kb.numbers()?.into_iter().rfind(|&number| number < later.number()));
    let earlier = kb.generation(from.ok_or(Error::NoEarlierGeneration)?)?;
    let difference = store::diff(&earlier, &later)?;
    let lines = |triples: &[Triple]| triples.iter().map(|triple| format!("{triple} .")).collect::<Vec<_>>();
    let (added, removed) = (lines(&difference.added), lines(&difference.removed));
    let text = fmt::from_fn(|out| {
        removed.iter().try_for_each(|line| writeln!(out, "- {line}"))?;
        added.iter().try_for_each(|line| writeln!(out, "+ {line}"))
    });
    console.answer(
        &json!({"from": earlier.number(), "to": later.number(), "added": added, "removed": removed}),
        text,
    )
}

pub fn verify(kb: &KnowledgeBase, console: Console) -> Result<Ending> {
    let verdict = store::verify(&kb.current()?)?;
    let text = fmt::from_fn(|out| {
        verdict
            .contradictions
            .iter()
            .try_for_each(|violation| writeln!(out, "contradiction: {violation}"))?;
        verdict.unmet.iter().try_for_each(|unmet| writeln!(out, "expected: {unmet}"))?;
        writeln!(
            out,
            "contradictions: {}; expectations not met: {}",
            verdict.contradictions.len(),
            verdict.unmet.len()
        )
    });
    console.answer(&verdict, text)?;
    Ok(Ending::of(verdict.is_clean()))
}

fn summary(generation: &Generation) -> Json {
    let manifest = generation.manifest();
    json!({"generation": generation.number(), "created": manifest.created, "command": manifest.command, "facts": manifest.facts, "change": manifest.change})
}

fn line(generation: &Generation) -> String {
    let manifest = generation.manifest();
    format!(
        "{:>4}  {:.0}  {}: {} facts ({})",
        generation.number(),
        manifest.created,
        manifest.command,
        manifest.facts,
        manifest.change
    )
}
