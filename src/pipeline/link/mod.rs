//! Interlinking: finds the same thing in two sets of entities, and states it as facts with reasons.
//!
//! ```text
//! store ─tables─▶ matcher ─scores─▶ choice ─links─▶ publish
//! ```

mod choice;
mod compile;
mod known;
mod linkage;
mod matcher;
mod publish;
mod quality;
mod report;
mod set;
mod tables;

use std::path::Path;

use self::choice::Choice;
use self::known::Decisions;
pub(crate) use self::linkage::{Comparison, Linkage};
use self::matcher::Kind;
use self::publish::Publisher;
pub use self::quality::Quality;
pub use self::report::{Link, LinkReport, Refusal};
use self::tables::Tables;
use crate::base::error::{Error, Result};
use crate::store::{self, KnowledgeBase, LinkSetEntry, Transaction};

/// Finds the links that a linkage file asks for, and publishes them in place of its earlier ones.
///
/// With `dry_run`, the knowledge base stays as it is.
pub(crate) fn link(kb: &KnowledgeBase, path: impl AsRef<Path>, dry_run: bool) -> Result<LinkReport> {
    let linkage = Linkage::load(path.as_ref(), kb.current()?.prefixes().clone())?;
    let mut txn = Transaction::begin(kb)?;
    refuse_namesake(kb, &linkage, &txn)?;
    // Earlier links have merged the values of their entities, and would prove themselves.
    txn.remove(&store::link_graph(&linkage.name))?;
    let mut report = LinkReport::default();
    let tables = Tables::read(&linkage, txn.dataset()?, &mut report.notes)?;
    let decisions = Decisions::read(&linkage, &tables, &mut report.notes)?;
    let reference = known::reference(&linkage, &tables, &mut report.notes)?;

    let is_allowed = |pair| !tables.is_one_entity(pair) && decisions.allow(pair);
    let scored = matcher::score(&tables.columns, linkage.one_to_one, &is_allowed);
    let Choice { mut links, review } = Choice::new(&scored, &decisions, &tables, &linkage);
    let mut publisher = Publisher::new(txn, &linkage, &tables, kb.project());
    report.left_out = publisher.state(&mut links, !dry_run)?;
    report.entities = tables.sets.each_ref().map(set::EntitySet::len);
    report.quality = reference.map(|reference| Quality::new(&links, &scored, &reference, &tables));
    report.links = links.iter().map(|link| tables.show(link)).collect();
    report.review = review.iter().map(|pair| tables.show(pair)).collect();
    if !dry_run {
        (report.generation, report.facts) = publisher.publish(links.len())?;
    }
    Ok(report)
}

/// New facts may make or break links, so every linkage runs again. One that fails keeps its links.
pub(crate) fn relink(
    kb: &KnowledgeBase,
    mut report: crate::pipeline::Report,
) -> Result<crate::pipeline::Report> {
    if report.generation.is_none() {
        return Ok(report);
    }
    let links = kb.current()?.manifest().links.clone();
    let outcome =
        |(name, entry): (String, LinkSetEntry)| match link(kb, kb.project().locate(&entry.path), false) {
            Ok(report) => format!("linked `{name}` again; {}", report.summary()),
            Err(error) => format!("`{name}` keeps its old links: {}", error.without_source()),
        };
    report.notes.extend(links.into_iter().map(outcome));
    Ok(report)
}

fn refuse_namesake(kb: &KnowledgeBase, linkage: &Linkage, txn: &Transaction) -> Result<()> {
    let known = txn.manifest.links.get(&linkage.name).map(|entry| kb.project().locate(&entry.path));
    match known.filter(|known| crate::base::project::is_other_file(known, &linkage.path)) {
        Some(other) => Err(Error::Usage(format!(
            "the store has other links named `{}`, from {}; give these a `name`, or `unload` those",
            linkage.name,
            other.display()
        ))),
        None => Ok(()),
    }
}
