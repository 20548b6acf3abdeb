//! The commands that learn from ratings.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::{Args, Subcommand};

use super::commands::query_text;
use super::console::Console;
use crate::base::error::Result;
use crate::store::KnowledgeBase;
use crate::tools::assessment;
use crate::tools::recommend::{self, Comparison, Model, Ratings};

#[derive(Args)]
pub struct Recommend {
    #[command(subcommand)]
    task: Task,
    /// A query for ?item ?feature, or its file
    #[arg(long, global = true, value_name = "FILE_OR_TEXT")]
    features: Option<String>,
}

#[derive(Subcommand)]
enum Task {
    /// Test a model on each user's last five ratings
    Evaluate {
        /// A query for ?user ?item ?rating ?time, or its file
        ratings: String,
        /// How ratings are predicted
        #[arg(long, value_enum, default_value_t)]
        model: Model,
        /// Store the result as a statement
        #[arg(long)]
        record: bool,
    },
    /// List items that a user has not rated, best first, with reasons
    For {
        /// An IRI, a prefixed name, or the end of an IRI
        user: String,
        /// A query for ?user ?item ?rating ?time, or its file
        ratings: String,
        /// How ratings are predicted
        #[arg(long, value_enum, default_value_t)]
        model: Model,
        /// How many items to list
        #[arg(long, value_name = "COUNT", default_value = "10")]
        top: NonZeroUsize,
        /// Store the predictions as a graph of their own
        #[arg(long)]
        save: bool,
    },
    /// Train the linear model on each set of ratings, and test it on all
    Compare {
        /// A query for ?user ?item ?rating ?time, or its file, for each set
        #[arg(required = true, num_args = 2..)]
        ratings: Vec<String>,
    },
}

impl Recommend {
    pub fn run(self, kb: &KnowledgeBase, console: Console) -> Result<()> {
        let (generation, features) = (kb.current()?, self.features.as_deref().map(query_text).transpose()?);
        let read = |query: &str, otherwise: &str| -> Result<Ratings> {
            let stem = Path::new(query).file_stem().filter(|_| Path::new(query).is_file());
            let name = stem.map_or(otherwise.into(), |stem| stem.to_string_lossy());
            recommend::ratings(&generation, &name, &query_text(query)?, features.as_deref())
        };
        match self.task {
            Task::Evaluate { ratings, model, record } => {
                let evaluation = read(&ratings, "ratings")?.evaluate(model)?;
                if record {
                    console.side_effect(&assessment::record(kb, &evaluation.assessment)?)?;
                }
                console.answer(&evaluation, &evaluation)
            }
            Task::For { user, ratings, model, top, save } => {
                let advice = read(&ratings, "ratings")?.recommend(&user, model, top.get())?;
                if save {
                    console.side_effect(&recommend::save_advice(kb, &advice)?)?;
                }
                console.answer(&advice, &advice)
            }
            Task::Compare { ratings } => {
                let sets = (1..).zip(&ratings).map(|(number, query)| read(query, &format!("set {number}")));
                let comparison = Comparison::of(&sets.collect::<Result<Vec<_>>>()?)?;
                console.answer(&comparison, &comparison)
            }
        }
    }
}
