//! `REPLACE` and `REGEX` as XPath defines them. Oxigraph hands their arguments to the `regex` crate unchanged,
//! where `$1kg` is a group named `1kg`, and `[a-z-[aeiou]]` subtracts nothing.

use std::cell::RefCell;

use oxigraph::model::vocab::xsd;
use oxigraph::model::{Literal, NamedNodeRef, Term};
use regex::RegexBuilder;
use spargebra::algebra::{Expression, Function};

use super::algebra::Node;

/// Names that no query can call, since an IRI has no space.
pub const PATTERN: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape xpath: pattern");
pub const REPLACEMENT: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("ontoscrape xpath: replacement");

/// Translates the arguments of one call: now if they are constants, and else when it runs.
pub fn rewrite(expression: &mut Expression) {
    let (arguments, is_replace) = match expression {
        Expression::FunctionCall(Function::Replace, arguments) => (arguments, true),
        Expression::FunctionCall(Function::Regex, arguments) => (arguments, false),
        _ => return,
    };
    // The pattern and the flags are copied below, which must not multiply with each level of nesting.
    let is_copied = |at: usize| at == 1 || at == 2 + usize::from(is_replace);
    if arguments
        .iter_mut()
        .enumerate()
        .any(|(at, it)| is_copied(at) && has_computed_pattern(Node::Expression(it)))
    {
        return;
    }
    let flags = arguments.get(2 + usize::from(is_replace)).cloned().unwrap_or(Literal::from("").into());
    let call = |name: NamedNodeRef, function: fn(&[Term]) -> Option<Term>, arguments: Vec<Expression>| {
        let constant =
            |it: &Expression| if let Expression::Literal(it) = it { Some(it.clone().into()) } else { None };
        match arguments.iter().map(constant).collect::<Option<Vec<_>>>().and_then(|terms| function(&terms)) {
            Some(Term::Literal(translated)) => translated.into(),
            _ => Expression::FunctionCall(Function::Custom(name.into()), arguments),
        }
    };
    arguments[1] = call(PATTERN, pattern, vec![arguments[1].clone(), flags.clone()]);
    if is_replace {
        arguments[2] =
            call(REPLACEMENT, replacement, vec![arguments[2].clone(), arguments[1].clone(), flags]);
    }
}

fn has_computed_pattern(node: Node) -> bool {
    matches!(node, Node::Expression(Expression::FunctionCall(Function::Custom(name), _)) if *name == PATTERN)
        || node.children().into_iter().any(has_computed_pattern)
}

fn string(term: &Term) -> Option<&str> {
    match term {
        Term::Literal(literal) if literal.datatype() == xsd::STRING => Some(literal.value()),
        _ => None,
    }
}

/// Takes a pattern and its flags.
pub fn pattern(terms: &[Term]) -> Option<Term> {
    let (written, flags) = (string(terms.first()?)?, string(terms.get(1)?)?);
    let (mut translated, mut depth, mut characters) = (String::new(), 0_usize, written.chars().peekable());
    while let Some(character) = characters.next().filter(|_| !flags.contains('q')) {
        match character {
            '\\' => {
                translated.extend([character].into_iter().chain(characters.next()));
                continue;
            }
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            '-' if depth > 0 && characters.peek() == Some(&'[') && !translated.ends_with('-') => {
                translated.push('-')
            }
            // These are operators or comments only to the `regex` crate.
            '&' | '~' | '#' => translated.push('\\'),
            ' ' if depth > 0 => translated.push('\\'),
            _ => {}
        }
        translated.push(character);
    }
    Some(Literal::from(if flags.contains('q') { written } else { &translated }).into())
}

/// Takes a replacement, a translated pattern and its flags. A pattern that matches the empty string is an error.
pub fn replacement(terms: &[Term]) -> Option<Term> {
    let [written, pattern, flags] = [0, 1, 2].map(|at| string(terms.get(at)?));
    let (mut rest, pattern, flags) = (written?, pattern?, flags?);
    if flags.contains('q') {
        return (!pattern.is_empty()).then(|| Literal::from(rest.replace('$', "$$")).into());
    }
    let (groups, mut translated) = (groups(pattern, flags)?, String::new());
    while let Some(at) = rest.find(['$', '\\']) {
        let (before, mark, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        // `$12` is group 1 and a 2, unless there are twelve groups.
        let is_group = |&length: &usize| {
            length == 1 || after[..length].parse().is_ok_and(|it: usize| it <= groups.max(9))
        };
        let (text, length) = match (mark, after.chars().next()?) {
            ("\\", '$') => ("$$".to_owned(), 1),
            ("\\", '\\') => ("\\".to_owned(), 1),
            ("$", _) => (1..=digits.min(9))
                .rfind(is_group)
                .map(|length| (format!("${{{}}}", &after[..length]), length))?,
            _ => return None,
        };
        translated.extend([before, &text]);
        rest = &after[length..];
    }
    Some(Literal::from(translated + rest).into())
}

/// How many groups a valid pattern has. The last one is remembered, since most calls repeat it.
fn groups(pattern: &str, flags: &str) -> Option<usize> {
    thread_local!(static LAST: RefCell<(String, Option<usize>)> = RefCell::default());
    LAST.with_borrow_mut(|last| {
        let key = format!("{flags} {pattern}");
        if last.0 != key {
            let regex = RegexBuilder::new(pattern).ignore_whitespace(flags.contains('x')).build().ok();
            *last = (key, regex.filter(|it| !it.is_match("")).map(|it| it.captures_len() - 1));
        }
        last.1
    })
}
