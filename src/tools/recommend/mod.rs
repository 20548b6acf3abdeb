//! Preference learning: rating models over what two queries select from the knowledge base.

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

    /// Learns from the data alone. Gives a rating for each pair of a user and an item, and the error on the data.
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
