//! Near-miss hints for misspelt names.

/// The candidate that the user most likely meant, if any is close.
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
