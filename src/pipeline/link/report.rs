//! The outcome of linking: the links, the pairs for review, and the accuracy against a reference.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::matcher::{Pair, Scored};
use super::tables::Tables;
use crate::base::error::Violation;
use crate::rdf::change::Change;
use crate::store::Grounds;

/// How many pairs of each kind are printed. JSON has the rest.
const SHOWN: usize = 5;
/// How many wrong links and how many missed links are reported.
const WORST: usize = 10;

/// The outcome of linking.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LinkReport {
    /// The generation that was published; none if nothing changed.
    pub generation: Option<u64>,
    /// The change to the default graph.
    pub facts: Change,
    /// The sizes of the left and the right set.
    pub entities: [usize; 2],
    /// The pairs that are linked.
    pub links: Vec<Link>,
    /// The pairs that are too ambiguous or uncertain to link.
    pub review: Vec<Link>,
    /// The links that would have caused a contradiction.
    pub left_out: Vec<Refusal>,
    /// The accuracy against the reference, if there is one.
    pub quality: Option<Quality>,
    /// Warnings, such as a compared property that has no values.
    pub notes: Vec<String>,
}

/// Two entities, and the evidence that they are the same.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The IRI of the left entity.
    pub left: String,
    /// The IRI of the right entity.
    pub right: String,
    /// The score and the compared values.
    #[serde(flatten)]
    pub grounds: Grounds,
}

/// A link that was left out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The link.
    pub link: Link,
    /// The contradiction that it would have caused.
    pub violation: Violation,
}

/// The accuracy of the links, measured against the reference.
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
        let mut wrong = links.iter().filter(|link| !reference.contains(&link.pair)).collect_vec();
        wrong.sort_by(|a, b| b.score.total_cmp(&a.score));
        let missed = reference.iter().filter(|pair| !found.contains(*pair));
        let missed = missed.map(|&pair| Scored { pair, score: scores.get(&pair).copied().unwrap_or(0.0) });
        let missed = missed.sorted_by(|a, b| a.score.total_cmp(&b.score));
        let right = links.len() - wrong.len();
        let share = |part: usize, whole: usize| if whole == 0 { 1.0 } else { part as f64 / whole as f64 };
        Self {
            precision: share(right, links.len()),
            recall: share(right, reference.len()),
            f1: share(2 * right, links.len() + reference.len()),
            wrong: wrong.iter().take(WORST).map(|link| tables.to_link(link)).collect(),
            missed: missed.take(WORST).map(|link| tables.to_link(&link)).collect(),
        }
    }
}

impl LinkReport {
    /// The counts, on one line.
    pub fn summary(&self) -> String {
        let ([left, right], links) = (self.entities, self.links.len());
        let (review, left_out) = (self.review.len(), self.left_out.len());
        format!("entities: {left} and {right}; links: {links}; for review: {review}; left out: {left_out}")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({:.3})", self.left, self.right, self.grounds.score)?;
        self.grounds.compared.iter().try_for_each(|line| write!(out, "\n    {line}"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} would cause a contradiction: {}", self.link.left, self.link.right, self.violation)
    }
}

impl fmt::Display for LinkReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        list(out, "for review", &self.review)?;
        list(out, "left out", &self.left_out)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        if let Some(Quality { precision, recall, f1, wrong, missed }) = &self.quality {
            list(out, "wrong", wrong)?;
            list(out, "missed", missed)?;
            writeln!(out, "precision: {precision:.3}; recall: {recall:.3}; F1: {f1:.3}")?;
        }
        writeln!(out, "{}", self.summary())
    }
}

fn list(out: &mut fmt::Formatter<'_>, label: &str, items: &[impl fmt::Display]) -> fmt::Result {
    items.iter().take(SHOWN).try_for_each(|item| writeln!(out, "{label}: {item}"))?;
    if items.len() > SHOWN {
        writeln!(out, "{label}: {} more, which `--json` lists", items.len() - SHOWN)?;
    }
    Ok(())
}
