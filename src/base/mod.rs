//! Layer 1: what every other layer uses. It knows nothing of mappings or stores.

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
pub mod sync;
pub mod value;
pub mod vocab;
