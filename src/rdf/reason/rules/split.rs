//! Cuts a file of rules into one query for each, and refuses what would overwhelm the parser.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::limits;

/// A comment, string, IRI, word or sign.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"#[^\r\n]*",
        r#"(?s:"""(?:\\.|[^\\])*?""")"#,
        r"(?s:'''(?:\\.|[^\\])*?''')",
        r#""(?:\\.|[^"\\\n])*""#,
        r"'(?:\\.|[^'\\\n])*'",
        r#"<[^<>"{}|^`\s]*>"#,
        r"[?$@]?(?:[\w:]|\\.)+",
        r"\S",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

pub struct Piece {
    /// The line of the word `CONSTRUCT`.
    pub line: usize,
    /// The rule after the declarations above it, on the lines that it has in the file.
    pub query: String,
}

pub fn split(text: &str) -> Result<Vec<Piece>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut pieces = Vec::new();
    // The text so far without its rules, but with their line breaks.
    let mut prologue = String::new();
    for (start, end, is_rule) in sections(text)? {
        let section = &text[start..end];
        if is_rule {
            let line = prologue.matches('\n').count() + 1;
            pieces.push(Piece { line, query: format!("{prologue}{section}") });
            prologue.extend(section.matches('\n'));
        } else {
            prologue.push_str(section);
        }
    }
    if pieces.is_empty() {
        return Err("there is no CONSTRUCT rule in it".into());
    }
    Ok(pieces)
}

/// Where each rule and each run of declarations starts and ends, and whether it is a rule.
fn sections(text: &str) -> Result<Vec<(usize, usize, bool)>, String> {
    let mut sections = Vec::new();
    let (mut start, mut in_rule) = (0, false);
    let (mut depth, mut tokens) = (0_usize, 0);
    for token in TOKEN.find_iter(text) {
        let is = |keyword: &str| depth == 0 && token.as_str().eq_ignore_ascii_case(keyword);
        let line = || text[..token.start()].matches('\n').count() + 1;
        if ["SELECT", "ASK", "DESCRIBE", "INSERT", "DELETE"].into_iter().any(is) {
            return Err(format!("line {} has {}, but a rule is a CONSTRUCT", line(), token.as_str()));
        }
        if ["CONSTRUCT", "PREFIX", "BASE"].into_iter().any(is) {
            sections.push((start, token.start(), in_rule));
            (start, in_rule, tokens) = (token.start(), is("CONSTRUCT"), 0);
        }
        let signs: Vec<&str> = match token.as_str() {
            comment if comment.starts_with('#') => continue,
            // Within an expression, what looks like an IRI may lie between two comparisons.
            iri if iri.starts_with('<') && depth > 1 => iri.matches(|it| "<()+-*/&!".contains(it)).collect(),
            word => vec![word],
        };
        for sign in signs {
            match sign {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            tokens += 1;
            if depth > limits::RULE_DEPTH {
                return Err(format!("line {} nests brackets more than {} deep", line(), limits::RULE_DEPTH));
            }
            if tokens > limits::RULE_TOKENS {
                return Err(format!(
                    "line {} takes its rule past {} words and signs",
                    line(),
                    limits::RULE_TOKENS
                ));
            }
        }
    }
    sections.push((start, text.len(), in_rule));
    Ok(sections)
}
