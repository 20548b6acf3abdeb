//! Refuses a query that would overflow the stack, or take exponential time before it runs.

use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression};

use super::Error;
use super::algebra::Node;
use super::tokens::{Token, TokenKind, tokens};
use crate::base::limits;

/// The parser reads the arguments of these again for each form of the function that it tries.
const READ_TWICE: &[&str] = &["REPLACE", "SUBSTR", "REGEX", "GROUP_CONCAT"];

fn ensure(amount: usize, limit: usize, what: &str) -> Result<(), Error> {
    if amount > limit {
        return Err(Error::TooLarge(format!("it has more than {limit} {what}")));
    }
    Ok(())
}

/// Checks the text, before it is parsed.
pub fn check_text(text: &str) -> Result<(), Error> {
    ensure(text.len(), limits::QUERY_BYTES, "bytes")?;
    // Each open bracket, with the number of times the parser may read what is in it.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let (mut operators, mut variables, mut work) = (0, 0, 0_usize);
    let (mut in_values, mut negated) = (false, false);
    let mut previous: Option<Token<'_>> = None;
    for token in tokens(text) {
        let (bracket, readings) = open.last().copied().unwrap_or(("", 1));
        let follows_operand = previous.is_some_and(|p| p.kind != TokenKind::Symbol || p.text == ")");
        let mut hidden_nesting = 0;
        match (token.kind, token.text) {
            (TokenKind::Word, _) if token.is_any(&["VALUES"]) => in_values = true,
            (TokenKind::Symbol, "(" | "{" | "[") => {
                let is_call = token.text == "("
                    && previous.is_some_and(|p| {
                        p.is_any(READ_TWICE) || matches!(p.kind, TokenKind::Name | TokenKind::Iri)
                    });
                let doublings = usize::from(is_call) + usize::from(negated);
                open.push((token.text, readings << doublings));
                negated = false;
            }
            (TokenKind::Symbol, ")" | "}" | "]") => {
                open.pop();
                in_values &= token.text != "}";
            }
            (TokenKind::Symbol, symbol) => negated = symbol == "!",
            // After an operand, `<a+b>` may be a comparison with an expression.
            (TokenKind::Iri, iri) if bracket == "(" && !in_values && follows_operand => {
                operators += iri.matches(is_operator).count();
                hidden_nesting = iri.matches('(').count().max(token.hidden_brackets(text));
            }
            _ => {}
        }
        if !in_values && matches!(token.kind, TokenKind::Symbol | TokenKind::Word) {
            operators += token.text.matches(is_operator).count();
        }
        ensure(open.len() + hidden_nesting, limits::QUERY_DEPTH, "levels of brackets")?;
        ensure(operators, limits::QUERY_OPERATORS, "operators and brackets outside VALUES")?;
        variables += usize::from(token.text.starts_with(['?', '$']));
        ensure(variables, limits::QUERY_VARIABLES, "mentions of variables")?;
        work = work.saturating_add(readings.saturating_mul(token.text.len()));
        if work > limits::QUERY_REREAD_BYTES {
            let advice = "its function calls or negations nest too deeply; split them with BIND";
            return Err(Error::TooLarge(advice.into()));
        }
        previous = Some(token);
    }
    Ok(())
}

fn is_operator(c: char) -> bool {
    matches!(c, '(' | '{' | '|' | '&' | '+' | '-' | '*' | '/' | '!')
}

/// Checks the parsed query before anything with large stack frames recurses over it.
pub fn check_algebra(pattern: &mut GraphPattern) -> Result<(), Error> {
    let mut parts = 0_usize;
    let mut pending = vec![(Node::Pattern(pattern), 1, 1_usize)];
    while let Some((node, mut depth, copies)) = pending.pop() {
        let mut copies_of_first = copies;
        match &node {
            Node::Pattern(GraphPattern::Service { .. }) => return Err(Error::Service),
            Node::Pattern(GraphPattern::Bgp { patterns }) => depth += patterns.len(),
            Node::Pattern(GraphPattern::Path { path, .. }) => depth += path_depth(path),
            Node::Expression(Expression::In(_, items)) => {
                copies_of_first = copies.saturating_mul(items.len().max(1));
            }
            _ => {}
        }
        parts = parts.saturating_add(copies);
        ensure(parts, limits::QUERY_PARTS, "comparisons")?;
        ensure(depth, limits::QUERY_CHAIN, "patterns or operators in a row; use VALUES or IN")?;
        for (index, child) in node.children().into_iter().enumerate() {
            let copies = if index == 0 { copies_of_first } else { copies };
            pending.push((child, depth + 1, copies));
        }
    }
    Ok(())
}

fn path_depth(path: &PropertyPathExpression) -> usize {
    use PropertyPathExpression::*;
    1 + match path {
        NamedNode(_) | NegatedPropertySet(_) => 0,
        Reverse(a) | ZeroOrMore(a) | OneOrMore(a) | ZeroOrOne(a) => path_depth(a),
        Sequence(a, b) | Alternative(a, b) => path_depth(a).max(path_depth(b)),
    }
}
