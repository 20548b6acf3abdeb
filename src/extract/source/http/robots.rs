//! A site's robots.txt (RFC 9309).

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use percent_encoding::percent_decode;
use regex::bytes::{Captures, Regex};
use texting_robots::Robot;
use url::{Position, Url};

use super::rate_limit::RateLimiter;
use super::{Failure, Fetcher, HttpRequest, Purpose};
use crate::base::sync::Locked;
use crate::extract::source::Skip;

/// A longer `Crawl-delay` is reduced to this many seconds.
const LONGEST_DELAY: f32 = 3600.0;

static EMPTY_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?imR-u)^[ \t]*disallow[ \t]*:[ \t]*(#.*)?$").expect("a valid regex"));
/// An escape, or a character that may stand in an address either bare or escaped.
static SPELLING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[0-9A-Fa-f]{2}|[\[\]{}|^]").expect("a valid regex"));

/// Filled by the first request to a site, while the others wait.
pub type RobotsCell = Arc<OnceLock<Result<Robots, Failure>>>;

impl Fetcher {
    pub(super) fn check_robots(&self, request: &HttpRequest, limiter: &RateLimiter) -> Result<(), Failure> {
        let cell = self.robots.locked().entry(request.url.origin()).or_default().clone();
        let robots =
            cell.get_or_init(|| self.fetch_robots(request).inspect(|robots| limiter.slow_to(robots.delay())));
        let is_allowed = robots.as_ref().map_err(Clone::clone)?.allows(&request.url);
        is_allowed.then_some(()).ok_or(Failure::Skipped(Skip::Robots))
    }

    /// A missing file (4xx) allows everything. An unreachable one (5xx or no response) allows nothing.
    fn fetch_robots(&self, page: &HttpRequest) -> Result<Robots, Failure> {
        let url = page.url.join("/robots.txt").map_err(|_| Failure::Skipped(Skip::Scheme))?;
        let request = HttpRequest::get(url, page.from_public, format!("/robots.txt for {}", page.label));
        let robots = match self.follow_redirects(request, Purpose::Robots) {
            Ok(reply) if reply.status.is_success() => Robots::parse("ontoscrape", &reply.body),
            Ok(reply) if reply.status.is_server_error() => {
                Err(format!("the server answered {}", reply.status))
            }
            Ok(_) | Err(Failure::Skipped(_)) => Ok(Robots(None)),
            Err(failure) => Err(failure.to_string()),
        };
        robots.map_err(|cause| Failure::Permanent(format!("robots.txt could not be read: {cause}")))
    }
}

/// With no rules, everything is allowed.
pub struct Robots(Option<Robot>);

impl Robots {
    fn parse(agent: &str, content: &[u8]) -> Result<Self, String> {
        let bom =
            content.iter().zip("\u{feff}".bytes()).take_while(|(byte, expected)| *byte == expected).count();
        // The crate takes an empty `Disallow` for `Allow: /`, which would beat a `Disallow: /`.
        let content = normalize(&EMPTY_RULE.replace_all(&content[bom..], b"Allow:"));
        // Rules before the first group must be ignored, but the crate would apply them to all agents.
        let robot = Robot::new(agent, &[&b"User-agent: -\nAllow:\n"[..], &content].concat());
        robot.map(|robot| Self(Some(robot))).map_err(|_| "a rule has too many wildcards".to_owned())
    }

    fn allows(&self, url: &Url) -> bool {
        let path = normalize(url[Position::BeforePath..Position::AfterQuery].as_bytes());
        let url = format!("http://site{}", String::from_utf8_lossy(&path));
        self.0.as_ref().is_none_or(|robot| robot.allowed(&url))
    }

    fn delay(&self) -> Duration {
        let seconds = self.0.as_ref().and_then(|robot| robot.delay).unwrap_or(0.0);
        Duration::try_from_secs_f32(seconds.min(LONGEST_DELAY)).unwrap_or_default()
    }
}

/// Normalizes the percent-encoding of rules and addresses (section 2.2.2).
fn normalize(text: &[u8]) -> Vec<u8> {
    let respell = |found: &Captures<'_>| match percent_decode(&found[0]).next().unwrap_or_default() {
        byte if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => vec![byte],
        byte => format!("%{byte:02X}").into_bytes(),
    };
    SPELLING.replace_all(text, respell).into_owned()
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::Robots;
    use crate::base::corpus;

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
    fn a_rule_holds_however_it_is_spelled() {
        for (rules, path) in [
            ("Disallow: # none\r\n\r\nUser-agent: *\r\nDisallow: /", "/a"),
            ("Disallow: /%7Ejo", "/~jo"),
            ("Disallow: /~jo", "/%7ejo"),
            ("Disallow: /caf%c3%a9", "/caf%C3%A9"),
            ("Disallow: /*?tag[]=", "/a?tag%5B%5D=1"),
        ] {
            let robots = Robots::parse("ontoscrape", format!("User-agent: *\n{rules}").as_bytes()).unwrap();
            assert!(!robots.allows(&format!("http://shop.test{path}").parse().unwrap()), "{rules}");
        }
        let wildcards = format!("User-agent: *\nDisallow: /{}$", "*x".repeat(300));
        assert!(Robots::parse("ontoscrape", wildcards.as_bytes()).is_err());
    }

    #[test]
    #[ignore = "needs ONTOSCRAPE_CORPUS"]
    fn the_standard_cases_pass() {
        let field = Regex::new(r#"(\w+):\s*((?:"(?:[^"\\]|\\.)*"\s*)+|[A-Z_]+)|\}"#).unwrap();
        let (mut count, mut failures) = (0, Vec::new());
        let pattern = corpus::path("rdf/robotstxt/correctness/*.textproto");
        for file in glob::glob(pattern.to_str().unwrap()).unwrap() {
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
                    // One holds that `%62` is not `b`, against the table in section 2.2.2.
                    let is_escaped = url.ends_with("/baz") && case["robotstxt"].contains("%62");
                    let is_excused = (!url.is_ascii() || is_escaped) && outcome == "DISALLOWED";
                    let robots = Robots::parse(&agent, &unquote(case["robotstxt"])).unwrap();
                    let target = url::Url::parse("http://shop.test/").unwrap().join(&url).unwrap();
                    if robots.allows(&target) != (outcome == "ALLOWED" || is_excused) {
                        failures.push(format!("{agent} {url} {outcome} {}", case["robotstxt"]));
                    }
                }
            }
        }
        assert!(count > 100 && failures.is_empty(), "{count} cases:\n{}", failures.join("\n"));
    }
}
