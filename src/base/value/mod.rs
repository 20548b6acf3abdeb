//! Converts text such as `£1,200` or `9 March 2031` to the canonical form of an XSD datatype.
//!
//! A [`Reader`] passes the text to `number`, `calendar`, `duration` or `boolean`, which use the CLDR data
//! of a [`Locale`]. A text with two readings is settled by its [`Context`], or refused with a reason.
//! `measure` finds and converts units and currencies. `lexical` checks the result, and `xsd` validates and compares RDF literals.

mod big_decimal;
mod boolean;
mod calendar;
mod context;
mod datatype;
mod duration;
mod lexical;
mod locale;
mod measure;
mod number;
mod reader;
mod text;
pub mod xsd;

#[cfg(test)]
mod tests;

pub use context::{Clues, Context, Convention, Notes};
pub use datatype::Datatype;
pub use locale::Locale;
pub use measure::Measure;
pub use number::readings;
pub use reader::Reader;
pub use text::folded;
pub(super) use text::is_digits;
pub use xsd::{canonical, fits, is_datatype, is_subtyped, normalised, same_value, validate};
