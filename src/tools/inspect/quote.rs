//! Quotes text for YAML.

/// A scalar that reads back as exactly this text, in a block or between braces.
pub fn yaml(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_alphabetic() || first == '$')
        && !text.ends_with(' ')
        && text.chars().all(|character| character.is_alphanumeric() || " ._-/()$".contains(character))
        && !KEYWORDS.contains(&&*text.to_lowercase());
    let needs_escape = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if is_plain {
        return text.to_owned();
    } else if !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if needs_escape(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
