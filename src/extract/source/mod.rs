//! Gets pages from files, HTTP, WARC files and the page archive.
//!
//! `starts` expands the mapping's start addresses into requests. A [`Crawl`] queues them in its `frontier`,
//! and its threads load each page through `loader` and pass it to the caller as a [`Visit`]. The caller
//! gives the page's links back, and `scope` decides which are followed. Only `http`, `render` and `web` use
//! the network; without the `http` feature, `no_web` replaces them.

pub mod starts;

mod archive;
mod body;
mod copy;
mod crawl;
mod files;
mod format;
mod frontier;
#[cfg(feature = "http")]
mod http;
mod loader;
mod page;
#[cfg(feature = "http")]
mod render;
mod request;
mod scope;
mod sitemap;
mod visit;
mod warc;
#[cfg_attr(not(feature = "http"), path = "no_web.rs")]
mod web;

pub use self::archive::{Archive, Fetch, Miss};
pub use self::body::fill_body;
pub use self::copy::PageCopy;
pub use self::crawl::Crawl;
pub use self::format::{is_file_extension, only_looks_like_path};
#[cfg(feature = "http")]
pub use self::http::{USER_AGENT, literal_key_parameter, root_cause};
pub use self::loader::now;
pub use self::page::{Location, Page};
pub use self::request::{Link, Request, Root, Skip, Target};
pub use self::scope::address_of;
pub use self::visit::{Outcome, Visit};
pub use self::warc::Record as WarcRecord;
