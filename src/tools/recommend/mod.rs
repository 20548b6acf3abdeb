//! Rating prediction and recommendation, on ratings that a query selects from the knowledge base.
//!
//! `table` runs the queries and numbers the users, items and features; `model` learns from those numbers.
//! `evaluate` tests a model on held-out ratings, `compare` tests across data sets, and `advice` ranks items.

mod advice;
mod compare;
mod evaluate;
mod model;
mod table;

pub(crate) use self::advice::save_advice;
pub use self::advice::{Advice, Recommendation};
pub use self::compare::{Comparison, Distance};
pub use self::evaluate::Evaluation;
use self::model::{Data, Features, Linear};
pub use self::table::Ratings;
pub(crate) use self::table::ratings;

/// A way to predict ratings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Model {
    /// Biases and latent factors, informed by the order of ratings and by the items' features
    #[default]
    Factors,
    /// Least squares over CNT, MAVG, BAYESAVG, USERSHIFT and GENREMATCH
    Linear,
}

impl Model {
    fn name(self) -> &'static str {
        match self {
            Self::Factors => "factors",
            Self::Linear => "linear",
        }
    }

    /// Trains on `data`. Returns a prediction for each (user, item) pair, and the training MSE.
    fn predict(self, data: &Data<'_>, pairs: &[(usize, usize)]) -> (Vec<f64>, f64) {
        if self == Self::Factors {
            return model::predict(data, pairs);
        }
        let features = Features::new(data);
        let linear = Linear::fit(data, &features);
        let predictions = pairs.iter().map(|&(user, item)| linear.predict(&features, user, item));
        (predictions.collect(), linear.error(&features, &data.ratings))
    }
}
