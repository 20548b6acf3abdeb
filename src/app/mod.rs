//! Layer 7: the command line, the HTTP server, the MCP server and the annotator.
//!
//! Each parses a request, calls the earlier layers, and formats the answer. They share `service`.

pub mod annotate;
pub mod cli;
mod formats;
pub mod mcp;
pub mod server;
pub mod service;
