//! The program as a server, on a free port of loopback.

use std::fs::File;
use std::process::Child;
use std::time::{Duration, Instant};

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value as Json;

use crate::sandbox::{PROGRAM, Sandbox};

pub const TOKEN: &str = "open-sesame";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    /// With its last slash.
    pub url: String,
    process: Child,
    client: Client,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// A project in which the golf example has run.
pub fn golf() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.run("run mappings/golf.yaml").exits(0);
    sandbox
}

impl Server {
    /// Runs a command that listens, with arguments that hold no spaces. What it reports goes to `server.log`.
    pub fn start(sandbox: &Sandbox, line: &str) -> Self {
        let mut command = sandbox.command(PROGRAM);
        command.args(line.split(' ')).args(["--bind", "127.0.0.1:0"]).env("ONTOSCRAPE_TOKEN", TOKEN);
        let process = command.stderr(File::create(sandbox.path("server.log")).unwrap()).spawn().unwrap();
        let client = Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let mut server = Self { url: String::new(), process, client };
        server.url = eventually("the server's address", || {
            let log = sandbox.read("server.log");
            assert!(server.process.try_wait().unwrap().is_none(), "{log}");
            Some(log.split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
        });
        server
    }

    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> RequestBuilder {
        let request = self.client.request(method.parse().unwrap(), format!("{}{path}", self.url));
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value))
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        self.request("GET", path, headers).into()
    }

    pub fn query(&self, text: &str, accept: &str) -> RequestBuilder {
        let headers = [("content-type", "application/sparql-query"), ("accept", accept)];
        self.request("POST", "sparql", &headers).body(text.to_owned())
    }

    /// The rows of an answer as CSV; none before the first generation.
    pub fn rows(&self, query: &str) -> Vec<String> {
        let answer = Answer::from(self.query(query, "text/csv"));
        if answer.status == 503 {
            Vec::new()
        } else {
            answer.is(200).body.lines().skip(1).map(str::to_owned).collect()
        }
    }

    /// Sends SIGTERM, and gives the exit code.
    pub fn stop(mut self) -> Option<i32> {
        let signal = format!("kill -TERM {}", self.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
        eventually("the server to stop", || self.process.try_wait().unwrap()).code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl From<RequestBuilder> for Answer {
    fn from(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().unwrap(),
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.body.contains(text), "no `{text}` in:\n{}", self.body);
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }
}
