//! Data that carries how it was made, so that others can repeat it or reuse its mappings.

mod statement;

pub use self::statement::Assessment;
pub(crate) use self::statement::{DQV, DataSet, Measurement, Metric, Program, decimal};
