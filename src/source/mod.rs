//! Addresses to pages: files, HTTP, WARC and the page archive.

pub mod bytes;
pub mod starts;

mod archive;
mod body;
mod copy;
mod crawl;
mod files;
mod frontier;
mod http;
mod page;
mod render;
mod request;
pub mod row;
mod scope;
mod sitemap;
mod warc;

pub use self::archive::{Archive, Fetch, Miss};
pub use self::body::fill_body;
pub use self::copy::PageCopy;
pub use self::crawl::{Crawl, Outcome, Visit, now};
pub use self::http::{USER_AGENT, root_cause};
pub use self::page::{Location, Page, is_file_extension};
pub use self::request::{Link, Request, Root, Skip, Target};
pub use self::scope::address_of;
