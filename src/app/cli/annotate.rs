//! The command that turns clicks on a page into a mapping.

use std::path::PathBuf;

use serde_json::json;

use super::console::Console;
use crate::app::annotate::{self, Session};
use crate::app::server::guard::Token;
use crate::base::error::Result;

#[derive(clap::Args)]
pub struct Annotate {
    /// Saved pages or URLs, all of one template
    #[arg(required = true, value_name = "PAGE")]
    pages: Vec<String>,
    /// The ontology whose terms are offered
    #[arg(long, value_name = "FILE")]
    ontology: Option<PathBuf>,
    /// The start of the IRIs that the mapping mints
    #[arg(long, value_name = "IRI", default_value = "https://example.org/id/")]
    base: String,
    /// Where to save the mapping; the examples go beside it
    #[arg(long, short, value_name = "MAPPING", default_value = "mapping.yaml")]
    output: PathBuf,
    /// Where to listen; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0")]
    bind: String,
}

pub fn run(arguments: &Annotate, console: Console) -> Result<()> {
    let Annotate { pages, ontology, base, output, bind } = arguments;
    let (session, token) = (Session::open(pages, ontology.as_deref(), base, output)?, Token::random()?);
    annotate::serve(session, bind, &token, |address| {
        let (url, token) = (format!("http://{address}/"), token.secret());
        let text = format!("listening on {url}\nopen {url}#token={token}\nCtrl-C stops it\n");
        console.report(&json!({"url": url, "token": token}), text)
    })
}
