//! Mappings that nobody had to write: learned from examples, or repaired from the facts of old pages.
//!
//! The values are found on the page (`goal`). Each place proposes ways to reach it (`paths`,
//! `selectors`) and to cut it out (`cuts`). The wrapper itself tries them, and the best fit wins (`field`, `fit`).

mod cuts;
mod examples;
mod field;
mod fit;
pub(crate) mod flow;
mod goal;
mod induce;
mod labels;
mod learned;
mod paths;
mod records;
mod repair;
mod rule;
mod score;
mod selectors;

pub use self::examples::Examples;
pub use self::learned::{Learned, Match, Unexplained};
pub use self::repair::{Mended, Repair};
pub use self::score::Score;
