//! The wrapper: applies a mapping to a page, and gives records of text values. It builds no triples.
//!
//! `formats` parses the page into documents, and `reader` reads the mapping's entities from each. `values`
//! takes a value through its stages: `pick` selects it, `steps` transforms it, and `typing` converts it.
//! `view` and `script` read data inside data. `survey` gathers what a page's values say of each other, and
//! `totals` finds the rows that only sum up others. `diagnostics` explains the results to `check`. `evaluator` and `indexed` serve learning and the verifier.
//!
//! To add a source format, add a variant to `mapping::Format` and an arm to `formats::read_page`. Parse it
//! into an existing `Item`: JSON (as for YAML), rows (as for Parquet) or a tree of elements (as `xml` does).

pub mod embedded;
pub mod icalendar;
pub mod indexed;
pub mod layout;
pub mod rows;
pub mod strikethrough;
pub mod xml;

mod compute;
mod context;
mod diagnostics;
mod digits;
mod evaluator;
mod follow;
mod formats;
mod pick;
mod reader;
mod record;
mod script;
mod size;
mod steps;
mod survey;
mod totals;
mod typing;
mod values;
mod view;

pub use self::diagnostics::{Diagnostics, json_step};
pub use self::evaluator::{Evaluator, ParsedPage};
pub use self::formats::{diagnose, read, read_skipping};
pub use self::reader::Place;
pub use self::record::{Document, Findings, Form, Language, Problem, Record, Slug, Text, Trace};
pub use self::steps::apply_steps;
pub use self::typing::read_as;
