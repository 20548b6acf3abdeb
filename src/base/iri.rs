//! Builds valid IRIs from links, mapping constants and page text, and splits IRIs into their parts.

use std::fmt::Write;

use url::{Position, Url};

use crate::base::prefixes::Prefixes;

/// Resolves a link as a browser does, and gives it as a valid IRI.
pub fn resolve(base: &Url, link: &str) -> Option<String> {
    from_url(&base.join(link).ok()?)
}

/// Converts a URL to an IRI. Browsers allow `[`, `|` and a bare `%` in a URL, but an IRI must escape them.
pub fn from_url(url: &Url) -> Option<String> {
    let mut iri = url[..Position::BeforePath].to_owned();
    push_escaped(&mut iri, &url[Position::BeforePath..]);
    is_valid(&iri).then_some(iri)
}

/// Whether a location is an `http` or `https` URL, and not a path.
pub fn is_web(location: &str) -> bool {
    location.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

/// Parses an `http` or `https` URL that the user gave.
pub fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text)
        .ok()
        .filter(|_| is_web(text))
        .ok_or_else(|| format!("`{text}` is not an http or https address"))?;
    if url.password().is_some() || !url.username().is_empty() {
        return Err(
            "an address is stored, so it must not contain a password; use an `Authorization` header".into()
        );
    }
    Ok(url)
}

/// The host, with its port unless that is the scheme's default.
pub fn host(url: &Url) -> String {
    url[Position::BeforeHost..Position::AfterPort].to_owned()
}

/// The IRI for text that a mapping's author wrote: a prefixed name, a whole IRI, or a path from `base`.
pub fn of_constant(text: &str, base: &str, prefixes: &Prefixes) -> Result<String, String> {
    let text = text.trim_matches(['<', '>']);
    let (start, rest) = match text.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '#', '?'])) {
        Some((prefix, rest)) if !rest.starts_with("//") => match prefixes.get(prefix) {
            Some(namespace) => (namespace, rest),
            None if matches!(prefix, "urn" | "mailto" | "tel" | "tag" | "doi" | "info") => ("", text),
            None => return Err(format!("unknown prefix `{prefix}:`; declare it under `prefixes`")),
        },
        Some(_) => ("", text),
        None if text.starts_with('/') || text.starts_with("./") || text.starts_with("../") => {
            let resolved = Url::parse(base).ok().and_then(|base| resolve(&base, text));
            return resolved.ok_or_else(|| format!("`{text}` does not resolve against `{base}`"));
        }
        None if text.starts_with('#') => (base.trim_end_matches('#'), text),
        None => (base, text),
    };
    let mut iri = start.to_owned();
    push_escaped(&mut iri, rest);
    Ok(iri)
}

/// Whether the text is an absolute IRI.
pub fn is_valid(iri: &str) -> bool {
    oxiri::Iri::parse(iri).is_ok()
}

/// Appends text that is already part of an address, escaping only what an IRI cannot hold.
pub fn push_escaped(iri: &mut String, text: &str) {
    let mut in_fragment = iri.contains('#');
    for (at, character) in text.char_indices() {
        let allowed = match character {
            '%' => {
                text.as_bytes().get(at + 1..at + 3).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit))
            }
            '#' => !std::mem::replace(&mut in_fragment, true),
            _ => is_unreserved(character) || "/?:@!$&'()*+,;=".contains(character),
        };
        if allowed {
            iri.push(character);
        } else {
            push_encoded(iri, character);
        }
    }
}

/// Appends a value as one part of an IRI. Different values give different parts.
pub fn push_part(iri: &mut String, value: &str) {
    let is_dot_segment = matches!(value, "." | "..");
    for character in value.chars() {
        if is_unreserved(character) && !is_dot_segment {
            iri.push(character);
        } else {
            push_encoded(iri, character);
        }
    }
}

/// A short, stable name for some bytes.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    short_hash(blake3::hash(bytes.as_ref()))
}

pub fn short_hash(hash: blake3::Hash) -> String {
    hash.to_hex()[..24].to_owned()
}

/// A time as it stands in an id that has `{$fetched}`.
pub fn time_part(time: jiff::Timestamp) -> String {
    let mut part = String::new();
    push_part(&mut part, &time.to_string());
    part
}

/// What follows the last `#`, `/` or `:`.
pub fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/', ':']).next().unwrap_or(iri)
}

/// Everything before the local name.
pub fn namespace(iri: &str) -> &str {
    &iri[..iri.len() - local_name(iri).len()]
}

/// RFC 3987's `iunreserved`, without white space and bidirectional control characters.
fn is_unreserved(character: char) -> bool {
    match u32::from(character) {
        0..0x80 => character.is_ascii_alphanumeric() || "-._~".contains(character),
        0x200E | 0x200F | 0x202A..=0x202E | 0x2066..=0x2069 => false,
        0xA0..=0xD7FF | 0xF900..=0xFDCF | 0xFDF0..=0xFFEF => !character.is_whitespace(),
        code @ 0x1_0000..0xE_0000 => code & 0xFFFF < 0xFFFE,
        _ => false,
    }
}

fn push_encoded(iri: &mut String, character: char) {
    for byte in character.encode_utf8(&mut [0; 4]).bytes() {
        let _ = write!(iri, "%{byte:02X}");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_encoded_part_is_valid_and_decodes_back(value in any::<String>()) {
            let mut iri = String::from("http://shop.test/");
            push_part(&mut iri, &value);
            prop_assert!(is_valid(&iri));
            let part = percent_encoding::percent_decode_str(&iri["http://shop.test/".len()..]);
            prop_assert_eq!(part.decode_utf8_lossy(), value);
        }

        #[test]
        fn every_path_resolves(path in "/[a-z][ -~é]{0,12}") {
            let base = Url::parse("http://shop.test/a/list").unwrap();
            prop_assert!(resolve(&base, &path).is_some());
        }
    }
}
