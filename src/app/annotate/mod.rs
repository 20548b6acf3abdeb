//! A page in the browser, where clicks become examples and examples a mapping.
//!
//! The browser keeps the marks. It sends them all (`marks`), and is told what was learned from them (`session`).
//! It never gets a page's markup, only a harmless copy of its tree (`replica`).

mod choices;
mod files;
mod marks;
mod replica;
mod routes;
mod session;

pub use self::routes::serve;
pub use self::session::Session;
