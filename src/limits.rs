//! The sizes past which input is refused. `docs/limits.md` lists them for users.

/// Bytes in a page that is read whole, after decompression. CSV and JSON Lines files are streamed.
pub const PAGE_BYTES: u64 = 256 << 20;
/// Bytes in a mapping file.
pub const MAPPING_BYTES: u64 = 4 << 20;
/// Levels of nesting in a mapping, and links in a chain of fields.
pub const MAPPING_DEPTH: usize = 64;
/// Nodes in a mapping, once its aliases are expanded.
pub const MAPPING_NODES: usize = 500_000;
/// Combinations of values in one atom, template or computation of one record.
pub const COMBINATIONS: usize = 1_000_000;
/// Pages in one crawl, unless `max_pages` says otherwise, and addresses in one range.
pub const CRAWL_PAGES: usize = 1_000_000;
/// Redirects on the way to one page.
pub const REDIRECTS: usize = 20;
/// Bytes in an address that a page links to.
pub const LINK_BYTES: usize = 8192;
/// Bytes of a robots.txt that count; RFC 9309 asks for at least 500 KiB.
pub const ROBOTS_BYTES: usize = 512 << 10;
/// Seconds that we wait when a server asks us to. Past it, the page fails.
pub const RETRY_AFTER_SECONDS: u64 = 300;
/// Bytes of stack for a thread that recurses over mappings, JSON or queries, all of limited depth.
pub const STACK_BYTES: usize = 16 << 20;
/// Blank nodes in a chain that only their places tell apart, in facts that `pack` hashes.
pub const LOOKALIKE_BLANK_NODES: usize = 200;
