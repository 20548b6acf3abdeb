//! Brings one mapping's graphs in a draft up to date with its pages.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::ledger::Ledger;
use super::slugs::Slugs;
use super::visitor::{Facts, Message, Verdict, Visited, Visitor};
use super::{Held, Progress, Report, RunOptions};
use crate::error::{Error, Result};
use crate::kb::{Activity, Draft, KnowledgeBase, PageEntry, Pages};
use crate::mapping::Mapping;
use crate::reason::Fact;
use crate::source::{Archive, Crawl, Link, Location, Request, Root, Skip};
use crate::verify::{Profile, Verifier};

/// Pages that may wait for the store, which bounds memory when extraction is the faster side.
const BACKLOG: usize = 256;
/// So many pages missing at once, if they are most of the site, is more likely a fault than a clearance.
const MASS_LOSS: usize = 10;

pub struct Refresh<'a> {
    pub mapping: &'a Mapping,
    pub ledger: Ledger<'a>,
    pub held: BTreeMap<String, Held>,
    kb: &'a KnowledgeBase,
    options: &'a RunOptions,
    archive: Arc<Archive>,
    activity: Activity,
    /// The facts of pages that are still being read: those that a change replaces, and those that are kept.
    pieces: HashMap<String, [Vec<Fact>; 2]>,
    missing: Vec<String>,
    slugs: Slugs,
    is_cut_short: bool,
    /// Why the first start failed, for as long as no start has been read.
    no_start: Option<Option<String>>,
    axioms_left_out: usize,
}

/// The graph of a page's facts that outlast it.
pub fn kept_graph(graph: &str) -> String {
    format!("{graph}/kept")
}

impl<'a> Refresh<'a> {
    pub fn new(
        mapping: &'a Mapping,
        old: &'a Pages,
        kb: &'a KnowledgeBase,
        options: &'a RunOptions,
        draft: &mut Draft,
    ) -> Self {
        Self {
            mapping,
            ledger: Ledger::new(old),
            held: BTreeMap::new(),
            kb,
            options,
            archive: Arc::new(Archive::open(kb.path(), &mapping.name, mapping.source.refresh)),
            activity: draft.activity(Some((&mapping.name, &mapping.hash))),
            pieces: HashMap::new(),
            missing: Vec::new(),
            slugs: Slugs::default(),
            is_cut_short: false,
            no_start: Some(None),
            axioms_left_out: 0,
        }
    }

    /// Reads the pages, and puts what may replace the old facts into the draft.
    pub fn run(
        &mut self,
        starts: Vec<Request>,
        draft: &mut Draft,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let mut roots: HashSet<Root> = starts.iter().filter_map(|start| start.root.clone()).collect();
        roots.extend(self.options.inputs.is_empty().then_some(Root::Start));
        let has_starts = !starts.is_empty();
        self.crawl(starts, None, draft, report, progress)?;
        self.archive.finish(|address| self.ledger.old.contains_key(address))?;
        self.ledger.complete_roots = (!self.is_cut_short).then_some(roots);
        if let Some(reason) = self.no_start.take().filter(|_| has_starts) {
            return Err(Error::Failed(format!(
                "no start page of `{}` could be read: {}",
                self.mapping.name,
                reason.unwrap_or_else(|| "there is none".to_owned())
            )));
        }
        self.remove_missing(draft, report)?;
        self.reread_stale(draft, report, progress)?;
        self.remove_duplicates(draft, report)?;
        self.conclude(has_starts, report)
    }

    /// With `only`, reads just those pages again, and makes no request.
    fn crawl(
        &mut self,
        starts: Vec<Request>,
        only: Option<&HashSet<String>>,
        draft: &mut Draft,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (mapping, old, archive) = (self.mapping, self.ledger.old, self.archive.clone());
        let crawl = if only.is_some() {
            Crawl::replay(mapping, &archive)
        } else {
            Crawl::new(mapping, &starts, Some(&archive), self.options.offline)?
        };
        let previous = draft.previous.as_ref().map(|previous| previous.store().cloned()).transpose()?;
        let verifier = (!self.options.accept)
            .then(|| Verifier::new(mapping, old.iter().map(|(address, entry)| (&**address, &entry.profile))));
        let (sender, receiver) = crossbeam_channel::bounded(BACKLOG);
        let ignores = |address: &str| only.is_some_and(|only| !only.contains(address));
        let visitor = Visitor {
            mapping,
            old,
            previous: previous.as_ref(),
            verifier,
            project: self.kb.project(),
            ignores: &ignores,
            sender,
        };
        let crawled = std::thread::scope(|scope| {
            let crawler = scope.spawn(move || crawl.run(starts, &|visit| visitor.visit(visit)));
            let taken =
                receiver.into_iter().try_for_each(|message| self.take(message, draft, report, progress));
            taken.and(crate::sync::joined(crawler.join()))
        })?;
        for (reason, count) in crawled.skipped {
            self.is_cut_short |= reason == Skip::PageLimit;
            report.skip(reason, count);
        }
        Ok(())
    }

    fn take(
        &mut self,
        message: Message,
        draft: &mut Draft,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let Visited { address, root, verdict, is_resumed, known } = match message {
            Message::Piece(address, facts) => {
                intern(draft, self.pieces.entry(address).or_default(), facts);
                return Ok(());
            }
            Message::Done(visited) => *visited,
        };
        let mut pieces = self.pieces.remove(&address).unwrap_or_default();
        let old = self.ledger.old.get(&address);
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
            Verdict::Unchanged | Verdict::Read { .. } | Verdict::Misfit { .. }
        ));
        report.pages.resumed += usize::from(is_resumed);
        self.ledger.visited.entry(address.clone()).or_insert(root);
        progress(self.ledger.visited.len(), known);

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
                intern(draft, &mut pieces, facts);
                report.pages.unchanged += usize::from(!self.put(address, *entry, pieces, draft)?);
            }
            Verdict::Misfit { reason, links, mut findings } => {
                report.add_problems(&mut findings);
                self.ledger.followed.insert(address.clone(), links);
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
                    Skip::Robots => self.missing.extend(old.map(|_| address)),
                    // A page that turns into an image, or into a redirect to a login host, has not said that it is gone.
                    _ if old.is_some() && !self.options.accept => {
                        self.hold(address, format!("it, or where it redirects, is now {reason}"), true)
                    }
                    _ => self.missing.extend(old.map(|_| address)),
                }
            }
            Verdict::Gone if old.is_some() => self.missing.push(address),
            Verdict::Gone => report.pages.gone += 1,
        }
        Ok(())
    }

    /// Says whether anything about the page is new. Other bytes that give the same facts are not.
    fn put(
        &mut self,
        address: String,
        entry: PageEntry,
        [facts, kept]: [Vec<Fact>; 2],
        draft: &mut Draft,
    ) -> Result<bool> {
        let (graph, old) = (self.mapping.graph(&address), self.ledger.old.get(&address));
        let is_news = old.is_none_or(|old| {
            (&old.mapping, &old.links, &old.profile, old.is_unsettled)
                != (&entry.mapping, &entry.links, &entry.profile, entry.is_unsettled)
                || !old.location.is_same_place(&entry.location)
        });
        let describe = |graph: &str| self.activity.generated(graph, &address, &entry.hash, entry.fetched);
        let has_kept =
            !kept.is_empty() && draft.append(&kept_graph(&graph), kept, describe(&kept_graph(&graph)))?;
        let has_changed =
            draft.replace(&graph, facts, describe(&graph), is_news || has_kept)? || is_news || has_kept;
        if has_changed {
            self.ledger.changes.insert(address, Some(entry));
        }
        Ok(has_changed)
    }

    pub fn hold(&mut self, page: String, reason: String, can_accept: bool) {
        self.held.entry(page.clone()).or_insert_with(|| Held {
            page,
            mapping: self.mapping.name.clone(),
            reason,
            can_accept,
        });
    }

    fn remove_missing(&mut self, draft: &mut Draft, report: &mut Report) -> Result<()> {
        let (missing, old) = (std::mem::take(&mut self.missing), self.ledger.old);
        let is_mass_loss = missing.len() >= MASS_LOSS && missing.len() * 2 > old.len();
        let is_checked = !self.options.accept && self.mapping.checks.links;
        let mut gone = Vec::new();
        for address in missing {
            let links = old.get(&address).filter(|old| old.root.is_some()).map_or(0, |old| old.profile.links);
            if is_checked && links > 0 {
                self.hold(
                    address,
                    format!("it is gone, but it is a start page that led to {links} others"),
                    true,
                );
            } else if is_checked && is_mass_loss {
                self.hold(address, "it is gone, but so are most of the pages at once".to_owned(), true);
            } else {
                gone.push(address);
            }
        }
        self.remove(&gone, draft, report)
    }

    /// Takes pages out with their facts, except those that are kept.
    pub fn remove(&mut self, addresses: &[String], draft: &mut Draft, report: &mut Report) -> Result<()> {
        self.revert(addresses, draft)?;
        for address in addresses {
            draft.remove(&self.mapping.graph(address))?;
            self.held.remove(address);
            self.ledger.changes.insert(address.clone(), None);
        }
        report.pages.gone += addresses.len();
        Ok(())
    }

    /// Undoes what this run did to these pages.
    pub fn revert(&mut self, addresses: &[String], draft: &mut Draft) -> Result<()> {
        let graphs = addresses.iter().map(|address| self.mapping.graph(address));
        draft.revert(&graphs.flat_map(|graph| [kept_graph(&graph), graph]).collect::<Vec<_>>())
    }

    /// When the mapping has changed, the pages that this crawl did not take are read again as they were last accepted.
    fn reread_stale(&mut self, draft: &mut Draft, report: &mut Report, progress: Progress<'_>) -> Result<()> {
        let (project, leaving): (_, HashSet<String>) =
            (self.kb.project(), self.ledger.unreachable().into_iter().collect());
        let is_stale = |address: &str, entry: &PageEntry| {
            entry.mapping != self.mapping.hash && !leaving.contains(address)
        };
        let was_tried = |address: &str, entry: &PageEntry| {
            !matches!(entry.location, Location::Web(_)) && self.ledger.visited.contains_key(address)
        };
        let stale: Vec<_> = self
            .ledger
            .entries()
            .filter(|(address, entry)| is_stale(address, entry) && !was_tried(address, entry))
            .collect();
        let only: HashSet<String> = stale.iter().map(|(address, _)| (*address).clone()).collect();
        let mut warcs = HashSet::new();
        let requests = stale.into_iter().filter(|(_, entry)| {
            if let Location::Warc(path) = &entry.location { warcs.insert(path) } else { true }
        });
        let requests = requests.map(|(address, entry)| Request {
            address: address.clone(),
            target: entry.location.target(&project),
            root: None,
        });
        if only.is_empty() {
            return Ok(());
        }
        self.crawl(requests.collect(), Some(&only), draft, report, progress)?;
        for address in
            only.into_iter().filter(|address| !self.ledger.changes.contains_key(address)).collect_vec()
        {
            self.hold(
                address,
                "the mapping has changed, and there is no copy of the page to read again".to_owned(),
                false,
            );
        }
        Ok(())
    }

    /// A duplicate stays in the ledger with no facts, as a way to the page that it duplicates.
    fn remove_duplicates(&mut self, draft: &mut Draft, report: &mut Report) -> Result<()> {
        let mut duplicates = self.ledger.duplicates();
        duplicates.retain(|(loser, _)| !self.held.contains_key(loser));
        self.revert(&duplicates.iter().map(|(loser, _)| loser.clone()).collect_vec(), draft)?;
        for (loser, winner) in duplicates {
            let Some(entry) = self.ledger.get(&loser).cloned() else { continue };
            draft.remove(&self.mapping.graph(&loser))?;
            report.records -= entry.profile.records.min(report.records);
            report.pages.read -= 1;
            report.skip(Skip::Duplicate, 1);
            let links = vec![Link { address: winner, post: None }];
            let before = self
                .ledger
                .old
                .get(&loser)
                .filter(|old| {
                    old.links == links && old.mapping == entry.mapping && old.profile == Profile::default()
                })
                .cloned();
            self.ledger.changes.insert(
                loser,
                before.or(Some(PageEntry {
                    links,
                    profile: Profile::default(),
                    is_unsettled: true,
                    ..entry
                })),
            );
        }
        Ok(())
    }

    fn conclude(&self, has_starts: bool, report: &mut Report) -> Result<()> {
        let mut total = Profile::default();
        self.ledger
            .visited
            .keys()
            .filter_map(|address| self.ledger.get(address))
            .for_each(|entry| total.add(&entry.profile));
        let mut known = self.ledger.visited.keys().filter_map(|address| self.ledger.old.get(address));
        let had_facts =
            known.any(|old| old.profile.records > 0 || (old.profile.links > 0 && !self.held.is_empty()));
        if total.records == 0 && !had_facts && has_starts {
            return Err(Report { held: self.held.values().cloned().collect(), ..report.clone() }
                .nothing_found(self.mapping));
        }
        if self.options.inputs.is_empty() || self.ledger.old.is_empty() {
            report.note_unmatched(self.mapping, &total);
        }
        report.note_axioms_left_out(self.axioms_left_out);
        if self.is_cut_short {
            report.notes.push(format!(
                "the crawl of `{}` was cut short, so no page was removed for not being found",
                self.mapping.name
            ));
        }
        Ok(())
    }
}

fn intern(draft: &mut Draft, pieces: &mut [Vec<Fact>; 2], facts: Facts) {
    for (triple, is_kept) in facts {
        pieces[usize::from(is_kept)].push(draft.intern(triple));
    }
}
