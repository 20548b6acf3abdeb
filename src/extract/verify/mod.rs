//! Wrapper verification: whether a page's new facts may replace its old ones.
//!
//! `structure` checks that a page still has its records, fields and links. `drift` checks its values:
//! against the site's statistics (`field_stats`), against the old facts (`change`, `pairs`), and against
//! the page itself (`page_evidence`). A `profile` is what the store remembers of each page for that.

mod change;
mod drift;
mod field_stats;
mod page_evidence;
mod pairs;
mod profile;
mod similarity;
mod structure;
mod text_class;

pub(crate) use self::drift::{facts_of, stated_fields};
pub(crate) use self::profile::Profile;
pub(crate) use self::similarity::ValuePattern;
pub(crate) use self::structure::{Mismatch, Verifier};
pub(crate) use self::text_class::TextClass;
