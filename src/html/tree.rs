//! html5ever's tree builder, with a bound on how deep a page may nest.

use std::cell::Cell;

use ego_tree::NodeId;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::HtmlTreeSink;

use super::{Html, new_document};

/// How many elements may be open at once. Every tag can cost a step for each of them.
pub const MAX_DEPTH: usize = 4096;

/// The depth is measured once in this many tokens.
const CHECK_EVERY: usize = 128;

/// A page that would take quadratic time to parse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the page nests more than {MAX_DEPTH} elements deep, or keeps reopening unclosed ones")]
pub struct TooDeep;

/// Builds the whole tree.
pub(super) fn parse_whole(text: &str) -> Result<Html, TooDeep> {
    let tokenizer = Tokenizer::new(Builder::new(text.len()), Default::default());
    let input = BufferQueue::default();
    input.push_back(text.into());
    while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
    tokenizer.end();
    tokenizer.sink.finish()
}

/// Takes tokens until the tree is too deep.
pub(super) struct Builder {
    inner: TreeBuilder<NodeId, HtmlTreeSink>,
    max_nodes: usize,
    tokens: Cell<usize>,
    too_deep: Cell<bool>,
}

impl Builder {
    /// A builder for a page of so many bytes.
    pub fn new(length: usize) -> Self {
        let options = TreeBuilderOpts {
            scripting_enabled: false,
            ..Default::default()
        };
        Self {
            inner: TreeBuilder::new(HtmlTreeSink::new(new_document()), options),
            // Unclosed formatting is copied into each later block, so nodes can outnumber bytes.
            max_nodes: length + 64 * MAX_DEPTH,
            tokens: Cell::new(0),
            too_deep: Cell::new(false),
        }
    }

    pub fn finish(self) -> Result<Html, TooDeep> {
        if self.too_deep.get() {
            return Err(TooDeep);
        }
        Ok(self.inner.sink.finish())
    }

    fn is_past_limits(&self) -> bool {
        let open = Count::default();
        self.inner.trace_handles(&open);
        open.0.get() > MAX_DEPTH || self.inner.sink.0.borrow().tree.values().len() > self.max_nodes
    }
}

impl TokenSink for Builder {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if self.too_deep.get() {
            return TokenSinkResult::Continue;
        }
        self.tokens.update(|tokens| tokens + 1);
        let is_tag = matches!(token, Token::TagToken(_));
        let result = self.inner.process_token(token, line);
        if is_tag && self.tokens.get() >= CHECK_EVERY {
            self.tokens.set(0);
            self.too_deep.set(self.is_past_limits());
        }
        result
    }

    fn end(&self) {
        self.inner.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.inner
            .adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct Count(Cell<usize>);

impl Tracer for Count {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}
