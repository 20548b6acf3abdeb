//! How well a model predicts each user's last ratings from the earlier ones.

use std::fmt;
use std::iter::repeat;

use serde::Serialize;

use super::model::{mean_rating, mse};
use super::{Model, Ratings};
use crate::base::error::Result;
use crate::tools::assessment::{Assessment, Measurement, Metric, Program};

/// The errors of one model on one set of ratings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Which model it was.
    pub model: Model,
    /// How many users had enough ratings to take part.
    pub users: usize,
    /// How many ratings it learned from.
    pub train_ratings: usize,
    /// How many it was tested on.
    pub test_ratings: usize,
    /// The mean squared error on the ratings that it learned from.
    pub train_mse: f64,
    /// The mean squared error on the test ratings.
    pub test_mse: f64,
    /// The share of the test ratings' variance that it explains; none if they are all the same.
    pub r2: Option<f64>,
    /// The test error of always predicting the mean training rating.
    pub mean_mse: f64,
    /// The same figures, to be recorded.
    #[serde(skip)]
    pub assessment: Assessment,
}

impl Ratings {
    /// Holds out the last five ratings of each user who has ten, learns from the rest, and tests.
    pub fn evaluate(&self, model: Model) -> Result<Evaluation> {
        let (train, test) = self.split()?;
        // The model sees the test users and items, but not their ratings or times.
        let pairs: Vec<_> = test.iter().map(|rating| (rating.user, rating.item)).collect();
        let (predictions, train_mse) = model.predict(&train, &pairs);
        // The paper does not clamp the predictions of its linear model.
        let (low, high) = if model == Model::Linear { (f64::MIN, f64::MAX) } else { train.scale() };
        let test_mse = mse(&test, predictions.iter().map(|rating| rating.clamp(low, high)));
        let varies = test.iter().any(|rating| rating.value != test[0].value);
        let r2 = varies.then(|| 1.0 - test_mse / mse(&test, repeat(mean_rating(&test))));

        let (trained_on, tested_on) =
            (self.data_set("training", &train.ratings), self.data_set("test", &test));
        let mut measurements = vec![
            Measurement::new(Metric::MeanSquaredError, train_mse, &trained_on),
            Measurement::new(Metric::MeanSquaredError, test_mse, &tested_on),
        ];
        measurements.extend(r2.map(|r2| Measurement::new(Metric::R2, r2, &tested_on)));
        Ok(Evaluation {
            model,
            users: train.histories().count(),
            train_ratings: train.ratings.len(),
            test_ratings: test.len(),
            train_mse,
            test_mse,
            r2,
            mean_mse: mse(&test, repeat(mean_rating(&train.ratings))),
            assessment: Assessment::new(Program::model(model.name()), Some(trained_on), measurements),
        })
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { users, train_ratings, test_ratings, train_mse, test_mse, mean_mse, .. } = self;
        let model = self.model.name();
        writeln!(
            out,
            "model: {model}; users: {users}; ratings: {train_ratings} to train, {test_ratings} to test"
        )?;
        let r2 = self.r2.map_or_else(|| "none".to_owned(), |r2| format!("{r2:.3}"));
        writeln!(out, "train_mse: {train_mse:.3}\ntest_mse: {test_mse:.3}\nr2: {r2}")?;
        writeln!(out, "mean_mse: {mean_mse:.3} (always predicting the mean)")
    }
}
