//! Ranks candidate rules by a loss: their cost, plus a penalty for errors on the examples. If no single rule
//! covers all the examples, it combines several by greedy forward selection.

use itertools::{Itertools, iproduct};
use serde_json::{Map, Value as Json, json};

use super::rule::Rule;
use super::spec::{Keys, Sample};
use crate::extract::wrapper::indexed::key;

/// The loss at an F1 of 0, on the scale of the rules' own costs.
const ERROR_LOSS: f64 = 60.0;
/// The extra loss for any error at all: against a user's examples, and against old facts.
const CONTRADICTION: f64 = 20.0;
const CHANGE: f64 = 8.0;
/// The most rules in one value, and the cost of each rule after the first.
const PARTS: usize = 5;
const PART: f64 = 1.5;

/// How complete and reliable the examples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelling {
    /// They are right, and each record's values are all there.
    Complete,
    /// They are right, but a record may have more values.
    Partial,
    /// They are old facts, some of which may have changed.
    Stale,
}

impl Labelling {
    /// Whether the examples show that a record has at most one value.
    pub fn is_single_valued(self, samples: &[Sample]) -> bool {
        self != Self::Partial && samples.iter().all(|sample| sample.values().len() <= 1)
    }
}

/// What a rule reads in one record.
#[derive(Clone, Default)]
pub struct Prediction {
    pub keys: Keys,
    pub refused: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub right: usize,
    pub wrong: usize,
    pub missed: usize,
}

impl Counts {
    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (2 * self.right + self.wrong + self.missed).max(1) as f64
    }
}

/// A candidate for a field: one rule, or several combined.
#[derive(Clone)]
pub struct RuleSet {
    pub rules: Vec<Rule>,
    /// Whether only the first rule that finds something is used (`any`), rather than all of them.
    pub is_any: bool,
    pub cost: f64,
    /// One for each sample.
    pub output: Vec<Prediction>,
}

impl RuleSet {
    pub fn single(rule: Rule, cost: f64, output: Vec<Prediction>) -> Self {
        Self { rules: vec![rule], is_any: false, cost, output }
    }

    /// The value as a mapping writes it. `reading` has the keys that say how its text is read.
    pub fn written(&self, reading: &Map<String, Json>) -> Json {
        let mut rules = self.rules.iter().map(|rule| rule.written(reading)).collect_vec();
        match rules.len() {
            1 => rules.remove(0),
            _ if self.is_any => json!({"any": rules}),
            _ => rules.into(),
        }
    }

    fn with(&self, next: &Self, is_any: bool) -> Self {
        let output = self.output.iter().zip(&next.output).map(|(own, more)| match is_any {
            true if own.keys.is_empty() && own.refused == 0 => more.clone(),
            true => own.clone(),
            false => Prediction { keys: &own.keys | &more.keys, refused: own.refused + more.refused },
        });
        let rules = [&self.rules[..], &next.rules].concat();
        Self { rules, is_any, cost: self.cost + next.cost + PART, output: output.collect() }
    }
}

pub struct Scorer {
    /// For each sample, the keys of its wanted values and of its rejected ones.
    expected: Vec<(Option<Keys>, Keys)>,
    labelling: Labelling,
}

impl Scorer {
    pub fn new(samples: &[&Sample], labelling: Labelling) -> Self {
        let keys = |values: &Vec<String>| values.iter().map(|value| key(value)).collect();
        let expected = samples.iter().map(|one| (one.wanted.as_ref().map(keys), one.rejected.clone()));
        Self { expected: expected.collect(), labelling }
    }

    pub fn counts(&self, output: &[Prediction]) -> Counts {
        let mut counts = Counts::default();
        for ((wanted, rejected), output) in self.expected.iter().zip(output) {
            let right = wanted.as_ref().map_or(0, |wanted| wanted.intersection(&output.keys).count());
            counts.right += right;
            counts.missed += wanted.as_ref().map_or(0, Keys::len) - right;
            counts.wrong += match wanted {
                // A value that was replaced may really have changed, so it counts only as a miss.
                // A value that vanished or was added also counts as wrong.
                Some(wanted) if self.labelling == Labelling::Stale => {
                    wanted.len().abs_diff(output.keys.len()) + output.refused
                }
                Some(wanted) if self.labelling != Labelling::Partial || wanted.is_empty() => {
                    output.keys.len() - right + output.refused
                }
                _ => rejected.intersection(&output.keys).count(),
            };
        }
        counts
    }

    /// Lower is better.
    pub fn loss(&self, output: &[Prediction], cost: f64) -> f64 {
        let counts = self.counts(output);
        let contradiction = match self.labelling {
            _ if counts.wrong + counts.missed == 0 => 0.0,
            Labelling::Stale => CHANGE,
            Labelling::Complete | Labelling::Partial => CONTRADICTION,
        };
        // If extra values are allowed, a rule that takes half the page must still lose.
        let count: usize = output.iter().map(|output| output.keys.len()).sum();
        let breadth =
            if self.labelling == Labelling::Partial { 0.5 * (count.max(1) as f64).ln() } else { 0.0 };
        cost + breadth + ERROR_LOSS * (1.0 - counts.f1()) + contradiction
    }

    /// The best rule set. It is grown from the best rule, or from the best rule with no false positive.
    pub fn choose(&self, candidates: &[RuleSet]) -> Option<RuleSet> {
        let precise = candidates.iter().filter(|candidate| self.counts(&candidate.output).wrong == 0);
        let starts = [self.best(candidates.iter().cloned()), self.best(precise.cloned())];
        self.best(starts.into_iter().flatten().map(|start| self.grow(start, candidates)))
    }

    fn best(&self, rule_sets: impl Iterator<Item = RuleSet>) -> Option<RuleSet> {
        let scored = rule_sets.map(|rule_set| (self.loss(&rule_set.output, rule_set.cost), rule_set));
        scored.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, rule_set)| rule_set)
    }

    fn grow(&self, start: RuleSet, candidates: &[RuleSet]) -> RuleSet {
        let stages = std::iter::successors(Some(start), |rule_set| {
            let counts = self.counts(&rule_set.output);
            if counts.missed == 0 {
                return None;
            }
            let ways = if rule_set.rules.len() == 1 { vec![true, false] } else { vec![rule_set.is_any] };
            let longer = iproduct!(ways, candidates).map(|(is_any, next)| rule_set.with(next, is_any));
            self.best(longer.filter(|longer| self.counts(&longer.output).right > counts.right))
        });
        self.best(stages.take(PARTS)).expect("the start is a stage")
    }
}
