//! Text as people write it, to the canonical form of an XSD datatype, or a refusal.

mod datatype;
mod exact;
mod lexical;
mod text;
pub mod xsd;

pub use datatype::Datatype;
pub use xsd::{canonical, fits, is_datatype, same_value, validate};
