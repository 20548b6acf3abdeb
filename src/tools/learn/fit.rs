//! Scores rules against the examples, and combines several where no one rule explains them all.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};

use super::goal::Sample;
use super::rule::Rule;
use crate::extract::wrapper::sheet::key;

/// What it costs to get every value wrong, on the scale of the rules' own costs.
const MISFIT: f64 = 60.0;
/// What it costs besides to contradict at all a person, and an old fact.
const CONTRADICTION: f64 = 20.0;
const CHANGE: f64 = 8.0;
/// The most rules in one value, and what each after the first adds.
const PARTS: usize = 5;
const PART: f64 = 1.5;

/// How far the examples can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// They are right, and each record's values are all there.
    All,
    /// They are right, but a record may have more values.
    Some,
    /// They are old facts, some of which may have changed.
    Dated,
}

/// What a rule gives in one record.
#[derive(Clone, Default)]
pub struct Given {
    pub keys: BTreeSet<String>,
    pub refused: usize,
}

pub struct Candidate {
    pub rule: Rule,
    pub cost: f64,
    /// By sample.
    pub given: Vec<Given>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub right: usize,
    pub wrong: usize,
    pub missed: usize,
}

impl Tally {
    pub fn f1(self) -> f64 {
        2.0 * self.right as f64 / (2 * self.right + self.wrong + self.missed).max(1) as f64
    }
}

/// The rules of a field.
#[derive(Clone)]
pub struct Answer {
    pub rules: Vec<Rule>,
    /// Whether the first rule that finds something counts, and not all of them.
    pub is_any: bool,
    pub cost: f64,
    pub given: Vec<Given>,
}

impl Answer {
    pub fn of(candidate: &Candidate) -> Self {
        let Candidate { rule, cost, given } = candidate;
        Self { rules: vec![rule.clone()], is_any: false, cost: *cost, given: given.clone() }
    }

    /// The value as a mapping writes it, with the keys that say how its text is read.
    pub fn written(&self, reading: &Map<String, Json>) -> Json {
        let mut rules = self.rules.iter().map(|rule| rule.written(reading)).collect_vec();
        match rules.len() {
            1 => rules.remove(0),
            _ if self.is_any => json!({"any": rules}),
            _ => rules.into(),
        }
    }

    fn with(&self, next: &Candidate, is_any: bool) -> Self {
        let given = self.given.iter().zip(&next.given).map(|(own, more)| match is_any {
            true if own.keys.is_empty() && own.refused == 0 => more.clone(),
            true => own.clone(),
            false => Given { keys: &own.keys | &more.keys, refused: own.refused + more.refused },
        });
        let rules = self.rules.iter().chain([&next.rule]).cloned().collect();
        Self { rules, is_any, cost: self.cost + next.cost + PART, given: given.collect() }
    }
}

struct Expected {
    wanted: Option<BTreeSet<String>>,
    rejected: BTreeSet<String>,
}

pub struct Judge {
    expected: Vec<Expected>,
    trust: Trust,
}

impl Judge {
    pub fn new(samples: &[&Sample], trust: Trust) -> Self {
        let expected = samples.iter().map(|sample| Expected {
            wanted: sample.wanted.as_ref().map(|wanted| wanted.iter().map(|value| key(value)).collect()),
            rejected: sample.rejected.iter().cloned().collect(),
        });
        Self { expected: expected.collect(), trust }
    }

    pub fn tally(&self, given: &[Given]) -> Tally {
        let mut tally = Tally::default();
        for (Expected { wanted, rejected }, given) in self.expected.iter().zip(given) {
            let right = wanted.as_ref().map_or(0, |wanted| wanted.intersection(&given.keys).count());
            tally.right += right;
            tally.missed += wanted.as_ref().map_or(0, BTreeSet::len) - right;
            tally.wrong += match wanted {
                // A value that has given way to another may have changed, which counts as one miss. One that has not counts twice.
                Some(wanted) if self.trust == Trust::Dated => {
                    wanted.len().abs_diff(given.keys.len()) + given.refused
                }
                Some(wanted) if self.trust != Trust::Some || wanted.is_empty() => {
                    given.keys.len() - right + given.refused
                }
                _ => rejected.intersection(&given.keys).count(),
            };
        }
        tally
    }

    /// Lower is better.
    pub fn score(&self, given: &[Given], cost: f64) -> f64 {
        let tally = self.tally(given);
        let contradiction = match self.trust {
            _ if tally.wrong + tally.missed == 0 => 0.0,
            Trust::Dated => CHANGE,
            Trust::All | Trust::Some => CONTRADICTION,
        };
        // Where more values are allowed, a rule that takes half the page must still lose.
        let count: usize = given.iter().map(|given| given.keys.len()).sum();
        let breadth = if self.trust == Trust::Some { 0.5 * (count.max(1) as f64).ln() } else { 0.0 };
        cost + breadth + MISFIT * (1.0 - tally.f1()) + contradiction
    }

    /// The best answer. It grows from the best rule, or from the best of those that give nothing wrong.
    pub fn choose(&self, candidates: &[Candidate]) -> Option<Answer> {
        let careful = candidates.iter().filter(|candidate| self.tally(&candidate.given).wrong == 0);
        let starts = [self.best(candidates.iter().map(Answer::of)), self.best(careful.map(Answer::of))];
        self.best(starts.into_iter().flatten().map(|start| self.grown(start, candidates)))
    }

    fn best(&self, answers: impl Iterator<Item = Answer>) -> Option<Answer> {
        let scored = answers.map(|answer| (self.score(&answer.given, answer.cost), answer));
        scored.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, answer)| answer)
    }

    fn grown(&self, start: Answer, candidates: &[Candidate]) -> Answer {
        let stages = std::iter::successors(Some(start), |answer| {
            let tally = self.tally(&answer.given);
            if tally.missed == 0 {
                return None;
            }
            let ways = [true, false]
                .into_iter()
                .filter(|&is_any| answer.rules.len() == 1 || is_any == answer.is_any);
            let longer = ways.cartesian_product(candidates).map(|(is_any, next)| answer.with(next, is_any));
            self.best(longer.filter(|longer| self.tally(&longer.given).right > tally.right))
        });
        self.best(stages.take(PARTS)).expect("the start is a stage")
    }
}
