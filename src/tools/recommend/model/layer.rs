//! One parameter for each user or item, with a Gaussian prior whose mean is linear in the side features.

use super::design::SideFeatures;
use super::random::{Gaussian, Random};

/// The prior of each variance: this many pseudo-observations, which keep it sensible when data is scarce.
const PRIOR_COUNT: f64 = 2.0;
/// Their variance, where that of the ratings is 1.
const PRIOR_VARIANCE: f64 = 0.05;

pub struct Layer<'a> {
    pub values: Vec<f64>,
    /// The prior mean of each value.
    expected: Vec<f64>,
    /// The precision of that prior.
    precision: f64,
    side: Vec<(&'a SideFeatures, Vec<f64>)>,
}

impl<'a> Layer<'a> {
    pub fn new(size: usize, side: &'a [SideFeatures]) -> Self {
        Self {
            values: vec![0.0; size],
            expected: vec![0.0; size],
            precision: PRIOR_VARIANCE.recip(),
            side: side.iter().map(|features| (features, vec![0.0; features.len()])).collect(),
        }
    }

    /// One Gibbs step, given the likelihood of each value.
    ///
    /// The feature weights are drawn with the values integrated out (collapsed Gibbs sampling).
    /// Otherwise the chain mixes slowly where ratings are few.
    pub fn draw(&mut self, likelihoods: &[Gaussian], random: &mut Random) {
        let shrinkage: Vec<f64> =
            likelihoods.iter().map(|own| self.precision / (self.precision + own.precision)).collect();
        for (features, weights) in self.side.iter_mut().filter(|(features, _)| !features.is_empty()) {
            let precision = precision_of(weights.iter().copied(), random);
            for (owners, weight) in features.iter().zip(weights) {
                let mut posterior = Gaussian { precision, weighted_sum: 0.0 };
                for &(owner, strength) in owners {
                    let (own, others) = (likelihoods[owner], self.expected[owner] - *weight * strength);
                    posterior.precision += shrinkage[owner] * own.precision * strength * strength;
                    posterior.weighted_sum +=
                        shrinkage[owner] * (own.weighted_sum - own.precision * others) * strength;
                }
                let change = random.value(posterior) - *weight;
                owners.iter().for_each(|&(owner, strength)| self.expected[owner] += change * strength);
                *weight += change;
            }
        }
        for (owner, mut posterior) in likelihoods.iter().copied().enumerate() {
            posterior.add(1.0, self.expected[owner], self.precision);
            self.values[owner] = random.value(posterior);
        }
        let deviations = self.values.iter().zip(&self.expected).map(|(value, expected)| value - expected);
        self.precision = precision_of(deviations, random);
    }
}

fn precision_of(deviations: impl ExactSizeIterator<Item = f64>, random: &mut Random) -> f64 {
    let count = PRIOR_COUNT + deviations.len() as f64;
    random.precision(count, PRIOR_COUNT * PRIOR_VARIANCE + deviations.map(|one| one * one).sum::<f64>())
}
