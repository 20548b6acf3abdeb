//! Linear models trained on one set of ratings and tested on the others, and how far apart the sets are.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::repeat;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::Ratings;
use super::model::{Data, FEATURES, Features, Linear, Rating, Tally, mean_rating, mse};
use crate::base::error::{Error, Result};

/// Every set's ratings are brought to this scale.
const SCALE: (f64, f64) = (1.0, 5.0);

/// Several sets of ratings, side by side on a scale from 1 to 5.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The names of the sets.
    pub sets: Vec<String>,
    /// A row for each set that was trained on, with the error on each set's test ratings.
    pub test_mse: Vec<Vec<f64>>,
    /// For each set, the test error of always predicting its mean.
    pub mean_mse: Vec<f64>,
    /// For each set, its model's weight of each feature.
    pub weights: Vec<IndexMap<&'static str, f64>>,
    /// For each pair of sets.
    pub distances: Vec<Distance>,
}

/// How far apart the training ratings of two sets are.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Distance {
    /// The names of the two.
    pub between: [String; 2],
    /// How many items both have ratings of.
    pub shared_items: usize,
    /// The root mean square difference between those items' mean ratings.
    pub mavg: Option<f64>,
    /// The Euclidean distance between the shares of ratings that each feature has.
    pub features: f64,
}

struct Set<'a> {
    source: &'a Ratings,
    train: Data<'a>,
    test: Vec<Rating>,
    features: Features<'a>,
}

impl Comparison {
    /// Only a model's weights are transferred. The features come from the tested set's own training ratings.
    pub fn of(sets: &[Ratings]) -> Result<Self> {
        let sets: Vec<Set<'_>> = sets.iter().map(Set::new).collect::<Result<_>>()?;
        let models = sets.iter().map(|set| Linear::fit(&set.train, &set.features)).collect_vec();
        let errors = |model: &Linear| sets.iter().map(|set| model.error(&set.features, &set.test)).collect();
        Ok(Self {
            sets: sets.iter().map(|set| set.source.name.clone()).collect(),
            test_mse: models.iter().map(errors).collect(),
            mean_mse: sets
                .iter()
                .map(|set| mse(&set.test, repeat(mean_rating(&set.train.ratings))))
                .collect(),
            weights: models.iter().map(|model| FEATURES.into_iter().zip(model.0).collect()).collect(),
            distances: sets.iter().array_combinations().map(|[one, other]| one.distance(other)).collect(),
        })
    }
}

impl<'a> Set<'a> {
    fn new(source: &'a Ratings) -> Result<Self> {
        let (mut train, mut test) = source.split()?;
        let (low, high) = train.scale();
        if low == high {
            let name = &source.name;
            return Err(Error::Failed(format!("{name}: every rating is {low}, so they cannot be rescaled")));
        }
        for rating in train.ratings.iter_mut().chain(&mut test) {
            rating.value = SCALE.0 + (rating.value - low) / (high - low) * (SCALE.1 - SCALE.0);
        }
        Ok(Self { source, features: Features::new(&train), train, test })
    }

    fn means(&self) -> BTreeMap<String, f64> {
        let items = self.source.items.iter().zip(self.train.by_item());
        items.filter_map(|(item, ratings)| Some((item.to_string(), ratings.mean()?))).collect()
    }

    fn shares(&self) -> impl Iterator<Item = (String, f64)> {
        let mut shares = vec![0.0; self.source.features.len()];
        for &feature in self.train.ratings.iter().flat_map(|rating| &self.train.features[rating.item]) {
            shares[feature] += 1.0 / self.train.ratings.len() as f64;
        }
        self.source.features.iter().map(ToString::to_string).zip(shares)
    }

    fn distance(&self, other: &Self) -> Distance {
        let theirs = other.means();
        let squares: Tally =
            self.means().iter().filter_map(|(item, mean)| Some((mean - theirs.get(item)?).powi(2))).collect();
        let mut gaps: BTreeMap<String, f64> = self.shares().collect();
        other.shares().for_each(|(feature, share)| *gaps.entry(feature).or_default() -= share);
        Distance {
            between: [self, other].map(|set| set.source.name.clone()),
            shared_items: squares.count,
            mavg: squares.mean().map(f64::sqrt),
            features: gaps.values().fold(0.0, |length, &gap| gap.hypot(length)),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MEAN: &str = "the mean";
        let width = self.sets.iter().map(|name| name.chars().count()).fold(MEAN.len(), usize::max);
        let (low, high) = SCALE;
        writeln!(
            out,
            "test_mse on a scale from {low} to {high}, trained on the row and tested on the column"
        )?;
        writeln!(out, "{:width$}  {:>width$}", "", self.sets.iter().format("  "))?;
        let rows = self.sets.iter().map(String::as_str).zip(&self.test_mse);
        for (name, errors) in rows.chain([(MEAN, &self.mean_mse)]) {
            writeln!(out, "{name:width$}  {:width$.3}", errors.iter().format("  "))?;
        }
        self.distances.iter().try_for_each(|Distance { between: [one, other], shared_items, mavg, features }| {
            let mavg = mavg.map_or_else(|| "none".to_owned(), |mavg| format!("{mavg:.3}"));
            writeln!(out, "from {one} to {other}: MAVG {mavg} over {shared_items} shared items; features {features:.3}")
        })
    }
}
