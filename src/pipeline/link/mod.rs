//! Entity resolution: finds the same thing in two sets of entities, and publishes links with their reasons.
//!
//! `linkage` compiles the user's file, and `tables` reads the compared values from the store. `matcher`
//! scores candidate pairs, and `classify` sorts them into links and pairs for review, obeying the user's
//! `labels`. `publish` drops the links that would cause a contradiction, and writes the rest.

mod classify;
mod labels;
mod linkage;
mod matcher;
mod publish;
mod report;
mod set;
mod tables;

use std::path::Path;

use self::classify::Classification;
use self::labels::Decisions;
pub(crate) use self::linkage::Linkage;
use self::publish::Publisher;
pub use self::report::{Link, LinkReport, Quality, Refusal};
use self::tables::Tables;
use crate::base::error::{Error, Result};
use crate::base::project::is_other_file;
use crate::pipeline::Report;
use crate::store::{self, KnowledgeBase, Transaction};

/// Finds the links that a linkage file asks for, and publishes them in place of its earlier ones.
///
/// With `dry_run`, the knowledge base is not changed.
pub(crate) fn link(kb: &KnowledgeBase, path: impl AsRef<Path>, dry_run: bool) -> Result<LinkReport> {
    kb.current()?;
    let mut txn = if dry_run { Transaction::trial(kb) } else { Transaction::begin(kb) }?;
    let linkage = Linkage::load(path.as_ref(), txn.manifest.prefixes())?;
    let mut report = add_links(kb, &mut txn, &linkage, !dry_run)?;
    if !dry_run {
        (report.generation, report.facts) = txn.publish(format!("link {}", linkage.name))?;
    }
    Ok(report)
}

fn add_links(
    kb: &KnowledgeBase,
    txn: &mut Transaction,
    linkage: &Linkage,
    with_reasons: bool,
) -> Result<LinkReport> {
    let existing = txn.manifest.links.get(&linkage.name).map(|entry| kb.project().locate(&entry.path));
    if let Some(other) = existing.filter(|existing| is_other_file(existing, &linkage.path)) {
        let (name, other) = (&linkage.name, other.display());
        return Err(Error::Usage(format!(
            "the store has other links named `{name}`, from {other}; give this linkage another `name`, or `unload` those links"
        )));
    }
    // Earlier links have merged the values of their entities, so those pairs would always match again.
    txn.remove(&store::link_graph(&linkage.name))?;
    let mut report = LinkReport::default();
    let tables = Tables::read(linkage, txn.index()?.into(), &mut report.notes)?;
    let decisions = Decisions::read(linkage, &tables, &mut report.notes)?;
    let reference = labels::reference(linkage, &tables, &mut report.notes)?;

    let is_allowed = |pair| !tables.is_self_pair(pair) && decisions.allows(pair);
    let scored = matcher::score(&tables.columns, linkage.one_to_one, &is_allowed);
    let Classification { mut links, review } = Classification::new(&scored, &decisions, &tables, linkage);
    let mut publisher = Publisher::new(txn, linkage, &tables, kb.project());
    report.left_out = publisher.add_consistent(&mut links, with_reasons)?;
    report.entities = tables.sets.each_ref().map(set::EntitySet::len);
    report.quality = reference.map(|reference| Quality::new(&links, &scored, &reference, &tables));
    report.links = links.iter().map(|link| tables.to_link(link)).collect();
    report.review = review.iter().map(|pair| tables.to_link(pair)).collect();
    publisher.finish(links.len()).map(|()| report)
}

/// Publishes a transaction together with the links that follow from its facts. A linkage that fails keeps its links.
pub(crate) fn publish_linked(
    kb: &KnowledgeBase,
    mut txn: Transaction,
    command: String,
    mut report: Report,
) -> Result<Report> {
    let linkages = if txn.has_changed() { txn.manifest.links.clone() } else { Default::default() };
    for (name, entry) in linkages {
        let linkage = Linkage::load(&kb.project().locate(&entry.path), txn.manifest.prefixes());
        report.notes.push(match linkage.and_then(|linkage| add_links(kb, &mut txn, &linkage, true)) {
            Ok(links) => format!("linked `{name}` again; {}", links.summary()),
            // These are failures of the transaction, and not of the linkage.
            Err(error) if txn.has_failed || matches!(error, Error::Reason(_) | Error::Damaged { .. }) => {
                return Err(error);
            }
            Err(error) => {
                txn.revert(&[store::link_graph(&name)])?;
                format!(
                    "`{name}` could not be linked again, and keeps its old links: {}",
                    error.without_source()
                )
            }
        });
    }
    report
        .notes
        .extend(txn.repaired.as_ref().map(|damage| format!("{damage}; the new generation has a sound copy")));
    (report.generation, report.facts) = txn.publish(command)?;
    Ok(report)
}
