//! Data that carries how it was made, so that others can repeat it or reuse its mappings.

mod assess;
mod bundle;
mod figures;
mod library;
mod statement;
mod suggest;
mod template;

pub use self::bundle::{Bundle, Packed};
pub use self::figures::{Figure, Stars};
pub use self::library::Library;
pub use self::statement::Assessment;
pub(crate) use self::statement::{DQV, DataSet, Measurement, Metric, Program, decimal};
pub use self::suggest::{Candidate, NewPage, Suggestion};
