//! Text as people write it, to the canonical form of an XSD datatype, or a refusal.

mod boolean;
mod calendar;
mod datatype;
mod duration;
mod exact;
mod lexical;
mod locale;
mod number;
mod reader;
mod text;
pub mod xsd;

#[cfg(test)]
mod tests;

pub use datatype::Datatype;
pub use locale::Locale;
pub use reader::Reader;
pub use text::folded;
pub use xsd::{canonical, fits, is_datatype, same_value, validate};
