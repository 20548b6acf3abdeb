//! A temporary project folder in which the program runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_ontoscrape");
/// The start of a mapping. Saved pages stand under `a/`, at `http://shop.test/a/`.
pub const HEAD: &str = "base: http://shop.test/id/\nprefixes: {ex: 'http://shop.test/ns#'}\n";
/// The start of an ontology.
pub const TURTLE: &str = "@prefix ex: <http://shop.test/ns#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n";

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a copy of the examples that the project ships.
    pub fn with_examples() -> Self {
        let sandbox = Self::new();
        for folder in ["mappings", "ontologies", "queries", "linkages", "examples/pages", "examples/movies"] {
            for entry in walkdir::WalkDir::new(folder)
                .into_iter()
                .map(Result::unwrap)
                .filter(|entry| entry.file_type().is_file())
            {
                sandbox.write(entry.path().to_str().unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Writes `m.yaml`.
    pub fn mapping(&self, body: &str) -> &Self {
        self.write("m.yaml", format!("{HEAD}{body}"))
    }

    /// Writes `o.ttl`.
    pub fn ontology(&self, body: &str) -> &Self {
        self.write("o.ttl", format!("{TURTLE}{body}"))
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path());
        for proxy in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(proxy).env_remove(proxy.to_uppercase());
        }
        command
    }

    pub fn call(&self, arguments: &[&str]) -> Ran {
        self.command(PROGRAM).args(arguments).output().unwrap().into()
    }

    /// Runs the program with arguments that hold no spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.call(&line.split(' ').collect::<Vec<_>>())
    }

    /// The rows of a query's answer, as CSV with short IRIs.
    pub fn rows(&self, query: &str) -> Vec<String> {
        self.call(&["query", query, "--format", "csv"]).exits(0).out.lines().skip(1).map(shorten).collect()
    }

    /// The default graph, sorted, with short IRIs.
    pub fn facts(&self) -> Vec<String> {
        self.run("export --format ntriples").exits(0).facts()
    }

    pub fn generation(&self) -> u64 {
        self.run("status --json").exits(0).json()["generation"].as_u64().unwrap()
    }
}

/// Extracts from one saved page. `rest` is the mapping after its head.
pub fn extract(name: &str, page: impl AsRef<[u8]>, rest: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox
        .write(&format!("a/{name}"), page)
        .mapping(&format!("source: {{start: a/{name}, address: {{a: 'http://shop.test/a/'}}}}\n{rest}"));
    sandbox.run("extract m.yaml --format ntriples")
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The N-Triples of the output, sorted, with short IRIs.
    pub fn facts(&self) -> Vec<String> {
        let mut facts: Vec<String> =
            self.out.lines().map(|line| shorten(line.trim_end_matches(" ."))).collect();
        facts.sort();
        facts
    }

    /// The objects of the N-Triples, in the order of the output.
    pub fn objects(&self) -> Vec<String> {
        self.out
            .lines()
            .map(|line| shorten(line.trim_end_matches(" .").splitn(3, ' ').nth(2).unwrap()))
            .collect()
    }
}

fn shorten(text: &str) -> String {
    let namespaces = [
        "http://shop.test/id/",
        "http://shop.test/ns#",
        "http://www.w3.org/2001/XMLSchema#",
        "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    ];
    namespaces.iter().fold(text.to_owned(), |text, namespace| text.replace(namespace, ""))
}
