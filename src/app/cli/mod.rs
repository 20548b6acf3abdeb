//! The command line.
//!
//! `args` declares the commands for clap, and `commands` calls the library for each. `console` prints the result
//! as text or JSON. The exit code is an [`Outcome`], or 2 for invalid input, or 1 for any other failure.

mod annotate;
mod args;
mod commands;
mod console;
mod extract;
mod help;
mod inspect;
mod learn;
mod link;
mod logging;
mod push;
mod recommend;
mod reuse;
mod serve;
mod state;
mod terminal;

use std::process::ExitCode;

use self::console::Console;

/// How a command ended, if it did not fail.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    /// The report needs attention: pages were held, values refused, or violations found.
    NeedsAttention = 3,
}

impl Outcome {
    fn of(is_clean: bool) -> Self {
        if is_clean { Self::Done } else { Self::NeedsAttention }
    }
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = help::parse_arguments();
    logging::init(arguments.verbose);
    let console = Console { json: arguments.json };
    match commands::run(arguments, console) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            console.failure(&error);
            ExitCode::from(if error.is_mistake() { 2 } else { 1 })
        }
    }
}
