//! Wrapper reinduction: repairs a mapping after a redesign, with the stored facts as training examples.
//!
//! `history` turns the old facts of the held pages back into records. `list` and `relearn` learn the broken
//! selectors from the old values that are still there, and `similarity` finds those whose values all changed.
//! `edit` puts the new rules into the mapping's text. `validation` accepts the result only if it fits a held
//! page and does not change the facts of the pages that still work.

mod edit;
mod history;
mod list;
mod relearn;
mod similarity;
mod validation;

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use self::edit::{Edit, OldRule, Source};
use self::relearn::Relearner;
use self::validation::{HeldPage, ValidationSet};
use super::flow;
use crate::base::bytes;
use crate::base::error::{At, Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::wrapper::ParsedPage;
use crate::extract::wrapper::indexed::IndexedPage;
use crate::store::KnowledgeBase;
use crate::tools::assessment::Assessment;

/// A proposed new text for a mapping.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// The mapping's file.
    pub path: PathBuf,
    /// The new text. Like the file, it may contain secrets.
    #[serde(skip)]
    pub text: String,
    /// The change, as a unified diff.
    pub diff: String,
    /// Each part that was learned again.
    pub mended: Vec<Mended>,
    /// The held pages that were read, and that the new mapping fits.
    pub fits: Vec<String>,
    /// What is still wrong: a page that stays held, or a field that was not found again.
    pub remaining: Vec<String>,
    /// The share of the held pages that it fits, in the form that a knowledge base records.
    #[serde(skip)]
    pub assessment: Assessment,
}

/// A part of a mapping that was learned again.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mended {
    /// The entity and field.
    pub field: String,
    /// Its new value, as one line of YAML.
    pub rule: String,
    /// The evidence for the new value.
    pub evidence: String,
}

impl Repair {
    /// Replaces the mapping's file atomically.
    pub fn write(&self) -> Result<()> {
        let path = self.path.canonicalize().at(&self.path)?;
        let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("")).at(&path)?;
        file.write_all(self.text.as_bytes()).at(&path)?;
        path.metadata().and_then(|old| file.as_file().set_permissions(old.permissions())).at(&path)?;
        file.persist(&path).map(drop).at(&path)
    }
}

/// Proposes a repair for the pages that the mapping's last run held. It writes nothing, and makes no request.
///
/// Returns `None` if there is nothing to repair, and an error if the data is gone from the pages.
pub fn repair(kb: &KnowledgeBase, mapping: &Mapping) -> Result<Option<Repair>> {
    let generation = kb.current()?;
    if !generation.manifest().mappings.contains_key(&mapping.name) {
        let message = format!("the knowledge base has no facts from `{}` to learn from", mapping.name);
        return Err(Error::NoRepair(message));
    }
    let mut set = ValidationSet::new(&generation, mapping)?;
    let mut results = set.validate(mapping)?.into_iter();
    set.held.retain(|_| results.next().is_some_and(|result| !result.reasons.is_empty()));
    if set.held.is_empty() {
        return Ok(None);
    }
    let content = std::fs::read(&mapping.path).at(&mapping.path)?;
    let text = bytes::decode(&content);
    let changed = || Error::NoRepair(format!("{} has changed since it was read", mapping.path.display()));
    let source = Source::new(&text).ok_or_else(changed)?;
    let (edits, gone) = learn_again(mapping, &source, &set)?;

    let before = set.validate(mapping)?;
    let mut obstacle = set.first_reason(&before);
    let choices = [OldRule::Dropped, OldRule::TriedFirst, OldRule::TriedLast];
    for old in choices.into_iter().filter(|_| !edits.is_empty()) {
        let Some((new_text, new)) = compiled(mapping, &source, &edits, old) else { continue };
        let results = set.validate(&new)?;
        if results.iter().all(|result| !result.reasons.is_empty()) {
            obstacle = set.first_reason(&results);
            continue;
        } else if !set.agrees(mapping, &new)? {
            obstacle = "the rules that fit the held pages would change the facts of other pages".to_owned();
            continue;
        }
        let tried = set.held.iter().map(|held| &held.page).collect_vec();
        let (mut fits, mut remaining) = (Vec::new(), Vec::new());
        for (page, result) in tried.iter().zip(&results) {
            match result.reasons.first() {
                None => fits.push(page.address.clone()),
                Some(reason) => remaining.push(format!("{} stays held: {reason}", page.address)),
            }
        }
        remaining.extend(gone.iter().map(|name| format!("`{name}` was not found again")));
        let mended = edits.into_iter().map(|Edit { target, value, evidence }| Mended {
            field: target.name(mapping),
            rule: flow::write(&value),
            evidence,
        });
        let mended = mended.collect();
        let name = mapping.path.file_name().unwrap_or_default().to_string_lossy();
        let diff = similar::TextDiff::from_lines(&*text, &*new_text);
        let diff = diff.unified_diff().context_radius(1).header(&name, &name).to_string();
        let (path, assessment) = (mapping.path.clone(), Assessment::of_repair(&new, &tried, fits.len()));
        return Ok(Some(Repair { path, text: new_text, diff, mended, fits, remaining, assessment }));
    }
    let failure = "no repair was found, and nothing was changed";
    Err(Error::NoRepair(if before.iter().all(|result| result.has_only_drift) {
        let reason = set.first_reason(&before);
        format!("{failure}: {reason}; if the new values are right, accept them with `run --accept`")
    } else if gone.is_empty() {
        format!("{failure}: {obstacle}")
    } else {
        format!("the data of `{}` seems to be gone, so nothing was changed: {obstacle}", gone.join("`, `"))
    }))
}

/// Returns the edits, and the fields that were not found again. Lists come first, as fields are read in them.
fn learn_again(mapping: &Mapping, source: &Source, set: &ValidationSet) -> Result<(Vec<Edit>, Vec<String>)> {
    let mut edits = on_held(mapping, source, &set.held, |relearner| {
        relearner.list_edits().into_iter().chain(relearner.follow_edit()).collect_vec()
    });
    let with_lists = compiled(mapping, source, &edits, OldRule::Dropped);
    let mapping = with_lists.as_ref().map_or(mapping, |(_, mapping)| mapping);
    let drifted = set.validate(mapping)?.into_iter().flat_map(|result| result.drifted).collect();
    let (fields, gone) = on_held(mapping, source, &set.held, |relearner| relearner.field_edits(&drifted));
    edits.extend(fields);
    Ok((edits, gone))
}

fn on_held<T>(mapping: &Mapping, source: &Source, held: &[HeldPage], work: impl FnOnce(Relearner) -> T) -> T {
    let parsed = held.iter().filter_map(|held| Some((held, ParsedPage::new(mapping, &held.page).ok()?)));
    let parsed = parsed.collect_vec();
    let pages =
        parsed.iter().map(|(held, parsed)| (*held, IndexedPage::new(parsed.evaluator()))).collect_vec();
    work(Relearner { mapping, source, pages: &pages })
}

fn compiled(mapping: &Mapping, source: &Source, edits: &[Edit], old: OldRule) -> Option<(String, Mapping)> {
    let text = source.edited(mapping, edits, old)?;
    let mapping = Mapping::parse(&text, &mapping.path).ok()?;
    Some((text, mapping))
}
