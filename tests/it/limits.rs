//! Input past a limit is refused by name, and leaves the store as it was.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use crate::sandbox::Sandbox;
use crate::server::{Answer, Server, golf};
use crate::site::{Reply, Site};

/// `limits.json`, which `benches/limits.py` times.
#[derive(Deserialize)]
struct Table {
    files: BTreeMap<String, String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    /// `{site}` stands for a server that has the file.
    command: String,
    exit: i32,
    says: String,
    file: String,
    content: Vec<Piece>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    Once(String),
    /// `{n}` and `{n+1}` count the copies.
    Repeated(String, usize),
}

impl Case {
    fn bytes(&self) -> Vec<u8> {
        let pieces = self.content.iter().map(|piece| match piece {
            Piece::Once(text) => text.clone(),
            Piece::Repeated(text, times) if text.contains("{n}") => (0..*times)
                .map(|n| text.replace("{n}", &n.to_string()).replace("{n+1}", &(n + 1).to_string()))
                .collect(),
            Piece::Repeated(text, times) => text.repeat(*times),
        });
        let text: String = pieces.collect();
        if !self.file.ends_with(".gz") {
            return text.into_bytes();
        }
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(text.as_bytes()).unwrap();
        gzip.finish().unwrap()
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let table: Table = serde_json::from_str(include_str!("limits.json")).unwrap();
    let (sandbox, site) = (Sandbox::new(), Site::new());
    table.files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    sandbox.run("load o.ttl").exits(0);
    let before = sandbox.facts();
    let mut faults = Vec::new();
    for case in &table.cases {
        if case.command.contains("{site}") {
            let reply = Reply::of("text/html", case.bytes()).with("content-encoding", "gzip");
            site.reply(&format!("/{}", case.file), reply);
        } else {
            sandbox.write(&case.file, case.bytes());
        }
        let ran = sandbox.run(&case.command.replace("{site}", &site.url("")));
        if ran.code != case.exit || !ran.err.contains(&case.says) || sandbox.generation() != 1 {
            faults.push(format!("{}: exit {}: {:.300}", case.name, ran.code, ran.err));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(sandbox.facts(), before);
}

#[test]
fn a_request_past_a_limit_is_refused_by_name() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve");
    let spaces = |mebibytes: usize| " ".repeat((mebibytes << 20) + 1);
    Answer::from(server.query(&spaces(4), "*/*")).is(400).says("more than 4194304 bytes");
    Answer::from(server.query(&spaces(12), "*/*")).is(413).says("12 MiB");
    Answer::from(server.request("POST", "extract", &[]).body(spaces(16))).is(413).says("16 MiB");
}

#[test]
fn xml_never_reads_an_outside_entity() {
    let (sandbox, site) = (Sandbox::new(), Site::new());
    sandbox.write("secret.txt", "s3cret").mapping("entities: {e: {properties: {ex:n: p}}}");
    site.page("/secret.txt", "s3cret");
    let rdf = r#"<A xmlns="urn:x:"><p>&e;</p></A>"#;
    for place in [format!("file://{}", sandbox.path("secret.txt").display()), site.url("/secret.txt")] {
        for doctype in [
            format!(r#"<!DOCTYPE p [<!ENTITY e SYSTEM "{place}">]>"#),
            format!(r#"<!DOCTYPE p [<!ENTITY % outer SYSTEM "{place}"> %outer;]>"#),
            format!(r#"<!DOCTYPE p SYSTEM "{place}">"#),
        ] {
            for (command, file, body) in [
                ("run m.yaml --input", "page.xml", "<p>&e;</p>"),
                ("run m.yaml --input", "sitemap.xml", "<urlset><url><loc>&e;</loc></url></urlset>"),
                ("load", "a.rdf", rdf),
            ] {
                let ran = sandbox.write(file, format!("{doctype}{body}")).run(&format!("{command} {file}"));
                assert!(!ran.exits(1).err.contains("s3cret"));
            }
        }
    }
    assert!(site.requests().is_empty());
}

#[test]
fn no_report_passes_on_an_escape_sequence() {
    let sandbox = Sandbox::new();
    let text = r#""\u001B[2J\u009B2J\u0007""#;
    sandbox.ontology(&format!("ex:n a owl:FunctionalProperty . ex:a ex:n 1, {text} ."));
    sandbox.write("first.ttl", "<urn:a> <urn:b> <urn:c> .").write("bad.ttl", "<urn:a> <urn:b> <\u{1b}[2J> .");
    sandbox.write("a.json", format!(r#"{{"n": "x", "p": {{{text}: 1}}}}"#)).write("a.xml", "<a \u{9b}2J/>");
    sandbox.mapping("entities: {e: {properties: {ex:n: $.n, ex:p: $.p, ex:q: $.p.q}}}");
    for (line, code) in [
        ("load first.ttl", 0),
        ("load bad.ttl", 1),
        ("load o.ttl", 1),
        ("load o.ttl --accept", 0),
        ("diff", 0),
        ("diff --json", 0),
        ("verify", 3),
        ("query SELECT*{?s?p?o}", 0),
        ("why ex:a ex:\u{1b}[2J 1", 2),
        ("extract m.yaml a.json a.xml", 3),
        ("check m.yaml a.json a.xml", 3),
        ("run m.yaml --input a.json --input a.xml", 3),
        ("status", 0),
    ] {
        let ran = sandbox.run(line).exits(code);
        assert!(!(ran.out + &ran.err).contains(|c: char| c.is_control() && c != '\n'), "{line}");
    }
}

/// Each row of the page names its constants in a comment.
#[test]
fn the_manual_gives_every_limit() {
    let constant = Regex::new(r"pub const (\w+): \w+ = (.+);").unwrap();
    let manual = include_str!("../../docs/limits.md");
    for found in constant.captures_iter(include_str!("../../src/base/limits.rs")) {
        let [name, value] = found.extract().1;
        if name == "STACK_BYTES" {
            continue;
        }
        let row = manual.lines().find(|row| row.split(' ').contains(&name));
        let row = row.unwrap_or_else(|| panic!("docs/limits.md lacks {name}")).replace(',', "");
        let value = value.replace('_', "").replace("<< 20", "MiB").replace("<< 10", "KiB");
        assert!(row.contains(&format!(" {value} ")), "{name} is {value}");
    }
}
