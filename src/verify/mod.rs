//! Whether new facts may replace the old, and whether a knowledge base obeys its ontology.

mod axioms;
mod fit;
mod likeness;
mod profile;

pub use self::axioms::{Unmet, Verdict};
pub(crate) use self::fit::{Misfit, Verifier};
pub(crate) use self::likeness::Looks;
pub(crate) use self::profile::Profile;
