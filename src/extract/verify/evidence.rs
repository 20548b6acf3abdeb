//! The one test that every symptom is put to: a binomial likelihood ratio, on the page and on the site.

use std::collections::{BTreeMap, BTreeSet};

use super::profile::UNREADABLE;
use super::thresholds::{HOLD, INDEPENDENT_RECORDS, SITE_WIDE};
use super::{Baseline, Code, Finding, Profile};
use crate::extract::mapping::Mapping;
use crate::extract::wrapper::Place;

/// How many records show a symptom, and how many would after an honest change.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    hits: f64,
    trials: f64,
    /// The hits that the baseline explains.
    usual: f64,
    /// The further hits that honest change explains.
    honest: f64,
    /// For values that have become one: a hash of that one, and of each that it replaced.
    merged: Option<(u32, BTreeSet<u32>)>,
    message: String,
}

impl Tally {
    /// `honest` is one of the rates in `thresholds`.
    pub fn new(hits: usize, trials: usize, honest: f64) -> Self {
        let trials = trials.max(hits) as f64;
        Self { hits: hits as f64, trials, honest: honest * trials, ..Self::default() }
    }

    /// Sets the share of records that had the symptom before.
    pub fn usually(self, share: f64) -> Self {
        Self { usual: share * self.trials, ..self }
    }

    /// Records that had the same value before are only one piece of evidence when they have the same again.
    pub fn merging(self, new: u32, old: impl IntoIterator<Item = u32>) -> Self {
        Self { merged: Some((new, old.into_iter().collect())), ..self }
    }

    fn is_above_usual(&self) -> bool {
        self.hits > self.usual + 1e-6
    }

    /// The log-likelihood ratio of the observed share against the expected one, as in a G-test.
    fn weight(&self) -> f64 {
        let (seen, expected) = (self.hits / self.trials, (self.usual + self.honest) / self.trials);
        let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        let independent = self.trials.min(INDEPENDENT_RECORDS.max(self.trials / self.honest));
        let independent =
            self.merged.as_ref().map_or(independent, |(_, old)| independent.min(old.len() as f64));
        if seen > expected {
            independent * (term(seen, expected) + term(1.0 - seen, 1.0 - expected))
        } else {
            0.0
        }
    }

    fn add(&mut self, other: &Self) {
        self.hits += other.hits;
        self.trials += other.trials;
        self.usual += other.usual;
        self.honest += other.honest;
        if let Some((new, old)) = &other.merged {
            self.merged.get_or_insert_with(|| (*new, BTreeSet::new())).1.extend(old);
        }
        if self.message.is_empty() {
            self.message.clone_from(&other.message);
        }
    }
}

/// Tallies with the same key add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    code: Code,
    place: Option<Place>,
    /// New pages are counted apart, so that a few of them do not vanish among the others.
    is_new: bool,
    merged_into: Option<u32>,
}

/// What the detectors found on a page, or on all the changed pages of a site.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    tallies: BTreeMap<Key, Tally>,
    /// The fields that have new values.
    pub(super) changed: BTreeSet<Place>,
    pub(super) is_new: bool,
    /// The page's [`Listing::variety`](super::Listing::variety), with this version.
    pub variety: BTreeMap<String, usize>,
}

impl Evidence {
    /// `message` says what the hits are, as the end of a sentence about the place.
    pub(super) fn add(
        &mut self,
        code: Code,
        place: Option<Place>,
        mut tally: Tally,
        message: impl FnOnce() -> String,
    ) {
        if tally.is_above_usual() {
            tally.message = message();
        }
        let key = Key { code, place, is_new: self.is_new, merged_into: tally.merged.as_ref().map(|it| it.0) };
        // Of two tallies for one symptom, the stronger stands.
        if tally.trials > 0.0 && self.tallies.get(&key).is_none_or(|other| other.weight() < tally.weight()) {
            self.tallies.insert(key, tally);
        }
    }

    pub(super) fn retain(&mut self, is_on: impl Fn(Code) -> bool) {
        self.tallies.retain(|key, _| is_on(key.code));
    }

    /// Drops what a new version of the program explains: other values, and values that it now refuses.
    pub fn excuse_new_reading(&mut self, mapping: &Mapping, new: &Profile, is_same_page: bool) {
        let is_refused = |place| matches!(place, Some(Place::Field(field)) if new.histogram(mapping, field).of(UNREADABLE) > 0);
        self.changed.clear();
        self.tallies
            .retain(|key, _| !is_same_page && key.code.is_on(mapping.checks, true) && !is_refused(key.place));
    }

    /// The evidence of a whole site.
    pub fn sum<'e>(mapping: &Mapping, baseline: &Baseline, pages: impl Iterator<Item = &'e Self>) -> Self {
        let mut site = Self::default();
        for (key, tally) in pages.flat_map(|page| &page.tallies) {
            site.tallies.entry(*key).or_default().add(tally);
        }
        for (key, tally) in site.tallies.iter_mut().filter(|(key, _)| key.code.needs_all() && !key.is_new) {
            let all = key.place.map_or(0, |place| baseline.holders(mapping, place));
            tally.add(&Tally::new(0, all.saturating_sub(tally.trials as usize), tally.honest / tally.trials));
        }
        site
    }
}

/// The reasons to hold a page, strongest kind first. With the page itself as `site`, it is judged alone.
pub fn judge(page: &Evidence, site: &Evidence) -> Vec<Finding> {
    let finding = |key: &Key, message: &str, tally: &Tally, scope: &str| {
        let figures = format!(" ({:.0} of {:.0} {scope})", tally.hits, tally.trials);
        let figures = if tally.trials > 1.0 && key.code != Code::IdenticalPages { &figures } else { "" };
        Finding { code: key.code, place: key.place, message: format!("{message}{figures}") }
    };
    let mut findings = Vec::new();
    for (key, tally) in page.tallies.iter().filter(|(_, tally)| tally.is_above_usual()) {
        let totals = [key.is_new, false].map(|is_new| site.tallies.get(&Key { is_new, ..*key }));
        let total =
            totals.into_iter().flatten().find(|total| total.weight() >= HOLD && total.trials > tally.trials);
        let own = (tally.weight() >= HOLD).then_some((tally, "on this page"));
        let strongest = total.map(|total| (total, "on the site")).or(own);
        findings.extend(strongest.map(|(counted, scope)| finding(key, &tally.message, counted, scope)));
    }
    if findings.is_empty() {
        let is_site_wide = |(key, total): &(&Key, &Tally)| {
            key.code.spreads()
                && !key.is_new
                && key.place.is_some_and(|place| page.changed.contains(&place))
                && total.hits >= SITE_WIDE.0.max(SITE_WIDE.1 * total.trials)
                && total.weight() >= HOLD
        };
        let totals = site.tallies.iter().filter(is_site_wide);
        findings.extend(totals.map(|(key, total)| finding(key, &total.message, total, "on the site")));
    }
    findings
}
