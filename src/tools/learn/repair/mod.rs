//! Mends a mapping whose pages were redesigned, with the facts that the store holds as examples.

mod edit;
mod hearing;
mod list;
mod mend;
mod past;
mod resemble;

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use self::edit::{Edit, Old, Source};
use self::hearing::{Hearing, Judgement};
use self::mend::Mender;
use crate::base::bytes;
use crate::base::error::{At, Error, Result};
use crate::extract::mapping::Mapping;
use crate::extract::wrapper::Parsed;
use crate::extract::wrapper::sheet::Sheet;
use crate::store::KnowledgeBase;
use crate::tools::assessment::Assessment;

/// A proposed new text for a mapping.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repair {
    /// The mapping's file.
    pub path: PathBuf,
    /// The new text. It may hold what the file holds, secrets too.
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
    /// The share of the held pages that it fits, to be recorded.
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
    /// What speaks for it.
    pub evidence: String,
}

impl Repair {
    /// Replaces the mapping's file, all at once.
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
/// `None` means that there is nothing to mend. If the data is gone from the pages, that is an error.
pub fn repair(kb: &KnowledgeBase, mapping: &Mapping) -> Result<Option<Repair>> {
    let generation = kb.current()?;
    if !generation.manifest().mappings.contains_key(&mapping.name) {
        return Err(Error::NoRepair(format!(
            "the knowledge base has no facts from `{}` to repair it by",
            mapping.name
        )));
    }
    let mut hearing = Hearing::new(&generation, mapping)?;
    let mut judgements = hearing.judge(mapping)?.into_iter();
    hearing.held.retain(|_| judgements.next().is_some_and(|judgement| !judgement.reasons.is_empty()));
    if hearing.held.is_empty() {
        return Ok(None);
    }
    let content = std::fs::read(&mapping.path).at(&mapping.path)?;
    let text = bytes::decode(&content);
    let changed = || Error::NoRepair(format!("{} has changed since it was read", mapping.path.display()));
    let source = Source::new(&text).ok_or_else(changed)?;
    let (edits, gone) = learn_again(mapping, &source, &hearing)?;

    let verdict = hearing.judge(mapping)?;
    let mut obstacle = first_reason(&hearing, &verdict);
    for old in [Old::Dropped, Old::TriedFirst, Old::TriedLast].into_iter().filter(|_| !edits.is_empty()) {
        let Some((new_text, new)) = compiled(mapping, &source, &edits, old) else { continue };
        let judgements = hearing.judge(&new)?;
        if judgements.iter().all(|judgement| !judgement.reasons.is_empty()) {
            obstacle = first_reason(&hearing, &judgements);
        } else if hearing.agrees(mapping, &new)? {
            let pages = hearing.held.iter().map(|held| &held.page.address).zip(&judgements);
            let (fitting, held): (Vec<_>, Vec<_>) = pages.partition(|(_, judged)| judged.reasons.is_empty());
            let held =
                held.into_iter().map(|(page, judged)| format!("{page} stays held: {}", judged.reasons[0]));
            let name = mapping.path.file_name().unwrap_or_default().to_string_lossy();
            let diff = similar::TextDiff::from_lines(&*text, &*new_text);
            let tried = hearing.held.iter().map(|held| &held.page).collect_vec();
            return Ok(Some(Repair {
                assessment: Assessment::of_repair(&new, &tried, fitting.len()),
                path: mapping.path.clone(),
                diff: diff.unified_diff().context_radius(1).header(&name, &name).to_string(),
                mended: edits
                    .into_iter()
                    .map(|edit| Mended {
                        field: edit.target.name(mapping),
                        rule: super::flow::write(&edit.value),
                        evidence: edit.evidence,
                    })
                    .collect(),
                fits: fitting.into_iter().map(|(page, _)| page.clone()).collect(),
                remaining: held
                    .chain(gone.iter().map(|name| format!("`{name}` was not found again")))
                    .collect(),
                text: new_text,
            }));
        } else {
            obstacle = "what fits the held pages would change the facts of the others".to_owned();
        }
    }
    Err(Error::NoRepair(match &gone[..] {
        _ if verdict.iter().all(|judged| judged.has_only_slipped) => format!(
            "no repair was found, and nothing was changed: {}; if the new values are right, take them with `run --accept`",
            first_reason(&hearing, &verdict)
        ),
        [] => format!("no repair was found, and nothing was changed: {obstacle}"),
        _ => format!(
            "the data of `{}` seems to be gone, so nothing was changed: {obstacle}",
            gone.iter().format("`, `")
        ),
    }))
}

/// The edits, and the names of the fields that were not found again. Lists go first, since fields are read in them.
fn learn_again(mapping: &Mapping, source: &Source, hearing: &Hearing) -> Result<(Vec<Edit>, Vec<String>)> {
    let mut edits = with_mender(mapping, source, hearing, |mender| {
        mender.lists_edits().into_iter().chain(mender.follow_edit()).collect_vec()
    });
    let with_lists = compiled(mapping, source, &edits, Old::Dropped);
    let mapping = with_lists.as_ref().map_or(mapping, |(_, mapping)| mapping);
    let slipped = hearing.judge(mapping)?.into_iter().flat_map(|judgement| judgement.slipped).collect();
    let (fields, gone) = with_mender(mapping, source, hearing, |mender| mender.field_edits(&slipped));
    edits.extend(fields);
    Ok((edits, gone))
}

fn with_mender<T>(
    mapping: &Mapping,
    source: &Source,
    hearing: &Hearing,
    work: impl FnOnce(Mender) -> T,
) -> T {
    let parsed = hearing
        .held
        .iter()
        .filter_map(|held| Some((held, Parsed::new(mapping, &held.page).ok()?)))
        .collect_vec();
    let pages = parsed.iter().map(|(held, parsed)| (*held, Sheet::new(parsed.trial()))).collect_vec();
    work(Mender { mapping, source, pages: &pages })
}

fn compiled(mapping: &Mapping, source: &Source, edits: &[Edit], old: Old) -> Option<(String, Mapping)> {
    let text = source.edited(mapping, edits, old)?;
    let mapping = Mapping::parse(&text, &mapping.path).ok()?;
    Some((text, mapping))
}

fn first_reason(hearing: &Hearing, judgements: &[Judgement]) -> String {
    let mut reasons = hearing.held.iter().zip(judgements);
    let first = reasons
        .find_map(|(held, judged)| Some(format!("{}: {}", held.page.address, judged.reasons.first()?)));
    first.unwrap_or_default()
}
