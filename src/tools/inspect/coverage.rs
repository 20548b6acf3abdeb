//! The report of `check`, and its text form.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::base::error::Mistakes;
use crate::base::hint::{printable, quote};
use crate::extract::wrapper::Problem;

/// How many problems of whole pages and rows are shown as text.
const PROBLEMS_SHOWN: usize = 10;
/// No further value is added to a line once it has this many characters.
const VALUES_WIDTH: usize = 50;

/// The result of [`Mapping::check`](crate::extract::mapping::Mapping::check).
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The mapping's warnings, except those that the samples disprove.
    pub warnings: Mistakes,
    /// The pages that were sampled.
    pub pages: usize,
    /// The pages that they were chosen from.
    pub known_pages: usize,
    /// How many rows were read, if a file has more.
    pub row_limit: Option<usize>,
    /// The facts that the samples state, with repeats.
    pub facts: usize,
    /// Every entity, each before those nested in it.
    pub entities: Vec<EntityCoverage>,
    /// Each item of `source.follow`.
    pub follows: Vec<ValueCoverage>,
    /// The pages, rows and embedded blocks that could not be read.
    pub problems: Vec<Problem>,
    /// Why the samples do not represent the mapping's pages, and what to do about it.
    pub help: Option<String>,
}

/// What one entity finds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EntityCoverage {
    /// Its records.
    #[serde(flatten)]
    pub records: ValueCoverage,
    /// Its fields and properties; none if `each` found nothing to read them from.
    pub fields: Vec<ValueCoverage>,
}

/// What one value of a mapping finds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ValueCoverage {
    /// As the mapping names it.
    pub name: String,
    /// Its line in the mapping.
    pub line: Option<usize>,
    /// The `pages` of an entity or a `follow`, where that alone decides whether it is tried.
    pub pages: Option<String>,
    /// False if no sample is among its `pages`, or if its parent has no record.
    pub is_tried: bool,
    /// True if it finds nothing, but may be meant for a kind of page that was not sampled (not an error).
    pub is_elsewhere: bool,
    /// The records of an entity, the records that have a field, or the links of a `follow`.
    pub count: usize,
    /// The first few different values.
    pub values: Vec<String>,
    /// The first few texts that could be read in two ways, each with what decided.
    pub readings: Vec<String>,
    /// How many values were refused.
    pub refused: usize,
    /// The first few of those.
    pub refusals: Vec<Problem>,
    /// Why it finds nothing, if that is so on every sample.
    pub miss: Option<Miss>,
}

/// Why a value finds nothing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The stage after which nothing is left.
    pub cause: String,
    /// The nearest selector, name or path that does find something.
    pub nearest: Option<String>,
    /// What the nearest finds, or what there is to choose from.
    pub detail: Option<String>,
}

impl Coverage {
    /// Whether everything that the samples can show found something, with no refusal and no warning.
    pub fn is_clean(&self) -> bool {
        let is_skipped = |entity: &EntityCoverage| !entity.records.is_tried || entity.records.is_elsewhere;
        let has_links = self.help.is_none() && self.follows.iter().any(|follow| follow.count > 0);
        self.warnings.is_empty()
            && self.problems.is_empty()
            && (self.facts > 0 || self.pages == 0 || has_links && self.entities.iter().all(is_skipped))
            && self.values().all(|value| value.refused == 0 && !value.is_lost())
    }

    fn values(&self) -> impl Iterator<Item = &ValueCoverage> {
        let entities = self.entities.iter();
        entities.flat_map(|entity| [&entity.records].into_iter().chain(&entity.fields)).chain(&self.follows)
    }

    fn write_summary(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.known_pages == 0 {
            return writeln!(out, "The mapping has no errors. Give it a page or a URL to see what it finds.");
        }
        write!(out, "pages: {}", self.pages)?;
        if self.known_pages > self.pages {
            write!(out, " of {}", self.known_pages)?;
        }
        if let Some(rows) = self.row_limit {
            write!(out, ", the first {rows} rows")?;
        }
        let refused: usize = self.values().map(|value| value.refused).sum();
        let missed = self.values().filter(|value| value.is_lost()).count();
        write!(out, "; facts: {}; finding nothing: {missed}; values refused: {refused}", self.facts)?;
        match self.values().filter(|value| value.is_elsewhere).count() {
            0 => writeln!(out),
            count => writeln!(out, "; to check on other pages: {count}"),
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.warnings)?;
        for EntityCoverage { records, fields } in &self.entities {
            records.write_heading(out, "record")?;
            let width = fields.iter().map(|field| field.name.chars().count()).max().unwrap_or(0);
            let (total, digits) = (records.count, records.count.to_string().len());
            for field in fields {
                let (name, count) = (&field.name, field.count);
                writeln!(out, "  {name:width$}  {count:digits$}/{total}{}", field.first_values())?;
                field.write_problems(out)?;
            }
        }
        for follow in &self.follows {
            follow.write_heading(out, "link")?;
        }
        for problem in self.problems.iter().take(PROBLEMS_SHOWN) {
            writeln!(out, "unreadable: {problem}")?;
        }
        if self.problems.len() > PROBLEMS_SHOWN {
            writeln!(out, "unreadable: {} more, which `--json` lists", self.problems.len() - PROBLEMS_SHOWN)?;
        }
        if let Some(help) = &self.help {
            writeln!(out, "help: {help}")?;
        }
        self.write_summary(out)
    }
}

impl ValueCoverage {
    fn is_lost(&self) -> bool {
        self.miss.is_some() && !self.is_elsewhere
    }

    fn write_heading(&self, out: &mut fmt::Formatter<'_>, unit: &str) -> fmt::Result {
        if !self.is_tried {
            let cause = match &self.pages {
                Some(pages) => format!("no sample's address matches `pages: {pages}`"),
                None => "no sample reaches it".to_owned(),
            };
            return writeln!(out, "{}: not tried, as {cause}", self.name);
        } else if self.is_elsewhere {
            let cause = self.miss.iter().map(|miss| format!(" ({})", miss.cause)).join("");
            return writeln!(out, "{}: not on these samples{}", self.name, printable(cause));
        }
        let plural = if self.count == 1 { "" } else { "s" };
        writeln!(out, "{}: {} {unit}{plural}{}", self.name, self.count, self.first_values())?;
        self.write_problems(out)
    }

    fn first_values(&self) -> String {
        let mut width = 0;
        let values = self.values.iter().map(|value| quote(value)).take_while_inclusive(|value| {
            width += value.chars().count();
            width < VALUES_WIDTH
        });
        values.map(|value| format!("  {value}")).collect()
    }

    fn write_problems(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        if let Some(Miss { cause, nearest, detail }) = &self.miss {
            writeln!(out, "    nothing{line}: {}", printable(cause.clone()))?;
            let nearest = nearest.as_ref().map(|nearest| format!("try `{nearest}`"));
            let help = nearest.iter().chain(detail).join("; ");
            if !help.is_empty() {
                writeln!(out, "    help: {}", printable(help))?;
            }
        }
        for reading in &self.readings {
            writeln!(out, "    read: {}", printable(reading.clone()))?;
        }
        for refusal in &self.refusals {
            writeln!(out, "    refused{line}: {refusal}")?;
        }
        match self.refused - self.refusals.len() {
            0 => Ok(()),
            more => writeln!(out, "    refused{line}: {more} more"),
        }
    }
}
