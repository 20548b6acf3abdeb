//! A recursive descent parser for selectors, on top of cssparser's tokens.
//!
//! Each error has a byte offset and, for common mistakes such as XPath or jQuery syntax, a hint.

mod attribute;
mod pseudo;

use cssparser::{ParseError, Parser, Token};

use super::SelectorError;
use super::ast::{Attribute, Case, Combinator, Complex, Name, Operator, Step, Test};
use super::memo::Key;
use crate::base::limits::{SELECTOR_DEPTH, SELECTOR_STEPS};

type Result<T> = std::result::Result<T, SelectorError>;

pub fn parse(source: &str) -> Result<Vec<Complex>> {
    SelectorParser::default().list(&mut Parser::new(source), ListContext::Top)
}

/// Where a selector list appears, which decides what a leading combinator means.
#[derive(Clone, Copy, PartialEq)]
enum ListContext {
    Top,
    Has,
    Argument,
}

#[derive(Default)]
struct SelectorParser {
    nesting: usize,
    /// How often `:scope` has been parsed. A change shows that a part of the selector uses it.
    scopes: usize,
}

impl SelectorParser {
    fn list(&mut self, input: &mut Parser, context: ListContext) -> Result<Vec<Complex>> {
        let mut list = vec![self.complex(input, context)?];
        while eat(input, &Token::Comma) {
            list.push(self.complex(input, context)?);
        }
        Ok(list)
    }

    fn complex(&mut self, input: &mut Parser, context: ListContext) -> Result<Complex> {
        let scopes = self.scopes;
        let mut parts = Vec::new();
        input.skip_whitespace();
        let start = offset(input);
        let mut combinator = explicit_combinator(input);
        match context {
            ListContext::Top if combinator.is_some() => parts.push((None, vec![self.scope()])),
            ListContext::Argument if combinator.is_some() => {
                return Err(error(start, "a selector cannot start with a combinator here"));
            }
            _ => {}
        }
        loop {
            parts.push((combinator, self.compound(input)?));
            if parts.len() > SELECTOR_STEPS {
                return Err(error(start, format!("a selector may join at most {SELECTOR_STEPS} parts")));
            }
            let end = offset(input);
            input.skip_whitespace();
            if matches!(peek(input), None | Some(Token::Comma)) {
                break;
            }
            combinator = explicit_combinator(input);
            if combinator.is_none() && offset(input) == end {
                return Err(unexpected(input));
            }
        }
        let steps = parts.into_iter().map(|(combinator, tests)| Step {
            combinator: combinator.unwrap_or(Combinator::Descendant),
            tests,
            key: self.key_since(scopes),
        });
        Ok(Complex { steps: steps.collect() })
    }

    fn compound(&mut self, input: &mut Parser) -> Result<Vec<Test>> {
        let start = offset(input);
        let mut tests = Vec::from_iter(type_selector(input)?);
        loop {
            let (before, at) = (input.state(), offset(input));
            match take(input) {
                Some(Token::IDHash(id) | Token::Hash(id)) => tests.push(exact("id", Operator::Equals, &id)),
                Some(Token::Delim('.')) => {
                    let class =
                        identifier(input).ok_or_else(|| error(at, "`.` needs a class name after it"))?;
                    tests.push(exact("class", Operator::HasWord, &class));
                }
                Some(Token::SquareBracketBlock) => {
                    tests.push(self.block(input, ']', |_, input| attribute::parse(input))?);
                }
                Some(Token::Colon) => tests.extend(self.pseudo_class(input, at)?),
                _ => {
                    input.reset(&before);
                    break;
                }
            }
        }
        if offset(input) == start {
            return Err(unexpected(input));
        }
        // Text and subtrees are searched last, when the cheap tests have passed.
        tests.sort_by_key(|test| matches!(test, Test::Has(..) | Test::Contains(..)));
        Ok(tests)
    }

    /// Parses the contents of the bracket that was just opened.
    fn block<'i, T>(
        &mut self,
        input: &mut Parser<'i>,
        closer: char,
        read: impl FnOnce(&mut Self, &mut Parser<'i>) -> Result<T>,
    ) -> Result<T> {
        let opened = offset(input).saturating_sub(1);
        if self.nesting == SELECTOR_DEPTH {
            return Err(error(opened, format!("brackets may nest at most {SELECTOR_DEPTH} deep")));
        }
        self.nesting += 1;
        let mut outcome = None;
        // The result bypasses cssparser's errors, which have no position.
        let _ = input.parse_nested_block(|input| {
            outcome = Some(read(self, input).and_then(|value| {
                input.skip_whitespace();
                match peek(input) {
                    None => Ok((value, offset(input))),
                    Some(_) => Err(unexpected(input)),
                }
            }));
            Ok::<(), ParseError<()>>(())
        });
        self.nesting -= 1;
        match outcome.transpose()? {
            Some((value, end)) if end < offset(input) => Ok(value),
            _ => Err(error(opened, format!("this bracket has no closing `{closer}`"))),
        }
    }

    fn scope(&mut self) -> Test {
        self.scopes += 1;
        Test::Scope
    }

    fn key_since(&self, scopes: usize) -> Key {
        Key::new(self.scopes > scopes)
    }
}

fn explicit_combinator(input: &mut Parser) -> Option<Combinator> {
    let combinator = match peek(input)? {
        Token::Delim('>') => Combinator::Child,
        Token::Delim('+') => Combinator::NextSibling,
        Token::Delim('~') => Combinator::LaterSibling,
        _ => return None,
    };
    take(input);
    input.skip_whitespace();
    Some(combinator)
}

/// Reads `name`, `*`, `prefix|name`, `prefix\:name` or `|name`, if one is there.
fn type_selector(input: &mut Parser) -> Result<Option<Test>> {
    let star = Token::Delim('*');
    let any_prefix = eat(input, &star);
    let mut local = if any_prefix { None } else { identifier(input) };
    let mut prefix = None;
    let bar = offset(input);
    if eat(input, &Token::Delim('|')) {
        prefix = Some(if any_prefix { "*".to_owned() } else { local.unwrap_or_default() });
        local = identifier(input);
        if local.is_none() && !eat(input, &star) {
            return Err(error(bar, "`|` needs an element name after it"));
        }
    } else if let Some((before, after)) = local.as_ref().and_then(|name| name.split_once(':')) {
        (prefix, local) = (Some(before.to_owned()), Some(after.to_owned()));
    }
    let Some(local) = local else {
        return Ok(prefix.filter(|_| !any_prefix).map(Test::Prefix));
    };
    let html = match prefix.as_deref() {
        None | Some("" | "*") => local.to_ascii_lowercase(),
        Some(prefix) => format!("{prefix}:{local}").to_ascii_lowercase(),
    };
    Ok(Some(Test::Name(Name { html: html.into(), prefix, local: local.into() })))
}

fn exact(name: &str, operator: Operator, value: &str) -> Test {
    Test::Attribute(Attribute { name: name.to_owned(), operator, value: value.to_owned(), case: Case::Exact })
}

fn take<'i>(input: &mut Parser<'i>) -> Option<Token<'i>> {
    input.next_including_whitespace().ok().cloned()
}

fn peek<'i>(input: &mut Parser<'i>) -> Option<Token<'i>> {
    let before = input.state();
    let token = take(input);
    input.reset(&before);
    token
}

fn eat(input: &mut Parser, token: &Token) -> bool {
    peek(input).as_ref() == Some(token) && take(input).is_some()
}

fn identifier(input: &mut Parser) -> Option<String> {
    let Token::Ident(name) = peek(input)? else {
        return None;
    };
    take(input);
    Some(name.to_string())
}

fn offset(input: &Parser) -> usize {
    input.position().byte_index()
}

fn error(offset: usize, message: impl Into<String>) -> SelectorError {
    SelectorError { message: message.into(), offset }
}

/// The error for whatever comes next.
fn unexpected(input: &mut Parser) -> SelectorError {
    let start = input.position();
    let token = take(input);
    let found = input.slice_from(start);
    let message = match token {
        None | Some(Token::Comma) => "a selector is missing here".to_owned(),
        Some(Token::Delim('/')) => "unexpected `/`: this must be a CSS selector, not XPath".to_owned(),
        Some(Token::Number { .. } | Token::Dimension { .. }) if found.starts_with('.') => {
            format!("a class cannot start with a digit: write `[class~=\"{}\"]`", &found[1..])
        }
        Some(_) => format!("unexpected `{found}`"),
    };
    error(start.byte_index(), message)
}
