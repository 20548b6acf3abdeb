//! Help with writing a mapping.
//!
//! `starter` generates a project to start from. `check` runs a mapping on sample pages and reports what each
//! entity and field finds. If one finds nothing, a second pass looks for the nearest selector that does.

mod check;
mod coverage;
pub(crate) mod dom;
pub(crate) mod quote;
pub(crate) mod reach;
pub(crate) mod samples;
mod starter;

pub(crate) use self::check::check;
pub use self::coverage::{Coverage, EntityCoverage, Miss, ValueCoverage};
pub use self::starter::Starter;
pub(crate) use self::starter::path_from;
