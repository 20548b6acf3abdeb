//! Builds the tree by feeding our lexer's tokens to html5ever's tree builder.
//!
//! The tree builder takes quadratic time on deeply nested pages, so the depth and the node count are
//! limited. `Builder::handles` exposes its stack of open elements to `prune`.

mod sink;

use std::borrow::Cow;
use std::cell::{Ref, RefCell};

use ego_tree::NodeId;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{self, TagKind, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};

use self::sink::Sink;
use super::Html;
use super::lexer::{self, Attribute, Content, Lexer, Tag, Token};
use crate::base::limits;

/// The depth is measured once in this many tokens.
const CHECK_EVERY: usize = 128;

/// A page that would take quadratic time to parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the page nests more than {} elements deep, or keeps reopening unclosed ones", limits::HTML_DEPTH)]
pub struct TooDeep;

/// Builds the whole tree.
pub(super) fn parse_whole(text: &str) -> Result<Html, TooDeep> {
    let mut lexer = Lexer::new(text.as_bytes());
    let mut builder = Builder::new(text.len());
    while let Some(token) = lexer.next() {
        builder.feed(token, &mut lexer)?;
    }
    Ok(builder.finish())
}

/// The elements that the tree builder currently refers to.
pub(super) struct Handles {
    /// The stack of open elements, outermost first.
    pub open: Vec<NodeId>,
    /// The active formatting elements, the head and the current form.
    pub others: Vec<NodeId>,
}

pub(super) struct Builder {
    inner: TreeBuilder<NodeId, Sink>,
    max_nodes: usize,
    tokens: usize,
}

impl Builder {
    /// A builder for a page of `length` bytes.
    pub fn new(length: usize) -> Self {
        let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
        Self {
            inner: TreeBuilder::new(Sink::new(), options),
            // Unclosed formatting is copied into each later block, so nodes can outnumber bytes.
            max_nodes: length + 64 * limits::HTML_DEPTH,
            tokens: 0,
        }
    }

    /// Processes the lexer's last token. For a raw text element, this also reads the element's text.
    pub fn feed(&mut self, token: Token, lexer: &mut Lexer) -> Result<(), TooDeep> {
        match token {
            Token::Text(raw) => self.text(raw, lexer::text),
            Token::Start(tag) => {
                if let Some(content) = content_after(self.start(tag, lexer.attributes())) {
                    let raw = lexer.contents(content, tag.name);
                    let decode = if content == Content::Rcdata { lexer::text } else { lexer::verbatim };
                    self.characters(&decode(raw));
                }
            }
            Token::End(tag) => self.end(tag),
            Token::Comment(raw) => self.comment(raw),
            Token::Doctype(raw) => self.send(lexer::doctype(raw)),
            Token::CdataOpener if self.is_in_foreign_element() => self.text(lexer.cdata(), lexer::verbatim),
            Token::CdataOpener => self.comment(lexer.bogus_comment()),
        }
        self.check_limits()
    }

    pub fn start(&self, tag: Tag, attributes: &[Attribute]) -> TokenSinkResult<NodeId> {
        self.inner.process_token(lexer::tag(TagKind::StartTag, tag, attributes), 1)
    }

    pub fn end(&self, tag: Tag) {
        self.send(lexer::tag(TagKind::EndTag, tag, &[]));
    }

    pub fn finish(self) -> Html {
        self.send(tokenizer::Token::EOFToken);
        self.inner.sink.finish()
    }

    /// The tree so far.
    pub fn html(&self) -> Ref<'_, Html> {
        self.inner.sink.html()
    }

    pub fn handles(&self) -> Handles {
        let traced = Traced(RefCell::new(Vec::with_capacity(32)));
        self.inner.trace_handles(&traced);
        let mut open = traced.0.into_inner();
        open.remove(0); // The document.
        // html5ever does not expose where its stack ends, but this call makes it look up the top element.
        let current = self.inner.sink.element_named_during(|| self.is_in_foreign_element());
        let depth = open.iter().position(|id| Some(*id) == current).map_or(0, |at| at + 1);
        let others = open.split_off(depth);
        Handles { open, others }
    }

    fn is_in_foreign_element(&self) -> bool {
        self.inner.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn text(&self, raw: &[u8], decode: fn(&[u8]) -> Cow<str>) {
        let mut start = 0;
        for null in memchr::memchr_iter(0, raw) {
            self.characters(&decode(&raw[start..null]));
            self.send(tokenizer::Token::NullCharacterToken);
            start = null + 1;
        }
        self.characters(&decode(&raw[start..]));
    }

    fn characters(&self, text: &str) {
        self.send(tokenizer::Token::CharacterTokens(StrTendril::from_slice(text)));
    }

    fn comment(&self, raw: &[u8]) {
        self.send(tokenizer::Token::CommentToken(StrTendril::from_slice(&lexer::verbatim(raw))));
    }

    /// Sends a token whose result cannot change the state of the lexer.
    fn send(&self, token: tokenizer::Token) {
        let _ = self.inner.process_token(token, 1);
    }

    fn check_limits(&mut self) -> Result<(), TooDeep> {
        self.tokens += 1;
        let is_past = self.tokens.is_multiple_of(CHECK_EVERY) && {
            let Handles { open, others } = self.handles();
            open.len().max(others.len()) > limits::HTML_DEPTH
                || self.html().tree.values().len() > self.max_nodes
        };
        if is_past { Err(TooDeep) } else { Ok(()) }
    }
}

fn content_after(start_tag: TokenSinkResult<NodeId>) -> Option<Content> {
    match start_tag {
        TokenSinkResult::RawData(RawKind::Rcdata) => Some(Content::Rcdata),
        TokenSinkResult::RawData(RawKind::Rawtext) => Some(Content::RawText),
        TokenSinkResult::RawData(_) => Some(Content::Script),
        TokenSinkResult::Plaintext => Some(Content::Plaintext),
        _ => None,
    }
}

struct Traced(RefCell<Vec<NodeId>>);

impl Tracer for Traced {
    type Handle = NodeId;

    fn trace_handle(&self, handle: &NodeId) {
        self.0.borrow_mut().push(*handle);
    }
}
