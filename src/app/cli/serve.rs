//! The commands that start a server (`serve`, `mcp`), and `export --site`.

use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use url::Url;

use super::console::{self, Console};
use crate::app::server::guard::Token;
use crate::app::server::{self, Options};
use crate::app::service::Limits;
use crate::base::error::Result;
use crate::base::iri::web_address;
use crate::base::sync;
use crate::extract::mapping::Mapping;
use crate::pipeline::Event;
use crate::store::{Generation, KnowledgeBase};

const TOKEN_VARIABLE: &str = "ONTOSCRAPE_TOKEN";

#[derive(clap::Args)]
pub struct Serve {
    /// Mappings to run now, on their `refresh` interval, and when they are edited
    #[arg(value_name = "MAPPING")]
    pub mappings: Vec<PathBuf>,
    /// Where to listen; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878")]
    bind: String,
    /// The URL at which clients reach the server, through a proxy or a host name
    #[arg(long, value_name = "URL", value_parser = folder_url)]
    public_url: Option<Url>,
    /// Allow cross-origin requests (CORS) from this site
    #[arg(long = "allow-origin", value_name = "URL", value_parser = web_address)]
    origins: Vec<Url>,
    /// The example queries of the web page
    #[arg(long, value_name = "FOLDER", default_value = "queries")]
    queries: PathBuf,
    /// Stop a query whose answer is larger
    #[arg(long, value_name = "MB", default_value = "1024")]
    max_answer: NonZeroU32,
    #[command(flatten)]
    limits: QueryLimits,
}

#[derive(clap::Args)]
pub struct QueryLimits {
    /// Stop a query that runs for longer
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    timeout: NonZeroU32,
    /// Stop a query if the process's memory grows by more while it runs
    #[arg(long, value_name = "MB", default_value = "1024")]
    max_memory: NonZeroU32,
    /// How many queries run at once [default: 4 for each core]
    #[arg(long, value_name = "COUNT")]
    max_queries: Option<NonZeroU16>,
}

impl From<QueryLimits> for Limits {
    fn from(limits: QueryLimits) -> Self {
        Self {
            time: Duration::from_secs(limits.timeout.get().into()),
            memory: bytes(limits.max_memory),
            concurrency: limits.max_queries.map_or(4 * sync::cores(), |count| count.get().into()),
        }
    }
}

fn bytes(megabytes: NonZeroU32) -> u64 {
    u64::from(megabytes.get()) << 20
}

fn folder_url(text: &str) -> Result<Url, String> {
    web_address(&format!("{}/", text.trim_end_matches('/')))
}

pub fn serve(kb: KnowledgeBase, mappings: Vec<Mapping>, arguments: Serve, console: Console) -> Result<()> {
    let Serve { bind, public_url, origins, queries, max_answer, limits, .. } = arguments;
    let given = std::env::var(TOKEN_VARIABLE).ok().filter(|secret| !secret.is_empty()).map(Token::new);
    let token = given.clone().map_or_else(Token::random, Ok)?;
    // A token that the user chose stays out of the log.
    let shown = (given.is_none() && !mappings.is_empty()).then(|| token.secret().to_owned());
    let listening = |address| {
        let url = format!("http://{address}/");
        let with_token =
            shown.as_ref().map(|token| format!("to refresh from the page, open {url}#token={token}\n"));
        let text = format_args!("listening on {url}\n{}", with_token.unwrap_or_default());
        console.report(&json!({"url": url, "token": shown}), text)
    };
    let options = Options {
        bind,
        public_url,
        origins,
        token,
        queries,
        limits: limits.into(),
        answer_bytes: bytes(max_answer),
    };
    server::serve(kb, mappings, options, listening, print_event)
}

fn print_event(event: Event<'_>) {
    let (mapping, text) = match event {
        Event::Ran(mapping, Ok(report)) => {
            let published = report.generation.map_or_else(
                || "nothing has changed".to_owned(),
                |number| format!("published generation {number}; facts: {}", report.facts),
            );
            (mapping, format!("{published}; {}\n{}", report.page_summary(), report.details()))
        }
        Event::Ran(mapping, Err(error)) => (mapping, format!("the run failed: {error}")),
        Event::BrokenEdit(mapping, error) => (
            mapping,
            format!("the edited mapping has errors, so the last valid version is still used\n{error}"),
        ),
    };
    console::print_stderr(format_args!("{:.0} {}: {}\n", Timestamp::now(), mapping.name(), text.trim_end()));
}

pub fn site(generation: Generation, folder: &Path, console: Console) -> Result<()> {
    let pages = server::export_site(generation, folder)?;
    console.report(&json!({"pages": pages}), format_args!("wrote {pages} pages to {}\n", folder.display()))
}
