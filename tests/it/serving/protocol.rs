//! The SPARQL protocol, and who may use it.

use url::form_urlencoded::Serializer;

use crate::sandbox::Sandbox;
use crate::server::{Answer, Server, TOKEN, golf};

const SCORES: &str = "SELECT ?score { ?who golf:score ?score } ORDER BY ?score";
const WINNER: &str = "CONSTRUCT WHERE { ?who golf:score 278 }";

fn form(pairs: &[(&str, &str)]) -> String {
    Serializer::new(String::new()).extend_pairs(pairs).finish()
}

#[test]
fn a_query_is_taken_in_each_way_and_answered_in_each_format() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    let (csv, expected) = (form(&[("query", SCORES), ("format", "csv")]), "score\r\n278\r\n279\r\n283\r\n");
    assert_eq!(server.get(&format!("sparql?{csv}"), &[]).is(200).body, expected);
    let posted = server.request(
        "POST",
        "sparql",
        &[("content-type", "application/x-www-form-urlencoded; charset=UTF-8")],
    );
    assert_eq!(Answer::from(posted.body(csv)).body, expected);

    for (query, accept, media_type, text) in [
        (SCORES, "*/*", "application/sparql-results+json", r#""value":"278""#),
        (SCORES, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml", ">278<"),
        (SCORES, "text/*, text/csv;q=0", "text/tab-separated-values", "?score\n278"),
        ("ASK { ?who golf:score 1 }", "application/json", "application/json", "false"),
        (WINNER, "*/*", "text/turtle", "golfer:rich-beem"),
        (WINNER, "*/*, application/ld+json", "application/ld+json", "@context"),
        (WINNER, "application/rdf+xml", "application/rdf+xml", "rdf:RDF"),
    ] {
        // The second answer comes from memory.
        for _ in 0..2 {
            let answer = Answer::from(server.query(query, accept)).is(200).says(text);
            assert!(answer.header("content-type").starts_with(media_type), "{answer:?}");
            assert_eq!(answer.header("ontoscrape-generation"), "1");
        }
    }
    server
        .get("metrics", &[])
        .says("ontoscrape_cache_hits_total 8\n")
        .says("ontoscrape_query_seconds_count 16\n");
    assert_ne!(server.rows("SELECT (UUID() AS ?id) {}"), server.rows("SELECT (UUID() AS ?id) {}"));
}

#[test]
fn the_protocol_names_the_dataset() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    let page = "file://project/examples/pages/pga-2002.html#golf";
    for (parameter, pattern, count) in [
        ("other", "?who a golf:Person", "3"),
        ("default-graph-uri", "?who a golf:Person", "0"),
        ("default-graph-uri", "?who a golf:Golfer", "3"),
        ("named-graph-uri", "GRAPH ?any { ?who ?has ?what }", "9"),
    ] {
        let query = format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}");
        let path = format!("sparql?{}", form(&[("query", &query), (parameter, page), ("format", "tsv")]));
        assert_eq!(server.get(&path, &[]).body, format!("?n\n{count}\n"), "{parameter} {pattern}");
    }
}

#[test]
fn a_bad_request_is_told_why() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    let service = format!("ASK {{ SERVICE <{}sparql> {{}} }}", server.url);
    for (query, accept, status, complaint) in [
        ("SELECT * { ?s }", "*/*", 400, "line 1"),
        ("DROP ALL", "*/*", 400, "update"),
        (&service, "*/*", 400, "SERVICE is off"),
        (&format!("ASK {}", "{".repeat(10_000)), "*/*", 400, "too large"),
        (SCORES, "text/turtle", 406, "text/csv"),
    ] {
        Answer::from(server.query(query, accept)).is(status).says(complaint);
    }
    server.get("sparql?query=ASK{}&query=ASK{}", &[]).is(400);
    server.get("sparql?update=DROP+ALL", &[]).is(400).says("update");
    server.get("sparql?query=%FF", &[]).is(400).says("UTF-8");
    Answer::from(server.request("POST", "sparql", &[("content-type", "text/plain")]).body(SCORES)).is(415);
    Answer::from(server.request("DELETE", "sparql", &[])).is(405);
}

#[test]
fn the_service_describes_itself() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve --public-url https://data.test/kb");
    for path in ["sparql", ".well-known/void"] {
        server
            .get(path, &[("accept", "application/n-triples")])
            .says("description#endpoint> <https://data.test/kb/sparql>")
            .says(&format!("void#triples> \"{}\"", sandbox.facts().len()))
            .says("void#class> <https://example.org/ns/golf#Person>");
    }
}

#[test]
fn other_sites_cannot_read_and_changes_need_the_token() {
    let sandbox = golf();
    let server = Server::start(
        &sandbox,
        "serve mappings/golf.yaml --public-url https://data.test --allow-origin https://app.test",
    );
    for (header, value, status, reader) in [
        ("host", "localhost:1", 200, ""),
        ("host", "[::1]:7878", 200, ""),
        ("host", "data.test", 200, ""),
        ("host", "rebound.test", 403, ""),
        ("host", "localhost.rebound.test", 403, ""),
        ("origin", server.url.trim_end_matches('/'), 200, ""),
        ("origin", "https://data.test", 200, ""),
        ("origin", "https://app.test", 200, "https://app.test"),
        ("origin", "http://127.0.0.1:1", 403, ""),
        ("origin", "null", 403, ""),
    ] {
        let answer = server.get("sparql?query=ASK{}", &[(header, value)]);
        assert_eq!(
            (answer.status, answer.header("access-control-allow-origin")),
            (status, reader),
            "{value}"
        );
    }
    Answer::from(server.request("OPTIONS", "sparql", &[("origin", "https://app.test")])).is(204);
    for (path, token, status) in [
        ("refresh", "", 401),
        ("refresh", "guess", 401),
        ("refresh?mapping=other", TOKEN, 404),
        ("refresh", TOKEN, 202),
    ] {
        Answer::from(server.request("POST", path, &[]).bearer_auth(token)).is(status);
    }
    assert!(!sandbox.read("server.log").contains(TOKEN));
}

#[test]
fn there_must_be_something_to_serve() {
    Sandbox::new().run("serve --bind 127.0.0.1:0").exits(1).says("there is no knowledge base");
    Sandbox::new().mapping("entities: 7").run("serve m.yaml --bind 127.0.0.1:0").exits(2);
}

#[test]
fn every_accept_line_counts_and_caches_and_allowed_pages_get_the_headers_that_they_need() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve --allow-origin https://app.test");
    let headers = [
        ("accept", "text/html"),
        ("accept", "text/turtle"),
        ("if-none-match", "*"),
        ("origin", "https://app.test"),
    ];
    let answer = server.get("dump", &headers).is(304);
    assert_eq!(
        [answer.header("cache-control"), answer.header("access-control-expose-headers")],
        ["no-cache", "*"]
    );
}
