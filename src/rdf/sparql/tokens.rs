//! A SPARQL tokeniser, for size checks before parsing and for error messages after it.

use std::iter::from_fn;

use crate::base::prefixes::is_name_char;

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword or the name of a function.
    Word,
    /// A prefixed name.
    Name,
    /// An IRI in angle brackets.
    Iri,
    /// A variable, blank node, string, language tag or number.
    Operand,
    /// Any other single character.
    Symbol,
}

/// A token and the byte at which it starts.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    /// In an expression, `<'>` may be a comparison and the start of a string, and `<1#>` that of a comment.
    /// Later tokens are then misread, so this counts every opening bracket in the rest of the query.
    pub fn hidden_brackets(&self, query: &str) -> usize {
        let Some(at) = self.text.find(['\'', '#']).filter(|_| self.kind == TokenKind::Iri) else { return 0 };
        let is_closed = self.text.matches('\'').count() == 2 && !self.text.contains(['#', '\\']);
        // No expression has `//` outside a string.
        if is_closed || self.text[..at].contains("//") {
            0
        } else {
            query[self.offset..].matches(['(', '{', '[']).count()
        }
    }

    /// Whether this is one of the keywords, in any case.
    pub fn is_any(&self, keywords: &[&str]) -> bool {
        self.kind == TokenKind::Word && keywords.iter().any(|k| self.text.eq_ignore_ascii_case(k))
    }
}

/// The tokens of a query, without spaces and comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    from_fn(move || {
        rest = rest.trim_ascii_start();
        while rest.starts_with('#') {
            rest = rest[rest.find(['\n', '\r'])?..].trim_ascii_start();
        }
        let (kind, length) = first_token(rest)?;
        let token = Token { kind, text: &rest[..length], offset: text.len() - rest.len() };
        rest = &rest[length..];
        Some(token)
    })
}

fn first_token(text: &str) -> Option<(TokenKind, usize)> {
    let run = |is_part: fn(char) -> bool| text[1..].find(|c| !is_part(c)).map_or(text.len(), |n| n + 1);
    Some(match text.chars().next()? {
        '"' | '\'' => (TokenKind::Operand, string_length(text.as_bytes())),
        '?' | '$' => (TokenKind::Operand, run(|c| is_name_char(c) && c != '-' && c != '.')),
        '@' => (TokenKind::Operand, run(|c| c.is_ascii_alphanumeric() || c == '-')),
        '0'..='9' => (TokenKind::Operand, run(|c| c.is_ascii_digit() || "eE".contains(c))),
        '<' => match run(|c| c > ' ' && !matches!(c, '<' | '>' | '"' | '{' | '}' | '|' | '^' | '`')) {
            length if text[length..].starts_with('>') => (TokenKind::Iri, length + 1),
            _ => (TokenKind::Symbol, 1),
        },
        c if c == ':' || is_name_char(c) && c != '-' && c != '.' => name_or_word(text),
        c => (TokenKind::Symbol, c.len_utf8()),
    })
}

fn name_or_word(text: &str) -> (TokenKind, usize) {
    let prefix = text.find(|c| !is_name_char(c)).unwrap_or(text.len());
    if !text[prefix..].starts_with(':') {
        // Only `true-1` and the like have a hyphen in a word, and there it is an operator.
        return (TokenKind::Word, text[..prefix].trim_end_matches(['.', '-']).len());
    }
    let mut escaped = false;
    let local = text[prefix..].find(|c| {
        let is_part = escaped || is_name_char(c) || matches!(c, ':' | '%' | '\\');
        escaped = !escaped && c == '\\';
        !is_part
    });
    let kind = if text.starts_with('_') { TokenKind::Operand } else { TokenKind::Name };
    (kind, local.map_or(text.len(), |length| prefix + length))
}

fn string_length(text: &[u8]) -> usize {
    let quote = &text[..if text.starts_with(&[text[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    while at < text.len() && !text[at..].starts_with(quote) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + quote.len())
}
