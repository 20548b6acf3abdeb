//! Parses pseudo-classes: the part after a `:`.

use cssparser::{Parser, Token};

use super::{ListContext, Result, SelectorError, SelectorParser, error, offset, parse, take};
use crate::base::html::selector::ast::{Counted, Nth, Test};
use crate::base::html::selector::memo::Key;
use crate::base::html::tidy;

impl SelectorParser {
    /// `at` is the offset of the colon.
    pub(super) fn pseudo_class(&mut self, input: &mut Parser, at: usize) -> Result<Vec<Test>> {
        match take(input) {
            Some(Token::Ident(name)) => self.keyword(&name.to_ascii_lowercase(), at),
            Some(Token::Function(name)) => self.block(input, ')', |parser, input| {
                Ok(vec![parser.function(&name.to_ascii_lowercase(), input, at)?])
            }),
            Some(Token::Colon) => {
                Err(error(at, "`::` is not supported: a selector gives its text, and `a @href` an attribute"))
            }
            _ => Err(error(at, "`:` needs a name after it, such as `:first-child`")),
        }
    }

    fn keyword(&mut self, name: &str, at: usize) -> Result<Vec<Test>> {
        let edge = |from_end| {
            Test::Nth(Nth { step: 0, offset: 1, from_end, counted: counted_by(name), key: Key::new(false) })
        };
        Ok(match name {
            "scope" => vec![self.scope()],
            "root" => vec![Test::Root],
            "empty" => vec![Test::Empty],
            "first-child" | "first-of-type" => vec![edge(false)],
            "last-child" | "last-of-type" => vec![edge(true)],
            "only-child" | "only-of-type" => vec![edge(false), edge(true)],
            _ => vec![Test::Is(parse(state(name).ok_or_else(|| unknown(name, at))?)?)],
        })
    }

    fn function(&mut self, name: &str, input: &mut Parser, at: usize) -> Result<Test> {
        let scopes = self.scopes;
        Ok(match name {
            "is" | "where" => Test::Is(self.list(input, ListContext::Argument)?),
            "not" => Test::Not(self.list(input, ListContext::Argument)?),
            "has" => Test::Has(self.list(input, ListContext::Has)?, self.key_since(scopes)),
            "contains" => match input.expect_ident_or_string() {
                Ok(text) => Test::Contains(wanted_text(text), Key::new(false)),
                Err(_) => return Err(error(at, "`:contains` needs a text in quotes")),
            },
            "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => {
                Test::Nth(self.nth(name, input)?)
            }
            _ => return Err(unknown(name, at)),
        })
    }

    fn nth(&mut self, name: &str, input: &mut Parser) -> Result<Nth> {
        let (scopes, at) = (self.scopes, offset(input));
        let (step, first) = cssparser::parse_nth(input)
            .map_err(|_| error(at, format!("`:{name}` needs a position, such as `2`, `odd` or `3n+1`")))?;
        let mut counted = counted_by(name);
        let before = input.state();
        if matches!(counted, Counted::All) && input.expect_ident_matching("of").is_ok() {
            counted = Counted::Matching(self.list(input, ListContext::Argument)?);
        } else {
            input.reset(&before);
        }
        Ok(Nth {
            step: step.into(),
            offset: first.into(),
            from_end: name.starts_with("nth-last"),
            counted,
            key: self.key_since(scopes),
        })
    }
}

fn counted_by(name: &str) -> Counted {
    if name.ends_with("of-type") { Counted::SameType } else { Counted::All }
}

/// Normalizes the text like a page's text, but keeps a space at either end.
fn wanted_text(text: &str) -> String {
    let padded = tidy(&format!("|{text}|"));
    padded[1..padded.len() - 1].to_owned()
}

/// The states that can be read from a page's attributes, each as a plain selector.
fn state(name: &str) -> Option<&'static str> {
    Some(match name {
        "checked" => "input[checked]:is([type=checkbox], [type=radio]), option[selected]",
        "disabled" => {
            ":is(button, input, select, textarea, optgroup, option, fieldset)[disabled], \
             optgroup[disabled] > option, fieldset[disabled] :is(button, input, select, textarea)"
        }
        "enabled" => ":is(button, input, select, textarea, optgroup, option, fieldset):not(:disabled)",
        "required" => ":is(input, select, textarea)[required]",
        "optional" => ":is(input, select, textarea):not([required])",
        "link" | "any-link" => "a[href], area[href]",
        "open" => "details[open], dialog[open]",
        _ => return None,
    })
}

fn unknown(name: &str, at: usize) -> SelectorError {
    let hint = match name {
        "first" | "last" | "eq" | "nth" | "odd" | "even" | "gt" | "lt" => {
            ": use `:first-child`, `:last-child` or `:nth-child(2)`"
        }
        "has-text" | "text" | "contain" => ": use `:contains(\"text\")`",
        "hover" | "focus" | "active" | "visited" | "visible" | "target" => ": it needs a live browser",
        "contains" | "has" | "is" | "not" | "nth-child" | "nth-of-type" => " without an argument in brackets",
        _ => "",
    };
    error(at, format!("`:{name}` is not supported{hint}"))
}
