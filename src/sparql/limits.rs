//! Refuses a query that would overflow the stack, or take exponential time before it runs.

use spargebra::algebra::{Expression, GraphPattern, PropertyPathExpression};

use super::Error;
use super::algebra::Node;
use super::tokens::{Kind, Token, tokens};

/// The longest query, in bytes.
pub const MAX_BYTES: usize = 4 << 20;

/// The deepest nesting of brackets.
pub const MAX_NESTING: usize = 64;

/// The most operators and brackets outside `VALUES`. The parser may recurse once for each.
pub const MAX_OPERATORS: usize = 2_000;

/// The most mentions of variables. The parser's time grows with the square of their number.
const MAX_VARIABLES: usize = 10_000;

/// The longest chain of patterns or operators, each of which takes the one before.
pub const MAX_DEPTH: usize = 256;

/// The most bytes the parser reads, counting each time it reads them again.
const MAX_PARSER_WORK: usize = 2 * MAX_BYTES;

/// The most parts a query has, once the left side of each `IN` is copied for each item.
const MAX_PARTS: usize = 1_000_000;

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
    ensure(text.len(), MAX_BYTES, "bytes")?;
    // Each open bracket, with the number of times the parser may read what is in it.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let (mut operators, mut variables, mut work) = (0, 0, 0_usize);
    let (mut in_values, mut negated) = (false, false);
    let mut previous: Option<Token<'_>> = None;
    for token in tokens(text) {
        let (bracket, readings) = open.last().copied().unwrap_or(("", 1));
        let follows_operand = previous.is_some_and(|p| p.kind != Kind::Symbol || p.text == ")");
        let mut hidden_nesting = 0;
        match (token.kind, token.text) {
            (Kind::Word, _) if token.is_any(&["VALUES"]) => in_values = true,
            (Kind::Symbol, "(" | "{" | "[") => {
                let is_call = token.text == "("
                    && previous
                        .is_some_and(|p| p.is_any(READ_TWICE) || matches!(p.kind, Kind::Name | Kind::Iri));
                let doublings = usize::from(is_call) + usize::from(negated);
                open.push((token.text, readings << doublings));
                negated = false;
            }
            (Kind::Symbol, ")" | "}" | "]") => {
                open.pop();
                in_values &= token.text != "}";
            }
            (Kind::Symbol, symbol) => negated = symbol == "!",
            // After an operand, `<a+b>` may be a comparison with an expression.
            (Kind::Iri, iri) if bracket == "(" && !in_values && follows_operand => {
                operators += iri.matches(is_operator).count();
                hidden_nesting = iri.matches('(').count();
            }
            _ => {}
        }
        if !in_values && matches!(token.kind, Kind::Symbol | Kind::Word) {
            operators += token.text.matches(is_operator).count();
        }
        ensure(open.len() + hidden_nesting, MAX_NESTING, "levels of brackets")?;
        ensure(operators, MAX_OPERATORS, "operators and brackets outside VALUES")?;
        variables += usize::from(token.text.starts_with(['?', '$']));
        ensure(variables, MAX_VARIABLES, "mentions of variables")?;
        work = work.saturating_add(readings.saturating_mul(token.text.len()));
        if work > MAX_PARSER_WORK {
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
        ensure(parts, MAX_PARTS, "comparisons")?;
        ensure(depth, MAX_DEPTH, "patterns or operators in a row; use VALUES or IN")?;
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
