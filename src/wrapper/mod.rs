//! A page to records of strings. It builds no facts, and nothing after it looks at markup.

pub mod embedded;
pub mod layout;
pub mod rows;
pub mod xml;

mod documents;
mod follow;
mod item;
mod pick;
mod reading;
mod record;
mod shape;
mod take;
mod typing;

pub use self::documents::read;
pub use self::record::{Document, Findings, Form, Problem, Record, Slug, Text, Trace};
