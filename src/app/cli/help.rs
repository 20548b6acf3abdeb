//! Lists the commands by task in `ontoscrape --help`. Clap itself can only put them under one heading.

use clap::{Command, CommandFactory, Parser};

use super::args::Arguments;

/// A command that is in no group is missing from the help, which `tests/it/help.rs` checks.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Build a knowledge base", &["init", "run", "load", "unload", "extract"]),
    ("Write a mapping", &["check", "learn", "annotate", "repair", "suggest"]),
    ("Query and export", &["query", "why", "export", "serve", "mcp", "push"]),
    ("Inspect and maintain", &["status", "verify", "history", "diff", "rollback", "compact"]),
    ("Link and reuse", &["link", "recommend", "pack"]),
    ("Shell and editor", &["completions", "man", "schema", "help"]),
];

/// Parses the process's arguments, or prints the help or the error and exits.
pub fn parse_arguments() -> Arguments {
    // The groups are rendered only when clap has something to print, so other calls start no slower.
    Arguments::try_parse().unwrap_or_else(|error| {
        Arguments::command().help_template(template()).try_get_matches().err().unwrap_or(error).exit()
    })
}

fn template() -> String {
    let mut program = Arguments::command();
    program.build();
    let style = program.get_styles().get_header();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n\n".to_owned();
    for (heading, names) in GROUPS {
        let commands = names.iter().filter_map(|&name| {
            Some(Command::new(name).about(program.find_subcommand(name)?.get_about()?.clone()))
        });
        let group = Command::new(heading).disable_help_subcommand(true).subcommands(commands);
        let list = group.help_template("{subcommands}").render_help();
        template += &format!("{style}{heading}:{style:#}\n{}\n", list.ansi());
    }
    template + &format!("{style}Options:{style:#}\n{{options}}{{after-help}}")
}
