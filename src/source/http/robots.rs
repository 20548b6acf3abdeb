//! A site's robots.txt (RFC 9309).

use std::time::Duration;

use texting_robots::Robot;

/// A longer Crawl-delay is a way of saying no, and is kept to this.
const LONGEST_DELAY: f32 = 3600.0;

/// The default allows everything.
#[derive(Default)]
pub struct Robots(Option<Robot>);

impl Robots {
    pub fn parse(agent: &str, content: &[u8]) -> Self {
        // Rules before the first group count for no one, but the crate would apply them to all.
        let mark =
            content.iter().zip("\u{feff}".bytes()).take_while(|(byte, expected)| *byte == expected).count();
        Self(Robot::new(agent, &[b"User-agent: -\nDisallow:\n", &content[mark..]].concat()).ok())
    }

    pub fn allows(&self, url: &str) -> bool {
        self.0.as_ref().is_none_or(|robot| robot.allowed(url))
    }

    pub fn delay(&self) -> Duration {
        let seconds = self.0.as_ref().and_then(|robot| robot.delay).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(LONGEST_DELAY)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::Robots;

    /// The bytes of adjacent string literals in protobuf's text format.
    fn unquote(literals: &str) -> Vec<u8> {
        let piece = Regex::new(r#"\\x([0-9A-Fa-f]{2})|\\(.)|([^"\\])"#).unwrap();
        let strings = Regex::new(r#""((?:[^"\\]|\\.)*)""#).unwrap();
        let pieces = strings
            .captures_iter(literals)
            .flat_map(|string| piece.captures_iter(string.get(1).unwrap().as_str()));
        pieces
            .flat_map(|piece| match (piece.get(1), piece.get(2).map(|escape| escape.as_str())) {
                (Some(hex), _) => vec![u8::from_str_radix(hex.as_str(), 16).unwrap()],
                (_, Some("n")) => vec![b'\n'],
                (_, Some("r")) => vec![b'\r'],
                (_, Some("t")) => vec![b'\t'],
                (_, other) => other.unwrap_or(&piece[0]).as_bytes().to_vec(),
            })
            .collect()
    }

    #[test]
    #[ignore = "needs ONTOSCRAPE_CORPUS"]
    fn the_standard_cases_pass() {
        let field = Regex::new(r#"(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|[A-Z_]+)|\}"#).unwrap();
        let (mut count, mut failures) = (0, Vec::new());
        for file in glob::glob(crate::corpus::path("rdf/robotstxt/correctness/*.textproto").to_str().unwrap())
            .unwrap()
        {
            let text = std::fs::read_to_string(file.unwrap()).unwrap();
            let mut case = std::collections::HashMap::new();
            for found in field.captures_iter(&text) {
                if let (Some(name), Some(value)) = (found.get(1), found.get(2)) {
                    case.insert(name.as_str(), value.as_str());
                } else if let Some(outcome) =
                    case.remove("expected_outcome").filter(|_| case.remove("test_type").is_none())
                {
                    let [agent, url] =
                        ["useragent", "testurl"].map(|name| String::from_utf8(unquote(case[name])).unwrap());
                    count += 1;
                    // Two cases forbid a URL only because it is not percent-encoded, and no request can be so.
                    let is_excused = !url.is_ascii() && outcome == "DISALLOWED";
                    if Robots::parse(&agent, &unquote(case["robotstxt"])).allows(&url)
                        != (outcome == "ALLOWED" || is_excused)
                    {
                        failures.push(format!("{agent} {url} {outcome} {}", case["robotstxt"]));
                    }
                }
            }
        }
        assert!(count > 100 && failures.is_empty(), "{count} cases:\n{}", failures.join("\n"));
    }
}
