//! `serve`, as its clients meet it.

mod freshness;
mod limits;
mod linked;
mod protocol;

use crate::sandbox::{PROGRAM, Ran};
use crate::server::{Server, golf};

#[test]
#[ignore = "needs Python with SPARQLWrapper, rdflib and mcp"]
fn python_clients_get_right_answers() {
    let (sandbox, script) = (golf(), include_str!("clients.py"));
    let server = Server::start(&sandbox, "serve");
    let output = sandbox.command("python3").args(["-c", script, &server.url, PROGRAM]).output().unwrap();
    Ran::from(output).exits(0).says("all three clients agree");
}
