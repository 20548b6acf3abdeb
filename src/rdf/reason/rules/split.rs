//! Splits a file of rules into one query for each rule, and checks their size before they are parsed.

use crate::base::limits::{RULE_DEPTH, RULE_TOKENS};
use crate::rdf::sparql::{Token, TokenKind, tokens};

pub struct RuleText {
    /// The line of the word `CONSTRUCT`.
    pub line: usize,
    /// The declarations above the rule, then the rule. Line numbers are the same as in the file.
    pub query: String,
}

pub fn split(text: &str) -> Result<Vec<RuleText>, String> {
    let mut rules = Vec::new();
    // The text so far without its rules, but with their line breaks.
    let mut prologue = String::new();
    for (section, is_rule) in sections(text.trim_start_matches('\u{feff}'))? {
        if is_rule {
            let line = prologue.matches('\n').count() + 1;
            rules.push(RuleText { line, query: format!("{prologue}{section}") });
            prologue.extend(section.matches('\n'));
        } else {
            prologue.push_str(section);
        }
    }
    if rules.is_empty() {
        return Err("the file has no CONSTRUCT rule".into());
    }
    Ok(rules)
}

/// The text of each rule and of each declaration, and whether it is a rule.
fn sections(text: &str) -> Result<Vec<(&str, bool)>, String> {
    let mut sections = Vec::new();
    let (mut start, mut in_rule) = (0, false);
    let (mut depth, mut count) = (0_usize, 0);
    let (mut parentheses, mut follows_operand) = (0_usize, false);
    for token in tokens(text) {
        let error = |problem: String| {
            Err(format!("line {} {problem}", text[..token.offset].matches('\n').count() + 1))
        };
        if depth == 0 && token.is_any(&["SELECT", "ASK", "DESCRIBE", "INSERT", "DELETE"]) {
            return error(format!("has {}, but a rule must be a CONSTRUCT query", token.text));
        }
        if depth == 0 && token.is_any(&["CONSTRUCT", "PREFIX", "BASE"]) {
            sections.push((&text[start..token.offset], in_rule));
            (start, in_rule, count) = (token.offset, token.is_any(&["CONSTRUCT"]), 0);
        }
        let hidden = if parentheses > 0 && follows_operand { token.hidden_brackets(text) } else { 0 };
        parentheses =
            (parentheses + usize::from(token.text == "(")).saturating_sub(usize::from(token.text == ")"));
        follows_operand = token.kind != TokenKind::Symbol || token.text == ")";
        for part in parts(token, depth) {
            match part {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            count += 1;
            if depth + hidden > RULE_DEPTH {
                return error(format!("nests brackets more than {RULE_DEPTH} deep"));
            }
            if count > RULE_TOKENS {
                return error(format!("makes its rule longer than {RULE_TOKENS} tokens; split the rule"));
            }
        }
    }
    sections.push((&text[start..], in_rule));
    Ok(sections)
}

/// What a token counts as. In an expression, the parser may read `<1+2&&?b>` or `true-1` as several tokens.
fn parts(token: Token<'_>, depth: usize) -> Vec<&str> {
    match token.kind {
        TokenKind::Iri if depth > 1 => token.text.matches(|c| "<()+-*/&!".contains(c)).collect(),
        TokenKind::Word | TokenKind::Name => {
            let words = token.text.split(['-', '.']).filter(|word| !word.is_empty());
            words.chain(token.text.matches(['-', '.'])).collect()
        }
        _ => vec![token.text],
    }
}
