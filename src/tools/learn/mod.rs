//! Wrapper induction: learns a mapping from example values, or repairs one from the facts of old pages.
//!
//! 1. `spec` finds each example value on its page, and `records` finds the selector for a list's records.
//! 2. `paths` and `selectors` generate candidate paths to those places, each with a hand-set cost.
//!    `cuts` adds regexes and separators for values that are part of a longer text.
//! 3. `field` runs the candidates through the wrapper, cheapest first. `ranking` scores them by cost and F1,
//!    and combines several greedily if no single rule covers all the examples.
//! 4. `validate` runs the best rules on the unlabelled records, narrows them, and warns of unusual values.

mod cuts;
mod examples;
mod exclude;
mod field;
pub(crate) mod flow;
mod induce;
mod labels;
mod learned;
mod listing;
mod outcome;
mod paths;
mod pattern;
mod placement;
mod ranking;
mod reason;
mod records;
#[cfg(feature = "store")]
mod repair;
mod rule;
mod score;
mod selectors;
mod spec;
mod validate;

pub use self::examples::Examples;
pub use self::learned::{Learned, Match, Unexplained};
#[cfg(feature = "store")]
pub(crate) use self::repair::repair;
#[cfg(feature = "store")]
pub use self::repair::{Mended, Repair};
pub use self::score::Score;
