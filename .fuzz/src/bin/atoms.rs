//! Fuzzes the parser for atoms in `facts`: it must agree with a regex grammar, and round-trip.

#![no_main]

use std::sync::LazyLock;

use ontoscrape::internal::split_atom as split;
use regex::Regex;

/// Only a whole IRI between `<` and `>` may hold a round bracket.
static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let (predicate, argument) = (r"<[^<>]*>|[^()\s][^()]*", r"\s*[^(),\s][^(),]*");
    Regex::new(&format!(r"^\s*({predicate})\s*\({argument}(,{argument})*\)\s*$")).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let atom = split(text);
    assert_eq!(atom.is_ok(), GRAMMAR.is_match(text), "{text:?} gave {atom:?}");
    let Ok((predicate, arguments)) = &atom else { return };
    let printed = format!("{predicate}({})", arguments.join(", "));
    assert_eq!(split(&printed), atom);
    assert_eq!(printed.replace(char::is_whitespace, ""), text.replace(char::is_whitespace, ""));
});
