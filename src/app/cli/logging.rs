//! Writes `tracing` events to standard error, if `-v` or `RUST_LOG` asks for them.

use std::{env, io};

use tracing_subscriber::EnvFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::debug_fn;

use crate::base::hint;

/// `verbosity` is the number of `-v` flags. With none, and no `RUST_LOG`, no subscriber is installed.
pub fn init(verbosity: u8) {
    let filter = match verbosity {
        0 => env::var("RUST_LOG").unwrap_or_default(),
        1 => "ontoscrape=info".to_owned(),
        2 => "ontoscrape=debug".to_owned(),
        _ => "ontoscrape=trace".to_owned(),
    };
    if filter.is_empty() {
        return;
    }
    let fields = debug_fn(|out, field, value| {
        // A value may come from a page. Line ends are escaped too, so that it cannot forge a log line.
        let value = hint::escape(&format!("{value:?}"), |_, character| character.is_control());
        if field.name() == "message" { write!(out, "{value}") } else { write!(out, "{field}={value}") }
    });
    // It fails only if the calling program has installed a subscriber, which then gets the events.
    let _ = tracing_subscriber::fmt()
        // Reporting a failed write would panic when standard error is closed.
        .log_internal_errors(false)
        .fmt_fields(fields.delimited(" "))
        .with_env_filter(EnvFilter::new(filter))
        .with_writer(io::stderr)
        .try_init();
}
