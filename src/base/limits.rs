//! The limits above which input is refused. `docs/limits.md` lists them for users.

// Pages

/// Bytes in a page that is read whole, after decompression. CSV and JSON Lines files are streamed.
pub const PAGE_BYTES: u64 = 256 << 20;
/// Values in a page of JSON, or elements, texts and attributes in one of markup. With it, a page runs in 4 GB of memory.
pub const PAGE_PARTS: usize = 6_000_000;
/// Records and their values in one document.
pub const DOCUMENT_VALUES: usize = 8_000_000;
/// Bytes in the header of a WARC record.
pub const WARC_HEADER_BYTES: u64 = 1 << 20;
/// Bytes in one row of CSV.
pub const ROW_BYTES: usize = 64 << 20;
/// Bytes in the files of a workbook, after decompression.
pub const WORKBOOK_BYTES: u64 = 1024 << 20;
/// Bytes in a script that is parsed as JavaScript. One that is plain JSON may be as large as its page.
pub const SCRIPT_BYTES: usize = 16 << 20;
/// Rows of CSV that are searched for the header.
pub const LEADING_ROWS: usize = 100;
/// HTML elements that are open at once. Every tag can cost a step for each of them.
pub const HTML_DEPTH: usize = 4096;
/// Levels of nesting in XML and iCalendar.
pub const XML_DEPTH: usize = 512;
/// Levels of nesting in JSON. serde_json fixes this value.
pub const JSON_DEPTH: usize = 127;
/// Bytes that an XML document's own entities may add to it.
pub const ENTITY_BYTES: usize = 256 << 20;
/// Elements and text nodes that those entities may add.
pub const ENTITY_NODES: usize = 1_000_000;
/// Grid cells in all tables of one page, after `rowspan` and `colspan` are expanded.
pub const TABLE_SLOTS: usize = 20_000_000;
/// Combinations of values in one atom, template or computation of one record.
pub const COMBINATIONS: usize = 1_000_000;
/// Bytes of the values in all combinations of one template or computation.
pub const COMBINED_BYTES: usize = 256 << 20;
/// Bytes in a text that is read as a number, date, duration or boolean.
pub const TYPED_TEXT_BYTES: usize = 1000;

// Embedded data and RDF files

/// Approximate bytes of all values in one syntax on one page. References and nested properties let a small
/// page repeat the same text many times.
pub const EMBEDDED_BYTES: usize = 64 << 20;
/// Terms that one `@context` defines. The parser recurses through definitions that build on each
/// other, and copies them all for each nested context.
pub const CONTEXT_TERMS: usize = 256;
/// Bytes in one term of an RDF file, or one tag or text of RDF/XML. The Turtle parser fixes this value.
pub const TERM_BYTES: u64 = 16 << 20;

// Crawls

/// Pages in one crawl, unless `max_pages` says otherwise, and addresses in one range.
pub const CRAWL_PAGES: usize = 1_000_000;
/// Redirects on the way to one page.
pub const REDIRECTS: usize = 20;
/// Bytes in an address that a page links to.
pub const LINK_BYTES: usize = 8192;
/// Bytes of a robots.txt that are read. RFC 9309 asks for at least 500 KiB.
pub const ROBOTS_BYTES: usize = 512 << 10;
/// Seconds of `Retry-After` that we accept. With a longer wait, the page fails.
pub const RETRY_AFTER_SECONDS: u64 = 300;
/// Consecutive failures after which a host counts as down. Its other pages then fail without a request.
pub const FAILURES_IN_A_ROW: usize = 50;

// Mappings, linkages and examples

/// Bytes in a mapping, or in a file of examples, linkage or rules, also with aliases expanded.
pub const MAPPING_BYTES: u64 = 4 << 20;
/// Levels of nesting in a mapping, and links in a chain of fields.
pub const MAPPING_DEPTH: usize = 64;
/// Nodes in a mapping, once its aliases are expanded.
pub const MAPPING_NODES: usize = 500_000;
/// Levels of brackets in a selector or a JSONPath, whose parser takes time exponential in them.
pub const SELECTOR_DEPTH: usize = 16;
/// Compound selectors that one chain of combinators joins.
pub const SELECTOR_STEPS: usize = 64;
/// Bytes in a compiled regex.
pub const REGEX_BYTES: usize = 10 << 20;
/// Characters that `pad` fills a text to.
pub const PAD_WIDTH: usize = 1000;

// Reasoning

/// IRIs that are equal to each other. Each fact about the resource is stored under every one.
pub const EQUAL_NAMES: usize = 500;
/// Members of an intersection, key or property chain, each of which deepens a join.
pub const AXIOM_MEMBERS: usize = 128;
/// Levels of brackets in a rule. Parsing time is exponential in the nesting of some functions.
pub const RULE_DEPTH: usize = 16;
/// Tokens in one rule. This bounds the depth of its expressions and joins.
pub const RULE_TOKENS: usize = 1_000;
/// Bytes in a value that a rule computes.
pub const COMPUTED_BYTES: usize = 16 << 20;

// Queries

/// Bytes in a query.
pub const QUERY_BYTES: usize = 4 << 20;
/// Levels of brackets in a query.
pub const QUERY_DEPTH: usize = 64;
/// Operators and brackets outside `VALUES`. The parser may recurse once for each.
pub const QUERY_OPERATORS: usize = 2_000;
/// Occurrences of variables. The parser's time is quadratic in their number.
pub const QUERY_VARIABLES: usize = 10_000;
/// Length of a chain of patterns or operators in which each is applied to the result of the one before.
pub const QUERY_CHAIN: usize = 256;
/// Bytes that the parser reads, including those that it reads again when it backtracks.
pub const QUERY_REREAD_BYTES: usize = 8 << 20;
/// Nodes in a query, after the left side of each `IN` is copied for each item.
pub const QUERY_PARTS: usize = 1_000_000;

// The server

/// Bytes in a request. Percent-encoding can triple a query.
pub const REQUEST_BYTES: usize = 12 << 20;
/// Bytes in a pasted page.
pub const PASTED_BYTES: usize = 16 << 20;
/// Rows that an agent may ask for at once.
pub const MCP_ROWS: usize = 10_000;
/// Bytes in an answer to an agent. The line that crosses the limit is the last one.
pub const MCP_ANSWER_BYTES: usize = 1 << 20;

// Bundles

/// Blank nodes in a chain that differ only by position, in the facts that `pack` canonicalizes.
pub const LOOKALIKE_BLANK_NODES: usize = 200;

// Threads

/// Bytes of stack for a thread that recurses over mappings, JSON or queries, all of limited depth.
/// The frames of an unoptimised build are far larger.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 16 << 20 };
