//! Whether new facts may replace the old.

mod change;
mod figures;
mod fit;
mod kind;
mod likeness;
mod pairs;
mod profile;
mod slips;
mod witness;

pub(crate) use self::fit::{Misfit, Verifier};
pub(crate) use self::kind::Kind;
pub(crate) use self::likeness::Looks;
pub(crate) use self::profile::Profile;
pub(crate) use self::slips::{facts_of, statings};
