//! Rating models: arrays in, predictions out. Nothing here knows RDF.

mod data;
mod design;
mod factors;
mod layer;
mod linear;
mod random;

pub use self::data::{Data, HELD_OUT, LEAST_RATINGS, Rating, Tally, squared_error};
pub use self::factors::predict;
pub use self::linear::{FEATURES, Features, Linear};
