//! Finds the character encoding that a page declares in a `<meta>` element.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use html5ever::tokenizer::TokenSinkResult;
use itertools::Itertools;
use memchr::memmem::find_iter;

use super::category::Category;
use super::lexer::{Attribute, Content, Lexer, Tag, Token};
use super::tree::Builder;

/// The number of bytes that the HTML standard's prescan reads.
const PRESCAN_BYTES: usize = 1024;

/// The encoding named by the page's first `<meta>` with a known label, however late it comes.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    // The standard's prescan ignores element types, so it also looks inside scripts.
    let start = &bytes[..bytes.len().min(PRESCAN_BYTES)];
    search(start, |_| None).or_else(|| search(bytes, content_of))
}

fn search(bytes: &[u8], content_of: fn(Tag) -> Option<Content>) -> Option<&'static Encoding> {
    let mut lexer = Lexer::new(bytes);
    // Only the lexer can tell a tag from a comment. It runs only as far as the last candidate tag.
    let tags = find_iter(bytes, "<m").merge(find_iter(bytes, "<M"));
    for candidate in tags.filter(|&at| may_declare(&bytes[at + 1..])) {
        while lexer.position() <= candidate {
            let Token::Start(tag) = lexer.next()? else {
                continue;
            };
            if let Some(content) = content_of(tag) {
                lexer.contents(content, tag.name);
            } else if tag.name.eq_ignore_ascii_case(b"meta")
                && let Some(encoding) = named_by(tag, lexer.attributes())
            {
                return Some(encoding);
            }
        }
    }
    None
}

fn may_declare(tag: &[u8]) -> bool {
    let up_to_next = || &tag[..memchr::memchr(b'<', tag).unwrap_or(tag.len())];
    tag.get(..4).is_some_and(|name| name.eq_ignore_ascii_case(b"meta"))
        && up_to_next().windows(7).any(|word| word.eq_ignore_ascii_case(b"charset"))
}

fn content_of(tag: Tag) -> Option<Content> {
    match Category::of(&tag.normal_name()) {
        // `<title/>` occurs only in SVG, where it is empty.
        Category::Title if tag.self_closing => None,
        category => category.content(),
    }
}

fn named_by(meta: Tag, attributes: &[Attribute]) -> Option<&'static Encoding> {
    let TokenSinkResult::EncodingIndicator(label) = Builder::new(0).start(meta, attributes) else {
        return None;
    };
    Some(match Encoding::for_label(label.as_bytes())? {
        // The label was read as ASCII, so the page cannot be UTF-16.
        encoding if encoding == UTF_16LE || encoding == UTF_16BE => UTF_8,
        encoding if encoding == X_USER_DEFINED => WINDOWS_1252,
        encoding => encoding,
    })
}
