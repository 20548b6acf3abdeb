//! The `push` command.

use std::env;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Outcome;
use super::console::Console;
use crate::base::error::Result;
use crate::store::KnowledgeBase;
use crate::tools::push::{self, Pushed, Remote};

const CREDENTIALS: &str =
    "Credentials come from ONTOSCRAPE_PUSH_TOKEN, or from ONTOSCRAPE_PUSH_USER and ONTOSCRAPE_PUSH_PASSWORD.";

#[derive(clap::Args)]
#[command(after_help = CREDENTIALS)]
pub struct Arguments {
    /// The server, or any of its endpoints; the others are looked for beside it
    url: String,
    /// The graph that takes the facts, or `default`
    #[arg(long, value_name = "IRI", default_value = "urn:ontoscrape:facts")]
    graph: String,
    /// Empty the graph first, including facts from other sources
    #[arg(long)]
    replace: bool,
    /// The query endpoint, if it is in an unusual place
    #[arg(long, value_name = "URL")]
    query_url: Option<String>,
    /// The update endpoint, if it is in an unusual place
    #[arg(long, value_name = "URL")]
    update_url: Option<String>,
    /// The Graph Store endpoint, if it is in an unusual place
    #[arg(long, value_name = "URL")]
    store_url: Option<String>,
}

pub fn run(kb: &KnowledgeBase, arguments: Arguments, console: Console) -> Result<Outcome> {
    let Arguments { url, graph, replace, query_url, update_url, store_url } = arguments;
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let basic = variable("ONTOSCRAPE_PUSH_USER").map(|user| {
        let password = variable("ONTOSCRAPE_PUSH_PASSWORD").unwrap_or_default();
        format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
    });
    let authorization = variable("ONTOSCRAPE_PUSH_TOKEN").map(|token| format!("Bearer {token}")).or(basic);
    let named_graph = (graph != "default").then(|| graph.clone());
    let remote = Remote { url, graph: named_graph, query_url, update_url, store_url, authorization, replace };
    let pushed @ Pushed { generation, added, removed, foreign } = push::push(kb, &remote)?;
    let note = if foreign > 0 {
        format!("note: the graph also holds {foreign} facts from another source; `--replace` removes them\n")
    } else {
        String::new()
    };
    let done =
        format!("pushed generation {generation} to the graph {graph}: {added} added, {removed} removed");
    console.report(&pushed, format_args!("{note}{done}\n"))?;
    Ok(Outcome::of(foreign == 0))
}
