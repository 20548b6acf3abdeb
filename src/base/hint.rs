//! Helpers for messages: spelling suggestions, and quoting of untrusted text.

/// The closest candidate by edit distance (optimal string alignment), if any is close enough.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let allowed = (written.chars().count() / 3).max(1);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let lower = candidate.to_lowercase();
        let distance = strsim::osa_distance(&written, &lower);
        let overlaps =
            written.len().min(lower.len()) > 3 && (lower.contains(&written) || written.contains(&lower));
        (distance <= allowed || overlaps).then_some((distance, candidate))
    });
    scored.min().map(|(_, candidate)| candidate)
}

/// "did you mean …?", or else the list of choices.
pub fn choices<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(written, candidates.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if candidates.is_empty() => "there are none to choose from".to_owned(),
        None => format!("the choices are: {}", candidates.join(", ")),
    }
}

/// Page text for a message: quoted, short, and with no control characters.
pub fn quote(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Escapes control characters, and the characters that break a line or change the text direction.
pub fn printable(text: String) -> String {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_hidden) { escape(&text, |_, c| is_hidden(c)) } else { text }
}

/// Writes as `\uXXXX` each character that `is_escaped`, which is given its byte offset too.
pub fn escape(text: &str, is_escaped: impl Fn(usize, char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if is_escaped(at, character) {
            escaped.push_str(&format!("\\u{:04X}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
