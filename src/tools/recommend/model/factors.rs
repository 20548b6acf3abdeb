//! The default model: biases and latent factors, averaged over a Gibbs sampler's draws.
//!
//! A rating is the sum of the user's bias, the item's bias, the user's mood at that point of their
//! history, and the product of the two's factors. An item's numbers are drawn towards what its
//! features and raters suggest, and a user's towards what the items that they chose suggest.
//! Every spread is drawn with the rest, so there is no penalty or learning rate to tune.

use rayon::prelude::*;

use super::design::{Design, Grouping};
use super::layer::Layer;
use super::random::{Evidence, Random};
use super::{Data, squared_error};

const FACTORS: usize = 8;
/// Independent samplers. Their number is fixed, so that the result does not depend on the machine.
const CHAINS: u64 = 2;
const DRAWS: usize = 100;
/// The first draws, which still remember where the sampler started, are not used.
const WARM_UP: usize = 20;
/// A user's noise starts from this many imagined ratings with everyone's noise.
const NOISE_PRIOR: f64 = 10.0;

/// Predicts the next rating for each pair of a user and an item. Also gives the error on the data itself.
///
/// A prediction may lie past the end of the scale, so that the best items still have an order.
pub fn predict(data: &Data<'_>, pairs: &[(usize, usize)]) -> (Vec<f64>, f64) {
    let (mean, (low, high)) = (data.mean(), data.scale());
    let spread = squared_error(&data.ratings, std::iter::repeat(mean)).sqrt().max(f64::MIN_POSITIVE);
    let design = Design::new(data);
    let targets: Vec<f64> = data.ratings.iter().map(|rating| (rating.value - mean) / spread).collect();
    let chains: Vec<Vec<f64>> = (0..CHAINS)
        .into_par_iter()
        .map(|seed| Sampler::new(&design, &targets, seed).average(pairs))
        .collect();
    let mut all = (0..pairs.len() + targets.len()).map(|index| {
        let sum: f64 = chains.iter().map(|chain| chain[index]).sum();
        (mean + spread * sum / CHAINS as f64).clamp(low, high)
    });
    (
        all.by_ref().take(pairs.len()).collect(),
        squared_error(&data.ratings, all.map(|fitted| fitted.clamp(low, high))),
    )
}

struct Sampler<'a> {
    design: &'a Design,
    targets: &'a [f64],
    biases: Vec<(&'a Grouping, Layer<'a>)>,
    factors: Vec<[Layer<'a>; 2]>,
    fit: Fit,
}

/// How the present draw fits each rating.
struct Fit {
    errors: Vec<f64>,
    precisions: Vec<f64>,
    random: Random,
}

impl<'a> Sampler<'a> {
    fn new(design: &'a Design, targets: &'a [f64], seed: u64) -> Self {
        let layer = |grouping: &'a Grouping| Layer::new(grouping.size, &grouping.traits);
        let groupings = [&design.items, &design.users].into_iter().chain(&design.moods);
        Self {
            design,
            targets,
            biases: groupings.map(|grouping| (grouping, layer(grouping))).collect(),
            factors: (0..FACTORS).map(|_| [layer(&design.users), layer(&design.items)]).collect(),
            fit: Fit {
                errors: targets.to_vec(),
                precisions: vec![1.0; targets.len()],
                random: Random::new(seed),
            },
        }
    }

    /// The mean prediction for each pair, and then for each of the ratings.
    fn average(mut self, pairs: &[(usize, usize)]) -> Vec<f64> {
        let mut means = vec![0.0; pairs.len() + self.targets.len()];
        (0..WARM_UP).for_each(|_| self.draw());
        for _ in 0..DRAWS {
            self.draw();
            let fitted = self.targets.iter().zip(&self.fit.errors).map(|(target, error)| target - error);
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
            self.fit.draw(layer, &grouping.groups, |_| 1.0);
        }
        for [of_users, of_items] in &mut self.factors {
            self.fit.draw(of_users, &users.groups, |rating| of_items.values[items.groups[rating]]);
            self.fit.draw(of_items, &items.groups, |rating| of_users.values[users.groups[rating]]);
        }
        self.fit.draw_noise(&users.groups);
    }
}

impl Fit {
    /// Draws a layer whose values count in each rating `slope` times.
    fn draw(&mut self, layer: &mut Layer<'_>, groups: &[usize], slope: impl Fn(usize) -> f64) {
        let mut evidence = vec![Evidence::default(); layer.values.len()];
        for (rating, (&group, error)) in groups.iter().zip(&mut self.errors).enumerate() {
            *error += slope(rating) * layer.values[group];
            evidence[group].add(slope(rating), *error, self.precisions[rating]);
        }
        layer.draw(&evidence, &mut self.random);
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
