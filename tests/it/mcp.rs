//! `mcp`, spoken to as an agent's host speaks to it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::sandbox::PROGRAM;
use crate::server::golf;

#[test]
fn each_tool_answers_and_a_mistake_is_a_result() {
    let sandbox = golf();
    let mut process =
        sandbox.command(PROGRAM).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()).lines());
    let mut id = 0;
    let mut call = move |method: &str, params: Json| {
        id += 1;
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
            .unwrap();
        let mut reply: Json = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        }
        reply["result"].take()
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(call("initialize", hello)["serverInfo"]["name"], "ontoscrape");
    assert_eq!(call("tools/list", json!({}))["tools"].as_array().unwrap().len(), 5);

    let scores = "SELECT ?who ?score { ?who golf:score ?score } ORDER BY ?score";
    let fact = |object| json!({"subject": "golfer:rich-beem", "predicate": "a", "object": object});
    sandbox
        .write("name.nt", "<https://example.org/golf/golfer/rich-beem> <https://schema.org/name> \"Béem\" .");
    sandbox.run("load name.nt").exits(0);
    for (tool, arguments, is_error, expected) in [
        ("describe_ontology", json!({}), false, "golf:score -> xsd:integer (3)"),
        ("query", json!({"query": scores, "limit": 1}), false, "golfer:rich-beem\t278\n# There are more"),
        ("query", json!({"query": "DROP ALL"}), true, "update"),
        ("search", json!({"text": "beem"}), false, "golfer:rich-beem"),
        ("describe_entity", json!({"iri": "golfer:rich-beem"}), false, "a golf:Person .  # inferred"),
        ("describe_entity", json!({"iri": "golfer:nobody"}), true, "no fact mentions"),
        ("why", fact("golf:Person"), false, "follows by"),
        ("why", fact("golf:Nothing"), true, "does not hold"),
    ] {
        let result = call("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(result["content"][0]["text"].as_str().unwrap().contains(expected), "{result}");
        assert_eq!(result["isError"], is_error);
    }
    drop(call);
    assert!(process.wait().unwrap().success());
}
