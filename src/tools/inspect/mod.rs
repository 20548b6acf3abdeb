//! Help with writing a mapping: a project to start from, and what a mapping finds on sample pages.

mod check;
mod coverage;
pub(crate) mod quote;
pub(crate) mod reach;
pub(crate) mod samples;
mod starter;

pub(crate) use self::check::check;
pub use self::coverage::{Coverage, EntityCoverage, Miss, ValueCoverage};
pub use self::starter::Starter;
pub(crate) use self::starter::path_from;
