//! Reproducible extractions and reusable mappings.
//!
//! `bundle` packs a knowledge base with its inputs, so that others can rebuild it. `suggest` ranks the
//! mappings of a `library` for a new page, by the Jaccard similarity of page templates. `assess` records
//! a linkage's accuracy as a statement, and `figures` reads the statements about a mapping.

mod assess;
mod bundle;
mod figures;
mod library;
mod suggest;
mod template;

pub(crate) use self::assess::assess_links;
pub(crate) use self::bundle::pack;
pub use self::bundle::{Bundle, Packed};
pub(crate) use self::figures::stars;
pub use self::figures::{Figure, Stars};
pub use self::library::Library;
pub use self::suggest::{Candidate, NewPage, Suggestion};
pub use crate::tools::assessment::Assessment;
