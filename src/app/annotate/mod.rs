//! The annotator: a web page on which the user clicks example values, and gets a learned mapping.
//!
//! The browser keeps the marked values, and sends them all with each request (`marks`). The server learns a
//! mapping from them (`session`) and saves it (`files`). The browser never gets a page's markup, only a
//! sanitized copy of its tree (`sanitize`).

mod choices;
mod files;
mod marks;
mod routes;
mod sanitize;
mod session;

pub use self::routes::serve;
pub use self::session::Session;
