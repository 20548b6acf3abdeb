//! What linking found, and what it left to a person.

use std::fmt;

use serde::Serialize;

use super::Quality;
use crate::base::error::Violation;
use crate::rdf::change::Change;
use crate::store::Grounds;

/// How many pairs of each kind are printed. JSON has the rest.
const SHOWN: usize = 5;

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
    /// The pairs that are too ambiguous or doubtful to link.
    pub review: Vec<Link>,
    /// The links that would have brought a contradiction.
    pub left_out: Vec<Refusal>,
    /// The measures against the reference, if there is one.
    pub quality: Option<Quality>,
    /// What is worth knowing besides.
    pub notes: Vec<String>,
}

/// Two entities, and what speaks for their being the same.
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
    /// What it would have brought.
    pub violation: Violation,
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
        write!(out, "{} {} would bring a contradiction: {}", self.link.left, self.link.right, self.violation)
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
        writeln!(out, "{label}: {} more, which `--json` lists", items.len() - SHOWN)
    } else {
        Ok(())
    }
}
