//! Plans removals: a record is deleted only when a whole, sound source no longer has it.
//!
//! The pages form a tree, by the first link to each. Every record is in one list: that of its own page, or,
//! if it has a page to itself, that of the page which links to it. Records that go from all over a list were
//! taken off it. Those that go from its end, or with a page that is still linked, may only be out of sight.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::thresholds::{
    FEW_LINKS, FEW_RECORDS, LONG_TAIL, MASS_LOSS, REORDERED, SURVIVOR_WEIGHT, TAIL_OF_LOSS, TAIL_SHARE,
};
use super::{Code, Finding};
use crate::extract::mapping::Checks;

/// The pages of a site, by address.
pub type Site<'a> = BTreeMap<&'a str, SitePage<'a>>;

#[derive(Clone, Default)]
pub struct SitePage<'a> {
    pub is_start: bool,
    /// In the page's order.
    pub links: Vec<&'a str>,
    /// Further links, from a version that is held.
    pub held_links: Vec<&'a str>,
    /// The keys of each entity's records, in the page's order.
    pub records: Vec<(&'a str, Cow<'a, [u32]>)>,
}

/// Why a page that a crawl asked for says nothing about what it holds.
pub enum Unsound {
    /// It is linked or a start, but does not exist.
    Gone,
    Failed,
    /// With the keys of the version that was not accepted.
    Held(Vec<u32>),
}

/// The pages to hold, so that nothing is deleted without evidence. `after` is the site if all else goes through.
///
/// Holding them changes `after`, so the caller asks again until there is nothing more to hold.
pub fn plan_removals<'a>(
    checks: Checks,
    is_edited: bool,
    before: &Site<'a>,
    after: &Site<'a>,
    unsound: &BTreeMap<&'a str, Unsound>,
) -> Vec<(&'a str, Finding)> {
    let alive = after.values().flat_map(SitePage::keys).collect();
    let plan = Plan { tree: Tree::of(before), before, after, unsound, alive };
    let mut holds = if checks.links { plan.broken_links() } else { Vec::new() };
    if holds.is_empty() {
        holds =
            plan.losses(|loses_pages| if loses_pages { checks.links } else { checks.values && !is_edited });
    }
    holds.extend(plan.moves().filter(|_| checks.records));
    holds
}

impl SitePage<'_> {
    fn keys(&self) -> impl Iterator<Item = u32> {
        self.records.iter().flat_map(|(_, keys)| keys.iter().copied())
    }

    /// Whether the two have records of the same entities, as the pages of one list do.
    fn is_like(&self, other: &Self) -> bool {
        self.records.iter().map(|(label, _)| label).eq(other.records.iter().map(|(label, _)| label))
    }
}

/// A record's key, and its page.
type Item<'a> = (u32, &'a str);
/// The page that has a list, if any does, and its records.
type List<'t, 'a> = (Option<&'a str>, &'t [Item<'a>]);

/// A breadth-first spanning tree of a site, and the lists in it.
#[derive(Default)]
struct Tree<'a> {
    parents: FxHashMap<&'a str, &'a str>,
    /// A name that the pages of one list share.
    series: FxHashMap<&'a str, String>,
    /// By entity and by the page that has the list, if any does.
    lists: BTreeMap<(&'a str, Option<&'a str>), Vec<Item<'a>>>,
}

impl<'a> Tree<'a> {
    fn of(site: &Site<'a>) -> Self {
        let (mut tree, mut queue) = (Self::default(), VecDeque::new());
        let mut seen: FxHashSet<&str> =
            site.iter().filter(|(_, page)| page.is_start).map(|(address, _)| *address).collect();
        queue.extend(seen.iter().copied().sorted_by_key(|address| (address.len(), *address)));
        // A page that was held although nothing led to it is a root too.
        let mut others = site.keys().copied();
        while let Some(address) = queue.pop_front().or_else(|| others.find(|other| seen.insert(other))) {
            let (page, parent) = (&site[address], tree.parents.get(address).copied());
            let continued =
                parent.filter(|parent| site[parent].is_like(page)).map(|parent| tree.series[parent].clone());
            tree.series
                .insert(address, continued.unwrap_or_else(|| path(address).replace(char::is_numeric, "")));
            for (label, keys) in &page.records {
                let list = tree.lists.entry((label, if keys.len() == 1 { parent } else { Some(address) }));
                list.or_default().extend(keys.iter().map(|&key| (key, address)));
            }
            for &link in page
                .links
                .iter()
                .chain(&page.held_links)
                .filter(|link| site.contains_key(*link) && seen.insert(link))
            {
                tree.parents.insert(link, address);
                queue.push_back(link);
            }
        }
        tree
    }

    /// Each list under its series, and under `None` for the whole site.
    fn groups(&self) -> BTreeMap<(&'a str, Option<&str>), Vec<List<'_, 'a>>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (&(label, holder), list) in &self.lists {
            for series in holder.map(|holder| Some(&*self.series[holder])).into_iter().chain([None]) {
                groups.entry((label, series)).or_default().push((holder, &list[..]));
            }
        }
        groups
    }

    fn lineage(&self, address: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(address), |address| self.parents.get(address).copied())
    }
}

struct Plan<'s, 'a> {
    tree: Tree<'a>,
    before: &'s Site<'a>,
    after: &'s Site<'a>,
    unsound: &'s BTreeMap<&'a str, Unsound>,
    alive: FxHashSet<u32>,
}

impl<'a> Plan<'_, 'a> {
    fn is_gone(&self, address: &str) -> bool {
        matches!(self.unsound.get(address), Some(Unsound::Gone))
    }

    fn lost_on(&self, address: &str) -> impl Iterator<Item = u32> {
        self.before[address].keys().filter(|key| !self.alive.contains(key))
    }

    /// The highest page that leaves with this one, and the page that linked to that.
    fn cut(&self, address: &'a str) -> (Option<&'a str>, Option<&'a str>) {
        let top = self.tree.lineage(address).take_while(|page| !self.after.contains_key(page)).last();
        (top, top.and_then(|top| self.tree.parents.get(top).copied()))
    }

    /// The page to hold in order to keep this page's records.
    fn cause(&self, address: &'a str) -> &'a str {
        match self.cut(address) {
            (Some(top), Some(parent)) if !self.is_gone(top) => parent,
            (top, _) => top.unwrap_or(address),
        }
    }

    /// Pages that would leave because a list is gone, or because a link to their new address is dead.
    fn broken_links(&self) -> Vec<(&'a str, Finding)> {
        let leaving = self
            .before
            .keys()
            .filter(|address| !self.after.contains_key(*address) && self.lost_on(address).next().is_some());
        let mut holds = Vec::new();
        for ((top, parent), pages) in leaving.into_group_map_by(|address| self.cut(address)) {
            let Some(top) = top else { continue };
            let records: usize = pages.iter().map(|page| self.lost_on(page).count()).sum();
            // A cursor or a session id gives a page a new address in each run.
            let is_dead = |link: &&str| match (self.unsound.get(link), self.after.get(link)) {
                (Some(Unsound::Failed), _) => true,
                (Some(_), _) => path(link) == path(top),
                (None, page) => {
                    path(link) == path(top)
                        && page.is_some_and(|it| it.records.is_empty() && it.links.is_empty())
                }
            };
            let new_links = match parent {
                Some(parent) => self.after[parent]
                    .links
                    .iter()
                    .filter(|link| !self.before[parent].links.contains(link))
                    .copied()
                    .collect_vec(),
                None => {
                    self.unsound.keys().filter(|start| !self.before.contains_key(*start)).copied().collect()
                }
            };
            if self.is_gone(top) && pages.iter().any(|page| **page != top) {
                let message = format!("it is gone, and {records} records are reachable only through it");
                holds.push((top, Finding::new(Code::ListGone, message)));
            } else if let Some(link) = new_links.into_iter().find(is_dead).filter(|_| !self.is_gone(top)) {
                let message = format!(
                    "{records} records would go, but they may have moved to {link}, which gives nothing"
                );
                holds.push((parent.unwrap_or(top), Finding::new(Code::DeadLink, message)));
            }
        }
        holds
    }

    /// Lists that shrink without evidence that the lost records were taken off them.
    fn losses(&self, is_on: impl Fn(bool) -> bool) -> Vec<(&'a str, Finding)> {
        let (later, mut holds) = (Tree::of(self.after), Vec::new());
        let later = later.groups();
        for ((label, series), lists) in self.tree.groups() {
            let size = |lists: &[(_, &[_])]| lists.iter().map(|(_, list)| list.len()).sum::<usize>();
            let (before, after) = (size(&lists), later.get(&(label, series)).map_or(0, |lists| size(lists)));
            // A series that goes as a whole, such as one file of many, is weighed against the site.
            let Some(net) =
                before.checked_sub(after).filter(|&net| net > 0 && (after > 0 || series.is_none()))
            else {
                continue;
            };
            let lost = lists
                .iter()
                .flat_map(|(_, list)| *list)
                .filter(|(key, _)| !self.alive.contains(key))
                .collect_vec();
            let share = net as f64 / before as f64;
            let unconfirmed = match later.get(&(label, series)) {
                // In a list that is sorted anew, the place that a record had does not show why it is gone.
                Some(later) if share > TAIL_SHARE && is_reordered(&lists, later) => lost.len(),
                _ => lists.iter().map(|&(holder, list)| self.unconfirmed(holder, list)).sum(),
            };
            let loses_pages = lost.iter().any(|(_, page)| !self.after.contains_key(page));
            let are_links = lists.iter().all(|(holder, list)| {
                holder.is_some_and(|holder| list.iter().all(|(_, page)| *page != holder))
            });
            let are_delisted = lost.iter().all(|(_, page)| !self.is_gone(page));

            let is_much = (share > TAIL_SHARE && unconfirmed >= FEW_RECORDS)
                || (share > 0.5 && are_links && are_delisted && unconfirmed >= FEW_LINKS)
                || (lists.len() == 1
                    && !loses_pages
                    && unconfirmed >= LONG_TAIL
                    && lost.len().saturating_sub(net) * 10 < unconfirmed);
            let figures = format!("`{label}` would go from {before} records to {after}");
            let finding = if is_much && unconfirmed as f64 >= TAIL_OF_LOSS * net as f64 {
                let message = format!(
                    "{figures}, and {unconfirmed} of the lost ones were at the end of a list or on a page that is missing"
                );
                Finding::new(Code::ListTruncated, message)
            } else if series.is_none() && share > MASS_LOSS.0 && net >= MASS_LOSS.1 {
                Finding::new(Code::MassLoss, figures)
            } else {
                continue;
            };
            let causes =
                lost.iter().map(|(_, page)| self.cause(page)).unique().filter(|_| is_on(loses_pages));
            holds.extend(causes.map(|page| (page, finding.clone())));
        }
        holds
    }

    /// How many records of a list are lost from its end, or with a page that is still linked.
    fn unconfirmed(&self, holder: Option<&'a str>, list: &[Item<'a>]) -> usize {
        // A sound page has taken a whole section off its list.
        if let Some((Some(top), Some(parent))) = holder.map(|holder| self.cut(holder))
            && !self.is_gone(top)
            && !self.before[top].is_like(&self.before[parent])
        {
            return 0;
        }
        // The tail is the end of the list with the best score, so that a footer row does not hide it.
        let scores = list.iter().rev().scan(0, |score, (key, _)| {
            *score += if self.alive.contains(key) { -SURVIVOR_WEIGHT } else { 1 };
            Some(*score)
        });
        let tail = [0].into_iter().chain(scores).position_max().unwrap_or(0);
        let lost = list.iter().rev().enumerate().filter(|(_, (key, _))| !self.alive.contains(key));
        lost.filter(|(from_end, (_, page))| *from_end < tail || self.is_gone(page)).count()
    }

    /// Pages whose lost records have moved, or may have moved, to a page that is held.
    fn moves(&self) -> impl Iterator<Item = (&'a str, Finding)> {
        let (mut held_keys, mut neighbours) = (FxHashMap::default(), BTreeMap::new());
        for (&address, unsound) in self.unsound {
            match (unsound, self.before.get(address)) {
                (Unsound::Held(keys), _) => held_keys.extend(keys.iter().map(|&key| (key, address))),
                (Unsound::Failed, Some(page))
                    if page.keys().count() > 1 || (page.records.is_empty() && page.links.len() > 1) =>
                {
                    let linked: BTreeSet<_> =
                        page.links.iter().chain(self.tree.parents.get(address)).collect();
                    let alike = linked
                        .into_iter()
                        .filter(|other| self.before.get(*other).is_some_and(|it| it.is_like(page)));
                    neighbours.extend(alike.map(|&other| (other, address)));
                }
                _ => {}
            }
        }
        self.before.keys().filter_map(move |&address| {
            let mut lost = self.lost_on(address);
            let other = lost.find_map(|key| held_keys.get(&key).or(neighbours.get(self.cause(address))))?;
            let message = format!("records that it no longer has may have moved to {other}, which is held");
            Some((self.cause(address), Finding::new(Code::RecordsMoved, message)))
        })
    }
}

/// Whether many records that were neighbours, and are still in one list, have changed their order.
fn is_reordered(before: &[List], after: &[List]) -> bool {
    let places = after
        .iter()
        .flat_map(|(holder, list)| list.iter().zip(0..).map(move |(it, at)| (it.0, (holder, at))));
    let places: FxHashMap<u32, (_, usize)> = places.collect();
    let steps =
        before.iter().flat_map(|(_, list)| list.iter().filter_map(|it| places.get(&it.0)).tuple_windows());
    let steps = steps.filter(|(one, next)| one.0 == next.0).counts_by(|(one, next)| one.1 > next.1);
    steps.get(&true).is_some_and(|&back| back as f64 >= REORDERED * steps.values().sum::<usize>() as f64)
}

/// An address without its query.
fn path(address: &str) -> &str {
    address.split('?').next().unwrap_or(address)
}
