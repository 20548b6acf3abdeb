//! A page to records of strings. It builds no facts, and nothing after it looks at markup.

pub mod embedded;
pub mod layout;
pub mod notation;
pub mod rows;
pub mod sheet;
pub mod xml;

mod digits;
mod documents;
mod follow;
mod item;
mod pick;
mod reading;
mod record;
mod shape;
mod survey;
mod take;
mod trial;
mod typing;

pub use self::documents::{read, survey};
pub use self::reading::Place;
pub use self::record::{Document, Findings, Form, Problem, Record, Slug, Text, Trace};
pub use self::shape::shape_texts;
pub use self::survey::{Survey, json_step};
pub use self::trial::{Parsed, Trial};
pub use self::typing::read as read_as;
