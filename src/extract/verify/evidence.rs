//! The one test that every symptom is put to: a binomial likelihood ratio, on the page and on the site.

use std::collections::{BTreeMap, BTreeSet};

use super::thresholds::{HOLD, INDEPENDENT_RECORDS, SITE_WIDE, UNUSUAL};
use super::{Baseline, Code, Finding};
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

    fn is_above_usual(&self) -> bool {
        self.hits > self.usual + 1e-6
    }

    /// The log-likelihood ratio of the observed share against the expected one, as in a G-test.
    fn weight(&self) -> f64 {
        let (seen, expected) = (self.hits / self.trials, (self.usual + self.honest) / self.trials);
        let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
        let independent = self.trials.min(INDEPENDENT_RECORDS.max(self.trials / self.honest));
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
    /// For `IdenticalPages`, the digest of the values.
    content: u32,
}

/// What the detectors found on a page, or on all the changed pages of a site.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    tallies: BTreeMap<Key, Tally>,
    /// The fields that have new values.
    pub(super) changed: BTreeSet<Place>,
    /// The digests of the page's old version, if it has one, and of its new one.
    pub(super) digests: (Option<u32>, u32),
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
        let content = if code == Code::IdenticalPages { self.digests.1 } else { 0 };
        let key = Key { code, place, is_new: self.digests.0.is_none(), content };
        // Of two tallies for one symptom, the stronger stands.
        if tally.trials > 0.0 && self.tallies.get(&key).is_none_or(|other| other.weight() < tally.weight()) {
            self.tallies.insert(key, tally);
        }
    }

    pub(super) fn retain(&mut self, is_on: impl Fn(Code) -> bool) {
        self.tallies.retain(|key, _| is_on(key.code));
    }

    /// The evidence of a whole site.
    pub fn sum<'e>(mapping: &Mapping, baseline: &Baseline, pages: impl Iterator<Item = &'e Self>) -> Self {
        let (mut site, mut counted) = (Self::default(), BTreeSet::new());
        for page in pages {
            // Pages that were identical before are no evidence when they are identical again.
            let is_counted = |key: &Key| key.code == Code::IdenticalPages && counted.contains(&page.digests);
            for (key, tally) in page.tallies.iter().filter(|(key, _)| !is_counted(key)) {
                site.tallies.entry(*key).or_default().add(tally);
            }
            counted.insert(page.digests);
        }
        // A loss counts against all the site's records, and not only those on the pages that changed.
        for (key, tally) in
            site.tallies.iter_mut().filter(|(key, _)| key.code == Code::FieldMissing && !key.is_new)
        {
            let all = key.place.map_or(0, |place| baseline.holders(mapping, place));
            tally.add(&Tally::new(0, all.saturating_sub(tally.trials as usize), UNUSUAL));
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
