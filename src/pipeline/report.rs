//! What a command did, and what it could not do.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::slugs::Slugs;
use crate::base::error::Error;
use crate::extract::mapping::Mapping;
use crate::extract::reading::Summary;
use crate::extract::source::Skip;
use crate::extract::verify::{Held, Profile};
use crate::extract::wrapper::{Findings, Problem};
use crate::rdf::change::Change;

/// How many problems and gone pages a report lists; the count is always whole.
const PROBLEMS_KEPT: usize = 1000;
/// How many of each kind are printed. JSON has the rest.
const SHOWN: usize = 10;

/// The outcome of a run, an extraction or a load.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The generation that was published; none if nothing changed.
    pub generation: Option<u64>,
    /// What became of the pages.
    pub pages: PageCounts,
    /// Records on the pages that were read.
    pub records: usize,
    /// The change to the default graph.
    pub facts: Change,
    /// How many values and records were refused.
    pub refused: usize,
    /// The first of those, each with its page and field.
    pub problems: Vec<Problem>,
    /// The pages that keep their last good facts.
    pub held: Vec<Held>,
    /// The first of the pages that are gone.
    #[serde(default)]
    pub gone: Vec<String>,
    /// What is worth knowing, though nothing is wrong with the facts.
    pub notes: Vec<String>,
}

/// Pages, by what became of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PageCounts {
    /// All that were fetched or opened.
    pub read: usize,
    /// Of those, the ones whose facts and links are as they were.
    pub unchanged: usize,
    /// Of those, the ones that a stopped run had fetched.
    pub resumed: usize,
    /// Those that the server no longer has, or that nothing leads to any more.
    pub gone: usize,
    /// Links and pages that were skipped, by reason.
    pub skipped: BTreeMap<Skip, usize>,
}

impl Report {
    /// Whether every page was taken and every value read.
    pub fn is_clean(&self) -> bool {
        self.refused == 0 && self.held.is_empty()
    }

    /// The report on one page that is read alone.
    pub(crate) fn of_page(mapping: &Mapping, address: &str, mut summary: Summary) -> Self {
        let mut report = Self { records: summary.profile.records, ..Self::default() };
        report.pages.read = 1;
        Slugs::default().check(address, &mut summary.findings);
        report.add_problems(&mut summary.findings);
        report.note_unmatched(mapping, &summary.profile);
        report.note_axioms_left_out(summary.findings.axioms_left_out);
        report
    }

    pub(super) fn add_problems(&mut self, findings: &mut Findings) {
        self.refused += findings.problem_count;
        self.problems.append(&mut findings.problems);
        if self.problems.len() > 2 * PROBLEMS_KEPT {
            self.sort();
        }
    }

    pub(super) fn add_gone(&mut self, page: String) {
        self.pages.gone += 1;
        self.gone.push(page);
    }

    pub(super) fn skip(&mut self, reason: Skip, count: usize) {
        *self.pages.skipped.entry(reason).or_default() += count;
    }

    /// Names what matched nowhere: most often a wrong selector.
    pub(super) fn note_unmatched(&mut self, mapping: &Mapping, total: &Profile) {
        let idle = (0..mapping.source.follows.len()).filter(|index| !total.follows.contains_key(index));
        self.notes.extend(idle.map(|place| finds_no_link(mapping, place)));
        for entity in &mapping.entities {
            let (label, records) = (&entity.label, total.records_of(&entity.label));
            if records == 0
                && entity.parent.is_none_or(|parent| total.records_of(&mapping.entities[parent].label) > 0)
            {
                self.notes.push(format!(
                    "`{label}` (line {}) has no record on any page; run `ontoscrape check` to see why",
                    entity.line
                ));
            }
            let fields = entity
                .fields
                .iter()
                .map(|&field| &mapping.fields[field])
                .filter(|field| field.is_written && records > 0);
            for field in fields.filter(|field| total.named(label, &field.name).records == 0) {
                self.notes.push(format!(
                    "`{}` (line {}) has a value in no record of `{label}`; run `ontoscrape check` to see why",
                    field.name, field.line
                ));
            }
        }
    }

    pub(super) fn note_axioms_left_out(&mut self, count: usize) {
        if count > 0 {
            self.notes.push(format!(
                "{count} axioms in the pages' embedded data were ignored; set `embedded: {{axioms: true}}` to keep them"
            ));
        }
    }

    /// The failure of a mapping that gives no fact at all.
    pub(super) fn nothing_found(mut self, mapping: &Mapping) -> Error {
        self.sort();
        Error::NoRecords {
            mapping: mapping.name.clone(),
            report: format!("{}{}", self.details(), self.page_summary()),
        }
    }

    /// Pages finish in any order; reports do not depend on it.
    pub(super) fn sort(&mut self) {
        self.problems.sort_by(|one, other| one.page.cmp(&other.page));
        self.problems.truncate(PROBLEMS_KEPT);
        self.held.sort();
        self.gone.sort();
        self.gone.truncate(PROBLEMS_KEPT);
    }

    /// The held and gone pages, refused values and notes, one to a line.
    pub fn details(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            for Held { page, reason, code, .. } in self.held.iter().take(SHOWN) {
                writeln!(out, "held: {page}: {reason} [{code}]")?;
            }
            if self.held.len() > SHOWN {
                writeln!(out, "held: {} more pages, which `--json` lists", self.held.len() - SHOWN)?;
            }
            if self.held.iter().any(|held| held.can_accept) {
                writeln!(
                    out,
                    "A held page keeps its last good facts. Fix the mapping, or try `ontoscrape repair`. If the change is real, run again with `--accept` or `--accept-page ADDRESS`."
                )?;
            }
            self.gone.iter().take(SHOWN / 2).try_for_each(|page| writeln!(out, "gone: {page}"))?;
            if self.gone.len() > SHOWN / 2 {
                writeln!(out, "gone: {} more pages, which `--json` lists", self.pages.gone - SHOWN / 2)?;
            }
            // One broken field must not hide the others.
            let mut per_field = BTreeMap::new();
            let varied = self.problems.iter().filter(|problem| {
                *per_field.entry(&problem.field).and_modify(|count| *count += 1).or_insert(1) <= SHOWN / 2
            });
            let shown: Vec<&Problem> = varied.take(2 * SHOWN).collect();
            shown.iter().try_for_each(|problem| writeln!(out, "refused: {problem}"))?;
            if self.refused > shown.len() {
                writeln!(
                    out,
                    "refused: {} more; `--json` lists up to {PROBLEMS_KEPT}",
                    self.refused - shown.len()
                )?;
            }
            self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
        })
    }

    /// The counts of pages, records and refusals, on one line.
    pub fn page_summary(&self) -> String {
        let PageCounts { read, unchanged, resumed, gone, skipped } = &self.pages;
        let asides =
            [(*unchanged, "unchanged"), (*resumed, "resumed"), (self.held.len(), "held"), (*gone, "gone")];
        let asides = asides
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .join("");
        let mut summary = format!(
            "pages: {read} read{asides}; records: {}; values refused: {}",
            self.records, self.refused
        );
        if !skipped.is_empty() {
            summary += &format!(
                "\nskipped: {}",
                skipped
                    .iter()
                    .format_with(", ", |(reason, count), write| write(&format_args!("{count} {reason}")))
            );
        }
        summary
    }
}

fn finds_no_link(mapping: &Mapping, place: usize) -> String {
    let follows = &mapping.source.follows;
    let number = if follows.len() > 1 { format!(" number {}", place + 1) } else { String::new() };
    format!("`follow`{number} (line {}) finds no link on any page", follows[place].line)
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", self.page)?;
        if let Some((field, line)) = self.field.as_ref().zip(self.line) {
            write!(out, "{field} (mapping line {line}): ")?;
        }
        // Parsers quote the page in their complaints.
        out.write_str(&self.message.replace(char::is_control, " "))
    }
}
