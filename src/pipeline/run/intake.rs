//! Takes each page that a crawl has visited into the transaction, the page table and the report.

use super::inspection::{Facts, Inspection};
use super::refresh::Refresh;
use super::visitor::{Message, PageResult, Visited};
use crate::base::error::Result;
use crate::extract::source::Skip;
use crate::extract::verify::{Code, Finding, judge};
use crate::pipeline::Report;
use crate::rdf::reason::Fact;
use crate::store::{Transaction, cache};

impl Refresh<'_> {
    pub(super) fn take(
        &mut self,
        message: Message,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        let Visited { address, root, result, is_resumed, .. } = match message {
            Message::Chunk(address, facts) => {
                self.chunks.entry(address).or_default().add(txn, facts);
                return Ok(());
            }
            Message::Done(visited) => *visited,
        };
        let mut chunks = self.chunks.remove(&address).unwrap_or_default();
        let old = self.table.old.get(&address);
        let failure = match &result {
            PageResult::Failed(reason) | PageResult::Broken(reason) => Some(reason.clone()),
            PageResult::Skipped(reason) => Some(format!("it, or where it redirects, is {reason}")),
            PageResult::Gone if old.is_none() => Some("there is no such page".to_owned()),
            _ => None,
        };
        if let Some(reason) = self.no_start.take().filter(|_| root.is_none() || failure.is_some()) {
            self.no_start = Some(
                reason.or(failure.filter(|_| root.is_some()).map(|reason| format!("{address}: {reason}"))),
            );
        }
        report.pages.read += usize::from(matches!(result, PageResult::Unchanged | PageResult::Read(_)));
        report.pages.resumed += usize::from(is_resumed);
        if old.is_some_and(|old| !old.held_links.is_empty())
            && matches!(result, PageResult::Unchanged | PageResult::Read(_))
        {
            self.table.taken.insert(address.clone());
        }

        match result {
            PageResult::Unchanged => {
                report.pages.unchanged += 1;
                report.records += old.map_or(0, |old| old.profile.records);
            }
            PageResult::Read(mut inspection) => {
                let Inspection { entry, facts, findings, .. } = &mut *inspection;
                self.slugs.check(&address, findings);
                entry.is_unsettled |= findings.problem_count > 0;
                self.axioms_left_out += findings.axioms_left_out;
                report.add_problems(findings);
                chunks.add(txn, std::mem::take(facts));
                self.admit(address, *inspection, chunks, txn, report)?;
            }
            PageResult::Failed(reason) => self.hold(address, &[Finding::new(Code::PageFailed, reason)]),
            PageResult::Broken(reason) => {
                self.is_cut_short = true;
                self.hold(address, &[Finding::new(Code::PageFailed, reason)]);
            }
            PageResult::Skipped(reason) => {
                report.skip(reason, 1);
                match reason {
                    Skip::NotArchived => self.is_cut_short = true,
                    Skip::Robots => self.missing.extend(old.map(|_| address)),
                    // A page that turns into an image, or into a redirect to a login host, has not said that it is gone.
                    _ if old.is_some() && !self.options.accepts(&address) => self.hold(
                        address,
                        &[Finding::new(
                            Code::PageSkipped,
                            format!("it, or where it redirects, is now {reason}"),
                        )],
                    ),
                    _ => self.missing.extend(old.map(|_| address)),
                }
            }
            PageResult::Gone if old.is_some() => _ = self.missing.insert(address),
            PageResult::Gone => {
                self.not_found.insert(address.clone());
                report.add_gone(address);
            }
        }
        Ok(())
    }

    /// Puts a page into the transaction, unless it looks broken by itself. The rest of the site may still tell against it.
    fn admit(
        &mut self,
        address: String,
        inspection: Inspection,
        mut facts: Chunks,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        let Inspection { mut entry, kept, evidence, rows, .. } = inspection;
        if !self.options.accepts(&address) {
            let findings = judge(&evidence, &evidence);
            if !self.table.old.is_empty() {
                self.evidence.insert(address.clone(), evidence);
            }
            if !findings.is_empty() {
                self.set_aside(&address, entry);
                self.hold(address, &findings);
                return Ok(());
            }
        }
        report.records += entry.profile.records;
        let old = self.table.old.get(&address);
        let has_new_version = old.is_none_or(|old| {
            (&old.mapping, &old.links, &old.profile, old.is_unsettled, old.listing.skipped)
                != (&entry.mapping, &entry.links, &entry.profile, entry.is_unsettled, entry.listing.skipped)
                || old.is_outdated()
                || !old.location.is_same_place(&entry.location)
        });
        let has_kept = self.keep(&address, &mut entry, kept, facts.kept, txn)?;
        if let Some(rows) = rows {
            entry.known_rows = rows.to_bytes(&facts.own).and_then(|bytes| cache::write(self.kb, &bytes));
            facts.own.extend(rows.skipped_facts());
        }
        let graph = self.mapping.graph(&address);
        let description = self.activity.generated(&graph, &address, &entry.hash, entry.fetched);
        // Other bytes that give the same facts are nothing new.
        if txn.replace(&graph, facts.own, description, has_new_version || has_kept)?
            || has_new_version
            || has_kept
        {
            self.table.changes.insert(address, Some(entry));
        } else {
            report.pages.unchanged += 1;
        }
        Ok(())
    }
}

/// The facts of a page that is being read.
#[derive(Default)]
pub struct Chunks {
    own: Vec<Fact>,
    /// Each with the position of its kept record.
    kept: Vec<(usize, Fact)>,
}

impl Chunks {
    fn add(&mut self, txn: &mut Transaction, facts: Facts) {
        for (triple, kept) in facts {
            match (txn.intern(&triple), kept) {
                (fact, None) => self.own.push(fact),
                (fact, Some(record)) => self.kept.push((record, fact)),
            }
        }
    }
}
