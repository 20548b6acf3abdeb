//! Wrapper verification: whether a page's new facts may replace its old ones, and whether facts may be deleted.
//!
//! [`examine`] compares a page with its last accepted version and with the site's [`Baseline`]. Each of
//! the `detectors` counts the records that show one symptom of a break. [`judge`] then tests those counts
//! against what honest change would give, on the page alone and summed over the site. [`plan_removals`]
//! decides whether the records that a crawl no longer finds are really gone.
//!
//! All three are pure functions. Every number that they depend on is in `thresholds`.

mod baseline;
mod comparison;
mod detectors;
mod evidence;
mod finding;
mod listing;
mod measures;
mod profile;
mod records;
mod removals;
#[cfg(test)]
mod tests;
mod text_class;
mod thresholds;

pub use self::baseline::Baseline;
pub use self::comparison::Version;
pub use self::detectors::examine;
pub use self::evidence::{Evidence, judge};
pub use self::finding::{Code, Finding, Held};
pub use self::listing::Listing;
pub use self::measures::Measures;
pub use self::profile::{Counter, Profile};
pub use self::records::{Group, Row, StoredField, stated_fields};
pub use self::removals::{Site, SitePage, Unsound, plan_removals};
pub use self::text_class::TextClass;
