//! Layer 7: the interfaces of the program. They parse requests and format answers, and call the layers above for the work.

pub mod annotate;
pub mod cli;
mod formats;
pub mod mcp;
pub mod server;
pub mod service;
