//! Builds only the parts of a page that a mapping needs (document projection).
//!
//! `plan` derives filters from the selectors. A start tag that passes none, and only opens an element, is
//! deferred. If its end tag comes before any needed or irregular token, the element cannot have changed the
//! tree builder's state, so it is skipped. Otherwise the deferred tags are sent first. So html5ever still
//! handles every irregular case, and each node in the tree has its real ancestors.

mod context;
mod filter;
mod plan;
mod stack;

use self::context::Mode;
use self::filter::StartTag;
pub use self::plan::Plan;
use self::stack::OpenElement;
use super::Html;
use super::lexer::{Lexer, Tag, Token};
use super::tree::Builder;
use crate::base::limits;

/// Pruning stops when the elements read back from the tree builder exceed this number plus one for every
/// `BYTES_PER_REREAD` bytes. Such a page is too irregular to gain from it.
const FREE_REREADS: usize = 4096;
const BYTES_PER_REREAD: usize = 8;

/// The pruned tree, or `None` if the full tree must be built.
pub fn parse(text: &str, plan: &Plan) -> Option<Html> {
    let mut lexer = Lexer::new(text.as_bytes());
    let mut pruner = Pruner {
        plan,
        builder: Builder::new(text.len()),
        rereader: Lexer::new(text.as_bytes()),
        outer: Vec::with_capacity(32),
        current: OpenElement::default(),
        deferred: Vec::with_capacity(32),
        has_skipped: false,
        rereads_left: FREE_REREADS + text.len() / BYTES_PER_REREAD,
    };
    while let Some(token) = lexer.next() {
        match token {
            Token::Start(tag) => pruner.start(tag, &mut lexer)?,
            Token::End(tag) => pruner.end(tag, &mut lexer)?,
            _ if !pruner.is_inert(&token) => pruner.irregular(token, &mut lexer)?,
            _ if pruner.current.is_kept => pruner.builder.feed(token, &mut lexer).ok()?,
            _ => pruner.has_skipped = true,
        }
    }
    pruner.send_deferred();
    Some(pruner.builder.finish())
}

/// A start tag that the tree builder has not seen yet.
struct Deferred {
    offset: usize,
    /// Set for an element that has ended, and stays only to be counted among its siblings.
    needs_end_tag: bool,
}

struct Pruner<'a> {
    plan: &'a Plan,
    builder: Builder,
    rereader: Lexer<'a>,
    /// With `current`, the stack that the tree builder would have if it saw everything.
    outer: Vec<OpenElement<'a>>,
    current: OpenElement<'a>,
    deferred: Vec<Deferred>,
    has_skipped: bool,
    rereads_left: usize,
}

impl<'a> Pruner<'a> {
    /// Whether text or a comment would be added to the tree and change nothing else.
    #[inline]
    fn is_inert(&self, token: &Token) -> bool {
        match (self.current.context.mode, token) {
            (Mode::Unknown, _) => false,
            (Mode::Head, Token::Text(text)) => text.trim_ascii().is_empty(),
            _ => matches!(token, Token::Text(_) | Token::Comment(_)),
        }
    }

    #[inline]
    fn start(&mut self, tag: Tag<'a>, lexer: &mut Lexer<'a>) -> Option<()> {
        let name = tag.normal_name();
        let Some(opened) = self.current.context.open(&name, tag.self_closing) else {
            return self.irregular_start(tag, lexer);
        };
        let (mut seen, mut is_kept) = (self.current.seen, self.current.is_kept);
        let mut is_sent = is_kept;
        if !is_kept {
            let own = self.plan.filters.passed_by(&StartTag { name: &name, attributes: lexer.attributes() });
            if own != 0 {
                seen |= own;
                is_kept = self.plan.keeps_all(seen);
                is_sent = is_kept || self.plan.keeps_element(own, seen);
            }
        }
        let deferred_at = self.deferred.len();
        if is_sent {
            self.send_deferred();
            self.builder.feed(Token::Start(tag), lexer).ok()?;
        } else {
            self.has_skipped = true;
            if !opened.is_empty || self.plan.counts_siblings {
                self.deferred.push(Deferred { offset: tag.offset, needs_end_tag: false });
            }
            if let Some(content) = opened.category.content() {
                lexer.contents(content, tag.name);
            }
        }
        if !opened.is_empty {
            let open = OpenElement {
                name: Some(name),
                context: opened.inside,
                seen,
                is_kept,
                deferred: (!is_sent).then_some((deferred_at, tag.offset)),
            };
            self.outer.push(std::mem::replace(&mut self.current, open));
        }
        (self.outer.len() < limits::HTML_DEPTH).then_some(())
    }

    #[inline]
    fn end(&mut self, tag: Tag<'a>, lexer: &mut Lexer<'a>) -> Option<()> {
        if !self.current.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(tag.name)) {
            return self.irregular(Token::End(tag), lexer);
        }
        let closed = std::mem::replace(&mut self.current, self.outer.pop()?);
        match closed.deferred {
            Some((at, offset)) if self.deferred.get(at).is_some_and(|deferred| deferred.offset == offset) => {
                self.deferred[at].needs_end_tag = true;
                self.deferred.truncate(at + usize::from(self.plan.counts_siblings));
            }
            _ => {
                self.send_deferred();
                self.builder.end(tag);
            }
        }
        Some(())
    }

    /// Some start tags depend on skipped content or change it: `<frameset>` depends on everything before
    /// it, and a late `<html>` or `<body>` adds attributes to an ancestor of the skipped elements.
    fn irregular_start(&mut self, tag: Tag<'a>, lexer: &mut Lexer<'a>) -> Option<()> {
        let name = tag.normal_name();
        if !self.has_skipped || !matches!(&*name, b"frameset" | b"html" | b"body") {
            return self.irregular(Token::Start(tag), lexer);
        }
        let before = stack::seen_at_root(&self.builder, self.plan, &name);
        self.irregular(Token::Start(tag), lexer)?;
        let is_unchanged = before.is_none() || before == stack::seen_at_root(&self.builder, self.plan, &name);
        (is_unchanged && *name != *b"frameset").then_some(())
    }

    /// Lets the tree builder decide, and then reads its state back.
    #[cold]
    fn irregular(&mut self, token: Token<'a>, lexer: &mut Lexer<'a>) -> Option<()> {
        self.send_deferred();
        self.builder.feed(token, lexer).ok()?;
        stack::read(&self.builder, self.plan, &mut self.outer);
        self.rereads_left = self.rereads_left.checked_sub(self.outer.len())?;
        self.current = self.outer.pop()?;
        Some(())
    }

    fn send_deferred(&mut self) {
        for deferred in self.deferred.drain(..) {
            if let Some(tag) = self.rereader.tag_at(deferred.offset) {
                let _ = self.builder.start(tag, self.rereader.attributes());
                if deferred.needs_end_tag {
                    self.builder.end(tag);
                }
            }
        }
    }
}
