//! Arguments in, text out. The commands have no logic of their own.

mod annotate;
mod args;
mod commands;
mod console;
mod extract;
mod inspect;
mod learn;
mod link;
mod push;
mod recommend;
mod reuse;
mod serve;
mod state;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use self::args::Arguments;
use self::console::Console;
use crate::base::error::Error;

/// How a command ended, if it did not fail.
#[derive(Clone, Copy)]
enum Ending {
    Done = 0,
    /// Pages were held, values refused, or violations found.
    Reported = 3,
}

impl Ending {
    fn of(is_clean: bool) -> Self {
        if is_clean { Self::Done } else { Self::Reported }
    }
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let console = Console { json: arguments.json };
    match commands::run(arguments, console) {
        Ok(ending) => ExitCode::from(ending as u8),
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            console.failure(&error);
            ExitCode::from(if Error::is_mistake(&error) { 2 } else { 1 })
        }
    }
}
