//! Rating models: arrays in, predictions out. They know nothing of RDF.
//!
//! `linear` is ordinary least squares. `factors` is Bayesian matrix factorisation with side information,
//! fitted by Gibbs sampling; `design`, `layer` and `random` are its parts.

mod data;
mod design;
mod factors;
mod layer;
mod linear;
mod random;

pub use self::data::{Data, MIN_RATINGS, Rating, Tally, mean_rating, mse};
pub use self::factors::predict;
pub use self::linear::{FEATURES, Features, Linear};
