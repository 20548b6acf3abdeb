//! Mappings that nobody had to write: learned from examples, or repaired from the facts of old pages.
//!
//! The values are found on the page (`goal`). Each place proposes ways to reach it (`paths`,
//! `selectors`) and to cut it out (`cuts`). The wrapper itself tries them, and the best fit wins (`field`, `fit`).
//! The winner is then tried on the records that no example covers (`review`).

mod cuts;
mod examples;
mod exclude;
mod field;
mod fit;
pub(crate) mod flow;
mod goal;
mod induce;
mod labels;
mod learned;
mod listing;
mod outcome;
mod paths;
mod records;
#[cfg(feature = "store")]
mod repair;
mod review;
mod rule;
mod score;
mod selectors;
mod stance;

pub use self::examples::Examples;
pub use self::learned::{Learned, Match, Unexplained};
#[cfg(feature = "store")]
pub(crate) use self::repair::repair;
#[cfg(feature = "store")]
pub use self::repair::{Mended, Repair};
pub use self::score::Score;
