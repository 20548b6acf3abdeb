//! How far any mapping agrees with labelled examples.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::{Examples, Learned, Unexplained};
use crate::base::error::{Error, Result};
use crate::base::project;
use crate::extract::mapping::{self, Mapping, Part};
use crate::extract::source::{Location, Page};
use crate::extract::wrapper::Parsed;
use crate::extract::wrapper::sheet::Sheet;
use crate::tools::assessment::{Assessment, DataSet, Metric};
use crate::tools::inspect::samples;

/// A mapping's values, measured against the examples'.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Of the values that it reads in the labelled records, the share that is right.
    pub precision: f64,
    /// Of the examples' values, the share that it reads.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// Whether the mapping was made from one of these pages, which flatters it.
    pub on_training_data: bool,
    /// The values on which the two differ.
    pub unexplained: Vec<Unexplained>,
    /// The same figures, to be recorded.
    #[serde(skip)]
    pub assessment: Assessment,
}

impl Examples {
    /// Runs a mapping on the example pages. A page that its `source.start` names counts as one that it was made from.
    pub fn score(&self, mapping: &Mapping) -> Result<Score> {
        self.refuse_unreachable_terms(mapping)?;
        let input = |location| self.locate(location, |path| path.to_string_lossy().into_owned());
        let pages: Vec<Page> =
            self.pages.iter().map(|page| samples::one(mapping, &input(&page.location))).try_collect()?;
        let parse =
            |page| Parsed::new(&self.outline, page).map_err(|cause| Error::page(&page.address, cause));
        let parsed: Vec<Parsed> = pages.iter().map(parse).try_collect()?;
        let sheets = parsed.iter().map(|parsed| Sheet::new(parsed.trial())).collect_vec();
        let terms = self.terms.keys().map(|name| self.term(name, &sheets)).collect_vec();
        let text = mapping::read_text(&mapping.path, "mapping")?;
        let unexplained =
            Learned::check(self, text, &mapping.path, &pages.iter().collect_vec(), &terms, &sheets)?
                .unexplained;

        let wanted: usize = self
            .pages
            .iter()
            .flat_map(|page| &page.records)
            .flat_map(|record| record.values())
            .map(Vec::len)
            .sum();
        let extra = unexplained.iter().filter(|value| value.is_read()).count();
        let right = wanted.saturating_sub(unexplained.len() - extra);
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let (precision, recall, f1) =
            (share(right, right + extra), share(right, wanted), share(2 * right, wanted + right + extra));

        let content = self
            .pages
            .iter()
            .zip(&pages)
            .map(|(example, page)| format!("{} {}", page.hash, serde_json::json!(example.records)));
        let data = DataSet::new(format!("{wanted} example values"), content.sorted());
        let on_training_data = pages.iter().any(|page| is_start(mapping, page));
        let figures = [(Metric::Precision, precision), (Metric::Recall, recall), (Metric::F1, f1)];
        let assessment = Assessment::of_mapping(mapping, &data, on_training_data, &figures);
        Ok(Score { precision, recall, f1, on_training_data, unexplained, assessment })
    }

    /// Examples are flat records, so a value elsewhere in the mapping would wrongly count as missed.
    fn refuse_unreachable_terms(&self, mapping: &Mapping) -> Result<()> {
        let properties = mapping
            .fields
            .iter()
            .filter(|field| field.predicate.is_some() && self.terms.contains_key(&field.name));
        let (outer, nested): (Vec<_>, Vec<_>) =
            properties.partition(|field| mapping.entities[field.entity].parent.is_none());
        let complaint = match nested.iter().find(|field| outer.iter().all(|other| other.name != field.name)) {
            Some(field) => format!("`{}` is in a nested entity", field.name),
            None if outer.is_empty() => "none of them is".to_owned(),
            None => return Ok(()),
        };
        Err(Error::Usage(format!(
            "the examples' terms must be `properties` of the mapping's outermost entities, and {complaint}"
        )))
    }
}

fn is_start(mapping: &Mapping, page: &Page) -> bool {
    mapping.source.starts.iter().any(|start| match (&start.location.parts[..], &page.location) {
        ([Part::Text(path)], Location::File(file)) => {
            project::absolute(&mapping.path.with_file_name(path)) == *file
        }
        ([Part::Text(address)], _) => *address == page.address,
        _ => false,
    })
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { precision, recall, f1, on_training_data, unexplained, .. } = self;
        unexplained.iter().try_for_each(|value| writeln!(out, "{value}"))?;
        let caveat = if *on_training_data { " (on pages that the mapping was made from)" } else { "" };
        writeln!(out, "precision: {precision:.3}; recall: {recall:.3}; F1: {f1:.3}{caveat}")
    }
}
