//! Converts the lexer's byte slices to html5ever tokens, decoding character references and newlines.

use std::borrow::Cow;
use std::cell::Cell;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{self, BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::{LocalName, QualName, ns};
use memchr::{memchr2, memchr3};
use rustc_hash::FxHashSet;

use super::{Attribute, Tag};

/// Up to this many attributes, comparing each pair is the quickest way to find repeats.
const FEW_ATTRIBUTES: usize = 16;

fn string(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[inline(always)]
pub fn name(raw: &[u8]) -> Cow<'_, [u8]> {
    let is_normal = !raw.iter().any(|byte| matches!(byte, b'A'..=b'Z' | 0));
    if is_normal { Cow::Borrowed(raw) } else { Cow::Owned(lower_case(raw)) }
}

#[cold]
fn lower_case(raw: &[u8]) -> Vec<u8> {
    verbatim(raw).to_ascii_lowercase().into_bytes()
}

fn atom(raw: &[u8]) -> LocalName {
    LocalName::from(&*string(&name(raw)))
}

/// Decodes text in which character references are not expanded.
pub fn verbatim(raw: &[u8]) -> Cow<'_, str> {
    let text = string(raw);
    if memchr2(b'\r', 0, raw).is_none() {
        return text;
    }
    Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}"))
}

fn is_plain(raw: &[u8]) -> bool {
    memchr3(b'&', b'\r', 0, raw).is_none()
}

pub fn text(raw: &[u8]) -> Cow<'_, str> {
    if is_plain(raw) { string(raw) } else { htmlize::unescape(verbatim(raw)) }
}

pub fn attribute_value(raw: &[u8]) -> Cow<'_, [u8]> {
    if is_plain(raw) {
        return Cow::Borrowed(raw);
    }
    Cow::Owned(htmlize::unescape_attribute(verbatim(raw)).into_owned().into_bytes())
}

pub fn tag(kind: TagKind, tag: Tag, attributes: &[Attribute]) -> Token {
    let mut attrs: Vec<html5ever::Attribute> = Vec::with_capacity(attributes.len());
    let mut seen = FxHashSet::default();
    for attribute in attributes {
        let local = atom(attribute.name);
        let is_first = if attributes.len() <= FEW_ATTRIBUTES {
            attrs.iter().all(|earlier| earlier.name.local != local)
        } else {
            seen.insert(name(attribute.name))
        };
        if is_first {
            attrs.push(html5ever::Attribute {
                name: QualName::new(None, ns!(), local),
                value: StrTendril::from_slice(&string(&attribute_value(attribute.value))),
            });
        }
    }
    Token::TagToken(tokenizer::Tag {
        kind,
        name: atom(tag.name),
        self_closing: tag.self_closing,
        had_duplicate_attributes: attrs.len() < attributes.len(),
        attrs,
    })
}

/// A page has one doctype and its grammar is long, so html5ever's tokenizer reads it.
pub fn doctype(raw: &[u8]) -> Token {
    let tokenizer = Tokenizer::new(DoctypeSink::default(), Default::default());
    let input = BufferQueue::default();
    input.push_back(StrTendril::from_slice(&string(raw)));
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    Token::DoctypeToken(tokenizer.sink.0.take())
}

#[derive(Default)]
struct DoctypeSink(Cell<tokenizer::Doctype>);

impl TokenSink for DoctypeSink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        if let Token::DoctypeToken(doctype) = token {
            self.0.set(doctype);
        }
        TokenSinkResult::Continue
    }
}
