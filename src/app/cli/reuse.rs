//! The commands that repeat an extraction, or reuse its mapping.

use std::path::PathBuf;

use clap::Args;

use super::console::{self, Console};
use crate::base::error::{Error, Result};
use crate::rdf::export;
use crate::store::KnowledgeBase;
use crate::tools::reuse::{self, Bundle, Library, NewPage};

#[derive(Args)]
pub struct Pack {
    /// The bundle's folder; to write one, it must be new or empty
    #[arg(default_value = "bundle")]
    bundle: PathBuf,
    /// Rebuild from the bundle with no network, and compare the hash of its facts
    #[arg(long)]
    verify: bool,
}

impl Pack {
    pub fn run(self, kb: &KnowledgeBase, console: Console) -> Result<()> {
        let (packed, done) = if self.verify {
            (Bundle::open(&self.bundle)?.verify()?, "verified")
        } else {
            (reuse::pack(&kb.current()?, &self.bundle)?, "wrote")
        };
        console.report(&packed, format_args!("{packed}{done} {}\n", self.bundle.display()))
    }
}

#[derive(Args)]
pub struct Suggest {
    /// The page to find a mapping for
    #[arg(value_name = "PATH_OR_URL")]
    page: String,
    /// Mappings, bundles, or folders of them [default: the knowledge base's mappings]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    library: Vec<PathBuf>,
    /// Write the facts that the best mapping reads from the page
    #[arg(long)]
    run: bool,
    /// The format of those facts
    #[arg(long, default_value = "turtle", ignore_case = true, requires = "run")]
    format: export::Format,
}

impl Suggest {
    pub fn run(self, kb: &KnowledgeBase, console: Console) -> Result<()> {
        let (library, page) = (Library::open(&self.library, kb)?, NewPage::read(&self.page)?);
        for note in library.notes().iter().filter(|_| !console.json) {
            console::print_stderr(format_args!("note: {note}\n"));
        }
        if !self.run {
            let suggestion = library.suggest(&page);
            return console.answer(&suggestion, &suggestion);
        }
        let suggestion = library.extract(&page, self.format, console::stdout())?;
        if suggestion.fitting().is_none() {
            return Err(Error::Failed(suggestion.to_string().trim_end().to_owned()));
        }
        console.report_to_stderr(&suggestion, &suggestion);
        Ok(())
    }
}
