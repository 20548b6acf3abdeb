//! Layer 1: the parts that every other layer uses. It knows nothing about mappings or stores.
//!
//! `html` parses pages and runs CSS selectors, and `value` converts text to XSD values. The other modules
//! are small: errors, input limits, file decoding, IRIs, prefixes and vocabulary constants.

pub mod bytes;
#[cfg(test)]
pub mod corpus;
pub mod error;
pub mod hint;
pub mod html;
pub mod iri;
pub mod limits;
pub mod prefixes;
pub mod project;
pub mod schema_org;
pub mod sync;
pub mod value;
pub mod vocab;
