//! The help, the manual pages and the log.

use itertools::Itertools;

use crate::sandbox::{PROGRAM, Ran, Sandbox};
use crate::server::{Server, golf};

#[test]
fn the_help_lists_every_command_once_in_a_group_with_its_own_summary() {
    let sandbox = Sandbox::new();
    // The manual pages come from the declared commands, whatever the groups say.
    sandbox.run("man man").exits(0);
    let pages = std::fs::read_dir(sandbox.path("man")).unwrap();
    let pages = pages.map(|page| page.unwrap().file_name().into_string().unwrap()).collect_vec();
    let names = pages.iter().filter_map(|page| page.strip_prefix("ontoscrape-")?.strip_suffix(".1"));
    let commands = names.filter(|name| !name.contains('-') && *name != "help").collect_vec();
    assert!(commands.len() >= 28, "{commands:?}");

    let help = sandbox.run("--help").exits(0).says("Build a knowledge base:\n  init ").says("Exit codes:");
    assert!(!help.out.contains("Commands:") && !help.out.contains('\u{1b}'), "{}", help.out);
    let words = |text: &str| text.split_whitespace().join(" ");
    for command in commands {
        let listed = help.out.matches(&format!("\n  {command} ")).count();
        assert_eq!(listed, 1, "`{command}` must be in exactly one group:\n{}", help.out);
        let own = sandbox.call(&[command, "-h"]).exits(0).out;
        let summary = words(own.split_once("\n\n").unwrap().0);
        assert!(words(&help.out).contains(&format!("{command} {summary}")), "{command}: {summary}");
    }
    sandbox.run("help").exits(0).says("Query and export:");
    sandbox.call(&[]).exits(2).says("Query and export:");
    sandbox.run("completions bash").exits(0).says("rollback").says("--verbose");
}

/// Runs the golf example in a new folder, and returns the log lines.
fn log(flags: &[&str], rust_log: Option<&str>) -> Vec<String> {
    let sandbox = Sandbox::with_examples();
    let mut command = sandbox.command(PROGRAM);
    command.args(["run", "mappings/golf.yaml"]).args(flags);
    command.env_remove("RUST_LOG").envs(rust_log.map(|filter| ("RUST_LOG", filter)));
    let ran = Ran::from(command.output().unwrap()).exits(0);
    assert_eq!(ran.out, "");
    // The report also says "published", so a log line is recognized by its target.
    ran.err.lines().filter(|line| line.contains(" ontoscrape::")).map(str::to_owned).collect()
}

fn logs_publishing(flags: &[&str], rust_log: Option<&str>) -> bool {
    log(flags, rust_log).iter().any(|line| line.contains(" INFO ") && line.contains("published"))
}

#[test]
fn nothing_is_logged_by_default() {
    assert_eq!(log(&[], None), [""; 0]);
}

#[test]
fn the_verbose_flag_and_rust_log_each_turn_on_the_log() {
    assert!(logs_publishing(&["-v"], None));
    assert!(logs_publishing(&[], Some("ontoscrape=debug")));
}

#[test]
fn the_verbose_flag_overrides_rust_log() {
    assert!(logs_publishing(&["--verbose"], Some("off")));
    assert!(log(&["-v"], Some("trace")).iter().all(|line| !line.contains(" DEBUG ")));
}

#[test]
fn the_server_logs_each_request_without_its_query_string() {
    let sandbox = golf();
    let server = Server::start(&sandbox, "serve -vv");
    server.get("health?key=private", &[]).is(200);
    let log = sandbox.read("server.log");
    assert!(log.contains("method=GET path=/health status=200 time=") && !log.contains("private"), "{log}");
}
