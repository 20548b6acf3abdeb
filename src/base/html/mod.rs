//! HTML parsing, CSS selectors, and extraction of visible text.
//!
//! `lexer` splits a page into tokens, and `tree` feeds them to html5ever's tree builder. If [`Needs`] says
//! which parts a mapping reads, `prune` builds only those parts, which is faster. `selector` finds elements
//! in the tree, and `text` gives their text. `oracle` tests all this against html5ever and scraper.
//!
//! XML documents use the same tree type. There, an element's namespace field holds its prefix as written.

mod boilerplate;
mod category;
mod element;
mod encoding;
mod lexer;
mod needs;
#[cfg(any(test, feature = "fuzzing"))]
pub mod oracle;
mod prune;
mod selector;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub use boilerplate::{Boilerplate, is_aside, is_boilerplate};
pub use element::{attribute, base_href, is_block, is_hidden, is_xml_element, key, language, lineage, name};
pub use encoding::declared_encoding;
pub use needs::{Needs, Reach, Region};
pub use scraper::Html;
pub use selector::{Selector, escaped, new_document, path};
pub use text::{markup_to_text, raw_text, text, text_and_joined_numbers, tidy};
pub use tree::TooDeep;

/// A node in a document.
pub type Node<'a> = ego_tree::NodeRef<'a, scraper::Node>;

/// Parses a page as a browser without scripts would. What `needs` does not ask for may be left out.
pub fn parse(text: &str, needs: &Needs) -> Result<Html, TooDeep> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    match needs.plan().and_then(|plan| prune::parse(text, plan)) {
        Some(html) => Ok(html),
        None => tree::parse_whole(text),
    }
}

/// Parses a piece of HTML. [`fragment`] gives its nodes.
pub fn parse_fragment(markup: &str) -> Result<Html, TooDeep> {
    // Only inside a template does the parser keep `<tr>` and `<td>` tags that have no table around them.
    tree::parse_whole(&format!("<template>{markup}"))
}

/// The node that holds what [`parse_fragment`] has parsed. Of another tree, its root.
pub fn fragment(html: &Html) -> Node<'_> {
    let root = html.tree.root();
    root.descendants().find(|node| node.value().is_fragment()).unwrap_or(root)
}
