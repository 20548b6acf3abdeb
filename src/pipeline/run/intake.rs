//! Takes each page that a crawl has visited into the transaction, the page table and the report.

use super::refresh::Refresh;
use super::visitor::{Facts, Message, Verdict, Visited};
use crate::base::error::Result;
use crate::extract::mapping::PageGraph;
use crate::extract::source::Skip;
use crate::pipeline::Report;
use crate::rdf::reason::Fact;
use crate::store::{PageEntry, Transaction};

impl Refresh<'_> {
    pub(super) fn take(
        &mut self,
        message: Message,
        txn: &mut Transaction,
        report: &mut Report,
    ) -> Result<()> {
        let Visited { address, root, verdict, is_resumed, .. } = match message {
            Message::Chunk(address, facts) => {
                intern(txn, self.chunks.entry(address).or_default(), facts);
                return Ok(());
            }
            Message::Done(visited) => *visited,
        };
        let mut chunks = self.chunks.remove(&address).unwrap_or_default();
        let old = self.table.old.get(&address);
        let failure = match &verdict {
            Verdict::Failed(reason) | Verdict::Broken(reason) => Some(reason.clone()),
            Verdict::Skipped(reason) => Some(format!("it, or where it redirects, is {reason}")),
            Verdict::Gone if old.is_none() => Some("there is no such page".to_owned()),
            _ => None,
        };
        if let Some(reason) = self.no_start.take().filter(|_| root.is_none() || failure.is_some()) {
            self.no_start = Some(
                reason.or(failure.filter(|_| root.is_some()).map(|reason| format!("{address}: {reason}"))),
            );
        }
        report.pages.read += usize::from(matches!(
            verdict,
            Verdict::Unchanged | Verdict::Read { .. } | Verdict::Mismatch { .. }
        ));
        report.pages.resumed += usize::from(is_resumed);
        if old.is_some_and(|old| !old.held_links.is_empty())
            && matches!(verdict, Verdict::Unchanged | Verdict::Read { .. })
        {
            self.table.taken.insert(address.clone());
        }

        match verdict {
            Verdict::Unchanged => {
                report.pages.unchanged += 1;
                report.records += old.map_or(0, |old| old.profile.records);
            }
            Verdict::Read { mut entry, facts, mut findings } => {
                self.slugs.check(&address, &mut findings);
                entry.is_unsettled |= findings.problem_count > 0;
                self.axioms_left_out += findings.axioms_left_out;
                report.add_problems(&mut findings);
                report.records += entry.profile.records;
                intern(txn, &mut chunks, facts);
                report.pages.unchanged += usize::from(!self.put(address, *entry, chunks, txn)?);
            }
            Verdict::Mismatch { reason, links, mut findings } => {
                report.add_problems(&mut findings);
                self.table.followed.insert(address.clone(), links);
                self.hold(address, reason, true);
            }
            Verdict::Failed(reason) => self.hold(address, reason, false),
            Verdict::Broken(reason) => {
                self.is_cut_short = true;
                self.hold(address, reason, false);
            }
            Verdict::Skipped(reason) => {
                report.skip(reason, 1);
                match reason {
                    Skip::NotArchived => self.is_cut_short = true,
                    Skip::Robots => self.removals.missing.extend(old.map(|_| address)),
                    // A page that turns into an image, or into a redirect to a login host, has not said that it is gone.
                    _ if old.is_some() && !self.options.accept => {
                        self.hold(address, format!("it, or where it redirects, is now {reason}"), true)
                    }
                    _ => self.removals.missing.extend(old.map(|_| address)),
                }
            }
            Verdict::Gone if old.is_some() => _ = self.removals.missing.insert(address),
            Verdict::Gone => report.add_gone(address),
        }
        Ok(())
    }

    /// Says whether anything about the page is new. Other bytes that give the same facts are not.
    fn put(
        &mut self,
        address: String,
        entry: PageEntry,
        [facts, kept]: [Vec<Fact>; 2],
        txn: &mut Transaction,
    ) -> Result<bool> {
        let (graph, old) = (self.mapping.graph(&address), self.table.old.get(&address));
        let kept_graph = PageGraph::new(&address, &self.mapping.name).kept().to_string();
        let has_new_version = old.is_none_or(|old| {
            (&old.mapping, &old.links, &old.profile, old.is_unsettled)
                != (&entry.mapping, &entry.links, &entry.profile, entry.is_unsettled)
                || !old.location.is_same_place(&entry.location)
        });
        let describe = |graph: &str| self.activity.generated(graph, &address, &entry.hash, entry.fetched);
        // What a changed mapping reads from the same version of a page replaces the record of that version.
        let mut version = String::new();
        crate::base::iri::push_part(&mut version, &entry.fetched.to_string());
        let is_superseded = |subject: &str| subject.contains(&version);
        let has_kept =
            !kept.is_empty() && txn.append(&kept_graph, kept, is_superseded, describe(&kept_graph))?;
        let has_changed = txn.replace(&graph, facts, describe(&graph), has_new_version || has_kept)?
            || has_new_version
            || has_kept;
        if has_changed {
            self.table.changes.insert(address, Some(entry));
        }
        Ok(has_changed)
    }
}

fn intern(txn: &mut Transaction, chunks: &mut [Vec<Fact>; 2], facts: Facts) {
    for (triple, is_kept) in facts {
        chunks[usize::from(is_kept)].push(txn.intern(triple));
    }
}
