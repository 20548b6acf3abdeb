//! Layer 3: pages to facts, with no store.
//!
//! ```text
//! source ─Page─▶ wrapper ─Records─▶ translate ─Triples─▶ verify
//! ```
//!
//! `mapping` compiles the YAML that drives each step. `reading` takes one page through the wrapper
//! and the translator.

pub mod mapping;
pub mod reading;
pub mod source;
pub mod translate;
pub mod verify;
pub mod wrapper;
