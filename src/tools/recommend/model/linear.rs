//! The model of Kopecký, Vomlelová and Vojtáš: least squares over five features.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Data, Rating, Tally, mean_rating, mse};

/// The paper's names, in the order of [`Features::of`].
pub const FEATURES: [&str; TERMS] = ["INTERCEPT", "CNT", "MAVG", "BAYESAVG", "USERSHIFT", "GENREMATCH"];
const TERMS: usize = 6;
/// BAYESAVG gives every item this many more ratings of the global mean.
const PRIOR_RATINGS: f64 = 50.0;

/// The statistics of each user and item in the training ratings.
pub struct Features<'a> {
    mean: f64,
    items: Vec<Tally>,
    genres: &'a [Vec<usize>],
    shifts: Vec<f64>,
    favourites: Vec<Option<usize>>,
}

impl<'a> Features<'a> {
    pub fn new(data: &Data<'a>) -> Self {
        let (mean, items) = (mean_rating(&data.ratings), data.by_item());
        let (mut shifts, mut favourites) = (vec![0.0; data.users], vec![None; data.users]);
        for history in data.histories() {
            let (mut shift, mut counts) = (Tally::default(), BTreeMap::<usize, usize>::new());
            for rating in history {
                shift.add(rating.value - items[rating.item].shrunk(mean, PRIOR_RATINGS));
                data.features[rating.item].iter().for_each(|&genre| *counts.entry(genre).or_default() += 1);
            }
            shifts[history[0].user] = shift.mean().unwrap_or_default();
            favourites[history[0].user] =
                counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map(|(genre, _)| genre);
        }
        Self { mean, items, genres: data.features, shifts, favourites }
    }

    fn of(&self, user: usize, item: usize) -> [f64; TERMS] {
        let ratings = self.items[item];
        let matches = self.favourites[user].is_some_and(|genre| self.genres[item].contains(&genre));
        [
            1.0,
            ratings.count as f64,
            ratings.mean().unwrap_or(self.mean),
            ratings.shrunk(self.mean, PRIOR_RATINGS),
            self.shifts[user],
            f64::from(matches),
        ]
    }
}

/// A weight for each feature. They can be applied to the features of other ratings.
pub struct Linear(pub [f64; TERMS]);

impl Linear {
    /// Solves the normal equations by Gauss-Jordan elimination. A collinear feature gets weight 0.
    pub fn fit(data: &Data<'_>, features: &Features<'_>) -> Self {
        let mut rows = [[0.0; TERMS + 1]; TERMS];
        for rating in &data.ratings {
            let terms = features.of(rating.user, rating.item);
            for (row, term) in rows.iter_mut().zip(terms) {
                let augmented = terms.iter().chain([&rating.value]);
                row.iter_mut().zip(augmented).for_each(|(sum, other)| *sum += term * other);
            }
        }
        let negligible: [f64; TERMS] = std::array::from_fn(|term| rows[term][term] * 1e-10);
        for term in 0..TERMS {
            let pivot = rows[term][term];
            let unit = rows[term].map(|cell| if pivot > negligible[term] { cell / pivot } else { 0.0 });
            for row in &mut rows {
                let times = row[term];
                row.iter_mut().zip(unit).for_each(|(cell, unit)| *cell -= times * unit);
            }
            rows[term] = unit;
        }
        Self(rows.map(|row| row[TERMS]))
    }

    pub fn predict(&self, features: &Features<'_>, user: usize, item: usize) -> f64 {
        features.of(user, item).iter().zip(self.0).map(|(term, weight)| term * weight).sum()
    }

    pub fn error(&self, features: &Features<'_>, ratings: &[Rating]) -> f64 {
        mse(ratings, ratings.iter().map(|rating| self.predict(features, rating.user, rating.item)))
    }
}
