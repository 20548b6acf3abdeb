//! The default model: Bayesian matrix factorisation, averaged over the draws of a Gibbs sampler.
//!
//! A rating is the sum of a user bias, an item bias, the user's time-window biases, and the dot product
//! of the latent factors. An item's prior mean depends on its features and raters, and a user's on the
//! items rated. The variances are sampled too, so there is no penalty or learning rate to tune.

use rayon::prelude::*;

use super::design::{Design, Grouping};
use super::layer::Layer;
use super::random::{Gaussian, Random};
use super::{Data, mean_rating, mse};

const FACTORS: usize = 8;
/// Independent samplers. Their number is fixed, so that the result does not depend on the machine.
const CHAINS: u64 = 2;
const DRAWS: usize = 100;
/// The first draws still depend on the starting point, and are discarded.
const BURN_IN: usize = 20;
/// The prior of a user's noise variance: this many pseudo-ratings with the overall variance.
const NOISE_PRIOR: f64 = 10.0;

/// Predicts each (user, item) pair's rating, clamped to the scale. Also returns the training MSE.
pub fn predict(data: &Data<'_>, pairs: &[(usize, usize)]) -> (Vec<f64>, f64) {
    let (mean, (low, high)) = (mean_rating(&data.ratings), data.scale());
    let deviation = mse(&data.ratings, std::iter::repeat(mean)).sqrt().max(f64::MIN_POSITIVE);
    let design = Design::new(data);
    let targets: Vec<f64> = data.ratings.iter().map(|rating| (rating.value - mean) / deviation).collect();
    let chains: Vec<Vec<f64>> = (0..CHAINS)
        .into_par_iter()
        .map(|seed| Sampler::new(&design, &targets, seed).average(pairs))
        .collect();
    let mut all = (0..pairs.len() + targets.len()).map(|index| {
        let sum: f64 = chains.iter().map(|chain| chain[index]).sum();
        (mean + deviation * sum / CHAINS as f64).clamp(low, high)
    });
    let predictions = all.by_ref().take(pairs.len()).collect();
    (predictions, mse(&data.ratings, all))
}

struct Sampler<'a> {
    design: &'a Design,
    targets: &'a [f64],
    biases: Vec<(&'a Grouping, Layer<'a>)>,
    factors: Vec<[Layer<'a>; 2]>,
    residuals: Residuals,
}

/// Each rating's error under the current draw, and the precision of its noise.
struct Residuals {
    errors: Vec<f64>,
    precisions: Vec<f64>,
    random: Random,
}

impl<'a> Sampler<'a> {
    fn new(design: &'a Design, targets: &'a [f64], seed: u64) -> Self {
        let layer = |grouping: &'a Grouping| Layer::new(grouping.size, &grouping.side);
        let groupings = [&design.items, &design.users].into_iter().chain(&design.windows);
        let biases = groupings.map(|grouping| (grouping, layer(grouping))).collect();
        let factors = (0..FACTORS).map(|_| [layer(&design.users), layer(&design.items)]).collect();
        let (errors, precisions) = (targets.to_vec(), vec![1.0; targets.len()]);
        let residuals = Residuals { errors, precisions, random: Random::new(seed) };
        Self { design, targets, biases, factors, residuals }
    }

    /// The mean prediction for each pair, and then for each of the ratings.
    fn average(mut self, pairs: &[(usize, usize)]) -> Vec<f64> {
        let mut means = vec![0.0; pairs.len() + self.targets.len()];
        (0..BURN_IN).for_each(|_| self.draw());
        for _ in 0..DRAWS {
            self.draw();
            let fitted =
                self.targets.iter().zip(&self.residuals.errors).map(|(target, error)| target - error);
            let predicted = pairs.iter().map(|&(user, item)| self.predict(user, item)).chain(fitted);
            means.iter_mut().zip(predicted).for_each(|(mean, one)| *mean += one / DRAWS as f64);
        }
        means
    }

    fn predict(&self, user: usize, item: usize) -> f64 {
        let owners = std::iter::once(item).chain(std::iter::repeat(user));
        let biases = self.biases.iter().zip(owners).map(|((_, layer), owner)| layer.values[owner]);
        biases.chain(self.factors.iter().map(|[users, items]| users.values[user] * items.values[item])).sum()
    }

    fn draw(&mut self) {
        let Design { users, items, .. } = self.design;
        for (grouping, layer) in &mut self.biases {
            self.residuals.draw(layer, &grouping.groups, |_| 1.0);
        }
        for [of_users, of_items] in &mut self.factors {
            self.residuals.draw(of_users, &users.groups, |rating| of_items.values[items.groups[rating]]);
            self.residuals.draw(of_items, &items.groups, |rating| of_users.values[users.groups[rating]]);
        }
        self.residuals.draw_noise(&users.groups);
    }
}

impl Residuals {
    /// Draws a layer whose value enters each rating multiplied by `slope`.
    fn draw(&mut self, layer: &mut Layer<'_>, groups: &[usize], slope: impl Fn(usize) -> f64) {
        let mut likelihoods = vec![Gaussian::default(); layer.values.len()];
        for (rating, (&group, error)) in groups.iter().zip(&mut self.errors).enumerate() {
            *error += slope(rating) * layer.values[group];
            likelihoods[group].add(slope(rating), *error, self.precisions[rating]);
        }
        layer.draw(&likelihoods, &mut self.random);
        for (rating, (&group, error)) in groups.iter().zip(&mut self.errors).enumerate() {
            *error -= slope(rating) * layer.values[group];
        }
    }

    /// Some users are harder to predict than others, and their ratings then count for less.
    fn draw_noise(&mut self, users: &[usize]) {
        let squares = |errors: &[f64]| errors.iter().map(|error| error * error).sum::<f64>();
        let overall = (squares(&self.errors) + 1.0) / (self.errors.len() + 1) as f64;
        let mut start = 0;
        for history in users.chunk_by(usize::eq) {
            let own = start..start + history.len();
            let sum = NOISE_PRIOR * overall + squares(&self.errors[own.clone()]);
            self.precisions[own].fill(self.random.precision(NOISE_PRIOR + history.len() as f64, sum));
            start += history.len();
        }
    }
}
