//! Parses a query, and turns the parser's errors into readable messages with a line and column.

use itertools::Itertools;
use spargebra::SparqlParser;

use super::status;
use super::tokens::{Token, TokenKind, tokens};
use super::{Error, Query, algebra, size};
use crate::base::hint::printable;
use crate::base::prefixes::Prefixes;
use crate::base::vocab::STATUS;

const QUERY_FORMS: &[&str] = &["SELECT", "ASK", "CONSTRUCT", "DESCRIBE"];
const UPDATE_FORMS: &[&str] =
    &["INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY"];

const UNREPEATABLE: &[&str] = &["NOW", "RAND", "UUID", "STRUUID"];

const BAD_IRI: &str = "an IRI is not valid, or is relative and there is no BASE";

/// More spaces than the longest keyword has letters.
const PADDING: &str = "                    ";

pub fn parse(text: &str, predefined: &Prefixes) -> Result<Query, Error> {
    let text = text.trim_start_matches('\u{FEFF}');
    size::check_text(text)?;
    let declared = declarations(text);
    let mut parser = SparqlParser::new();
    let mut unknown = None;
    for (prefix, token) in prefixes_used(text) {
        if declared.get(prefix).is_some() {
            continue;
        }
        match predefined.get(prefix).map(|namespace| parser.clone().with_prefix(prefix, namespace)) {
            Some(Ok(extended)) => parser = extended,
            _ => unknown = unknown.or(Some((prefix, token))),
        }
    }
    if let Ok(mut algebra) = parser.clone().parse_query(text) {
        size::check_algebra(algebra::pattern_of(&mut algebra))?;
        if algebra.dataset().is_some_and(|from| from.default.iter().any(|graph| *graph == STATUS)) {
            let offset = tokens(text).find(|token| token.is_any(&["FROM"])).map_or(0, |token| token.offset);
            return Err(syntax_error(text, offset, format!("read {STATUS} with GRAPH, and not with FROM")));
        }
        let is_repeatable = !tokens(text).any(|token| token.is_any(UNREPEATABLE))
            && status::patterns(algebra::pattern_of(&mut algebra)).is_empty();
        return Ok(Query { algebra, declared, is_repeatable });
    }

    let form = tokens(text).find(|token| token.is_any(QUERY_FORMS) || token.is_any(UPDATE_FORMS));
    if form.is_some_and(|form| form.is_any(UPDATE_FORMS)) {
        return Err(Error::Update);
    }
    if let Some((prefix, token)) = unknown {
        if predefined.is_ambiguous(prefix) {
            let message =
                format!("the store's mappings give `{prefix}:` different namespaces; declare it with PREFIX");
            return Err(syntax_error(text, token.offset, message));
        }
        let known = predefined.iter().chain(declared.iter()).map(|(p, _)| p);
        let hint = match known.filter(|p| strsim::osa_distance(p, prefix) == 1).find(|p| p.len() > 2) {
            Some(near) => format!("did you mean `{near}:`?"),
            None => "declare it with PREFIX".to_owned(),
        };
        return Err(syntax_error(text, token.offset, format!("unknown prefix `{prefix}:`; {hint}")));
    }
    if let Some((open, close)) = mismatched_brackets(text) {
        let message = format!("this `{}` is closed by `{}`; a bracket is missing", open.text, close.text);
        return Err(syntax_error(text, open.offset, message));
    }
    let parser_error = parser.parse_query(&format!("{text}\n{PADDING}")).err();
    Err(explain(text, &parser_error.map(|e| e.to_string()).unwrap_or_default()))
}

/// The prefixes that the prologue declares.
pub fn declarations(text: &str) -> Prefixes {
    tokens(text)
        .take_while(|token| !token.is_any(QUERY_FORMS))
        .tuple_windows()
        .filter(|(name, iri)| name.kind == TokenKind::Name && iri.kind == TokenKind::Iri)
        .filter_map(|(name, iri)| Some((name.text.strip_suffix(':')?, iri.text.trim_matches(['<', '>']))))
        .collect()
}

/// Each prefix, with its first use.
fn prefixes_used(text: &str) -> impl Iterator<Item = (&str, Token<'_>)> {
    tokens(text)
        .filter(|token| token.kind == TokenKind::Name)
        .filter_map(|token| Some((token.text.split_once(':')?.0, token)))
        .unique_by(|(prefix, _)| *prefix)
}

fn mismatched_brackets(text: &str) -> Option<(Token<'_>, Token<'_>)> {
    let mut open = Vec::new();
    for token in tokens(text) {
        match token.text {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => match open.pop()? {
                last if matches!((last.text, token.text), ("(", ")") | ("[", "]") | ("{", "}")) => {}
                last => return Some((last, token)),
            },
            _ => {}
        }
    }
    None
}

/// Turns the parser's `error at 2:14: expected one of …` into a place and a sentence.
fn explain(text: &str, parser_error: &str) -> Error {
    let Some((offset, expected)) = locate(text, parser_error) else {
        return syntax_error(text, 0, parser_error.to_owned());
    };
    // Semantic errors are the only items in the list that are sentences.
    let rule = expected.split(", ").find(|item| {
        item.starts_with(char::is_alphabetic)
            && item.split(' ').count() > 2
            && !item.contains("1.2")
            && !item.starts_with("This custom function")
    });
    if let Some(rule) = rule {
        return syntax_error(text, offset.min(text.trim_end().len()), reword(rule).to_owned());
    }
    // The parser consumes the length of a keyword before it compares, so its position is too far on.
    let overshoot = expected
        .split(", ")
        .filter(|item| *item != "EOF" && item.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_'))
        .map(str::len)
        .min();
    let offset = offset.saturating_sub(overshoot.unwrap_or(0));
    match tokens(text).find(|token| token.offset + token.text.len() > offset) {
        Some(token) if token.kind == TokenKind::Iri && !token.text.contains(':') => {
            syntax_error(text, token.offset, BAD_IRI.into())
        }
        Some(token) => {
            let excerpt: String = token.text.chars().take(40).collect();
            syntax_error(text, token.offset, format!("not valid SPARQL near `{excerpt}`"))
        }
        None => syntax_error(text, text.trim_end().len(), "the query ends too early".into()),
    }
}

fn reword(rule: &str) -> &str {
    match rule {
        "IRI parsing failed" => BAD_IRI,
        _ if rule.contains("variable that is unbound") => {
            "SELECT has a variable that is neither in GROUP BY nor in an aggregate"
        }
        _ => rule,
    }
}

/// The byte offset of the parser's error, and what it expected there.
fn locate<'a>(text: &str, parser_error: &'a str) -> Option<(usize, &'a str)> {
    let (place, expected) = parser_error.strip_prefix("error at ")?.split_once(": expected ")?;
    let (line, column) = place.split_once(':')?;
    let (line, column) = (line.parse::<usize>().ok()?, column.parse::<usize>().ok()?);
    let padded = format!("{text}\n{PADDING} ");
    let start: usize = padded.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let (within, _) = padded[start..].char_indices().nth(column.checked_sub(1)?)?;
    Some((start + within, expected.trim_start_matches("one of ")))
}

fn syntax_error(text: &str, offset: usize, message: String) -> Error {
    let before = &text[..offset];
    Error::Syntax {
        line: before.matches('\n').count() + 1,
        column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
        message: printable(message),
    }
}
