//! Pushing to real servers on loopback.

use std::collections::HashSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::site::{Reply, Site};

const PAGE: &str = "examples/pages/pga-2002.html";
const OTHER: &str = "GRAPH <urn:other> { <urn:a> <urn:b> <urn:c> }";

struct Server {
    process: Child,
    url: String,
    /// The last names of its query and update endpoints.
    endpoints: [&'static str; 2],
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Server {
    fn start(command: &mut Command, port: u16, endpoints: [&'static str; 2]) -> Self {
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut server = Self { process, url: format!("http://127.0.0.1:{port}"), endpoints };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(server.process.try_wait().unwrap().is_none(), "the server did not start");
            std::thread::sleep(Duration::from_millis(50));
        }
        server
    }

    fn oxigraph() -> Self {
        let port = free_port();
        Self::start(
            Command::new("oxigraph").args(["serve", "--bind", &format!("127.0.0.1:{port}")]),
            port,
            ["query", "update"],
        )
    }

    fn post(&self, endpoint: usize, fields: &[(&str, &str)]) -> String {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = reqwest::blocking::Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .post(format!("{}/{}", self.url, self.endpoints[endpoint]));
        let response = request
            .header("content-type", "application/x-www-form-urlencoded")
            .header("accept", "text/csv")
            .body(body)
            .send();
        response.unwrap().error_for_status().unwrap().text().unwrap().replace(['"', '\r'], "")
    }

    #[track_caller]
    fn answers_as(&self, sandbox: &Sandbox) {
        let leaderboard = format!(
            "PREFIX golf: <https://example.org/ns/golf#>\n{}",
            sandbox.read("queries/golf/leaderboard.rq")
        );
        for query in [&*leaderboard, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"] {
            let ours = sandbox.call(&["query", query, "--format", "csv"]).out.replace('\r', "");
            assert_eq!(
                self.post(0, &[("query", query), ("default-graph-uri", "urn:ontoscrape:facts")]),
                ours
            );
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn golf() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/golf.yaml").exits(0);
    sandbox
}

fn refresh(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write(PAGE, sandbox.read(PAGE).replace(from, to)).run("run mappings/golf.yaml --accept").exits(0);
}

fn follows_a_refresh(server: &Server) {
    let sandbox = golf();
    server.post(1, &[("update", &format!("INSERT DATA {{ {OTHER} }}"))]);
    sandbox.call(&["push", &server.url]).exits(0);
    server.answers_as(&sandbox);
    refresh(&sandbox, "Chris Riley", "Fred Funk");
    sandbox
        .call(&["push", &format!("{}/{}", server.url, server.endpoints[1])])
        .exits(0)
        .says("6 added, 6 removed");
    server.answers_as(&sandbox);
    sandbox.call(&["push", &server.url]).exits(0).says("0 added, 0 removed");
    sandbox.call(&["push", &server.url, "--graph", "urn:other"]).exits(1).says("did not push");
    assert_eq!(server.post(0, &[("query", "SELECT ?o { GRAPH <urn:other> { ?s ?p ?o } }")]), "o\nurn:c\n");
    let swap = "GRAPH <urn:ontoscrape:facts> { ?s ?p ?o FILTER(CONTAINS(STR(?s), 'fred-funk')) }";
    server.post(1, &[("update", &format!("DELETE {{ GRAPH <urn:ontoscrape:facts> {{ ?s ?p ?o }} }} INSERT {{ GRAPH <urn:ontoscrape:facts> {{ <urn:old> ?p ?o }} }} WHERE {{ {swap} }}"))]);
    sandbox.call(&["push", &server.url]).exits(3).says("6 facts from another source");
    server.post(1, &[("update", "CLEAR GRAPH <urn:ontoscrape:facts>")]);
    sandbox.call(&["push", &server.url]).exits(0);
    server.answers_as(&sandbox);
}

#[test]
#[ignore = "needs PyPI's oxigraph"]
fn oxigraph_follows_a_refresh_and_keeps_its_other_graphs() {
    follows_a_refresh(&Server::oxigraph());
}

#[test]
#[ignore = "needs Debian's virtuoso-opensource-7-bin"]
fn virtuoso_follows_a_refresh_and_keeps_its_other_graphs() {
    let (home, sql, http) = (Sandbox::new(), free_port(), free_port());
    home.write("virtuoso.ini", format!("[Parameters]\nServerPort = 127.0.0.1:{sql}\nDisableUnixSocket = 1\n[HTTPServer]\nServerPort = 127.0.0.1:{http}\nServerThreads = 4\n"));
    let server = Server::start(home.command("virtuoso-t").arg("+foreground"), http, ["sparql"; 2]);
    let grant = "exec=GRANT SPARQL_UPDATE TO \"SPARQL\"; DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 7);";
    while !home
        .command("isql-vt")
        .args([&format!("127.0.0.1:{sql}"), "dba", "dba", grant])
        .output()
        .unwrap()
        .status
        .success()
    {
        std::thread::sleep(Duration::from_millis(200));
    }
    follows_a_refresh(&server);
}

#[test]
#[ignore = "needs PyPI's oxigraph"]
fn a_push_carries_its_credentials_and_converges_after_an_interruption() {
    let (server, gate, sandbox) = (Server::oxigraph(), Site::new(), golf());
    let open = |drops_deletions: bool| {
        let url = server.url.clone();
        gate.handle("*", move |request| {
            if request.headers.get("authorization").is_none_or(|value| value != "Bearer s3cret") {
                return Reply::status(401);
            } else if drops_deletions && request.body.contains("DELETE") && !request.body.contains("probe") {
                return Reply::status(503);
            }
            let onward = reqwest::blocking::Client::builder()
                .no_proxy()
                .build()
                .unwrap()
                .post(format!("{url}{}", request.path));
            let response = onward
                .header("content-type", &request.headers["content-type"])
                .body(request.body.clone())
                .send()
                .unwrap();
            if response.status().is_success() {
                Reply::of("application/json", response.bytes().unwrap())
            } else {
                Reply::status(404)
            }
        });
    };
    let push = || {
        Ran::from(
            sandbox
                .command(PROGRAM)
                .args(["push", &gate.url("")])
                .env("ONTOSCRAPE_PUSH_TOKEN", "s3cret")
                .output()
                .unwrap(),
        )
    };
    open(true);
    sandbox.call(&["push", &gate.url("")]).exits(1).says("401");
    push().exits(0);
    refresh(&sandbox, "279", "280");
    push().exits(1).says("503");
    refresh(&sandbox, "280", "281");
    open(false);
    push().exits(0).says("1 added, 2 removed");
    server.answers_as(&sandbox);
}

#[test]
fn an_update_that_the_server_only_pretends_to_take_fails_the_push() {
    let (site, sandbox, stored) = (Site::new(), golf(), Mutex::new(HashSet::new()));
    site.handle("*", move |request| {
        let mut stored = stored.lock().unwrap();
        if request.path.starts_with("/store") {
            stored.extend(request.body.lines().map(str::to_owned));
        }
        Reply::of(
            "application/json",
            serde_json::json!({"results": {"bindings": [{"n": {"value": stored.len().to_string()}}]}})
                .to_string(),
        )
    });
    sandbox.call(&["push", &site.url("")]).exits(0);
    refresh(&sandbox, "Rich Beem", "Richard Beem");
    sandbox.call(&["push", &site.url("")]).exits(1).says("still holds a fact that was deleted");
}
