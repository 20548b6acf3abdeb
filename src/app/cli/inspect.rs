//! The commands that help to write a mapping.

use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::Outcome;
use super::console::Console;
use crate::base::error::Result;
use crate::base::iri::web_address;
use crate::extract::mapping::Mapping;
use crate::tools::inspect::{self, Starter};

pub fn check(mapping: &Path, inputs: &[String], console: Console) -> Result<Outcome> {
    let coverage = inspect::check(&Mapping::load(mapping)?, inputs)?;
    console.answer(&coverage, &coverage)?;
    Ok(Outcome::of(coverage.is_clean()))
}

pub fn init(folder: &Path, page: Option<&str>, console: Console) -> Result<()> {
    let starter = page.map_or_else(|| Ok(Starter::example()), |page| Starter::from_page(page, folder))?;
    let files = starter.write(folder)?;
    let enter = (folder != Path::new(".")).then(|| format!("cd {}", shell_word(&folder.to_string_lossy())));
    // `check` fetches only a URL that it is given.
    let sample = page.filter(|page| web_address(page).is_ok()).map(|url| format!(" {}", shell_word(url)));
    let commands = [
        format!("ontoscrape check {}{}", Starter::MAPPING, sample.unwrap_or_default()),
        format!("ontoscrape run {}", Starter::MAPPING),
        format!("ontoscrape query {}", Starter::QUERY),
    ];
    let next = enter.into_iter().chain(commands).collect_vec();
    let written = files.iter().map(|file| format!("wrote {}\n", file.display())).join("");
    console.report(
        &json!({"files": files, "next": next}),
        format_args!("{written}\nNext:\n  {}\n", next.join("\n  ")),
    )
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "._-/:".contains(character));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
