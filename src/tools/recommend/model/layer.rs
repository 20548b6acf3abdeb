//! One number for each user or item, drawn towards what its traits suggest.

use super::design::Traits;
use super::random::{Evidence, Random};

/// Each spread starts from this many imagined values, so that little data gives a sane one.
const PRIOR_COUNT: f64 = 2.0;
/// Their variance, where that of the ratings is 1.
const PRIOR_VARIANCE: f64 = 0.05;

pub struct Layer<'a> {
    pub values: Vec<f64>,
    /// What the traits suggest for each value.
    expected: Vec<f64>,
    /// How closely the values keep to that.
    precision: f64,
    kinds: Vec<(&'a Traits, Vec<f64>)>,
}

impl<'a> Layer<'a> {
    pub fn new(size: usize, kinds: &'a [Traits]) -> Self {
        Self {
            values: vec![0.0; size],
            expected: vec![0.0; size],
            precision: PRIOR_VARIANCE.recip(),
            kinds: kinds.iter().map(|traits| (traits, vec![0.0; traits.len()])).collect(),
        }
    }

    /// Draws everything anew, given what the ratings say of each value.
    ///
    /// The traits' weights are drawn with the values integrated out. Otherwise each would hold the
    /// other in place wherever ratings are few.
    pub fn draw(&mut self, evidence: &[Evidence], random: &mut Random) {
        let trust: Vec<f64> =
            evidence.iter().map(|own| self.precision / (self.precision + own.precision)).collect();
        for (traits, weights) in self.kinds.iter_mut().filter(|(traits, _)| !traits.is_empty()) {
            let precision = precision_of(weights.iter().copied(), random);
            for (owners, weight) in traits.iter().zip(weights) {
                let mut known = Evidence { precision, pull: 0.0 };
                for &(owner, strength) in owners {
                    let (own, others) = (evidence[owner], self.expected[owner] - *weight * strength);
                    known.precision += trust[owner] * own.precision * strength * strength;
                    known.pull += trust[owner] * (own.pull - own.precision * others) * strength;
                }
                let change = random.value(known) - *weight;
                owners.iter().for_each(|&(owner, strength)| self.expected[owner] += change * strength);
                *weight += change;
            }
        }
        for ((value, &expected), mut known) in
            self.values.iter_mut().zip(&self.expected).zip(evidence.iter().copied())
        {
            known.add(1.0, expected, self.precision);
            *value = random.value(known);
        }
        let deviations = self.values.iter().zip(&self.expected).map(|(value, expected)| value - expected);
        self.precision = precision_of(deviations, random);
    }
}

fn precision_of(deviations: impl ExactSizeIterator<Item = f64>, random: &mut Random) -> f64 {
    let count = PRIOR_COUNT + deviations.len() as f64;
    random.precision(count, PRIOR_COUNT * PRIOR_VARIANCE + deviations.map(|one| one * one).sum::<f64>())
}
