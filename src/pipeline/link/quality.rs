//! How the links compare with a reference.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Link;
use super::matcher::{Pair, Scored};
use super::tables::Tables;

/// How many mistakes of each kind are kept.
const WORST: usize = 10;

/// The links, measured against the right ones.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// The share of the links that are right.
    pub precision: f64,
    /// The share of the right links that were found.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// The wrong links with the highest scores.
    pub wrong: Vec<Link>,
    /// The missed links with the lowest scores.
    pub missed: Vec<Link>,
}

impl Quality {
    pub(super) fn new(
        links: &[Scored],
        scored: &[Scored],
        reference: &BTreeSet<Pair>,
        tables: &Tables,
    ) -> Self {
        let found: FxHashSet<Pair> = links.iter().map(|link| link.pair).collect();
        let scores: FxHashMap<Pair, f64> = scored.iter().map(|scored| (scored.pair, scored.score)).collect();
        let wrong = links.iter().filter(|link| !reference.contains(&link.pair)).collect_vec();
        let missed = reference.iter().filter(|pair| !found.contains(*pair));
        let missed = missed.map(|&pair| Scored { pair, score: scores.get(&pair).copied().unwrap_or(0.0) });
        let right = links.len() - wrong.len();
        let share = |part: usize, whole: usize| if whole == 0 { 1.0 } else { part as f64 / whole as f64 };
        Self {
            precision: share(right, links.len()),
            recall: share(right, reference.len()),
            f1: share(2 * right, links.len() + reference.len()),
            wrong: wrong
                .iter()
                .sorted_by(|a, b| b.score.total_cmp(&a.score))
                .take(WORST)
                .map(|link| tables.show(link))
                .collect(),
            missed: missed
                .sorted_by(|a, b| a.score.total_cmp(&b.score))
                .take(WORST)
                .map(|link| tables.show(&link))
                .collect(),
        }
    }
}
