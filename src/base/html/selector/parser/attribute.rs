//! Parses attribute selectors: the part between `[` and `]`.

use cssparser::{Parser, Token};

use super::{Result, eat, error, identifier, offset, take};
use crate::base::html::selector::ast::{Attribute, Case, Operator, Test};

/// The attributes whose values HTML compares without case.
const CASELESS: &str = "accept accept-charset align alink axis bgcolor charset checked clear \
    codetype color compact declare defer dir direction disabled enctype face frame hreflang \
    http-equiv lang language link media method multiple nohref noresize noshade nowrap readonly \
    rel rev rules scope scrolling selected shape target text type valign valuetype vlink";

pub fn parse(input: &mut Parser) -> Result<Test> {
    let name = name(input)?;
    input.skip_whitespace();
    let at = offset(input);
    let operator = match take(input) {
        None => Operator::Exists,
        Some(Token::Delim('=')) => Operator::Equals,
        Some(Token::IncludeMatch) => Operator::HasWord,
        Some(Token::DashMatch) => Operator::DashPrefix,
        Some(Token::PrefixMatch) => Operator::Prefix,
        Some(Token::SuffixMatch) => Operator::Suffix,
        Some(Token::SubstringMatch) => Operator::Substring,
        Some(_) => return Err(error(at, "expected `]`, `=`, `~=`, `|=`, `^=`, `$=` or `*=`")),
    };
    let is_caseless = CASELESS.split(' ').any(|it| it.eq_ignore_ascii_case(&name));
    let (value, flag) = if operator == Operator::Exists { (String::new(), None) } else { value(input)? };
    let case = flag.unwrap_or(if is_caseless { Case::AnyInHtml } else { Case::Exact });
    Ok(Test::Attribute(Attribute { name, operator, value, case }))
}

/// A prefix is part of an attribute's name, whether it is written `xml|lang` or `xml:lang`.
fn name(input: &mut Parser) -> Result<String> {
    let part = |input: &mut Parser| {
        identifier(input).ok_or_else(|| error(offset(input), "an attribute name is missing here"))
    };
    input.skip_whitespace();
    let name = part(input)?;
    if eat(input, &Token::Delim('|')) || eat(input, &Token::Colon) {
        return Ok(format!("{name}:{}", part(input)?));
    }
    Ok(name)
}

/// The value, and the `i` or `s` flag after it.
fn value(input: &mut Parser) -> Result<(String, Option<Case>)> {
    input.skip_whitespace();
    let start = input.position();
    let needs_quotes = || error(start.byte_index(), "put the attribute's value in quotes");
    let value = match take(input) {
        Some(Token::Ident(value) | Token::QuotedString(value)) => value.to_string(),
        Some(Token::Number { .. }) => input.slice_from(start).to_owned(),
        _ => return Err(needs_quotes()),
    };
    input.skip_whitespace();
    match take(input) {
        None => Ok((value, None)),
        Some(Token::Ident(flag)) if flag.eq_ignore_ascii_case("i") => Ok((value, Some(Case::Any))),
        Some(Token::Ident(flag)) if flag.eq_ignore_ascii_case("s") => Ok((value, Some(Case::Exact))),
        Some(_) => Err(needs_quotes()),
    }
}
