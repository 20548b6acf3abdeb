//! Data that carries how it was made, so that others can repeat it or reuse its mappings.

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
